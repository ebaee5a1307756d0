#include "writer/formats/digits.h"

/* clang-format off */
#define UNITS(x) (x), (x) + 0x1000000, (x) + 0x2000000, (x) + 0x3000000, (x) + 0x4000000, \
	(x) + 0x5000000, (x) + 0x6000000, (x) + 0x7000000, (x) + 0x8000000, (x) + 0x9000000
#define TENS(x) UNITS(x), UNITS((x) + 0x10000), UNITS((x) + 0x20000), UNITS((x) + 0x30000), UNITS((x) + 0x40000), \
	UNITS((x) + 0x50000), UNITS((x) + 0x60000), UNITS((x) + 0x70000), UNITS((x) + 0x80000), UNITS((x) + 0x90000)
#define HUNDREDS(x) TENS(x), TENS((x) + 0x100), TENS((x) + 0x200), TENS((x) + 0x300), TENS((x) + 0x400), \
	TENS((x) + 0x500), TENS((x) + 0x600), TENS((x) + 0x700), TENS((x) + 0x800), TENS((x) + 0x900)

const uint32_t xt_four_digits[10000] = {HUNDREDS(0), HUNDREDS(1), HUNDREDS(2), HUNDREDS(3), HUNDREDS(4),
					HUNDREDS(5), HUNDREDS(6), HUNDREDS(7), HUNDREDS(8), HUNDREDS(9)};
/* clang-format on */

char *xt_write_large(char *out, uint64_t number)
{
	const uint64_t group = 100000000;

	if (number < group * group)
		out = xt_write_small(out, (uint32_t)(number / group));
	else
		out = xt_write_eight(xt_write_small(out, (uint32_t)(number / group / group)),
				     (uint32_t)(number / group % group));
	return xt_write_eight(out, (uint32_t)(number % group));
}

char *xt_write_real(char *out, double number)
{
	const uint64_t one = 100000000;
	int exponent = 0;

	if (number < 0) {
		*out++ = '-';
		number = -number;
	}
	if (number >= 1e11 || (number > 0 && number < 1e-3)) {
		for (; number >= 10; exponent++)
			number /= 10;
		for (; number < 1; exponent--)
			number *= 10;
	}

	uint64_t scaled = (uint64_t)(number * (double)one + 0.5);
	uint32_t decimals = (uint32_t)(scaled % one);
	uint64_t digits = xt_four_digits[decimals / 10000] | (uint64_t)xt_four_digits[decimals % 10000] << 32;

	out = xt_write_unsigned(out, scaled / one);
	*out++ = '.';
	out = xt_write_eight(out, decimals) - __builtin_clzll(digits | 1) / 8;
	if (exponent) {
		*out++ = 'e';
		out = xt_write_signed(out, exponent);
	}
	return out;
}
