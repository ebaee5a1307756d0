/* The forms in which a report or a comparison is written. */
#pragma once

#include "tools/analysis/present/sections.h"

struct xt_page {
	FILE *stream;
	size_t width;     /* in columns */
	size_t row_limit; /* of each table */
};

/* The width of the terminal that the stream goes to, else $COLUMNS, else a default. */
size_t xt_page_width(FILE *stream);

/* Wraps the text, with `lead` before its first line and as many spaces before the others. */
void xt_print_paragraph(const struct xt_page *page, const char *lead, const char *text);

/* Prints nothing for a table without rows. */
void xt_print_section(const struct xt_page *page, const struct xt_section *section, const json_t *document);

/* The simulation notice and the notes. */
void xt_print_notes(const struct xt_page *page, const json_t *document);

/* The verdict, the breakdown, the notes and the findings. */
void xt_print_overview(const struct xt_page *page, const json_t *report);

/* Whether the table belongs in a report that was not asked for particular ones. */
bool xt_section_is_routine(const struct xt_section *section, const json_t *report);

void xt_print_json(FILE *stream, const json_t *document);

/* Every row and member of one table, in exact units, and a last column that says whether they are simulated.
 */
void xt_print_csv(FILE *stream, const struct xt_section *section, const json_t *report);
