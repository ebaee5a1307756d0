/* Who reads a device's finished commands. Reading takes locks of the driver's that every launch takes too.
 * Between cores that share no cache, passing those back and forth costs a launching thread more than the
 * reading would. The harvester is then slowed as much, which is how that shows. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum xt_reader { XT_READ_BY_SUBMITTER, XT_READ_BY_HARVESTER, XT_READERS };

/* All zero to begin with, when the submitting threads read. */
struct xt_reading {
	_Alignas(64) atomic_bool is_left_to_harvester;
	_Alignas(64) double cost[XT_READERS]; /* of one command, lately */
	atomic_bool submitter_has_read;       /* since the harvester last asked */
	unsigned passes;
};

/* Under the device's lock: that many commands have been read in that time, which may be in any unit. */
void xt_reading_note(struct xt_reading *reading, enum xt_reader reader, int64_t time, int count);

/* For the harvester, once in a pass: whether to keep off the latest commands until the next. Their own
 * threads are about to read them, and would only have to fetch them back. */
bool xt_reading_leaves_latest(struct xt_reading *reading);
