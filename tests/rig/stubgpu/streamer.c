/* Interprets the driver's real batch buffers. */
#include "counters.h"
#include "engine.h"

#include <stdio.h>
#include <string.h>

enum { OA_TAIL = 0xdb04, OA_BUFFER = 0xdb08, OA_TRIGGER = 0xdb1c };

static uint32_t read_register(struct queue *q, uint32_t offset)
{
	if (offset == OA_TAIL || offset == OA_BUFFER)
		return offset == OA_TAIL ? counters_tail(q->card) : 0;
	switch (offset & 0xffc) {
	case 0x358:
	case 0x3a8:
	case 0x4c0:
		return (uint32_t)gpu_ticks(q->card, host_ns());
	case 0x35c:
	case 0x3ac:
	case 0x4c4:
		return (uint32_t)(gpu_ticks(q->card, host_ns()) >> 32);
	default:
		return *slot(q, offset);
	}
}

static void post_sync(struct queue *q, uint64_t operation, uint64_t at, uint64_t data)
{
	if (operation == 1 || operation == 3)
		store(q, at, operation == 1 ? data : gpu_ticks(q->card, host_ns()), 8);
}

static void run_math(struct queue *q, const uint32_t *w, unsigned length)
{
	uint64_t r[0x34] = {0}, *a = r + 0x20, *b = r + 0x21, *sum = r + 0x31;
	memcpy(r, slot(q, GPR), 16 * 8);
	for (unsigned i = 1; i < length; i++) {
		uint64_t op = w[i] >> 20, x = bits(w[i], 10, 19) % 0x34, y = bits(w[i], 0, 9) % 0x34;
		switch (op) {
		case 0x000:
		case 0x001:
		case 0x002:
			break;
		case 0x080:
		case 0x180:
			r[x] = r[y];
			break;
		case 0x480:
		case 0x580:
			r[x] = ~r[y];
			break;
		case 0x081:
			r[x] = 0;
			break;
		case 0x481:
			r[x] = ~0ull;
			break;
		case 0x082:
			r[x] = load(q, *sum) | load(q, *sum + 4) << 32;
			break;
		case 0x181:
			store(q, *sum, r[y], 8);
			break;
		case 0x100:
			*sum = *a + *b;
			r[0x33] = -(uint64_t)(*sum < *a);
			break;
		case 0x101:
			*sum = *a - *b;
			r[0x33] = -(uint64_t)(*a < *b);
			break;
		case 0x102:
			*sum = *a & *b;
			break;
		case 0x103:
			*sum = *a | *b;
			break;
		case 0x104:
			*sum = *a ^ *b;
			break;
		case 0x105:
			*sum = *a << (*b & 63);
			break;
		case 0x106:
			*sum = *a >> (*b & 63);
			break;
		default:
			gpu_fault("unmodelled ALU operation", op);
		}
		if (op >= 0x100 && op <= 0x106)
			r[0x32] = -(uint64_t)(*sum == 0);
	}
	memcpy(slot(q, GPR), r, 16 * 8);
}

static void run_atomic(struct queue *q, const uint32_t *w)
{
	unsigned bytes = bits(w[0], 19, 20) ? 8 : 4;
	uint64_t at = target(q, w + 1, w[1] & 1);
	uint64_t old = load(q, at) | (bytes == 8 ? load(q, at + 4) << 32 : 0);
	uint64_t operand =
		bits(w[0], 18, 18) ? w[3] | (bytes == 8 ? (uint64_t)w[5] << 32 : 0) : quad(slot(q, GPR));
	const uint64_t results[] = {old,     old & operand, old | operand, old ^ operand, operand,
				    old + 1, old - 1,       old + operand, old - operand};
	if (bits(w[0], 8, 12) > 8)
		gpu_fault("unmodelled atomic", w[0]);
	store(q, at, results[bits(w[0], 8, 12)], bytes);
	if (bits(w[0], 16, 16))
		memcpy(slot(q, GPR + 4 * 8), &old, 8);
}

static enum step run_semaphore(struct queue *q, const uint32_t *w)
{
	uint64_t at = target(q, w + 2, bits(w[0], 18, 18)), want = w[1];
	uint64_t have = bits(w[0], 16, 16) ? read_register(q, w[2]) : load(q, at);
	if (bits(w[0], 17, 17))
		want = *slot(q, GPR);
	const bool met[8] = {have > want,  have >= want, have < want,
			     have <= want, have == want, have != want};
	return met[bits(w[0], 12, 14)] ? NEXT : BLOCKED;
}

