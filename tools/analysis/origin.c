#include "tools/analysis/origin.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#include "common/message.h"
#include "tools/analysis/progress.h"

enum { KNOWN_FORMAT = 1 };

static int small_number(const json_t *header, const char *key)
{
	const json_t *value = json_object_get(header, key);
	double number = json_number_value(value);

	return json_is_number(value) && number >= 0 && number < INT_MAX ? (int)number : -1;
}

static struct xt_token digits_of(const json_t *string)
{
	const char *text = json_string_value(string) ?: "";

	return (struct xt_token){text, *text == '"' ? 0 : strlen(text)};
}

int64_t xt_origin_time(const struct xt_origin *origin, const char *key, int64_t otherwise)
{
	const json_t *value = json_object_get(origin->header, key);
	double number = json_number_value(value);

	if (json_is_string(value))
		return xt_token_count(digits_of(value), otherwise);
	if (!json_is_number(value) || number < 0 || number >= (double)XT_VALUE_LIMIT)
		return otherwise;
	return json_is_integer(value) ? json_integer_value(value) : (int64_t)number;
}

static void adopt(struct xt_origin *origin, json_t *header)
{
	xt_origin_free(origin);
	*origin = (struct xt_origin){
		.header = header,
		.host = xt_get_text(header, "host"),
		.program = xt_get_text(header, "program"),
		.clock = xt_get_text(header, "clock"),
		.rank = small_number(header, "rank"),
		.world_size = small_number(header, "world_size"),
		.pid = small_number(header, "pid"),
		.is_simulated = json_is_true(json_object_get(header, "simulated")),
		.is_imported = json_is_true(json_object_get(header, "imported")),
		.is_merged = json_is_true(json_object_get(header, "merged")),
		.is_excerpt = json_is_true(json_object_get(header, "excerpt")),
	};
	origin->base_ns = xt_origin_time(origin, "base_ns", 0);
}

int xt_origin_read(struct xt_origin *origin, const struct xt_reader *reader)
{
	const struct xt_read_event *event = &reader->event;

	adopt(origin, xt_token_load(XT_MEMBER(&event->fields, "args")));
	origin->track_pid = xt_token_count(event->pid, 0);
	if (origin->pid < 0)
		origin->pid = origin->track_pid;

	int format = small_number(origin->header, "format");

	if (format == KNOWN_FORMAT && xt_origin_time(origin, "base_ns", -1) >= 0)
		return 0;
	xt_progress_clear();
	if (format > KNOWN_FORMAT)
		xt_say("%s is in trace format %d, and this xputrace reads format %d; use a newer one",
		       reader->path, format, KNOWN_FORMAT);
	else
		xt_say("%s, event %" PRIu64 ": the xputrace header has no valid \"%s\"", reader->path,
		       reader->event_count, format == KNOWN_FORMAT ? "base_ns" : "format");
	return -EINVAL;
}

void xt_origin_import(struct xt_origin *origin, const struct xt_reader *reader)
{
	json_t *job = json_object_get(reader->properties, "distributedInfo");

	adopt(origin,
	      xt_must(json_pack("{s:i, s:s, s:O?, s:s, s:o, s:O?, s:O?, s:b}", "format", KNOWN_FORMAT,
				"clock", "realtime", "base_ns",
				json_object_get(reader->properties, "baseTimeNanoseconds"), "host",
				xt_get_text(reader->properties, "host_name"), "program",
				xt_json_string(basename(reader->path)), "rank", json_object_get(job, "rank"),
				"world_size", json_object_get(job, "world_size"), "imported", true)));
}

bool xt_origins_share_clock(const struct xt_origin *a, const struct xt_origin *b)
{
	bool is_worldwide = strcmp(a->clock, "realtime") == 0 || strcmp(a->clock, "tai") == 0;

	return strcmp(a->clock, b->clock) == 0 && (is_worldwide || strcmp(a->host, b->host) == 0);
}

bool xt_origin_realtime_lead(const struct xt_origin *origin, int64_t *lead_ns)
{
	const json_t *lead = json_object_get(json_object_get(origin->header, "clocks_ahead_ns"), "realtime");

	*lead_ns = 0;
	return strcmp(origin->clock, "realtime") == 0 || xt_token_scaled(digits_of(lead), 0, lead_ns);
}

char *xt_origin_label(const struct xt_origin *origin)
{
	if (origin->rank >= 0)
		return xt_sprintf("rank %d", origin->rank);
	if (origin->is_imported)
		return xt_sprintf("%s", origin->program);
	return xt_sprintf("%s %" PRId64, origin->program, origin->pid);
}

void xt_origin_free(struct xt_origin *origin)
{
	json_decref(origin->header);
	*origin = (struct xt_origin){0};
}
