#include "tools/analysis/support/alloc.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/message.h"

void xt_out_of_memory(void)
{
	xt_say("out of memory");
	exit(EXIT_FAILURE);
}

char *xt_sprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		xt_out_of_memory();
	return text;
}
