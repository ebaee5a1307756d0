/* All members of a communicator make its collectives in one order, so what a collective makes is named by the
 * parent, its place in that order, and the new members. What is made in another way is named by its members,
 * and by how many such they have made before. */
#include "collector/mpi/communicators.h"

#include <stdlib.h>

#include "common/handle_map.h"
#include "common/hash.h"
#include "common/process_state.h"

struct xt_mpi_group {
	struct xt_handle handle; /* its key is the hash of the members */
	int32_t size, first, stride;
	int *members; /* NULL if they are evenly spaced */
};

struct entry {
	struct xt_handle handle;
	struct xt_mpi_communicator communicator;
	int64_t collectives; /* the program must not start two at once */
};

struct tally {
	struct xt_handle handle;
	uint64_t count;
};

static struct xt_handle_map entries XT_PROCESS_STATE, groups XT_PROCESS_STATE, tallies XT_PROCESS_STATE;
static pthread_mutex_t adding_lock XT_PROCESS_STATE; /* to the last two; a leaf */

static const void *key_of(uint64_t hash)
{
	return (const void *)(uintptr_t)(hash | 1);
}

/* A double holds it exactly, and 0 is the world's. */
static int64_t id_of(uint64_t hash)
{
	return (int64_t)(hash >> 11) ?: 1;
}

/* Takes over `members`. */
static const struct xt_mpi_group *intern(int *members, int size)
{
	const void *key = key_of(xt_hash(members, (size_t)size * sizeof *members, 0));
	int stride = size > 1 ? members[1] - members[0] : 0;
	bool is_even = true;

	for (int i = 1; i < size; i++)
		is_even &= members[i] - members[i - 1] == stride;
	pthread_mutex_lock(&adding_lock);

	struct xt_mpi_group *group = xt_handle_map_find(&groups, key);

	if (!group && (group = xt_handle_map_claim(&groups, sizeof *group))) {
		group->size = size;
		group->first = members[0];
		group->stride = stride;
		group->members = is_even ? NULL : members;
		xt_handle_map_publish(&groups, group, key);
		group = xt_handle_map_find(&groups, key);
	}
	pthread_mutex_unlock(&adding_lock);
	if (!group || group->members != members)
		free(members);
	return group;
}

static const struct xt_mpi_group *translate(xt_mpi_handle group, xt_mpi_handle world, bool is_world)
{
	int size = 0;

	if (xt_mpi.group_size(group, &size) || size < 1)
		return NULL;

	int *ranks = calloc((size_t)size, sizeof *ranks), *members = calloc((size_t)size, sizeof *members);

	for (int i = 0; ranks && members && i < size; i++)
		ranks[i] = members[i] = i;

	bool is_known =
		ranks && members && (is_world || !xt_mpi.translate(group, size, ranks, world, members));

	free(ranks);
	if (is_known)
		return intern(members, size);
	free(members);
	return NULL;
}

static const struct xt_mpi_group *group_of(xt_mpi_handle communicator, bool is_remote)
{
	const struct xt_mpi_group *found = NULL;
	xt_mpi_handle group = 0, world = 0;

	if (xt_mpi.group(xt_mpi.world, &world))
		return NULL;
	if (!(is_remote ? xt_mpi.remote_group : xt_mpi.group)(communicator, &group)) {
		found = translate(group, world, communicator == xt_mpi.world);
		xt_mpi.free_group(&group);
	}
	xt_mpi.free_group(&world);
	return found;
}

/* Fills in all but the id. Returns a hash of the members that is the same on both sides, or 0 if it fails. */
static uint64_t describe(xt_mpi_handle handle, struct xt_mpi_communicator *communicator)
{
	int is_inter = 0;

	if (xt_mpi.test_inter(handle, &is_inter) || xt_mpi.rank(handle, &communicator->own_rank))
		return 0;

	const struct xt_mpi_group *own = group_of(handle, false),
				  *peers = is_inter ? group_of(handle, true) : own;

	if (!own || !peers)
		return 0;
	communicator->peers = peers;
	communicator->peer_count = peers->size;
	communicator->own_size = own->size;
	communicator->is_inter = is_inter;
	return (uintptr_t)own->handle.key + (uintptr_t)peers->handle.key;
}