static enum step run_mi(struct queue *q, const uint32_t *w, unsigned length)
{
	switch (bits(w[0], 23, 28)) {
	case 0x0a: /* BATCH_BUFFER_END */
		if (!q->depth)
			return FINISHED;
		q->ip = q->returns[--q->depth];
		return JUMPED;
	case 0x1a:
		run_math(q, w, length);
		break;
	case 0x1c:
		return run_semaphore(q, w);
	case 0x20: /* STORE_DATA_IMM */
		store(q, target(q, w + 1, bits(w[0], 11, 11)), quad(w + 3), bits(w[0], 21, 21) ? 8 : 4);
		break;
	case 0x22: /* LOAD_REGISTER_IMM */
		for (unsigned i = 1; i + 1 < length; i += 2)
			if (w[i] == OA_TRIGGER)
				counters_trigger(q->card, w[i + 1]);
			else
				*slot(q, w[i]) = w[i + 1];
		break;
	case 0x24: /* STORE_REGISTER_MEM */
		if (!bits(w[0], 21, 21) || *slot(q, PREDICATE) & 1)
			store(q, target(q, w + 2, bits(w[0], 16, 16)), read_register(q, w[1]), 4);
		break;
	case 0x26: /* FLUSH_DW */
		post_sync(q, bits(w[0], 14, 15), quad(w + 1) & ~7ull, quad(w + 3));
		break;
	case 0x29:
		*slot(q, w[1]) = (uint32_t)load(q, target(q, w + 2, bits(w[0], 16, 16)));
		break;
	case 0x2a:
		*slot(q, w[2]) = read_register(q, w[1]);
		break;
	case 0x2f:
		run_atomic(q, w);
		break;
	case 0x31: /* BATCH_BUFFER_START */
		if (bits(w[0], 15, 15) && !(*slot(q, PREDICATE) & 1) && !(*slot(q, PREDICATE_2) & 1))
			break;
		if (bits(w[0], 22, 22))
			q->returns[q->depth++ % 4] = q->ip + 4ull * length;
		q->ip = bits(w[0], 18, 18) ? quad(slot(q, GPR)) : quad(w + 1) & ~3ull;
		return JUMPED;
	}
	return NEXT;
}

static unsigned command_length(uint32_t head)
{
	bool short_mi = head >> 29 == 0 && bits(head, 23, 28) < 0x10;
	bool short_pipeline = head >> 29 == 3 && bits(head, 27, 28) == 1;
	if (short_mi || short_pipeline)
		return 1;
	return (unsigned)(head >> 23 == 0x26 ? bits(head, 0, 5) : bits(head, 0, 7)) + 2;
}

/* As README.md explains. */
static char letter_of(const uint32_t *w)
{
	bool stalls = bits(w[1], 20, 20);
	bool flushes = bits(w[0], 9, 9) || bits(w[0], 11, 11) || bits(w[1], 5, 5) || bits(w[1], 12, 12);

	if (w[0] >> 16 == 0x7a00)
		return ".SFB"[stalls + 2 * flushes];
	if (w[0] >> 18 == 0x7208 >> 2)
		return 'K';
	return w[0] >> 23 == 0x1c ? 'W' : w[0] >> 23 == 0x26 ? 'B' : '.';
}

enum step run_command(struct queue *q)
{
	static uint32_t w[260]; /* guarded by gpu_lock */
	w[0] = (uint32_t)load(q, q->ip);
	unsigned length = command_length(w[0]);
	for (unsigned i = 1; i < length; i++)
		w[i] = (uint32_t)load(q, q->ip + 4ull * i);
	enum step step = NEXT;
	if (w[0] >> 23 == 0x01) { /* SET_PREDICATE */
		bool two = *slot(q, PREDICATE_2) & 1, one = *slot(q, PREDICATE) & 1;
		const bool skip[16] = {false, !two, two, !one, one, [15] = true};
		q->skipping = skip[bits(w[0], 0, 3)];
	} else if (q->skipping) {
		step = NEXT;
	} else if (w[0] >> 29 == 0) {
		step = run_mi(q, w, length);
	} else if (w[0] >> 29 == 2) {
		step = run_blit(q, w);
	} else if (w[0] >> 16 == 0x7a00) { /* PIPE_CONTROL */
		post_sync(q, bits(w[1], 14, 15), target(q, w + 2, bits(w[0], 14, 14)), quad(w + 4));
	} else if (w[0] >> 16 == 0x6101 && w[1] & 1) { /* STATE_BASE_ADDRESS */
		q->general_state = quad(w + 1) & ~0xfffull;
	} else if (w[0] >> 18 == 0x7208 >> 2) { /* COMPUTE_WALKER */
		step = run_walker(q, w, length);
	}
	if (commands_fd >= 0 && step != BLOCKED && w[0])
		dprintf(commands_fd, "%c", letter_of(w));
	if (step == NEXT)
		q->ip += 4ull * length;
	return step;
}
