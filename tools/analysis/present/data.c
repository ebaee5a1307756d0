/* JSON and CSV, for other programs. */
#include "common/words.h"
#include "tools/analysis/present/render.h"

#define REAL_DIGITS JSON_REAL_PRECISION(15)

void xt_print_json(FILE *stream, const json_t *document)
{
	json_dumpf(document, stream, JSON_INDENT(2) | REAL_DIGITS);
	fputc('\n', stream);
}

/* A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first. */
static void print_csv_text(FILE *stream, const char *text)
{
	char first = text[strspn(text, " \t\r\n")];

	fputs((first && strchr("=+-@", first)) || *text == '\t' || *text == '\r' ? "\"'" : "\"", stream);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', stream);
		fputc(*text, stream);
	}
	fputc('"', stream);
}

static void print_csv_cell(FILE *stream, const json_t *value)
{
	if (json_is_string(value)) {
		print_csv_text(stream, json_string_value(value));
	} else if (json_is_array(value) || json_is_object(value)) {
		char *text = xt_must(json_dumps(value, JSON_COMPACT));

		print_csv_text(stream, text);
		free(text);
	} else if (value && !json_is_null(value)) {
		json_dumpf(value, stream, JSON_ENCODE_ANY | REAL_DIGITS);
	}
}

void xt_print_csv(FILE *stream, const struct xt_section *section, const json_t *report)
{
	struct xt_words keys;
	const json_t *row;

	if (xt_words_split(&keys, section->csv_header))
		xt_out_of_memory();
	fprintf(stream, "%s,simulated\r\n", section->csv_header);
	for (XT_EACH_ROW(row, json_object_get(report, section->key))) {
		for (size_t i = 0; i < keys.count; i++) {
			print_csv_cell(stream, json_object_get(row, keys.items[i]));
			fputc(',', stream);
		}
		print_csv_cell(stream, json_object_get(report, "simulated"));
		fputs("\r\n", stream);
	}
	xt_words_free(&keys);
}
