/* The reader of Perfetto's native format, held against the encoder. */
#include "common/text.h"
#include "tests/unit/harness.h"
#include "tools/analysis/export/encoder.h"
#include "tools/analysis/read/reader.h"

enum { MOST_VALUES = 2048, MANY_EVENTS = 70000, FEW_EVENTS = 40 };

static struct xt_text random_text(void)
{
	static const char *const texts[] = {"a", "kernel", "é😀", "with \"quotes\"\n", "gemm<float, 4>"};

	return xt_text_of_string(texts[xt_test_random(XT_COUNT(texts))]);
}

static uint64_t random_number(void)
{
	return ((uint64_t)xt_test_random(1U << 31) << 31 | xt_test_random(1U << 31)) >> xt_test_random(62);
}

static struct xt_value *put_random(struct xt_value *at, struct xt_text key, int depth)
{
	enum xt_value_kind kind = xt_test_random(2) ? XT_VALUE_OBJECT : XT_VALUE_ARRAY;

	switch (xt_test_random(depth < 3 ? 7 : 6)) {
	case 0:
		return xt_put(at, key, XT_VALUE_UNSIGNED, random_number());
	case 1:
		return xt_put(at, key, XT_VALUE_SIGNED, ~random_number());
	case 2:
		return xt_put(at, key, XT_VALUE_ADDRESS, random_number() << 2);
	case 3:
		return xt_put_real(at, key, (double)random_number() / 7);
	case 4:
		return xt_put(at, key, XT_VALUE_BOOL, xt_test_random(2));
	case 5:
		return xt_put_text(at, key, random_text());
	default:
		at = xt_put(at, key, kind, 0);
		for (unsigned count = 1 + xt_test_random(3); count--;)
			at = put_random(at, kind == XT_VALUE_OBJECT ? random_text() : XT_NO_KEY, depth + 1);
		return xt_put_end(at, kind);
	}
}

/* Each has a name of its own, so that many of them make the encoder forget its texts. */
static struct xt_trace_event *random_event(size_t number)
{
	static struct xt_value values[MOST_VALUES];
	char name[32];
	struct xt_trace_event event = {.phase = xt_test_random(4) ? XT_PHASE_SLICE : XT_PHASE_INSTANT,
				       .flow = xt_test_random(3),
				       .category = random_text(),
				       .pid = xt_test_random(3),
				       .tid = 1 + xt_test_random(5000000),
				       .start = (int64_t)random_number() / 2,
				       .flow_count = 1,
				       .values = values,
				       .values_end = values};

	snprintf(name, sizeof name, "event %zu", number);
	event.name = xt_text_of_string(name);
	event.end = event.start + (event.phase == XT_PHASE_SLICE ? (int64_t)random_number() / 2 : 0);
	event.flow_id = event.flow ? xt_test_random(1U << 31) : 0;
	for (unsigned count = xt_test_random(4); count--;)
		event.values_end = put_random((struct xt_value *)event.values_end, random_text(), 0);
	return xt_event_copy(&event);
}

static void add_metadata(struct xt_encoder *encoder, struct xt_text name, uint32_t pid)
{
	struct xt_value values[3], *end = xt_put_text(values, XT_PLAIN("name"), XT_PLAIN("app"));

	end = xt_put(xt_put(end, XT_PLAIN("format"), XT_VALUE_UNSIGNED, 1), XT_PLAIN("base_ns"),
		     XT_VALUE_UNSIGNED, 0);
	xt_encoder_add(encoder,
		       &(struct xt_trace_event){.phase = XT_PHASE_METADATA,
						.name = name,
						.pid = pid,
						.values = values,
						.values_end = end},
		       NULL);
}

/* Returns the file's bytes, and fills `events` with what follows the header. */
static struct xt_bytes encode(struct xt_trace_event **events, size_t count)
{
	struct xt_bytes file = {0};
	struct xt_encoder encoder;
	FILE *stream = open_memstream(&file.data, &file.length);

	ck_assert_int_eq(xt_encoder_open(&encoder, stream, true), 0);
	add_metadata(&encoder, XT_PLAIN("xputrace"), 0);
	for (size_t i = 0; i < count; i++)
		xt_encoder_add(&encoder, events[i] = random_event(i), NULL);
	ck_assert_int_eq(xt_encoder_close(&encoder, 0), 0);
	fclose(stream);
	return file;
}

