/* A successful call has itself read or written what its parameters point to, so that is copied directly. Any
 * other pointer may be wild: a failed call may not have got that far, and the driver ignores many a pNext.
 * Those are read only where the kernel says that they can be. */
#include "collector/core/capture.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/inlining.h"

enum { MAX_DEPTH = 24, MAX_ELEMENTS = 1024, FEW_ELEMENTS = 16, MAX_STRING = 16 << 10, PAGE = 4096 };

struct owner {
	const struct xt_type *type;
	const char *data; /* the copy */
	unsigned depth;   /* 0 for the call's own arguments */
};

/* `fields` has a bit for each one to follow. */
static XT_APART void capture_fields(struct xt_capture *capture, const struct owner *owner, uint64_t fields);

/* rt_sigprocmask reads its mask before it refuses the operation. Unlike process_vm_readv, it is a call that
 * every sandbox allows. It takes address 0 for no mask. */
static bool is_readable(uintptr_t page)
{
	enum { NO_OPERATION = -1, MASK_BYTES = 8 };

	return page && syscall(SYS_rt_sigprocmask, NO_OPERATION, page, NULL, MASK_BYTES) && errno == EINVAL;
}

/* Copies all or nothing. Not with memcpy, which a program's sanitizer would check. */
static bool read_safely(void *to, const void *from, size_t size)
{
	uintptr_t first = (uintptr_t)from / PAGE * PAGE;

	for (size_t at = 0; size && at < (uintptr_t)from % PAGE + size; at += PAGE)
		if (!is_readable(first + at))
			return false;
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
	return true;
}

const void *xt_chain_find(const void *chain, uint32_t stype)
{
	struct {
		uint32_t stype;
		const void *pNext;
	} link = {0};

	for (int i = 0; chain && i < MAX_DEPTH && read_safely(&link, chain, sizeof link); i++) {
		if (link.stype == stype)
			return chain;
		chain = link.pNext;
	}
	return NULL;
}

static const char *pointer_in(const char *data, const struct xt_field *field)
{
	const char *pointer;

	memcpy(&pointer, data + field->offset, sizeof pointer);
	return pointer;
}

static uint64_t read_count(const char *data, const struct xt_field *counter)
{
	uint64_t count = 0;

	if (counter->shape == XT_SHAPE_VALUE)
		return xt_load_unsigned(data + counter->offset, counter->size);
	read_safely(&count, pointer_in(data, counter), counter->size);
	return count;
}

uint64_t xt_capture_capacity(enum xt_function_id function, const void *args)
{
	return read_count(args,
			  &xt_fields[xt_types[function].first_field + xt_functions[function].capacity_field]);
}

static uint64_t array_length(const struct xt_capture *capture, const struct owner *owner,
			     const struct xt_field *field)
{
	const struct xt_field *counter = &xt_fields[owner->type->first_field + field->extent];
	uint64_t count = read_count(owner->data, counter);

	return counter->shape == XT_SHAPE_VALUE || count < capture->capacity ? count : capture->capacity;
}

static uint64_t pairs_length(const uint64_t *pairs)
{
	uint64_t length = 0, key = 0;

	while (length <= MAX_ELEMENTS && read_safely(&key, pairs + length, sizeof key) && key)
		length += 2;
	return length;
}

/* A page at a time, since the string may end just before an unmapped one. A string that is cut ends in "...".
 */
static void capture_string(struct xt_capture *capture, struct xt_pointee *pointee, const char *string)
{
	size_t room = (size_t)(capture->end - capture->at), limit = room < MAX_STRING ? room : MAX_STRING,
	       length = 0;

	while (length < limit) {
		size_t piece = PAGE - (uintptr_t)(string + length) % PAGE;

		if (piece > limit - length)
			piece = limit - length;
		if (!read_safely(capture->at + length, string + length, piece))
			return;

		size_t found = strnlen(capture->at + length, piece);

		length += found;
		if (found < piece)
			break;
	}
	if (length == limit) {
		capture->ran_out |= limit < MAX_STRING;
		if (!length)
			return;
		memset(capture->at + length - 3, '.', 3);
	}
	*pointee = (struct xt_pointee){.count = (uint32_t)length, .was_read = true};
	capture->at += xt_pad(length);
}

/* Only a call that succeeded has shown that the size is sound. */
static XT_APART void capture_hash(struct xt_capture *capture, struct xt_pointee *pointee, const char *bytes,
				  uint64_t size)
{
	char piece[PAGE] = {0};
	uint64_t hash = 0;

	if (!capture->succeeded)
		return;
	if ((size_t)(capture->end - capture->at) < sizeof hash) {
		capture->ran_out = true;
		return;
	}
	for (size_t length; size; bytes += length, size -= length) {
		length = size < sizeof piece ? size : sizeof piece;
		if (!read_safely(piece, bytes, length))
			return;
		hash = xt_hash(piece, length, hash);
	}
	*pointee = (struct xt_pointee){.count = 1, .was_read = true};
	capture->at = mempcpy(capture->at, &hash, sizeof hash);
}

static void capture_elements(struct xt_capture *capture, const struct xt_type *type, const char *data,
			     size_t count, unsigned depth)
{
	for (size_t i = 0; type->followed && i < count; i++)
		capture_fields(capture, &(struct owner){type, data + i * type->size, depth + 1},
			       type->followed);
}

