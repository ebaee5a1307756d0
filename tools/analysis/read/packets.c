#include "tools/analysis/read/packets.h"

#include <errno.h>
#include <inttypes.h>
#include <isa-l/igzip_lib.h>

#include "common/message.h"
#include "tools/analysis/support/progress.h"
#include "writer/formats/protobuf_fields.h"

enum { SIZE_LIMIT = 64 << 20, LONGEST_HEAD = 32, UNPACKED_AT_ONCE = 2 * XT_READ_SIZE };

int xt_packets_fault(const struct xt_packets *packets, const struct xt_trace_file *file, const char *cause)
{
	xt_progress_clear();
	xt_say("%s, packet at byte %" PRIu64 ", after event %" PRIu64 ": the trace is damaged: %s",
	       file->path, packets->offset + 1, file->event_count, cause);
	return -EINVAL;
}

static size_t available(const struct xt_trace_file *file)
{
	return file->window.length - file->position;
}

static int fill(struct xt_trace_file *file, size_t size)
{
	int error = 0;

	while (!error && available(file) < size && !file->is_drained)
		error = xt_trace_file_refill(file);
	return error;
}

/* A crash can leave a file with zeros in place of its last blocks. Anything else there is the `fault`. */
static int end_at_zeros(const struct xt_packets *packets, struct xt_trace_file *file, const char *fault)
{
	int error;

	for (; !(error = fill(file, 1)) && available(file); file->position++)
		if (file->window.data[file->position])
			return xt_packets_fault(packets, file, fault);
	file->is_cut = true;
	return error;
}

/* Returns why it cannot, or NULL. A stream that is cut gives as much as can be made of it. */
static const char *unpack(struct xt_packets *packets, struct xt_message stream, bool is_cut)
{
	struct xt_bytes *out = &packets->unpacked;
	struct inflate_state state;
	int error;

	isal_inflate_init(&state);
	state.crc_flag = ISAL_ZLIB;
	state.next_in = (uint8_t *)stream.at;
	state.avail_in = (uint32_t)(stream.end - stream.at);
	out->length = 0;
	do {
		state.next_out = (uint8_t *)xt_bytes_room(out, UNPACKED_AT_ONCE + XT_WINDOW_PADDING);
		state.avail_out = UNPACKED_AT_ONCE;
		error = isal_inflate(&state);
		out->length += UNPACKED_AT_ONCE - state.avail_out;
		if (out->length > SIZE_LIMIT)
			return "it unpacks to more than the limit of 64 MiB";
	} while (!error && !state.avail_out && state.block_state != ISAL_BLOCK_FINISH);
	if (!is_cut && (error || state.block_state != ISAL_BLOCK_FINISH))
		return "its compressed data is not valid";
	memset(out->data + out->length, 0, XT_WINDOW_PADDING);
	packets->left = (struct xt_message){(uint8_t *)out->data, (uint8_t *)out->data + out->length};
	return NULL;
}

/* Takes the file's next packet, or as much of it as there is. Returns as xt_packets_next does. */
static int take_stored(struct xt_packets *packets, struct xt_trace_file *file, struct xt_message *packet)
{
	int error = fill(file, LONGEST_HEAD);
	const uint8_t *start = (uint8_t *)file->window.data + file->position, *at = start + 1;

	packets->offset = xt_trace_file_offset(file);
	if (error || !available(file))
		return error;
	if (*start != XT_TAG(TRACE_PACKET, BYTES))
		return end_at_zeros(packets, file, "no packet starts here");

	uint64_t size = xt_take_varint(&at);
	size_t head = (size_t)(at - start);

	if (size > SIZE_LIMIT)
		return xt_packets_fault(packets, file, "it is longer than the limit of 64 MiB");
	error = fill(file, head + size);
	if (error)
		return error;

	size_t taken = (size_t)xt_min((int64_t)(head + size), (int64_t)available(file));

	start = (uint8_t *)file->window.data + file->position;
	*packet = (struct xt_message){start + xt_min((int64_t)head, (int64_t)taken), start + taken};
	file->is_cut = taken < head + size;
	file->position += taken;
	return 1;
}

int xt_packets_read_on(struct xt_packets *packets, struct xt_trace_file *file, struct xt_message *packet)
{
	struct xt_field field;

	while (!xt_take_field(&packets->left, &field)) {
		if (file->is_cut)
			return 0;
		if (!xt_message_was_whole(&packets->left))
			return xt_packets_fault(packets, file, "what it unpacks to is no run of packets");

		int status = take_stored(packets, file, packet);

		if (status <= 0)
			return status;

		struct xt_message stream = *packet;

		if (xt_take_varint(&stream.at) != XT_TAG(PACKET_COMPRESSED, BYTES) || stream.at >= stream.end)
			return !file->is_cut;

		uint64_t size = xt_take_varint(&stream.at);

		if (stream.at >= stream.end)
			continue;
		if (file->is_cut && size <= (uint64_t)(stream.end - stream.at))
			return xt_packets_fault(packets, file, "its length is wrong");

		const char *fault = unpack(packets, stream, file->is_cut);

		if (fault)
			return stream.end[-1] ? xt_packets_fault(packets, file, fault)
					      : end_at_zeros(packets, file, fault);
	}
	*packet = field.content;
	return 1;
}

void xt_packets_free(struct xt_packets *packets)
{
	free(packets->unpacked.data);
}
