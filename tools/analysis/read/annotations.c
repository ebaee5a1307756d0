#include "tools/analysis/read/annotations.h"

#include "writer/formats/protobuf_fields.h"

enum { ID_LIMIT = 1 << 18, DEPTH_LIMIT = 64 };

struct xt_text xt_copy_string(struct xt_message string)
{
	size_t length = (size_t)(string.end - string.at);

	for (const uint8_t *at = string.at; at < string.end; at++)
		length += *at ? 0 : strlen(XT_REPLACEMENT_CHARACTER) - 1;

	char *copy = xt_must(calloc(length + 1, 1)), *out = copy;

	for (const uint8_t *at = string.at; at < string.end; at++)
		out = *at ? mempcpy(out, at, 1) : stpcpy(out, XT_REPLACEMENT_CHARACTER);
	return (struct xt_text){copy, (uint32_t)length, xt_text_of(copy, length).is_plain};
}

static const char *define(struct xt_interned *interned, struct xt_message entry)
{
	struct xt_message text = {entry.at, entry.at};
	uint64_t id = 0;

	for (struct xt_field field; xt_take_field(&entry, &field);) {
		if (field.tag == XT_TAG(ENTRY_ID, VARINT))
			id = field.number;
		else if (field.tag == XT_TAG(ENTRY_TEXT, BYTES))
			text = field.content;
	}
	if (!xt_message_was_whole(&entry))
		return XT_FAULT_FIELD;
	if (id >= ID_LIMIT || xt_interned_find(interned, id))
		return "a text's id is too high, or used twice";
	XT_RESERVE(interned->texts, interned->capacity, id + 1);
	while (interned->count <= id)
		interned->texts[interned->count++] = (struct xt_text){0};
	interned->texts[id] = xt_copy_string(text);
	return NULL;
}

const char *xt_interned_add(struct xt_interned *interned, struct xt_message definitions)
{
	const char *fault = NULL;

	for (struct xt_field field; !fault && xt_take_field(&definitions, &field);)
		fault = (field.tag & 7) == XT_WIRE_BYTES ? define(interned, field.content) : NULL;
	return fault ?: xt_message_was_whole(&definitions) ? NULL : XT_FAULT_FIELD;
}

static const char *add_parts(const struct xt_interned *interned, struct xt_message parts,
			     struct xt_value_list *args, int depth);

/* The encoder writes the key, and then one value or the parts. */
static inline __attribute__((always_inline)) const char *
add(const struct xt_interned *interned, struct xt_message annotation, struct xt_value_list *args, int depth)
{
	struct xt_value *value = xt_value_add(args);
	struct xt_text key = XT_NO_KEY;
	struct xt_field field = {0};
	const struct xt_text *text;

	if (annotation.at < annotation.end && *annotation.at == XT_TAG(ANNOTATION_NAME, VARINT)) {
		annotation.at++;
		text = xt_interned_find(interned, xt_take_varint(&annotation.at));
		if (!text)
			return XT_FAULT_TEXT;
		key = (struct xt_text){text->bytes, (uint32_t)xt_min(text->length, UINT8_MAX),
				       text->is_plain};
	}

	/* Most arguments are small counts. */
	if (annotation.end - annotation.at == 2 && *annotation.at == XT_TAG(ANNOTATION_INT, VARINT) &&
	    annotation.at[1] < 0x80) {
		xt_put(value, key, XT_VALUE_UNSIGNED, annotation.at[1]);
		return NULL;
	}

	struct xt_message parts = annotation;

	if (!xt_take_field(&annotation, &field) && !xt_message_was_whole(&annotation))
		return XT_FAULT_FIELD;
	switch (field.tag) {
	case XT_TAG(ANNOTATION_INT, VARINT):
		xt_put(value, key, field.number > INT64_MAX ? XT_VALUE_SIGNED : XT_VALUE_UNSIGNED,
		       field.number);
		return NULL;
	case XT_TAG(ANNOTATION_POINTER, VARINT):
		xt_put(value, key, XT_VALUE_ADDRESS, field.number);
		return NULL;
	case XT_TAG(ANNOTATION_DOUBLE, FIXED64):
		xt_put(value, key, XT_VALUE_REAL, field.number);
		return NULL;
	case XT_TAG(ANNOTATION_BOOL, VARINT):
		xt_put(value, key, XT_VALUE_BOOL, field.number != 0);
		return NULL;
	case XT_TAG(ANNOTATION_STRING, VARINT):
		text = xt_interned_find(interned, field.number);
		if (text)
			xt_put_text(value, key, *text);
		return text ? NULL : XT_FAULT_TEXT;
	default:
		xt_put(value, key,
		       field.tag == XT_TAG(ANNOTATION_MEMBER, BYTES) ? XT_VALUE_OBJECT : XT_VALUE_ARRAY, 0);
		return add_parts(interned, parts, args, depth + 1);
	}
}

/* The latest value is their container. */
static const char *add_parts(const struct xt_interned *interned, struct xt_message parts,
			     struct xt_value_list *args, int depth)
{
	enum xt_value_kind kind = args->items[args->count - 1].kind;

	if (depth > DEPTH_LIMIT)
		return "arguments have more than 64 levels of nesting";
	for (struct xt_field field; xt_take_field(&parts, &field);) {
		size_t place = args->count;
		const char *fault = (field.tag & 7) == XT_WIRE_BYTES
					    ? add(interned, field.content, args, depth)
					    : "an argument has a value of no known type";

		if (fault)
			return fault;
		if (!args->items[place].key != (kind == XT_VALUE_ARRAY))
			return "an argument is neither an object nor an array";
	}
	xt_put_end(xt_value_add(args), kind);
	return xt_message_was_whole(&parts) ? NULL : XT_FAULT_FIELD;
}

const char *xt_annotations_take(const struct xt_interned *interned, struct xt_message *event,
				struct xt_value_list *args)
{
	struct xt_message rest = *event;

	while (rest.at < rest.end && *rest.at == XT_TAG(EVENT_ANNOTATION, BYTES)) {
		const uint8_t *start = rest.at + 1;
		uint64_t size = xt_take_varint(&start);

		if (start > rest.end || size > (uint64_t)(rest.end - start))
			return XT_FAULT_FIELD;
		if (!size || *start != XT_TAG(ANNOTATION_NAME, VARINT))
			return "an argument has no name";
		rest.at = start + size;

		const char *fault = add(interned, (struct xt_message){start, rest.at}, args, 2);

		if (fault)
			return fault;
	}
	*event = rest;
	return NULL;
}

void xt_interned_free(struct xt_interned *interned)
{
	for (size_t i = 0; i < interned->count; i++)
		free((char *)interned->texts[i].bytes);
	free(interned->texts);
	*interned = (struct xt_interned){0};
}
