#include "tools/command/running.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "common/stamp.h"
#include "common/text.h"
#include "tools/command/commands.h"

struct search {
	bool (*visit)(struct xt_region *region);
	unsigned found, failed;
};

static struct xt_region *accept_mapping(struct xt_region *region, size_t size)
{
	if (region == MAP_FAILED) {
		xt_say("cannot map the memory of a traced process (%s), so it cannot be looked into or have "
		       "its "
		       "trace finished after a crash",
		       strerror(errno));
		return NULL;
	}
	if (size >= sizeof *region && region->layout == xt_region_layout() && region->size == size)
		return region;
	munmap(region, size);
	xt_say("cannot look into a process that is traced by another build of xputrace");
	return NULL;
}

struct xt_region *xt_region_map(int fd)
{
	struct stat file;

	if (fstat(fd, &file))
		return accept_mapping(MAP_FAILED, 0);
	return accept_mapping(mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
			      (size_t)file.st_size);
}

/* In another IPC namespace the same number is another segment. */
static bool is_made_by(int segment, pid_t pid, struct shmid_ds *facts)
{
	if (shmctl(segment, IPC_STAT, facts))
		return false;
	errno = EIDRM;
	return facts->shm_cpid == pid;
}

struct xt_region *xt_region_attach(int segment, pid_t pid)
{
	struct shmid_ds facts = {0};
	void *start = is_made_by(segment, pid, &facts) ? shmat(segment, NULL, 0) : MAP_FAILED;

	return accept_mapping(start, facts.shm_segsz);
}

void xt_region_unmap(struct xt_region *region)
{
	munmap(region, region->size);
}

static void visit_region(struct search *search, struct xt_region *region)
{
	search->found++;
	search->failed += !region || !search->visit(region);
	if (region)
		xt_region_unmap(region);
}

/* A launcher has its processes' segments attached too. */
static void visit_segments(struct search *search, int pid)
{
	char line[256];

	snprintf(line, sizeof line, "/proc/%d/maps", pid);

	FILE *maps = fopen(line, "re");

	if (!maps)
		return;
	while (fgets(line, sizeof line, maps)) {
		unsigned key;
		int segment;

		if (sscanf(line, "%*s %*s 00000000 %*s %d /SYSV%x", &segment, &key) == 2 &&
		    key >> XT_REGION_KEY_PID_BITS == XT_REGION_KEY >> XT_REGION_KEY_PID_BITS &&
		    is_made_by(segment, pid, &(struct shmid_ds){0}))
			visit_region(search, xt_region_attach(segment, pid));
	}
	fclose(maps);
}

static void visit_descriptor(struct search *search, const char *path)
{
	static const char wanted[] = "/memfd:" XT_REGION_NAME " ";
	char target[sizeof wanted] = "";
	int fd = readlink(path, target, sizeof target - 1) > 0 && !strcmp(target, wanted) ? open(path, O_RDWR)
											  : -1;

	if (fd < 0)
		return;

	struct xt_region *region = xt_region_map(fd);

	close(fd);
	visit_region(search, region);
}

static void visit_process(struct search *search, int pid);

static void visit_children(struct search *search, const char *path)
{
	FILE *children = fopen(path, "re");

	if (!children)
		return;
	for (int child; fscanf(children, "%d", &child) == 1;)
		visit_process(search, child);
	fclose(children);
}

static void visit_matches(struct search *search, int pid, const char *pattern,
			  void (*visit)(struct search *, const char *))
{
	char full[64];
	glob_t matches;

	snprintf(full, sizeof full, "/proc/%d/%s", pid, pattern);
	if (glob(full, 0, NULL, &matches))
		return;
	for (size_t i = 0; i < matches.gl_pathc; i++)
		visit(search, matches.gl_pathv[i]);
	globfree(&matches);
}

static void visit_process(struct search *search, int pid)
{
	visit_matches(search, pid, "fd/*", visit_descriptor);
	visit_segments(search, pid);
	visit_matches(search, pid, "task/*/children", visit_children);
}

static void say_why_not_found(int pid)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/fd", pid);
	if (!access(path, R_OK))
		xt_say("process %d is not being traced, has made no traced call yet, or has closed the "
		       "tracer's descriptors",
		       pid);
	else if (errno == ENOENT)
		xt_say("there is no process %d", pid);
	else
		xt_say("cannot look into process %d: %s; only its own user may", pid, strerror(errno));
}

int xt_command_on_process(int argc, char **argv, const char *description,
			  bool (*visit)(struct xt_region *region))
{
	static const struct option options[] = {{"help", no_argument, NULL, XT_OPTION_HELP}, {0}};
	struct search search = {.visit = visit};
	int option = xt_next_option(argc, argv, options), pid;

	if (option == XT_OPTION_HELP) {
		printf("Usage: xputrace %s PID\n\n%s\n\nPID is a traced process or one that started some, "
		       "such as a launcher.\n",
		       argv[0], description);
		return EXIT_SUCCESS;
	}
	if (option == XT_OPTION_BAD)
		return XT_EXIT_USAGE;
	if (optind + 1 != argc)
		return xt_usage_error(argv[0], "name one process id");
	if (!xt_parse_number(argv[optind], &pid))
		return xt_usage_error(argv[0], "\"%s\" is not a process id", argv[optind]);
	xt_stamp_init();
	visit_process(&search, pid);
	if (!search.found)
		say_why_not_found(pid);
	return search.found && !search.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
