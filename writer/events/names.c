#include "writer/events/names.h"

#include "writer/demangler.h"

struct kernel_name {
	struct xt_handle handle;
	struct xt_text text;
};

static struct xt_text kernel_name(struct xt_handle_map *cache, struct xt_region *region, xt_ref ref)
{
	const struct xt_kernel_name *name = xt_region_at(region, ref);
	struct kernel_name *known = xt_handle_map_find(cache, name);

	if (known)
		return known->text;
	if (!ref)
		return XT_PLAIN("unknown kernel");
	known = xt_handle_map_claim(cache, sizeof *known);
	if (!known)
		return xt_text_of(name->text, name->length);

	const char *readable = xt_demangle(name->text);

	known->text = readable ? xt_text_of(readable, strnlen(readable, XT_MAX_NAME))
			       : xt_text_of(name->text, name->length);
	xt_handle_map_publish(cache, known, name);
	return known->text;
}

/* Each kind of memory, in the order of enum xt_memory_kind, with its letter and its word. */
#define EACH_MEMORY(X, ...)                                                                                  \
	{                                                                                                    \
		X("H", "Pageable", __VA_ARGS__), X("H", "Pinned", __VA_ARGS__),                              \
			X("D", "Device", __VA_ARGS__), X("S", "Shared", __VA_ARGS__),                        \
			X("A", "Image", __VA_ARGS__)                                                         \
	}
#define EACH_PAIR(X)                                                                                         \
	{                                                                                                    \
		EACH_MEMORY(X, "H", "Pageable"), EACH_MEMORY(X, "H", "Pinned"),                              \
			EACH_MEMORY(X, "D", "Device"), EACH_MEMORY(X, "S", "Shared"),                        \
			EACH_MEMORY(X, "A", "Image")                                                         \
	}
#define COPY_NAME(to, to_word, from, from_word) "Memcpy " from "to" to " (" from_word " -> " to_word ")"
#define FILL_NAME(to, to_word, unused) "Memset (" to_word ")"

/* As in Kineto. */
static const char copy_names[XT_MEMORY_KINDS][XT_MEMORY_KINDS][40] = EACH_PAIR(COPY_NAME);
static const char fill_names[XT_MEMORY_KINDS][20] = EACH_MEMORY(FILL_NAME, 0);

static struct xt_text plain(const char *text)
{
	return (struct xt_text){text, (uint32_t)strlen(text), true};
}

struct xt_text xt_transfer_direction(const struct xt_transfer *transfer)
{
	return (struct xt_text){copy_names[transfer->from][transfer->to] + strlen("Memcpy "), strlen("HtoD"),
				true};
}

struct xt_text xt_work_name(struct xt_handle_map *cache, struct xt_region *region, const struct xt_work *work)
{
	switch (work->kind) {
	case XT_WORK_KERNEL:
		return kernel_name(cache, region, work->launch.name);
	case XT_WORK_COPY:
		if (work->transfer.mapping)
			return work->transfer.mapping == XT_MAP ? XT_PLAIN("Map") : XT_PLAIN("Unmap");
		return plain(copy_names[work->transfer.from][work->transfer.to]);
	case XT_WORK_FILL:
		return plain(fill_names[work->transfer.to]);
	default:
		return XT_PLAIN("Barrier");
	}
}
