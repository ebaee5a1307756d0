/* Finds the queries that have counted another stream's work. For the harvester alone.
 *
 * That work may end long after the query. So finished commands are held until it is known what else ran, and
 * are given back in the order of their starts. */
#pragma once

#include "collector/core/command.h"

/* Where a settled command lies in time. */
struct xt_placing {
	struct xt_span whole, tiles[XT_MAX_TILES];
	enum xt_loss loss;
};

struct xt_held {
	struct xt_held *next;
	struct xt_command *command;
	struct xt_placing placing;
	bool is_work;          /* it kept a compute engine busy */
	bool is_held_up;       /* its query lasted far longer than it did */
	struct xt_span ran;    /* at most */
	struct xt_span window; /* of its query; else as `ran` */
	int64_t deadline;
	size_t metric_count;
	struct xt_metric_value metrics[];
};

/* Evaluates the command's sample and holds it. Returns false without memory; it then has a gap. */
bool xt_overlaps_hold(struct xt_command *command, const struct xt_placing *placing);

/* Under the device's lock, for a stream's first command. */
void xt_overlaps_note_unfinished(const struct xt_command *command);

/* Gives back the stream's first held command, for the caller to free, or NULL if that has yet to wait. It has
 * no metrics if other work ran during its query, or if that is still unknown by its deadline. Every stream
 * with work that is submitted or being submitted must be among its device's busy ones. `now` is on
 * CLOCK_MONOTONIC. */
struct xt_held *xt_overlaps_release(struct xt_stream *stream, int64_t now);
