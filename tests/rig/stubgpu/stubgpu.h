/* A stand-in for the xe kernel driver and the GPU behind it, so that Intel's
 * unmodified user-space driver runs on a machine with no Intel GPU. */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The kernel's header comes with the rig. Without it a linter skips what needs it, and the stub does not
 * link. */
#if __has_include(<drm/xe_drm.h>)
#include <drm/xe_drm.h>
#define HAS_XE_HEADER
#endif

#define NODES "/dev/dri/by-path"
#define NODE_NAME "pci-0000:%02x:00.0-render"
/* libc's function of a name that the stub takes over. */
#define LIBC(name)                                                                                           \
	({                                                                                                   \
		static __typeof__(name) *next;                                                               \
		next ? next : (next = dlvsym(RTLD_NEXT, #name, "GLIBC_2.2.5"));                              \
	})

enum { MAX_CARDS = 16, FIRST_BUS = 0x18, DRM_MAJOR = 226, FIRST_RENDER_MINOR = 128 };

struct model {
	const char *name;
	uint16_t device_id, revision, ip_major, ip_minor, ip_rev;
	unsigned tiles, slices, subslices, compute_engines, copy_engines;
	unsigned va_bits, clock_bits, stamp_bytes;
	uint32_t clock_hz;
};

struct binding {
	uint64_t start, size;
	char *memory; /* NULL for a sparse range */
};

struct vm {
	struct binding *bindings; /* sorted by start, disjoint */
	size_t count, capacity, last_hit;
};

struct queue;

extern const struct model *model;
extern pthread_mutex_t gpu_lock; /* guards every vm, queue and card */

/* Turns minus errno into libc's way of failing. */
static inline long with_errno(long result)
{
	if (result < 0)
		errno = (int)-result;
	return result < 0 ? -1 : result;
}

long setting(const char *name, long fallback);
unsigned card_count(void);
uint64_t host_ns(void);
uint64_t gpu_ticks(unsigned card, uint64_t ns);
_Noreturn void gpu_fault(const char *what, uint64_t value);

void vm_map(struct vm *vm, uint64_t start, uint64_t size, char *memory);
void vm_unmap(struct vm *vm, uint64_t start, uint64_t size);
void *vm_find(struct vm *vm, uint64_t address);    /* NULL if unbound */
void *vm_resolve(struct vm *vm, uint64_t address); /* faults if unbound */

struct queue *queue_create(unsigned card, unsigned tile, struct vm *vm);
void queue_submit(struct queue *queue, uint64_t batch, uint64_t fence, uint64_t value);
void queue_cancel(struct queue *queue);

int card_open(unsigned card);
int card_of(int fd); /* -1 if the descriptor is no card's */

/* Answers DRM_IOCTL_XE_DEVICE_QUERY. Returns 0 or an errno, as the ioctls do. */
int device_query(unsigned card, void *argument);
