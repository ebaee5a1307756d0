#include "common/output_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/message.h"
#include "common/rank.h"
#include "common/text.h"

#define MAX_ATTEMPTS 1000000
#define MAX_VARIABLE_NAME 255

struct path {
	char text[PATH_MAX];
	bool too_long;
	bool numbered; /* the template holds %n */
};

#define APPEND(path, ...) ((path)->too_long |= !xt_append((path)->text, sizeof((path)->text), __VA_ARGS__))

/* The length of the placeholder that starts at this percent sign, or 0 if there is none. */
static size_t placeholder_length(const char *percent)
{
	if (percent[1] && strchr("hprjn%", percent[1]))
		return 2;
	if (percent[1] != 'q' || percent[2] != '{')
		return 0;

	size_t name = strcspn(percent + 3, "{}=");

	return name > 0 && name <= MAX_VARIABLE_NAME && percent[3 + name] == '}' ? name + strlen("%q{}") : 0;
}

const char *xt_output_find_bad_placeholder(const char *template)
{
	for (const char *at = strchr(template, '%'); at; at = strchr(at + placeholder_length(at), '%'))
		if (!placeholder_length(at))
			return at;
	return NULL;
}

/* For a name that must not open a folder of its own. */
static void append_name(struct path *path, const char *name)
{
	for (; *name; name++)
		APPEND(path, "%c", *name == '/' ? '_' : *name);
}

/* An empty value would turn "%q{SCRATCH}/trace.json" into a file in the root folder. */
static void append_variable(struct path *path, const char *placeholder)
{
	const char *start = placeholder + strlen("%q{");
	char name[MAX_VARIABLE_NAME + 1] = "";

	xt_append(name, sizeof(name), "%.*s", (int)strcspn(start, "}"), start);

	const char *value = getenv(name);

	if (!value || !*value) {
		xt_warn("the output path names the variable %s, which has no value; using \"unset\"", name);
		value = "unset";
	}
	APPEND(path, "%s", value);
}

static void append_placeholder(struct path *path, const char *placeholder, int number)
{
	struct utsname system;

	switch (placeholder[1]) {
	case 'h':
		append_name(path, uname(&system) == 0 ? system.nodename : "localhost");
		break;
	case 'p':
		APPEND(path, "%d", (int)getpid());
		break;
	case 'r':
		APPEND(path, "%d", xt_rank() < 0 ? 0 : xt_rank());
		break;
	case 'j':
		append_name(path, xt_job_id() ?: "0");
		break;
	case 'n':
		APPEND(path, "%d", number);
		path->numbered = true;
		break;
	case 'q':
		append_variable(path, placeholder);
		break;
	default:
		APPEND(path, "%%");
	}
}

static void append_template(struct path *path, const char *template, int number)
{
	while (*template) {
		size_t length = *template == '%' ? placeholder_length(template) : 0;

		if (length)
			append_placeholder(path, template, number);
		else
			APPEND(path, "%c", *template);
		template += length ?: 1;
	}
}

static void make_absolute(struct path *path, const char *directory)
{
	if (path->text[0] == '/' || !directory || !*directory)
		return;

	struct path relative = *path;

	path->text[0] = '\0';
	APPEND(path, "%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/", relative.text);
}

/* Turns trace.json into trace.NUMBER.json, and trace.json.gz into trace.NUMBER.json.gz. */
static void insert_number(struct path *path, int number)
{
	struct path plain = *path;
	const char *name = basename(plain.text);
	const char *dot = strrchr(name, '.');

	if (dot && xt_equal_ignoring_case(dot, ".gz"))
		dot = memrchr(name, '.', (size_t)(dot - name)) ?: dot;

	const char *extension = dot && dot != name ? dot : name + strlen(name);

	path->text[extension - plain.text] = '\0';
	APPEND(path, ".%d%s", number, extension);
}

/* Attempts count from 0, and each gives another name. */
static void choose_name(struct path *path, const char *template, const char *directory, const char *extension,
			int attempt)
{
	char default_name[64] = "";
	struct stat file;

	xt_append(default_name, sizeof default_name, "xputrace.%%h.%s%%p%s", xt_rank() < 0 ? "" : "rank%r.",
		  extension);
	*path = (struct path){0};
	append_template(path, template && *template ? template : default_name, attempt + 1);
	make_absolute(path, directory);

	bool ends_in_slash = *basename(path->text) == '\0';

	if (ends_in_slash || (stat(path->text, &file) == 0 && S_ISDIR(file.st_mode))) {
		APPEND(path, "%s", ends_in_slash ? "" : "/");
		append_template(path, default_name, 0);
	}
	if (attempt > 0 && !path->numbered)
		insert_number(path, attempt);
}

/* Other ranks may be making the same folders. */
static int make_folders(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		int status = mkdir(path, 0777) == 0 ? 0 : -errno;
		bool exists = access(path, F_OK) == 0;
		*slash = '/';
		if (status && !exists)
			return status == -EEXIST ? -ENOENT : status; /* a link that leads nowhere */
	}
	return 0;
}

/* Returns -EEXIST if the name is taken. */
static int open_unless_taken(char *path)
{
	const int flags = O_WRONLY | O_NONBLOCK;
	struct stat file;

	if (stat(path, &file) == 0) {
		if (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode))
			return xt_open_private(path, flags, 0);
		/* A descriptor's file is the program's, and a numbered name beside it would land in /dev. */
		return xt_starts_with(path, "/dev/std") || xt_starts_with(path, "/dev/fd/") ? -EBUSY
											    : -EEXIST;
	}
	if (errno != ENOENT)
		return -errno;
	return make_folders(path) ?: xt_open_private(path, flags | O_CREAT | O_EXCL, 0666);
}

int xt_output_create(const char *template, const char *directory, const char *extension, char **path)
{
	struct path tried;
	int result = -EEXIST;

	for (int attempt = 0; result == -EEXIST && attempt < MAX_ATTEMPTS; attempt++) {
		choose_name(&tried, template, directory, extension, attempt);
		if (template && xt_output_find_bad_placeholder(template))
			result = -EINVAL;
		else
			result = tried.too_long ? -ENAMETOOLONG : open_unless_taken(tried.text);
	}
	*path = strdup(tried.text);
	if (*path)
		return result;
	if (result >= 0)
		close(result);
	return -ENOMEM;
}
