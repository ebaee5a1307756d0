#include "tools/analysis/judge/peaks.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/words.h"
#include "tools/analysis/support/alloc.h"

/* Copies a text in lower case, without its spaces, hyphens and underscores. */
static void squeeze(char *to, size_t size, const char *text, size_t length)
{
	for (const char *end = text + length; text < end && size > 1; text++) {
		if (!xt_is_space(*text) && *text != '-' && *text != '_') {
			*to++ = (char)xt_lower_case(*text);
			size--;
		}
	}
	*to = '\0';
}

static int find_peak(const char *name, size_t length)
{
	char given[32], known[32];

	squeeze(given, sizeof given, name, length);
	for (int peak = 0; peak < XT_PEAKS; peak++) {
		squeeze(known, sizeof known, xt_peak_names[peak], strlen(xt_peak_names[peak]));
		if (strcmp(given, known) == 0)
			return peak;
	}
	return -1;
}

/* 0 unless it is a unit of that kind of peak. */
static double unit_factor(const char *text, bool is_bandwidth)
{
	static const char *const of_bytes[] = {"b/s", "bps", NULL};
	static const char *const of_operations[] = {"flop/s", "flops", "flops/s", "op/s",
						    "ops",    "ops/s", NULL};
	char unit[16];

	squeeze(unit, sizeof unit, text, strlen(text));

	int power = *unit == 'g' ? 3 : *unit == 't' ? 4 : 0;
	bool is_binary = power && is_bandwidth && unit[1] == 'i';

	for (const char *const *ending = is_bandwidth ? of_bytes : of_operations; power && *ending; ending++)
		if (strcmp(unit + 1 + is_binary, *ending) == 0)
			return pow(is_binary ? 1024 : 1000, power);
	return 0;
}

static char *parse_item(const char *item, double peaks[XT_PEAKS])
{
	size_t name_length = strcspn(item, "=:");
	int peak = item[name_length] ? find_peak(item, name_length) : -1;
	char names[128] = "", *unit;

	if (peak < 0) {
		for (int i = 0; i < XT_PEAKS; i++)
			xt_append(names, sizeof names, "%s%s", i ? ", " : "", xt_peak_names[i]);
		return xt_sprintf("\"%.100s\" is not NAME=RATE with one of the names %s", item, names);
	}

	double rate = strtod(item + name_length + 1, &unit);

	rate *= unit_factor(unit, peak >= XT_PRECISIONS);
	if (!(rate >= 1 && rate < 1e18))
		return xt_sprintf(
			"\"%.100s\" needs a number above 0, with a point and no commas, and then %s", item,
			peak >= XT_PRECISIONS ? "GB/s, GiB/s or TB/s" : "GFLOP/s, TFLOP/s or TOP/s");
	if (peaks[peak] && peaks[peak] != rate)
		return xt_sprintf("%s is given two different rates", xt_peak_names[peak]);
	peaks[peak] = rate;
	return NULL;
}

char *xt_peaks_parse(const char *list, double peaks[XT_PEAKS])
{
	struct xt_words items;
	char *fault = NULL;

	if (xt_words_split(&items, list))
		xt_out_of_memory();
	if (!items.count)
		fault = xt_sprintf("give at least one, as in " XT_PEAKS_EXAMPLE);
	for (size_t i = 0; i < items.count && !fault; i++)
		fault = parse_item(items.items[i], peaks);
	xt_words_free(&items);
	return fault;
}

static uint32_t small_count(const struct xt_value *value)
{
	int64_t count = xt_as_count(value, 0);

	return count <= UINT16_MAX ? (uint32_t)count : 0;
}

struct xt_gpu xt_gpu_of(const struct xt_trace_event *description, const double given[XT_PEAKS])
{
	bool is_tile = xt_as_count(XT_ARG(description, "tile"), -1) >= 0;
	struct xt_gpu gpu = {.tiles = is_tile ? 1 : small_count(XT_ARG(description, "tiles")),
			     .engines = small_count(XT_ARG(description, "engines")),
			     .engines_per_core = small_count(XT_ARG(description, "engines_per_core")),
			     .threads_per_engine = small_count(XT_ARG(description, "threads_per_engine")),
			     .clock_mhz = small_count(XT_ARG(description, "clock_mhz"))};

	for (enum xt_family_id family = 0; family < XT_FAMILIES; family++)
		if (strcmp(XT_COPIED_STRING(description, "family"), xt_families[family].name) == 0)
			gpu.family = family;
	for (int peak = 0; peak < XT_PEAKS; peak++) {
		const struct xt_value *stored = xt_object_member(XT_ARG(description, "peaks"),
								 xt_text_of_string(xt_peak_names[peak]));

		gpu.peaks[peak] = given[peak] ?: (double)xt_as_count(stored, 0);
	}
	xt_gpu_complete(&gpu, XT_COPIED_STRING(description, "model"), 0);
	gpu.tiles = gpu.tiles ?: 1;
	return gpu;
}
