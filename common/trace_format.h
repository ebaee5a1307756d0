/* The numbers of docs/trace-format.md that its writers and its readers share. */
#pragma once

enum {
	XT_FORMAT_VERSION = 1,
	XT_FIRST_SYNTHETIC_ID =
		(1 << 22) + 1, /* above the highest process and thread id that Linux gives out */
	XT_FIRST_DEVICE_ORDER = 5000000,
};
