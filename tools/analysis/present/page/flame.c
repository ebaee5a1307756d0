/* The flame graph of device time by stack. Callers lie above what they call. */
#include "tools/analysis/present/page/pictures.h"
#include "tools/analysis/support/shorten.h"
#include "tools/analysis/tally/stacks.h"

enum { WIDTH = 1060, ROW = 20, LEAST_WIDTH = 2, LEAST_LABEL = 10, MOST_BOXES = 2000, TIP_WIDTH = 200 };

#define CHARACTER_WIDTH 6.7

struct stack {
	const char *rest; /* the frames that are not placed yet, or NULL */
	int64_t ns, commands;
};

/* A frame, with the stacks that run through it. */
struct box {
	struct xt_text frame;
	struct stack *first, *end;
	int64_t start, ns, commands;
	int depth;
};

struct graph {
	struct box *boxes;
	size_t count, capacity;
	int64_t total_ns;
};

static struct xt_text next_frame(const struct stack *stack)
{
	return (struct xt_text){stack->rest, (uint32_t)strcspn(stack->rest, "\n"), false};
}

/* Stacks that have ended come last, and so leave the right end of their caller's box bare. */
static int by_next_frame(const void *a, const void *b)
{
	const struct stack *x = a, *y = b;

	if (!x->rest || !y->rest)
		return !x->rest - !y->rest;

	struct xt_text first = next_frame(x), second = next_frame(y);

	return XT_ORDER(first.length, second.length) ?: memcmp(first.bytes, second.bytes, first.length);
}

static int widest_first(const void *a, const void *b)
{
	const struct box *x = a, *y = b;

	return XT_ORDER(y->ns, x->ns) ?: XT_ORDER(x->first, y->first);
}

static double width_of(const struct graph *graph, int64_t ns)
{
	return WIDTH * xt_fraction((double)ns, (double)graph->total_ns);
}

static void add_callees(struct graph *graph, struct box caller)
{
	size_t known = graph->count;

	qsort(caller.first, (size_t)(caller.end - caller.first), sizeof *caller.first, by_next_frame);
	for (struct stack *stack = caller.first; stack < caller.end && stack->rest;) {
		struct box box = {.frame = next_frame(stack), .first = stack, .depth = caller.depth + 1};

		for (; stack < caller.end && stack->rest && xt_text_equals(next_frame(stack), box.frame);
		     stack++) {
			box.ns = xt_sum(box.ns, stack->ns);
			box.commands = xt_sum(box.commands, stack->commands);
			stack->rest =
				stack->rest[box.frame.length] ? stack->rest + box.frame.length + 1 : NULL;
		}
		box.end = stack;
		if (width_of(graph, box.ns) >= LEAST_WIDTH) {
			XT_RESERVE(graph->boxes, graph->capacity, graph->count + 1);
			graph->boxes[graph->count++] = box;
		}
	}
	qsort(graph->boxes + known, graph->count - known, sizeof *graph->boxes, widest_first);
	for (struct box *box = graph->boxes + known; box < graph->boxes + graph->count; box++) {
		box->start = caller.start;
		caller.start = xt_sum(caller.start, box->ns);
	}
}

/* A native frame loses its file, and a Python frame that does not fit its function. Changes `name`. */
static void draw_label(const struct xt_canvas *canvas, char *name, bool is_python, double x, int y, int room)
{
	char *file = strrchr(name, '(');

	if (file && file > name && file[-1] == ' ') {
		if (!is_python) {
			file[-1] = '\0';
		} else if (xt_text_width(name) > (size_t)room) {
			name = file + 1;
			name[strlen(name) - 1] = '\0';
		}
	}
	xt_html(canvas, "<text x=\"%.1f\" y=\"%d\">%.*s</text>", x, y, room, name);
}

static const char *colour_of(const struct xt_canvas *canvas, const struct box *box)
{
	if (!box->depth || xt_text_equals(box->frame, XT_PLAIN(XT_OTHER_NAME)))
		return "part";
	if (!xt_frame_is_python(box->frame))
		return "native";
	return xt_table_find(&canvas->profile->call_sites, box->frame.bytes, box->frame.length) ? "site"
												: "python";
}

static void draw_box(const struct xt_canvas *canvas, const struct graph *graph, const struct box *box)
{
	char *name = xt_must(strndup(box->frame.bytes, box->frame.length));
	double x = width_of(graph, box->start), width = width_of(graph, box->ns);
	int room = (int)((width - 6) / CHARACTER_WIDTH), y = box->depth * ROW;

	xt_html(canvas,
		"<g class=\"%s\"><title>%.*s\n%s, %.1f%%, in %.0f command%s</title>"
		"<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>",
		colour_of(canvas, box), TIP_WIDTH, name, xt_show_ns(box->ns).text, 100 * width / WIDTH,
		(double)box->commands, box->commands == 1 ? "" : "s", x, y, width - 1, ROW - 1);
	if (room >= LEAST_LABEL)
		draw_label(canvas, name, xt_frame_is_python(box->frame), x + 3, y + 14, room);
	xt_html(canvas, "</g>\n");
	free(name);
}

static void draw_graph(const struct xt_canvas *canvas, struct box all)
{
	struct graph graph = {.total_ns = all.ns};
	bool has_python = false;
	int64_t device_ns = xt_sum(xt_sum_rows(json_object_get(canvas->report, "kernels"), "total_ns"),
				   xt_sum_rows(json_object_get(canvas->report, "copies"), "total_ns"));

	XT_RESERVE(graph.boxes, graph.capacity, 1);
	graph.boxes[graph.count++] = all;
	/* Row by row, so that the limit costs only the deepest. */
	for (size_t i = 0; i < graph.count && graph.count < MOST_BOXES; i++)
		add_callees(&graph, graph.boxes[i]);
	xt_html_section(canvas, "flame", "Device time by stack", "each caller above what it calls");
	xt_html_drawing(canvas, "A flame graph of device time", WIDTH,
			(graph.boxes[graph.count - 1].depth + 1) * ROW);
	for (size_t i = 0; i < graph.count; i++) {
		draw_box(canvas, &graph, &graph.boxes[i]);
		has_python |= xt_frame_is_python(graph.boxes[i].frame);
	}
	xt_html(canvas, "</svg><p class=\"key\">");
	if (has_python)
		xt_html(canvas,
			"<span class=\"site\"><i></i>Python call site</span><span class=\"python\"><i></i>"
			"Other Python</span><span class=\"native\"><i></i>Native</span>");
	xt_html(canvas,
		"<small>%s in kernels, copies and fills, which is %.0f%% of all.%s</small></p></section>",
		xt_show_ns(all.ns).text, 100 * xt_fraction((double)all.ns, (double)device_ns),
		graph.count < MOST_BOXES ? "" : " The deepest frames are left out.");
	free(graph.boxes);
}

void xt_draw_flame_graph(const struct xt_canvas *canvas)
{
	const struct xt_table *table = &canvas->profile->stacks;
	struct stack *stacks = xt_must(calloc(table->count + 1, sizeof *stacks));
	struct box all = {.frame = XT_PLAIN("all"), .first = stacks, .end = stacks};

	for (size_t i = 0; i < table->count; i++) {
		const struct xt_place_totals *totals = table->records[i];

		if (totals->device_ns <= 0)
			continue;
		*all.end++ = (struct stack){xt_table_key(totals), totals->device_ns, totals->command_count};
		all.ns = xt_sum(all.ns, totals->device_ns);
		all.commands = xt_sum(all.commands, totals->command_count);
	}
	if (all.ns)
		draw_graph(canvas, all);
	free(stacks);
}
