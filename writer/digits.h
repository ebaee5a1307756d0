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

/* The eight decimal digits of a number below 10^8, one to a byte, the first in the lowest. Each step divides
 * every lane at once, by a multiplication and a shift. */
static inline uint64_t xt_eight_digits(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

static inline char *xt_write_digits(char *out, uint64_t digits, unsigned skipped)
{
	digits = (digits | 0x3030303030303030) >> 8 * skipped;
	memcpy(out, &digits, 8);
	return out + 8 - skipped;
}

static inline char *xt_write_small(char *out, uint32_t number)
{
	if (number < 10) {
		*out = (char)('0' + number);
		return out + 1;
	}
	uint64_t digits = xt_eight_digits(number);
	return xt_write_digits(out, digits, (unsigned)__builtin_ctzll(digits) / 8);
}

static inline char *xt_write_unsigned(char *out, uint64_t number)
{
	const uint64_t group = 100000000;

	if (number < group)
		return xt_write_small(out, (uint32_t)number);
	if (number < group * group) {
		out = xt_write_small(out, (uint32_t)(number / group));
	} else {
		out = xt_write_small(out, (uint32_t)(number / group / group));
		out = xt_write_digits(out, xt_eight_digits((uint32_t)(number / group % group)), 0);
	}
	return xt_write_digits(out, xt_eight_digits((uint32_t)(number % group)), 0);
}

static inline char *xt_write_signed(char *out, int64_t number)
{
	*out = '-';
	return xt_write_unsigned(out + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* Nanoseconds as microseconds with three decimals. */
static inline char *xt_write_microseconds(char *out, uint64_t ns)
{
	unsigned fraction = (unsigned)(ns % 1000);

	out = xt_write_unsigned(out, ns / 1000);
	out[0] = '.';
	out[1] = (char)('0' + fraction / 100);
	out[2] = (char)('0' + fraction / 10 % 10);
	out[3] = (char)('0' + fraction % 10);
	return out + 4;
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
