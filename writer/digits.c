#include "writer/digits.h"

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

	out = xt_write_unsigned(out, scaled / one);
	*out++ = '.';
	out = xt_write_digits(out, xt_eight_digits((uint32_t)(scaled % one)), 0);
	while (out[-1] == '0' && out[-2] != '.')
		out--;
	if (exponent) {
		*out++ = 'e';
		out = xt_write_signed(out, exponent);
	}
	return out;
}