static bool are_equal(const struct xt_trace_event *a, const struct xt_trace_event *b)
{
	bool is_equal = a->phase == b->phase && a->flow == b->flow && a->flow_id == b->flow_id &&
			a->pid == b->pid && a->tid == b->tid && a->start == b->start && a->end == b->end &&
			xt_text_equals(a->name, b->name) && xt_text_equals(a->category, b->category) &&
			a->values_end - a->values == b->values_end - b->values;

	for (const struct xt_value *x = a->values, *y = b->values; is_equal && x < a->values_end; x++, y++)
		is_equal = x->kind == y->kind && !x->key == !y->key &&
			   (!x->key || xt_text_equals(xt_value_key(x), xt_value_key(y))) &&
			   (xt_is_text(x) ? xt_text_equals(xt_as_text(x), xt_as_text(y))
					  : x->number == y->number);
	return is_equal;
}

/* Returns how many of the events the bytes give, in order; or -1 if they are refused. */
static int read_back(struct xt_bytes file, struct xt_trace_event **events, size_t count)
{
	FILE *stream = fopen("trace", "w");
	struct xt_reader reader;
	size_t read_count = 0;
	int status;

	fwrite(file.data, 1, file.length, stream);
	fclose(stream);
	ck_assert_int_eq(xt_reader_open(&reader, "trace"), 0);
	while ((status = xt_reader_next(&reader)) > 0)
		if (!xt_event_is_header(&reader.current.event) &&
		    (read_count == count || !are_equal(&reader.current.event, events[read_count++])))
			ck_abort_msg("event %zu differs", read_count);
	xt_reader_close(&reader);
	return status < 0 ? -1 : (int)read_count;
}

static void release(struct xt_bytes file, struct xt_trace_event **events, size_t count)
{
	free(file.data);
	while (count)
		free(events[--count]);
}

TEST(any_events_are_read_as_they_were_written)
{
	static struct xt_trace_event *events[MANY_EVENTS];
	struct xt_bytes file = encode(events, MANY_EVENTS);

	ck_assert_int_eq(read_back(file, events, MANY_EVENTS), MANY_EVENTS);
	release(file, events, MANY_EVENTS);
}

TEST(a_file_cut_anywhere_gives_the_events_before_the_cut)
{
	struct xt_trace_event *events[FEW_EVENTS];
	struct xt_bytes file = encode(events, FEW_EVENTS);
	int known = 0;

	for (size_t size = 8; size < file.length; size += 1 + xt_test_random(8)) {
		int count = read_back((struct xt_bytes){file.data, size, 0}, events, FEW_EVENTS);

		ck_assert_int_ge(count, known);
		known = count;
	}
	ck_assert_int_ge(known, FEW_EVENTS - 1);
	release(file, events, FEW_EVENTS);
}

TEST(a_changed_bit_gives_no_wrong_event)
{
	struct xt_trace_event *events[FEW_EVENTS];
	struct xt_bytes file = encode(events, FEW_EVENTS);
	int refused = 0;

	for (int round = 0; round < 100; round++) {
		char *byte = file.data + xt_test_random((unsigned)file.length), before = *byte;

		*byte = (char)(before ^ 1 << xt_test_random(8));
		refused += read_back(file, events, FEW_EVENTS) < 0;
		*byte = before;
	}
	ck_assert_int_ge(refused, 90);
	release(file, events, FEW_EVENTS);
}

/* Each batch has the rest of one process and the start of the next, and takes more room here than as JSON. */
TEST(the_processes_of_a_released_exports_batches_come_apart)
{
	enum { BATCHES = 2, VALUES = 40, EVENTS = 40000 };
	struct xt_value values[VALUES];
	struct xt_encoder encoder;
	struct xt_reader reader;
	FILE *stream = fopen("trace", "w");
	uint32_t pid = 0, count = 0;

	for (int i = 0; i < VALUES; i++)
		xt_put(values + i, XT_PLAIN("a"), XT_VALUE_UNSIGNED, 1);
	ck_assert_int_eq(xt_encoder_open(&encoder, stream, true), 0);
	for (uint32_t batch = 0; batch <= BATCHES; batch++) {
		add_metadata(&encoder, XT_PLAIN("xputrace"), 0);
		add_metadata(&encoder, XT_PLAIN("process_name"), batch + 1);
		for (uint32_t i = 0; batch && i < EVENTS; i++)
			xt_encoder_add(&encoder,
				       &(struct xt_trace_event){.phase = XT_PHASE_INSTANT,
								.name = XT_PLAIN("mark"),
								.pid = batch + i % 2,
								.start = i,
								.values = values,
								.values_end = values + VALUES},
				       NULL);
	}
	ck_assert_int_eq(xt_encoder_close(&encoder, 0), 0);
	fclose(stream);
	ck_assert_int_eq(xt_reader_open(&reader, "trace"), 0);
	while (xt_reader_next(&reader) > 0) {
		pid += xt_event_is_header(&reader.current.event);
		count += reader.current.event.phase == XT_PHASE_INSTANT && reader.current.event.pid == pid;
	}
	xt_reader_close(&reader);
	ck_assert_uint_eq(count, BATCHES * EVENTS);
}