static int64_t next_id_among(uint64_t members)
{
	pthread_mutex_lock(&adding_lock);

	struct tally *tally = xt_handle_map_find(&tallies, key_of(members));

	if (!tally && (tally = xt_handle_map_claim(&tallies, sizeof *tally)))
		xt_handle_map_publish(&tallies, tally, key_of(members));

	int64_t id = tally ? id_of(xt_hash_mix(members, tally->count++)) : XT_MPI_NONE;

	pthread_mutex_unlock(&adding_lock);
	return id;
}

static void publish(xt_mpi_handle handle, const struct xt_mpi_communicator *communicator, int64_t collectives)
{
	struct entry *entry = xt_handle_map_claim(&entries, sizeof *entry);

	if (!entry)
		return;
	entry->communicator = *communicator;
	entry->collectives = collectives;
	xt_handle_map_publish(&entries, entry, (const void *)handle);
}

const struct xt_mpi_communicator *xt_mpi_communicators_start(void)
{
	struct xt_mpi_communicator world = {0}, self = {0};
	uint64_t alone = describe(xt_mpi.self, &self);

	self.id = id_of(alone);
	if (alone)
		publish(xt_mpi.self, &self, 0);
	if (describe(xt_mpi.world, &world))
		publish(xt_mpi.world, &world, 0);
	return xt_mpi_communicator_find(xt_mpi.world);
}

const struct xt_mpi_communicator *xt_mpi_communicator_find(xt_mpi_handle handle)
{
	const struct entry *entry = xt_handle_map_find(&entries, (const void *)handle);

	return entry ? &entry->communicator : NULL;
}

int64_t xt_mpi_count_collective(const struct xt_mpi_communicator *communicator)
{
	return ((struct entry *)((char *)communicator - offsetof(struct entry, communicator)))->collectives++;
}

int64_t xt_mpi_derive_id(const struct xt_mpi_facts *collective)
{
	return id_of(xt_hash_mix(xt_hash_mix(0, (uint64_t)collective->communicator),
				 (uint64_t)collective->sequence));
}

int64_t xt_mpi_communicator_add(const struct xt_mpi_call *call)
{
	const void *made = xt_mpi_pointer(call, XT_MPI_NEW_COMM);
	xt_mpi_handle handle =
		xt_mpi_is(call, XT_MPI_MAKES_FILE) ? *(const uintptr_t *)made : xt_mpi_handle_at(made, 0);
	struct xt_mpi_communicator fresh = {.id = XT_MPI_NONE};
	uint64_t members;

	if (handle == xt_mpi.no_communicator || !xt_mpi_communicator_find(xt_mpi.world))
		return XT_MPI_NONE;
	if (!xt_mpi_is(call, XT_MPI_KEEPS_MEMBERS) && (members = describe(handle, &fresh))) {
		fresh.id = call->facts.sequence == XT_MPI_NONE
				   ? next_id_among(xt_hash_mix(members, (uint64_t)call->facts.tag))
				   : id_of(xt_hash_mix(members, (uint64_t)xt_mpi_derive_id(&call->facts)));
	} else if (xt_mpi_is(call, XT_MPI_KEEPS_MEMBERS) && call->communicator) {
		fresh = *call->communicator;
		fresh.id = xt_mpi_derive_id(&call->facts);
	}
	if (fresh.id == XT_MPI_NONE)
		xt_mpi_communicator_forget(handle);
	else
		publish(handle, &fresh, 0);
	return fresh.id;
}

/* It is forgotten first, since another thread may get the handle as soon as it is free. */
uint32_t xt_mpi_communicator_free(struct xt_call *call, xt_mpi_handle handle)
{
	const struct entry *entry = xt_handle_map_find(&entries, (const void *)handle);

	if (!entry)
		return xt_call_forward(call);

	struct xt_mpi_communicator communicator = entry->communicator;
	int64_t collectives = entry->collectives;

	xt_mpi_communicator_forget(handle);

	uint32_t result = xt_call_forward(call);

	if (result)
		publish(handle, &communicator, collectives);
	return result;
}

void xt_mpi_communicator_forget(xt_mpi_handle handle)
{
	xt_handle_map_remove(&entries, (const void *)handle);
}

int32_t xt_mpi_world_rank(const struct xt_mpi_group *group, int rank)
{
	if (!group || rank < 0 || rank >= group->size)
		return XT_MPI_NONE;

	int member = group->members ? group->members[rank] : group->first + rank * group->stride;

	return member < 0 ? XT_MPI_NONE : member;
}
