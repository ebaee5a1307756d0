#include "writer/events/decode.h"

#include "writer/formats/digits.h"

enum {
	SPARE_VALUES =
		4096, /* for the structures that are open when arrays are cut short, and the caller's own */
	SPARE_SCRATCH = 8192, /* more than the text of any one value */
};

struct decoder {
	const char *tail, *end; /* the pointees not yet decoded */
	struct xt_value *values_limit;
	char *scratch, *scratch_limit;
};

static struct xt_value *decode_struct(struct decoder *decoder, struct xt_value *at, unsigned type,
				      const char *data);

static struct xt_text finish_text(struct decoder *decoder, char *end)
{
	struct xt_text text = {decoder->scratch, (uint32_t)(end - decoder->scratch), true};

	decoder->scratch = end;
	return text;
}

static struct xt_value *put_symbol(struct xt_value *at, struct xt_text key, struct xt_text symbol)
{
	xt_put_text(at, key, symbol);
	at->kind = XT_VALUE_SYMBOL;
	return at + 1;
}

static struct xt_value *put_enum(struct xt_value *at, struct xt_text key, unsigned enumeration,
				 uint32_t value)
{
	const struct xt_enumerator *known = xt_enum_find(enumeration, value);

	return known ? put_symbol(at, key, xt_name_text(known->name))
		     : xt_put(at, key, XT_VALUE_ADDRESS, value);
}

/* As "A|B|0x40", where the number holds the bits that have no name. */
static struct xt_value *put_flags(struct decoder *decoder, struct xt_value *at, struct xt_text key,
				  unsigned enumeration, uint32_t bits)
{
	const struct xt_enumerator *flags = &xt_enumerators[xt_enums[enumeration].first];
	char *out = decoder->scratch;

	if (!bits || out > decoder->scratch_limit)
		return xt_put(at, key, XT_VALUE_UNSIGNED, bits);
	for (unsigned i = 0; i < xt_enums[enumeration].count; i++) {
		if (flags[i].value && (bits & flags[i].value) == flags[i].value) {
			bits &= ~flags[i].value;
			out = xt_write_bytes(out, xt_names + flags[i].name.offset, flags[i].name.length);
			*out++ = '|';
		}
	}
	return put_symbol(at, key, finish_text(decoder, bits ? xt_write_hex(out, bits) : out - 1));
}

static struct xt_value *put_bytes(struct decoder *decoder, struct xt_value *at, struct xt_text key,
				  const char *bytes, size_t size)
{
	char *out = decoder->scratch;

	for (size_t i = 0; i < size && out <= decoder->scratch_limit; i++) {
		*out++ = "0123456789abcdef"[(uint8_t)bytes[i] / 16];
		*out++ = "0123456789abcdef"[(uint8_t)bytes[i] % 16];
	}
	return xt_put_text(at, key, finish_text(decoder, out));
}

static double load_real(const char *data, size_t size)
{
	float narrow;
	double wide;

	if (size == sizeof narrow)
		return memcpy(&narrow, data, sizeof narrow), narrow;
	return memcpy(&wide, data, sizeof wide), wide;
}

static struct xt_value *put_object(struct decoder *decoder, struct xt_value *at, struct xt_text key,
				   unsigned type, const char *data)
{
	at = xt_put(at, key, XT_VALUE_OBJECT, 0);
	return xt_put_end(decode_struct(decoder, at, type, data), XT_VALUE_OBJECT);
}

static struct xt_value *decode_element(struct decoder *decoder, struct xt_value *at, struct xt_text key,
				       const struct xt_field *field, const char *data)
{
	unsigned unused_bits = 64 - 8u * field->size;

	switch ((enum xt_field_kind)field->kind) {
	case XT_FIELD_UNSIGNED:
		return xt_put(at, key, XT_VALUE_UNSIGNED, xt_load_unsigned(data, field->size));
	case XT_FIELD_ADDRESS:
		return xt_put(at, key, XT_VALUE_ADDRESS, xt_load_unsigned(data, field->size));
	case XT_FIELD_BOOL:
		return xt_put(at, key, XT_VALUE_BOOL, xt_load_unsigned(data, field->size));
	case XT_FIELD_SIGNED:
		return xt_put(at, key, XT_VALUE_SIGNED,
			      (uint64_t)((int64_t)(xt_load_unsigned(data, field->size) << unused_bits) >>
					 unused_bits));
	case XT_FIELD_REAL:
		return xt_put_real(at, key, load_real(data, field->size));
	case XT_FIELD_ENUM:
		return put_enum(at, key, field->type, (uint32_t)xt_load_unsigned(data, field->size));
	case XT_FIELD_FLAGS:
		return put_flags(decoder, at, key, field->type,
				 (uint32_t)xt_load_unsigned(data, field->size));
	case XT_FIELD_TEXT:
		return xt_put_text(at, key, xt_text_of(data, strnlen(data, field->size)));
	case XT_FIELD_BYTES:
		return put_bytes(decoder, at, key, data, field->size);
	case XT_FIELD_STRUCT:
		return put_object(decoder, at, key, field->type, data);
	}
	return at;
}

