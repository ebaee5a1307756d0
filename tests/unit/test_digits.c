#include "writer/formats/digits.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/harness.h"

static char text[64 + XT_DIGITS_SLACK];

static const char *ended(char *end)
{
	*end = '\0';
	return text;
}

/* Of every length, and often next to a power of ten. */
static uint64_t random_number(void)
{
	uint64_t number = 1;

	if (xt_test_random(2)) {
		for (unsigned power = xt_test_random(20); power; power--)
			number *= 10;
		return number + xt_test_random(3) - 1;
	}
	for (int i = 0; i < 4; i++)
		number = number << 16 | xt_test_random(1 << 16);
	return number >> xt_test_random(64);
}

TEST(integers_come_out_as_printf_has_them)
{
	char expected[64];

	for (int i = 0; i < 20000; i++) {
		uint64_t number = i ? random_number() : UINT64_MAX;
		int64_t negative = i == 1 ? INT64_MIN : (int64_t)-number;

		snprintf(expected, sizeof expected, "%" PRIu64, number);
		ck_assert_str_eq(ended(xt_write_unsigned(text, number)), expected);
		snprintf(expected, sizeof expected, "%" PRId64, negative);
		ck_assert_str_eq(ended(xt_write_signed(text, negative)), expected);
		snprintf(expected, sizeof expected, "0x%" PRIx64, number);
		ck_assert_str_eq(ended(xt_write_hex(text, number)), expected);
		snprintf(expected, sizeof expected, "%" PRIu64 ".%03" PRIu64, number / 1000, number % 1000);
		ck_assert_str_eq(ended(xt_write_microseconds(text, number)), expected);
	}
}

TEST(reals_read_back_to_six_digits)
{
	ck_assert_str_eq(ended(xt_write_real(text, 0)), "0.0");
	ck_assert_str_eq(ended(xt_write_real(text, -12.5)), "-12.5");
	ck_assert_str_eq(ended(xt_write_real(text, 2e-7)), "2.0e-7");
	for (int i = 0; i < 20000; i++) {
		double number = ldexp((double)random_number(), (int)xt_test_random(200) - 130);

		ck_assert_double_le(fabs(strtod(ended(xt_write_real(text, number)), NULL) - number),
				    number * 5e-6);
	}
}

TEST(bytes_are_copied_whole_at_every_length)
{
	const char *source = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJ";

	for (size_t length = 0; length <= strlen(source); length++) {
		memset(text, '-', sizeof text);
		ck_assert_ptr_eq(xt_write_bytes(text, source, length), text + length);
		ck_assert_mem_eq(text, source, length);
	}
}
