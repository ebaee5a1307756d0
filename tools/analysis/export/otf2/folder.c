#include "tools/analysis/export/otf2/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "common/message.h"
#include "common/text.h"

enum { OPEN_FOLDERS = 4 };

static int is_foreign(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	const char *name = path + place->base;

	(void)status;
	if (kind == FTW_D)
		return place->level && (place->level > 1 || strcmp(name, XT_OTF2_ARCHIVE) != 0);
	if (place->level == 1)
		return strcmp(name, XT_OTF2_ARCHIVE ".otf2") != 0 &&
		       strcmp(name, XT_OTF2_ARCHIVE ".def") != 0;
	return !place->level || !(xt_ends_with(name, ".evt") || xt_ends_with(name, ".def"));
}

static int is_inside(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)path, (void)status, (void)kind;
	return place->level;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static int remove_archive(const char *path)
{
	return nftw(path, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH);
}

/* Without the slashes at its end. A symbolic link stays one. */
static char *final_path(const struct xt_destination *to)
{
	char *path = realpath(to->path, NULL) ?: xt_sprintf("%s", to->path);

	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	return path;
}

char *xt_otf2_folder_open(const struct xt_destination *to)
{
	char *path = final_path(to), *draft = xt_sprintf("%s.%d.part", path, getpid());
	bool exists = access(path, F_OK) == 0, is_made = false;

	if (exists && nftw(path, is_foreign, OPEN_FOLDERS, FTW_PHYS))
		xt_say("%s exists and is no OTF2 archive alone; choose another name", to->path);
	else if (exists && !to->may_replace && nftw(path, is_inside, OPEN_FOLDERS, FTW_PHYS))
		xt_say("%s exists; choose another name, or replace it with --force", to->path);
	else if (!(is_made = mkdir(draft, 0777) == 0))
		xt_say("cannot make the folder %s: %s", to->path, strerror(errno));
	free(path);
	if (is_made)
		return draft;
	free(draft);
	return NULL;
}

int xt_otf2_folder_close(const struct xt_destination *to, char *draft, int error)
{
	char *path = final_path(to);

	if (!error && ((remove_archive(path) != 0 && errno != ENOENT) || rename(draft, path) != 0)) {
		xt_say("cannot write %s: %s", to->path, strerror(errno));
		error = -EIO;
	}
	if (error)
		remove_archive(draft);
	free(path);
	free(draft);
	return error;
}
