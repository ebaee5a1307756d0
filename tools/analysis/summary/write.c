#include "tools/analysis/summary/write.h"

#include <inttypes.h>
#include <locale.h>

#include "tools/analysis/base/summary_format.h"
#include "tools/analysis/summary/fold.h"
#include "tools/analysis/tally/profile.h"

static void begin_event(struct xt_summary_text *text, const char *name)
{
	xt_summary_print(text, ",\n{\"ph\":\"M\",\"name\":\"%s\",\"args\":{", name);
}

static void end_event(struct xt_summary_text *text)
{
	xt_summary_close(text, '}');
	xt_summary_close(text, '}');
}

/* A header that was read from a summary has its two members last. */
static void write_header(struct xt_summary_text *text, const struct xt_profile *profile, size_t index)
{
	struct xt_trace_event header = *profile->processes[index]->origin.header;

	header.values_end = XT_ARG(&header, XT_SUMMARY_MARK) ?: header.values_end;
	xt_summary_print(text, "%s{\"ph\":\"M\",\"name\":\"xputrace\",\"pid\":%" PRIu32 ",\"args\":",
			 index ? ",\n" : "[", header.pid);
	xt_summary_write_arguments(text, &header);
	if (!xt_summary_is_full(text))
		text->at -= strlen("},");
	xt_summary_print(text, ",\"" XT_SUMMARY_MARK "\":%d,\"" XT_SUMMARY_PROCESS_COUNT "\":%zu",
			 XT_SUMMARY_VERSION, profile->process_count);
	end_event(text);
}

/* Each row is an event, and so has a line of its own. */
static void write_totals(struct xt_summary_text *text, const struct xt_profile *profile)
{
	for (XT_EACH_FIELD(field, &xt_profile_fields)) {
		const struct xt_table *table = xt_field_at(field, profile, 0);

		for (size_t i = 0;
		     field->type == XT_HOLDS_TABLE && i < table->count && !xt_summary_is_full(text); i++) {
			begin_event(text, XT_SUMMARY_TOTALS);
			xt_summary_print(text, "\"%s\":[", field->name);
			xt_summary_write_row(text, field, table->records[i]);
			xt_summary_close(text, ']');
			end_event(text);
		}
	}
	begin_event(text, XT_SUMMARY_TOTALS);
	for (XT_EACH_FIELD(field, &xt_profile_fields))
		if (field->type != XT_HOLDS_TABLE)
			xt_summary_write_member(text, field, profile);
	end_event(text);
}

static char *write_piece(const struct xt_profile *profile, size_t index, struct xt_summary_text text)
{
	write_header(&text, profile, index);
	if (!index)
		write_totals(&text, profile);
	begin_event(&text, XT_SUMMARY_PROCESS);
	for (XT_EACH_FIELD(field, &xt_process_fields))
		xt_summary_write_member(&text, field, profile->processes[index]);
	end_event(&text);
	return xt_summary_is_full(&text) ? NULL : text.at;
}

char *xt_summary_write(struct xt_profile *profile, size_t process_index, char *room, size_t most)
{
	struct xt_summary_text text = {room, room + most};
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), programs = uselocale(plain);
	char *end;

	for (size_t each = most; !(end = write_piece(profile, process_index, text)) && each;) {
		each = each * 2 / 3;
		if (!process_index)
			xt_summary_fold(profile, &xt_profile_fields, profile, each, text);
		xt_summary_fold(profile, &xt_process_fields, profile->processes[process_index], each, text);
	}
	uselocale(programs);
	freelocale(plain);
	return end;
}
