/* Arguments, from capture to decoding. */
#include "collector/core/capture.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "common/level_zero.h"
#include "tests/unit/harness.h"
#include "writer/events/decode.h"
#include "writer/formats/json.h"

static _Alignas(8) char record[32 << 10];
static char text[4 << 20];
static struct xt_values values;

static const char *decoded(enum xt_function_id function, const void *args, ze_result_t result, size_t room)
{
	size_t size = xt_types[function].size;
	struct xt_capture capture = {record + size, record + size + room, .capacity = 2,
				     .succeeded = xt_call_succeeded(function, result)};

	memcpy(record, args, size);
	xt_capture_call(&capture, function, record);
	ck_assert(capture.at <= capture.end);

	struct xt_call_view call = {function, .detail.result = result, .args = record, .end = capture.at};
	struct xt_trace_event event = {.name = XT_PLAIN(""),
				       .values = values.items,
				       .values_end = xt_decode_arguments(&values, &call)};

	event.phase = XT_PHASE_METADATA;
	event.values_end = xt_decode_result((struct xt_value *)event.values_end, function, result);
	*xt_json_write(&(struct xt_json){0}, text, &event, true) = '\0';
	return strstr(text, "\"args\":");
}

TEST(an_output_array_is_read_only_as_far_as_the_program_made_room)
{
	ze_device_handle_t devices[3] = {(void *)1, (void *)2, (void *)3};
	struct xt_zeDeviceGet_args args = {NULL, &(uint32_t){3}, devices};

	assert_contains(decoded(XT_zeDeviceGet, &args, 0, 256),
			"\"pCount\":3,\"phDevices\":[\"0x1\",\"0x2\"]");
}

TEST(a_chain_that_loops_comes_to_an_end)
{
	ze_context_desc_t desc = {ZE_STRUCTURE_TYPE_CONTEXT_DESC, &desc, ZE_CONTEXT_FLAG_TBD | 0x40};
	struct xt_zeContextCreate_args args = {NULL, &desc, NULL};

	assert_contains(decoded(XT_zeContextCreate, &args, 0, 8192),
			"\"flags\":\"ZE_CONTEXT_FLAG_TBD|0x40\"},\"phContext\"");
}

TEST(an_array_that_does_not_fit_says_so)
{
	static ze_event_handle_t events[5000];
	struct xt_zeCommandListAppendWaitOnEvents_args args = {NULL, 5000, events};

	assert_contains(decoded(XT_zeCommandListAppendWaitOnEvents, &args, 0, 24),
			"[\"0x0\",\"0x0\",\"...\"]");
	assert_contains(decoded(XT_zeCommandListAppendWaitOnEvents, &args, 0, 16384), "\"0x0\",\"...\"]");
}

TEST(modules_of_one_size_differ_in_their_hash)
{
	static uint8_t code[10000];
	ze_module_desc_t desc = {.inputSize = sizeof code, .pInputModule = code};
	struct xt_zeModuleCreate_args args = {.desc = &desc};
	char *first = strdup(decoded(XT_zeModuleCreate, &args, 0, 8192));

	assert_contains(first, "\"input_hash\":\"0x");
	ck_assert_str_eq(decoded(XT_zeModuleCreate, &args, 0, 8192), first);
	code[sizeof code - 1]++;
	ck_assert_str_ne(decoded(XT_zeModuleCreate, &args, 0, 8192), first);
	ck_assert(!strstr(decoded(XT_zeModuleCreate, &args, ZE_RESULT_ERROR_UNKNOWN, 8192), "input_hash"));
	free(first);
}

/* The words are small numbers, pointers to more such words, and pointers to the edge of unmapped memory. */
TEST(a_failed_call_of_any_function_survives_wild_arguments)
{
	enum { WORDS = 512 };
	uintptr_t *words = mmap(NULL, 2 * WORDS * sizeof *words, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(words + WORDS, WORDS * sizeof *words, PROT_NONE);
	for (int round = 0; round < 8; round++) {
		for (int i = 0; i < WORDS; i++)
			words[i] = xt_test_random(2) ? xt_test_random(40)
						     : (uintptr_t)&words[xt_test_random(WORDS + 20)];
		for (int function = 0; function < XT_FUNCTION_COUNT; function++)
			if (xt_functions[function].fails_with_null)
				assert_contains(decoded(function, &words[xt_test_random(WORDS - 32)], 0,
							8 * xt_test_random(2000)),
						"\"result\":\"NULL\"}");
			else if (xt_functions[function].returns_result)
				assert_contains(decoded(function, &words[xt_test_random(WORDS - 32)],
							ZE_RESULT_ERROR_UNKNOWN, 8 * xt_test_random(2000)),
						xt_functions[function].api == XT_API_LEVEL_ZERO
							? "\"result\":\"ZE_RESULT_ERROR_UNKNOWN\"}"
							: "\"result\":\"0x7ffffffe\"}");
	}
}
