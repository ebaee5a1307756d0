#include "tools/analysis/read/dialects.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/text.h"

// NOLINTBEGIN(cert-err34-c): a number that does not fit misreads only its own event

/* "RANK 3 HOST<node>", or "RANK 3 DEVICE<node>[model] 0:18:0:0 #1"; outside a launcher without the rank. */
static void note_process(struct xt_dialects *dialects, const struct xt_trace_event *event)
{
	struct xt_text title = xt_as_text(XT_ARG(event, "name"));
	char *text = xt_must(strndup(title.bytes, title.length)), host[256];
	const char *rest = text, *number = strrchr(text, '#');
	int rank, length = 0, index;

	if (sscanf(text, "RANK %9d %n", &rank, &length) == 1 && rank >= 0)
		rest += length;
	if (sscanf(rest, "HOST<%255[^>]", host) == 1) {
		free(dialects->host);
		dialects->host = xt_must(strdup(host));
		dialects->rank_plus_one = rest > text ? rank + 1 : 0;
	} else if (strstr(text, "DEVICE<")) {
		int64_t *known = xt_must(
			xt_table_get(&dialects->devices, &event->pid, sizeof event->pid, sizeof *known));

		*known = number && sscanf(number, "#%9d", &index) == 1 && index >= 0
				 ? index
				 : (int64_t)dialects->devices.count - 1;
	}
	free(text);
}

static void add_number(struct xt_read_event *read, struct xt_text key, uint64_t number)
{
	xt_put(xt_value_add(&read->args), key, XT_VALUE_UNSIGNED, number);
}

static void add_triple(struct xt_read_event *read, struct xt_text key, const uint64_t sizes[3])
{
	xt_put(xt_value_add(&read->args), key, XT_VALUE_ARRAY, 0);
	for (int i = 0; i < 3; i++)
		add_number(read, XT_NO_KEY, sizes[i]);
	xt_put_end(xt_value_add(&read->args), XT_VALUE_ARRAY);
}

/* Takes "[SIMD32 {grid} {block}]" or "[bytes]" from the end of the name into the arguments. */
static void take_details(struct xt_read_event *read)
{
	struct xt_text *name = &read->event.name;
	const char *bracket = memrchr(name->bytes, '[', name->length);
	uint64_t sizes[6], number;
	char details[160];
	int length = 0;

	if (!bracket)
		return;
	snprintf(details, sizeof details, "%.*s", (int)(name->bytes + name->length - bracket), bracket);
	if (sscanf(details + strcspn(details, "{"),
		   "{%" SCNu64 "; %" SCNu64 "; %" SCNu64 "} {%" SCNu64 "; %" SCNu64 "; %" SCNu64 "}]%n",
		   &sizes[0], &sizes[1], &sizes[2], &sizes[3], &sizes[4], &sizes[5], &length) == 6 &&
	    length) {
		add_triple(read, XT_PLAIN("grid"), sizes);
		add_triple(read, XT_PLAIN("block"), sizes + 3);
		if (sscanf(details, "[SIMD%" SCNu64, &number) == 1)
			add_number(read, XT_PLAIN("simd"), number);
	} else if (!XT_IS(read->event.category, "kernel") &&
		   sscanf(details, "[%" SCNu64 "]%n", &number, &length) == 1 && length) {
		add_number(read, XT_PLAIN("bytes"), number);
	} else {
		return;
	}
	name->length = (uint32_t)(bracket - name->bytes);
}

/* Commands other than kernels go by the function that appended them. */
static struct xt_text category_of_command(const char *name)
{
	if (!xt_starts_with(name, "zeCommandListAppend") && !xt_starts_with(name, "clEnqueue"))
		return XT_PLAIN("kernel");
	if (strstr(name, "Fill") || strstr(name, "Memset"))
		return XT_PLAIN("gpu_memset");
	if (strstr(name, "Copy") || strstr(name, "Memcpy") || strstr(name, "Read") || strstr(name, "Write") ||
	    strstr(name, "Map"))
		return XT_PLAIN("gpu_memcpy");
	return XT_PLAIN("gpu_barrier");
}

/* Under implicit scaling there is only a slice for each tile, and the first stands for the command. */
static void translate_command(const struct xt_dialects *dialects, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;
	const int64_t *device = xt_table_find(&dialects->devices, &event->pid, sizeof event->pid);
	char start[96];
	int tile = 0, length = 0;

	snprintf(start, sizeof start, "%.*s", (int)event->name.length, event->name.bytes);
	sscanf(start, "Tile #%9d: %n", &tile, &length);
	event->name.bytes += length;
	event->name.length -= (uint32_t)length;
	event->category = tile ? XT_PLAIN("kernel_tile") : category_of_command(start + length);
	take_details(read);
	add_number(read, XT_PLAIN("device"), device ? (uint64_t)*device : 0);
	xt_read_event_update(read);
}

// NOLINTEND(cert-err34-c)

/* "zeInit" or "clFinish", but not PyTorch's "zeros" or "clone". */
static bool is_api_function(struct xt_text name)
{
	static const char *const prefixes[] = {"ze", "zet", "zes", "zex", "cl"};

	for (size_t i = 0; i < XT_COUNT(prefixes); i++) {
		size_t length = strlen(prefixes[i]);

		if (name.length > length && memcmp(name.bytes, prefixes[i], length) == 0 &&
		    name.bytes[length] >= 'A' && name.bytes[length] <= 'Z')
			return true;
	}
	return false;
}

static struct xt_text current_category(struct xt_text category)
{
	static const struct {
		const char *old, *current;
	} renamed[] = {
		{"Kernel", "kernel"},        {"Memcpy", "gpu_memcpy"}, {"Memset", "gpu_memset"},
		{"Runtime", "cuda_runtime"}, {"Operator", "cpu_op"},
	};

	for (size_t i = 0; i < XT_COUNT(renamed) && category.length && *category.bytes <= 'Z'; i++)
		if (xt_text_equals(category, xt_text_of_string(renamed[i].old)))
			return xt_text_of_string(renamed[i].current);
	return category;
}

void xt_dialects_translate(struct xt_dialects *dialects, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;

	if (event->phase == XT_PHASE_METADATA && XT_IS(event->name, "process_name"))
		note_process(dialects, event);
	else if (event->phase != XT_PHASE_SLICE)
		return;
	else if (XT_IS(event->category, "gpu_op"))
		translate_command(dialects, read);
	else if (XT_IS(event->category, "cpu_op") && is_api_function(event->name))
		event->category = XT_PLAIN("xpu_driver");
	else
		event->category = current_category(event->category);
}

void xt_dialects_free(struct xt_dialects *dialects)
{
	xt_table_free(&dialects->devices, NULL);
	free(dialects->host);
	*dialects = (struct xt_dialects){0};
}