/* An array that was cut short ends in "...". */
static struct xt_value *decode_array(struct decoder *decoder, struct xt_value *at,
				     const struct xt_field *field, const char *data, size_t count,
				     bool was_cut)
{
	at = xt_put(at, xt_name_text(field->name), XT_VALUE_ARRAY, 0);
	for (size_t i = 0; i < count; i++) {
		if (at > decoder->values_limit) {
			/* The pointees of the skipped elements come next, and must not be taken for others.
			 */
			decoder->tail = decoder->end;
			was_cut = true;
			break;
		}
		at = decode_element(decoder, at, XT_NO_KEY, field, data + i * field->size);
	}
	if (was_cut)
		at = xt_put_text(at, XT_NO_KEY, XT_PLAIN("..."));
	return xt_put_end(at, XT_VALUE_ARRAY);
}

/* A pointer shows as its address where what it points to was not read. */
static struct xt_value *decode_pointer(struct decoder *decoder, struct xt_value *at,
				       const struct xt_field *field, uint64_t address)
{
	struct xt_text key = xt_name_text(field->name);
	struct xt_pointee pointee = {0};

	if (address && decoder->tail < decoder->end) {
		memcpy(&pointee, decoder->tail, sizeof pointee);
		decoder->tail += sizeof pointee;
	}
	if (!pointee.was_read)
		return field->shape == XT_SHAPE_HASH ? at : xt_put(at, key, XT_VALUE_ADDRESS, address);

	const char *data = decoder->tail;
	size_t size = field->shape == XT_SHAPE_CHAIN ? xt_types[pointee.type].size : field->size;

	decoder->tail += xt_pad(pointee.count * size);
	switch (field->shape) {
	case XT_SHAPE_CHAIN:
		return put_object(decoder, at, key, pointee.type, data);
	case XT_SHAPE_STRING:
		return xt_put_text(at, key, xt_text_of(data, pointee.count));
	case XT_SHAPE_ARRAY:
	case XT_SHAPE_PAIRS:
		return decode_array(decoder, at, field, data, pointee.count, pointee.was_cut);
	default:
		return decode_element(decoder, at, key, field, data);
	}
}

static bool is_left_out(const struct xt_field *field, const char *member)
{
	return field->shown &&
	       (field->shown == XT_SHOWN_NEVER ||
		xt_load_unsigned(member, field->size) == UINT64_MAX >> (64 - 8 * field->size));
}

static struct xt_value *decode_struct(struct decoder *decoder, struct xt_value *at, unsigned type,
				      const char *data)
{
	const struct xt_field *field = &xt_fields[xt_types[type].first_field];

	for (const struct xt_field *end = field + xt_types[type].field_count; field < end; field++) {
		const char *member = data + field->offset;

		if (is_left_out(field, member))
			continue;
		if (field->shape >= XT_SHAPE_POINTER)
			at = decode_pointer(decoder, at, field, xt_load_unsigned(member, sizeof(void *)));
		else if (field->shape == XT_SHAPE_INLINE_ARRAY)
			at = decode_array(decoder, at, field, member, field->extent, false);
		else if (field->kind == XT_FIELD_ADDRESS ||
			 field->kind == XT_FIELD_UNSIGNED) /* nearly all are */
			at = xt_put(at, xt_name_text(field->name),
				    field->kind == XT_FIELD_ADDRESS ? XT_VALUE_ADDRESS : XT_VALUE_UNSIGNED,
				    xt_load_unsigned(member, field->size));
		else
			at = decode_element(decoder, at, xt_name_text(field->name), field, member);
	}
	return at;
}

struct xt_value *xt_decode_arguments(struct xt_values *values, const struct xt_call_view *call)
{
	struct decoder decoder = {
		.tail = call->args + xt_types[call->function].size,
		.end = call->end,
		.values_limit = values->items + XT_MAX_VALUES - SPARE_VALUES,
		.scratch = values->scratch,
		.scratch_limit = values->scratch + sizeof values->scratch - SPARE_SCRATCH,
	};

	return decode_struct(&decoder, values->items, call->function, call->args);
}

struct xt_value *xt_decode_result(struct xt_value *at, enum xt_function_id function, uint64_t result)
{
	if (xt_functions[function].fails_with_null && !result)
		return put_symbol(at, XT_PLAIN("result"), XT_PLAIN("NULL"));
	return xt_functions[function].returns_result
		       ? put_enum(at, XT_PLAIN("result"), xt_api_of(function)->result_enum, (uint32_t)result)
		       : xt_put(at, XT_PLAIN("returned"), XT_VALUE_ADDRESS, result);
}

struct xt_value *xt_decode_first_argument(struct xt_value *at, enum xt_function_id function, uint64_t word)
{
	const struct xt_field *field = &xt_fields[xt_types[function].first_field];
	bool is_address = field->shape >= XT_SHAPE_POINTER || field->kind == XT_FIELD_ADDRESS;

	if (is_address)
		return xt_put(at, xt_name_text(field->name), XT_VALUE_ADDRESS, word);
	for (; field->shown == XT_SHOWN_IF_SET && field->offset < sizeof word; field++) {
		const char *member = (const char *)&word + field->offset;

		if (!is_left_out(field, member))
			at = xt_put(at, xt_name_text(field->name), XT_VALUE_UNSIGNED,
				    xt_load_unsigned(member, field->size));
	}
	return at;
}
