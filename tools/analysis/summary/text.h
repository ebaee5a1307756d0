/* Records as JSON, by their fields, in a room of fixed size. Members that are zero are left out. */
#pragma once

#include "tools/analysis/tally/fields.h"

/* The room that text of up to this size needs. */
#define XT_SUMMARY_ROOM(size) (7 * (size_t)(size) + 4096)

/* Nothing more is written once `at` has passed `limit`. The caller has the C locale. */
struct xt_summary_text {
	char *at;
	char *limit;
};

static inline bool xt_summary_is_full(const struct xt_summary_text *text)
{
	return text->at > text->limit;
}

void xt_summary_print(struct xt_summary_text *text, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Writes the closing bracket in place of a last comma. */
void xt_summary_close(struct xt_summary_text *text, char bracket);

/* Each of these writes something and a comma. */

/* An event's arguments, as an object. */
void xt_summary_write_arguments(struct xt_summary_text *text, const struct xt_trace_event *event);

/* Its name and value, or nothing if it is zero. */
void xt_summary_write_member(struct xt_summary_text *text, const struct xt_member *field, const void *record);

void xt_summary_write_row(struct xt_summary_text *text, const struct xt_member *table, const void *row);
