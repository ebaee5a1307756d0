/* The tables of a report or a comparison: which members of the JSON document they show, and how. */
#pragma once

#include <stdio.h>

#include "tools/analysis/support/rows.h"
#include "tools/analysis/support/units.h"

enum xt_column_kind {
	XT_COLUMN_NAME, /* text that is shortened to fit */
	XT_COLUMN_TEXT,
	XT_COLUMN_SHAPE,
	XT_COLUMN_COUNT,
	XT_COLUMN_TIME,
	XT_COLUMN_BYTES,
	XT_COLUMN_PERCENT,
	XT_COLUMN_CHANGE,
	XT_COLUMN_REAL,
	XT_COLUMN_OFFSET, /* in hexadecimal */
	XT_COLUMN_BYTE_RATE,
	XT_COLUMN_OPERATION_RATE,
};

struct xt_column {
	const char *key, *heading;
	enum xt_column_kind kind;
	int dispensability; /* 0 is always shown; a narrow terminal drops the highest first */
};

enum { XT_COLUMN_LIMIT = 16 };

struct xt_section {
	const char *key, *title;
	const char *ranked_by; /* if not all rows are shown, those highest in this are; NULL for the first */
	struct xt_column columns[XT_COLUMN_LIMIT]; /* up to one without a key */
	const char *csv_header;                    /* every member of a report's row */
};

/* Each ends with a section without a key. */
extern const struct xt_section xt_report_sections[], xt_diff_sections[];

const struct xt_section *xt_section_find(const struct xt_section *sections, const char *key);

/* The rows to show if there is room for `limit` of them, as a new array. */
json_t *xt_section_rows(const struct xt_section *section, const json_t *document, size_t limit);

static inline bool xt_column_is_text(const struct xt_column *column)
{
	return column->kind <= XT_COLUMN_SHAPE;
}

/* The text of a cell, which lies in the row or in `shown`. */
const char *xt_cell_text(const struct xt_column *column, const json_t *row, struct xt_shown *shown);

#define XT_SIMULATED_NOTICE "Simulated data: these times come from the simulated driver, not from a GPU."

/* One line on what a report covers. The caller frees it. */
char *xt_report_headline(const json_t *report);
