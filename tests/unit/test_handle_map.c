#include "common/handle_map.h"

#include "tests/unit/harness.h"

enum { KEYS = 3000 };

struct record {
	struct xt_handle handle;
	unsigned value;
};

static struct xt_handle_map map;
static atomic_bool is_over;

static const void *key(unsigned number)
{
	return (const void *)(uintptr_t)(16 * (number + 1));
}

static void put(unsigned number, unsigned value)
{
	struct record *record = xt_handle_map_claim(&map, sizeof *record);

	record->value = value;
	xt_handle_map_publish(&map, record, key(number));
}

TEST(it_agrees_with_an_array)
{
	static unsigned values[KEYS];

	for (unsigned i = 1; i < 200000; i++) {
		unsigned number = xt_test_random(KEYS);
		const struct record *record = xt_handle_map_find(&map, key(number));

		if ((record ? record->value : 0) != values[number])
			ck_abort_msg("step %u has the wrong record for key %u", i, number);
		values[number] = xt_test_random(2) ? i : 0;
		if (values[number])
			put(number, i);
		else
			xt_handle_map_remove(&map, key(number));
	}
	ck_assert_ptr_null(xt_handle_map_find(&map, NULL));
}

static void *look_up_even_keys(void *misses)
{
	for (unsigned number = 0; !is_over; number = (number + 2) % KEYS) {
		const struct record *record = xt_handle_map_find(&map, key(number));

		*(unsigned *)misses += !record || record->value != number;
	}
	return NULL;
}

TEST(a_record_is_found_while_its_neighbours_come_and_go)
{
	unsigned misses = 0;
	pthread_t reader;

	for (unsigned number = 0; number < KEYS; number++)
		put(number, number);
	pthread_create(&reader, NULL, look_up_even_keys, &misses);
	for (unsigned i = 0; i < 200000; i++) {
		unsigned number = xt_test_random(4 * KEYS) | 1;

		if (xt_test_random(2))
			put(number, number);
		else
			xt_handle_map_remove(&map, key(number));
	}
	is_over = true;
	pthread_join(reader, NULL);
	ck_assert_uint_eq(misses, 0);
}
