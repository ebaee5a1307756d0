/* The files under /sys, /proc and /dev that the driver and the metrics libraries read. None is on disk. */
#pragma once

#include "stubgpu.h"

#include <stdio.h>
#include <sys/stat.h>

/* Whether all of `path` fits a format of scanf. */
#define IS(format, ...)                                                                                      \
	({                                                                                                   \
		int end = 0;                                                                                 \
		sscanf(path, format "%n", ##__VA_ARGS__, &end);                                              \
		end && !path[end];                                                                           \
	})

enum { CRYSTAL_AT = 1024, FIRST_EVENT_TYPE = 0x5e00, ACTIVE_TICKS = 2, TOTAL_TICKS = 3 };

struct entry {
	mode_t type;
	size_t size;
	union {
		char text[2048]; /* a folder's is its names, each ended by a space */
		uint32_t words[512];
	};
};

/* The sensors appear once Sysman asks which node its descriptor is. The rest of the driver does without them.
 */
extern bool sensors_present;
/* The time of the sensors' values, as this thread reads them. */
extern __thread uint64_t sampled_ns;

bool sysfs_look_up(const char *path, struct entry *entry);
uint64_t sensors_memory_used(unsigned card, unsigned tile);

/* Descriptors of the stub's own are memory files, told apart by their modes. */
enum { ENTRY_MODE = S_IFREG | S_ISVTX | 0400, EVENT_GROUP_MODE = S_IFREG | S_ISVTX | 0600 };
int descriptor_create(mode_t mode, const void *contents, size_t size);
ssize_t event_group_read(int fd, void *out, size_t room);
