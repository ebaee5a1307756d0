/* Users' text in HTML, where it has to stay text. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/analysis/support/shorten.h"

/* Text for an element or a quoted attribute, shortened to `width` characters unless that is 0. */
static inline void xt_html_text(FILE *stream, const char *text, size_t width)
{
	char *shortened = xt_shorten(text, width ?: SIZE_MAX / 2);

	for (const char *at = shortened; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(stream, "&#%d;", *at);
		else
			fputc(*at, stream);
	}
	free(shortened);
}
