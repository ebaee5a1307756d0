/* The interned texts of a trace in Perfetto's native format, and the arguments that refer to them. */
#pragma once

#include "tools/analysis/read/event.h"
#include "tools/analysis/read/wire.h"

/* By id; the encoder numbers all kinds of text in one sequence. All zero is empty. */
struct xt_interned {
	struct xt_text *texts;
	size_t count, capacity;
};

/* A copy that ends in a zero byte and holds no other. The caller frees its bytes. */
struct xt_text xt_copy_string(struct xt_message string);

/* NULL if there is none of that id. */
static inline const struct xt_text *xt_interned_find(const struct xt_interned *interned, uint64_t id)
{
	return id < interned->count && interned->texts[id].bytes ? &interned->texts[id] : NULL;
}

#define XT_FAULT_FIELD "a field does not fit into its message"
#define XT_FAULT_TEXT "an event refers to a text that is not defined"

/* These two return what is damaged, or NULL. */
const char *xt_interned_add(struct xt_interned *interned, struct xt_message definitions);

/* Takes the run of annotations that the rest of an event starts with. */
const char *xt_annotations_take(const struct xt_interned *interned, struct xt_message *event,
				struct xt_value_list *args);

/* Leaves it empty. */
void xt_interned_free(struct xt_interned *interned);
