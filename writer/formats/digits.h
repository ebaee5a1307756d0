/* Numbers and short strings as text, without the cost of stdio and without the program's locale. Each
 * function returns the end of its text, and may scribble on up to XT_DIGITS_SLACK bytes past it. */
#pragma once

#include <emmintrin.h>
#include <stdint.h>
#include <string.h>

enum { XT_DIGITS_SLACK = 32 };

#define XT_WRITE_LITERAL(out, literal)                                                                       \
	((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* Two overlapping moves beat a call of memcpy for the lengths that names have. */
static inline char *xt_write_bytes(char *out, const char *bytes, size_t length)
{
	if (length > 32) {
		memcpy(out, bytes, length);
	} else if (length >= 16) {
		memcpy(out, bytes, 16);
		memcpy(out + length - 16, bytes + length - 16, 16);
	} else if (length >= 8) {
		memcpy(out, bytes, 8);
		memcpy(out + length - 8, bytes + length - 8, 8);
	} else if (length >= 4) {
		memcpy(out, bytes, 4);
		memcpy(out + length - 4, bytes + length - 4, 4);
	} else if (length) {
		out[0] = bytes[0];
		out[length / 2] = bytes[length / 2];
		out[length - 1] = bytes[length - 1];
	}
	return out + length;
}

/* The digits of each number below 10,000, one to a byte, the first in the lowest. */
extern const uint32_t xt_four_digits[10000] __attribute__((visibility("hidden")));

static inline char *xt_write_four(char *out, uint32_t number, unsigned skipped)
{
	uint32_t text = (xt_four_digits[number] | 0x30303030) >> 8 * skipped;

	memcpy(out, &text, 4);
	return out + 4 - skipped;
}

static inline char *xt_write_eight(char *out, uint32_t number)
{
	return xt_write_four(xt_write_four(out, number / 10000, 0), number % 10000, 0);
}

/* A number below 10^8. */
static inline __attribute__((always_inline)) char *xt_write_small(char *out, uint32_t number)
{
	uint32_t leading = number < 10000 ? number : number / 10000;

	out = xt_write_four(out, leading, (unsigned)__builtin_ctz(xt_four_digits[leading] | 1 << 24) / 8);
	return number < 10000 ? out : xt_write_four(out, number % 10000, 0);
}

char *xt_write_large(char *out, uint64_t number);

static inline __attribute__((always_inline)) char *xt_write_unsigned(char *out, uint64_t number)
{
	return number < 100000000 ? xt_write_small(out, (uint32_t)number) : xt_write_large(out, number);
}

static inline char *xt_write_signed(char *out, int64_t number)
{
	*out = '-';
	return xt_write_unsigned(out + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* Nanoseconds as microseconds with three decimals. */
static inline char *xt_write_microseconds(char *out, uint64_t ns)
{
	out = xt_write_unsigned(out, ns / 1000);
	*out++ = '.';
	return xt_write_four(out, (uint32_t)(ns % 1000), 1);
}

/* "0x", and no leading zeros. */
static inline char *xt_write_hex(char *out, uint64_t number)
{
	unsigned skipped = (unsigned)__builtin_clzll(number | 1) / 4;
	uint64_t first_digit_lowest = __builtin_bswap64(number << 4 * skipped);
	__m128i bytes = _mm_cvtsi64_si128((long long)first_digit_lowest);
	__m128i nibbles =
		_mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes), _mm_set1_epi8(15));
	__m128i to_letters =
		_mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)), _mm_set1_epi8('a' - '0' - 10));

	out = XT_WRITE_LITERAL(out, "0x");
	_mm_storeu_si128((__m128i *)out, _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), to_letters));
	return out + 16 - skipped;
}

/* A finite number, to eight decimals and at least six significant digits. */
char *xt_write_real(char *out, double number);
