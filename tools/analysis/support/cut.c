#include "tools/analysis/support/cut.h"

#include <errno.h>
#include <strings.h>

#include "common/message.h"
#include "common/number_list.h"
#include "common/text.h"
#include "tools/analysis/support/alloc.h"

void xt_cut_init(struct xt_cut *cut, const struct xt_selection *selection, int64_t start)
{
	*cut = (struct xt_cut){
		.selection = selection,
		.drops_events = selection->has_window || selection->devices || selection->categories ||
				selection->ranges,
		.from = selection->from ? xt_sum(start, selection->from) : INT64_MIN,
		.to = selection->has_window ? xt_sum(start, selection->to) : XT_VALUE_LIMIT,
	};
	if (xt_words_split(&cut->categories, selection->categories ?: "") ||
	    xt_words_split(&cut->ranges, selection->ranges ?: ""))
		xt_out_of_memory();
	cut->is_seen = xt_must(calloc(cut->categories.count + cut->ranges.count + 1, sizeof *cut->is_seen));
	cut->keeps_calls = !selection->categories || xt_words_have(&cut->categories, "xpu_driver");
}

bool xt_cut_keeps_process(const struct xt_cut *cut, const struct xt_origin *origin)
{
	const char *ranks = cut->selection->ranks;

	return !ranks || (origin->is_imported && origin->rank < 0) ||
	       xt_number_list_has(ranks, (int)xt_max(origin->rank, 0));
}

bool xt_cut_excludes_device(const struct xt_cut *cut, const struct xt_trace_event *event)
{
	const char *devices = cut->selection->devices;
	int64_t index = devices ? xt_as_count(XT_ARG(event, "device"), -1) : -1;

	return index >= 0 && !xt_number_list_has(devices, (int)xt_min(index, INT32_MAX));
}

static bool keeps_category(struct xt_cut *cut, struct xt_text name)
{
	if (!cut->selection->categories)
		return true;
	for (size_t i = 0; i < cut->categories.count; i++) {
		const char *word = cut->categories.items[i];

		if (strlen(word) == name.length && strncasecmp(word, name.bytes, name.length) == 0) {
			cut->is_seen[i] = true;
			return true;
		}
	}
	return false;
}

bool xt_cut_keeps_event(struct xt_cut *cut, const struct xt_trace_event *event, uint64_t *kept_begins)
{
	bool is_kept = event->start <= cut->to && event->end >= cut->from;

	if ((char)event->phase == 'E') {
		is_kept = *kept_begins & 1;
		*kept_begins >>= 1;
		return is_kept;
	}
	if (XT_IS(event->name, "xputrace_note"))
		return is_kept;
	if (strchr("stf", event->phase)) /* these attach to whichever slice is there */
		return is_kept && !cut->selection->categories && !cut->selection->devices;
	is_kept = keeps_category(cut, event->category) && is_kept;
	if ((char)event->phase == 'B')
		*kept_begins = *kept_begins << 1 | is_kept;
	return is_kept;
}

bool xt_cut_breaks_arrow(const struct xt_cut *cut, const struct xt_trace_event *event)
{
	return event->flow == XT_FLOW_IN &&
	       (!cut->keeps_calls || event->start - xt_as_ns(XT_ARG(event, "since_submit"), 0) < cut->from);
}

/* Only * is special, since names hold brackets and question marks. */
static bool matches(const char *pattern, const char *name)
{
	const char *after_star = NULL, *resumed = NULL;

	while (*name) {
		if (*pattern == '*') {
			after_star = ++pattern;
			resumed = name;
		} else if (xt_lower_case(*pattern) == xt_lower_case(*name)) {
			pattern++;
			name++;
		} else if (after_star) {
			pattern = after_star;
			name = ++resumed;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

bool xt_cut_names_range(struct xt_cut *cut, struct xt_text name)
{
	char *text = xt_must(xt_trimmed_copy(name.bytes, name.length));
	/* A name may itself hold commas. */
	bool is_whole_list = xt_equal_ignoring_case(text, cut->selection->ranges), is_named = false;

	for (size_t i = 0; i < cut->ranges.count; i++)
		if (is_whole_list || matches(cut->ranges.items[i], text))
			is_named = cut->is_seen[cut->categories.count + i] = true;
	free(text);
	return is_named;
}

void xt_cut_warn(const struct xt_cut *cut)
{
	for (size_t i = 0; i < cut->categories.count; i++)
		if (!cut->is_seen[i])
			xt_say("no event has the category \"%s\"", cut->categories.items[i]);
	for (size_t i = 0; i < cut->ranges.count; i++)
		if (!cut->is_seen[cut->categories.count + i])
			xt_say("no range is named \"%s\"", cut->ranges.items[i]);
}

int xt_say_no_match(bool has_process)
{
	xt_say("%s",
	       has_process
		       ? "no event matches the selection; `xputrace report` without it shows how long the "
			 "traces are, and which devices and ranges they have"
		       : "no trace is of a rank that --ranks names");
	return -ENOENT;
}

void xt_cut_free(struct xt_cut *cut)
{
	xt_words_free(&cut->categories);
	xt_words_free(&cut->ranges);
	free(cut->is_seen);
}