static void capture_pointer(struct xt_capture *capture, const struct owner *owner,
			    const struct xt_field *field, const char *pointer)
{
	if (capture->at == capture->end) {
		capture->ran_out = true;
		return;
	}

	struct xt_pointee *pointee = (struct xt_pointee *)capture->at;
	struct xt_pointee found = {.count = 1, .type = field->type, .was_read = true};
	char *copy = capture->at += sizeof *pointee;
	size_t size = field->size, room = (size_t)(capture->end - copy);
	uint32_t stype = 0;

	*pointee = (struct xt_pointee){0};
	if ((field->is_output && !capture->succeeded) || owner->depth >= MAX_DEPTH)
		return;
	if (field->shape == XT_SHAPE_STRING) {
		capture_string(capture, pointee, pointer);
		return;
	}
	if (field->shape == XT_SHAPE_HASH) {
		capture_hash(capture, pointee, pointer, array_length(capture, owner, field));
		return;
	}
	if (field->shape == XT_SHAPE_CHAIN) {
		if (!read_safely(&stype, pointer, sizeof stype))
			return;
		found.type = xt_link_type(owner->type->family, stype);
		size = xt_types[found.type].size;
	} else if (field->shape == XT_SHAPE_ARRAY || field->shape == XT_SHAPE_PAIRS) {
		uint64_t length = field->shape == XT_SHAPE_PAIRS ? pairs_length((const void *)pointer)
								 : array_length(capture, owner, field);

		found.was_cut = length > MAX_ELEMENTS;
		found.count = found.was_cut ? MAX_ELEMENTS : (uint32_t)length;
	}
	if (found.count * size > room) {
		capture->ran_out = found.was_cut = true;
		found.count = (uint32_t)(room / size);
		if (!found.count)
			return;
	}
	size *= found.count;
	if (size % 8) /* repeats are found by comparing bytes, padding included */
		memset(copy + size / 8 * 8, 0, 8);
	if (capture->succeeded && !owner->depth && field->shape != XT_SHAPE_CHAIN &&
	    field->shape != XT_SHAPE_PAIRS)
		memcpy(copy, pointer, size);
	else if (!read_safely(copy, pointer, size))
		return;
	*pointee = found;
	capture->at += xt_pad(size);
	if (field->kind == XT_FIELD_STRUCT)
		capture_elements(capture, &xt_types[found.type], copy, found.count, owner->depth);
}

static void capture_fields(struct xt_capture *capture, const struct owner *owner, uint64_t fields)
{
	for (uint64_t rest = fields; rest; rest &= rest - 1) {
		const struct xt_field *field = &xt_fields[owner->type->first_field + __builtin_ctzll(rest)];

		if (field->shape < XT_SHAPE_POINTER)
			capture_elements(capture, &xt_types[field->type], owner->data + field->offset,
					 field->shape == XT_SHAPE_VALUE ? 1 : field->extent, owner->depth);
		else if (pointer_in(owner->data, field))
			capture_pointer(capture, owner, field, pointer_in(owner->data, field));
	}
}

/* Nearly every pointer of a call that succeeded leads to a few numbers or handles, which need none of the
 * care above. Returns false for any other. */
static inline bool capture_plain(struct xt_capture *capture, const struct xt_field *fields,
				 const struct xt_field *field, const char *args)
{
	const struct xt_field *counter = field->shape == XT_SHAPE_ARRAY ? &fields[field->extent] : NULL;

	if (!(field->shape == XT_SHAPE_POINTER || (counter && counter->shape == XT_SHAPE_VALUE)) ||
	    field->size % 4 || (field->kind == XT_FIELD_STRUCT && xt_types[field->type].followed))
		return false;

	const char *pointer = pointer_in(args, field);
	uint64_t count = counter ? xt_load_unsigned(args + counter->offset, counter->size) : 1;
	size_t size = count * field->size;

	if (!pointer)
		return true;
	if (count > FEW_ELEMENTS || sizeof(struct xt_pointee) + size > (size_t)(capture->end - capture->at))
		return false;
	*(struct xt_pointee *)capture->at =
		(struct xt_pointee){.count = (uint32_t)count, .type = field->type, .was_read = true};
	capture->at += sizeof(struct xt_pointee);
	xt_copy_words(capture->at, pointer, size / 8);
	if (size % 8)
		*(uint64_t *)(capture->at + size - 4) = xt_load_unsigned(pointer + size - 4, 4);
	capture->at += xt_pad(size);
	return true;
}

void xt_capture_call(struct xt_capture *capture, enum xt_function_id function, const char *args)
{
	const struct xt_type *type = &xt_types[function];
	const struct xt_field *fields = &xt_fields[type->first_field];
	uint64_t rest = type->followed;

	/* Unrolled, so that no look into the tables is left where the compiler knows the function. OpenCL's
	 * launch has the most pointers of the frequent calls. */
#pragma GCC unroll 5
	for (int i = 0; i < 5; i++) {
		if (!rest || !capture->succeeded ||
		    !capture_plain(capture, fields, &fields[__builtin_ctzll(rest)], args))
			break;
		rest &= rest - 1;
	}
	if (rest)
		capture_fields(capture, &(struct owner){type, args, 0}, rest);
}
