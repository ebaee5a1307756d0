/* Parses JSON into an event's values, whose texts stay in the input. Jansson takes about twenty times as
 * long.
 *
 * The input must end in a zero byte, with 16 readable bytes from there on. Each xt_parse_ function returns
 * the end of what it took, or NULL with the fault in the parser. */
#pragma once

#include "tools/analysis/read/event.h"

struct xt_parser {
	const char *expected, *fault_at; /* after a failure: what should have stood where */
	uint64_t line_breaks;
	bool has_escapes; /* some text needs xt_unescape */
};

const char *xt_parse_failure(struct xt_parser *parser, const char *at, const char *expected);

const char *xt_parse_space(struct xt_parser *parser, const char *at);

/* A key, and the colon after it. */
const char *xt_parse_key(struct xt_parser *parser, const char *at, struct xt_text *key);

/* Adds the value to the list. A number with three decimals becomes a duration, which keeps it exact. */
const char *xt_parse_value(struct xt_parser *parser, const char *at, struct xt_text key,
			   struct xt_value_list *list);

/* An event of Chrome's format. One that should have a time and has none gets a negative one. */
const char *xt_parse_event(struct xt_parser *parser, const char *at, struct xt_read_event *read);

/* Decodes the escapes in a list's keys and texts. That changes the input, which cannot be parsed again. */
void xt_unescape(struct xt_value_list *list);
