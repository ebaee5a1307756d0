/* Gives the packets of a file in Perfetto's native format one by one, unpacking the compressed ones. */
#pragma once

#include "tools/analysis/read/file.h"
#include "tools/analysis/read/wire.h"

/* All zero to begin with. */
struct xt_packets {
	struct xt_bytes unpacked;
	struct xt_message left; /* of those that are unpacked */
	uint64_t offset;        /* of the file's packet that is or holds the latest one */
};

/* For when none is left unpacked, or the next is damaged. */
int xt_packets_read_on(struct xt_packets *packets, struct xt_trace_file *file, struct xt_message *packet);

/* Returns 1 with a packet, which lasts until the next call, 0 at the end, or a negative errno after naming
 * the place and the cause. */
static inline int xt_packets_next(struct xt_packets *packets, struct xt_trace_file *file,
				  struct xt_message *packet)
{
	struct xt_field field;

	if (!xt_take_field(&packets->left, &field))
		return xt_packets_read_on(packets, file, packet);
	*packet = field.content;
	return 1;
}

/* Says that the latest packet is damaged, and returns a negative errno. */
int xt_packets_fault(const struct xt_packets *packets, const struct xt_trace_file *file, const char *cause);

void xt_packets_free(struct xt_packets *packets);
