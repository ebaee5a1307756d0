#include "tools/command/running.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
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

struct xt_region *xt_region_map(int fd)
{
	struct stat file;
	struct xt_region *region = MAP_FAILED;

	if (!fstat(fd, &file) && (size_t)file.st_size >= sizeof *region)
		region = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (region != MAP_FAILED && region->layout == xt_region_layout() &&
	    region->size == (uint64_t)file.st_size)
		return region;
	if (region != MAP_FAILED)
		munmap(region, (size_t)file.st_size);
	xt_say("cannot look into a process that is traced by another build of xputrace");
	return NULL;
}

void xt_region_unmap(struct xt_region *region)
{
	munmap(region, region->size);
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
	search->found++;
	search->failed += !region || !search->visit(region);
	if (region)
		xt_region_unmap(region);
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
	visit_matches(search, pid, "task/*/children", visit_children);
}

static void say_why_not_found(int pid)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/fd", pid);
	if (!access(path, R_OK))
		xt_say("process %d is not being traced, has not used Level Zero yet, or has closed the "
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
