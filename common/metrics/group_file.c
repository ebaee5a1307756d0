#include "common/metrics/group_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/libc.h"
#include "common/library.h"
#include "common/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_BYTES = 1 << 20, MAX_METRICS = 240 };

/* clang-format off */
#define JANSSON_FUNCTIONS(X) \
	X(json_array_get) X(json_array_size) X(json_delete) X(json_loadb) X(json_number_value) X(json_object_iter) \
	X(json_object_iter_key) X(json_object_iter_next) X(json_object_iter_value) X(json_string_value)
/* clang-format on */

struct jansson {
	JANSSON_FUNCTIONS(XT_LIBRARY_MEMBER)
};

/* Jansson keeps an object's keys in order but not their places, so the reader steps through the text beside
 * it, from one key's colon to the next. That holds because every key is visited until the first fault. */
struct recipe_reader {
	struct jansson json;
	const char *at, *end;
	int line;
	char *fault;
	size_t fault_size;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct recipe_reader *reader, const char *format,
							 ...)
{
	char cause[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof cause, format, arguments);
	va_end(arguments);
	xt_append(reader->fault, reader->fault_size, "line %d: %s", reader->line, cause);
	return false;
}

/* Steps over the next one of these characters that is outside a string. */
static void step_over(struct recipe_reader *reader, char mark)
{
	for (bool in_string = false; reader->at < reader->end;) {
		char c = *reader->at++;

		reader->line += c == '\n';
		if (in_string && c == '\\')
			reader->at++;
		else if (c == '"')
			in_string = !in_string;
		else if (!in_string && c == mark)
			return;
	}
}

static void skip_to_element(struct recipe_reader *reader, bool is_first)
{
	step_over(reader, is_first ? '[' : ',');
	for (; reader->at < reader->end && xt_is_space(*reader->at); reader->at++)
		reader->line += *reader->at == '\n';
}

static bool copy_trimmed(struct recipe_reader *reader, const char *what, const char *text, char *copy,
			 size_t size)
{
	char *trimmed = xt_trimmed_copy(text, strlen(text));
	bool fits = trimmed && strlen(trimmed) < size;

	if (fits)
		memcpy(copy, trimmed, strlen(trimmed) + 1);
	free(trimmed);
	return fits || refuse(reader, "%s is longer than %zu bytes", what, size - 1);
}

static bool read_text(struct recipe_reader *reader, const char *key, json_t *value, char *text, size_t size)
{
	if (*text)
		return refuse(reader, "\"%s\" is given twice", key);
	if (json_is_null(value))
		return true;
	if (!json_is_string(value))
		return refuse(reader, "\"%s\" must be text in quotes", key);
	return copy_trimmed(reader, key, reader->json.json_string_value(value), text, size);
}

typedef bool member_fn(struct recipe_reader *reader, const char *key, json_t *value, void *target);

static bool read_members(struct recipe_reader *reader, json_t *object, member_fn *read_member, void *target)
{
	const struct jansson *json = &reader->json;

	for (void *member = json->json_object_iter(object); member;
	     member = json->json_object_iter_next(object, member)) {
		char key[XT_RECIPE_NAME_SIZE];

		step_over(reader, ':');
		if (!copy_trimmed(reader, "a key", json->json_object_iter_key(member), key, sizeof key) ||
		    !read_member(reader, key, json->json_object_iter_value(member), target))
			return false;
	}
	step_over(reader, '}');
	return true;
}

static bool read_parameter(struct recipe_reader *reader, const char *key, json_t *value, void *target)
{
	struct xt_recipe_metric *metric = target;
	struct xt_recipe_parameter *parameter = &metric->parameters[metric->parameter_count];
	const char *digits = json_is_string(value) ? reader->json.json_string_value(value) : "";
	int quoted;

	if (metric->parameter_count == XT_MAX_RECIPE_PARAMETERS)
		return refuse(reader, "a metric takes at most %d parameters", XT_MAX_RECIPE_PARAMETERS);
	for (size_t i = 0; i < metric->parameter_count; i++)
		if (xt_equal_ignoring_case(metric->parameters[i].name, key))
			return refuse(reader, "parameter \"%s\" is given twice", key);
	if (json_is_null(value))
		return true;
	if (json_is_number(value))
		parameter->value = reader->json.json_number_value(value);
	else if (json_is_boolean(value))
		parameter->value = json_is_true(value);
	else if (xt_parse_number(digits, &quoted))
		parameter->value = quoted;
	else
		return refuse(reader, "parameter \"%s\" must be a number, true or false", key);
	snprintf(parameter->name, sizeof parameter->name, "%s", key);
	parameter->line = reader->line;
	metric->parameter_count++;
	return true;
}

static bool read_metric_member(struct recipe_reader *reader, const char *key, json_t *value, void *target)
{
	struct xt_recipe_metric *metric = target;

	if (xt_equal_ignoring_case(key, "name"))
		return read_text(reader, key, value, metric->name, sizeof metric->name);
	if (xt_equal_ignoring_case(key, "programmable"))
		return read_text(reader, key, value, metric->programmable, sizeof metric->programmable);
	if (xt_equal_ignoring_case(key, "description"))
		return read_text(reader, key, value, metric->description, sizeof metric->description);
	if (!xt_equal_ignoring_case(key, "parameters"))
		return refuse(
			reader,
			"a metric has no \"%s\"; choose from name, programmable, description, parameters",
			key);
	if (json_is_object(value))
		return read_members(reader, value, read_parameter, metric);
	return json_is_null(value) ||
	       refuse(reader, "\"parameters\" must be an object, such as {\"Bank\": 2}");
}

static bool read_metric(struct recipe_reader *reader, json_t *value, struct xt_recipe *recipe)
{
	struct xt_recipe_metric *metric = &recipe->metrics[recipe->count];

	metric->line = reader->line;
	if (!json_is_object(value))
		return refuse(reader, "a metric must be an object, such as {\"programmable\": \"NAME\"}");
	if (!read_members(reader, value, read_metric_member, metric))
		return false;

	struct recipe_reader at_start = *reader;

	at_start.line = metric->line;
	if (!*metric->programmable)
		return refuse(&at_start, "the metric lacks \"programmable\"");
	if (!*metric->name)
		memcpy(metric->name, metric->programmable, sizeof metric->name);
	for (const struct xt_recipe_metric *earlier = recipe->metrics; earlier < metric; earlier++)
		if (xt_equal_ignoring_case(earlier->name, metric->name))
			return refuse(
				&at_start,
				"line %d has a metric called \"%s\" already; give this one another \"name\"",
				earlier->line, metric->name);
	recipe->count++;
	return true;
}

static bool read_group_member(struct recipe_reader *reader, const char *key, json_t *value, void *target)
{
	struct xt_recipe *recipe = target;
	size_t count = reader->json.json_array_size(value);

	if (xt_equal_ignoring_case(key, "name"))
		return read_text(reader, key, value, recipe->name, sizeof recipe->name);
	if (xt_equal_ignoring_case(key, "description"))
		return read_text(reader, key, value, recipe->description, sizeof recipe->description);
	if (!xt_equal_ignoring_case(key, "metrics"))
		return refuse(reader, "a group has no \"%s\"; choose from name, description, metrics", key);
	if (recipe->metrics)
		return refuse(reader, "\"%s\" is given twice", key);
	if (!count || count > MAX_METRICS)
		return refuse(reader, "\"metrics\" must be an array of 1 to %d metrics", MAX_METRICS);
	if (!(recipe->metrics = calloc(count, sizeof *recipe->metrics)))
		return refuse(reader, "out of memory");
	for (size_t i = 0; i < count; i++) {
		skip_to_element(reader, i == 0);
		if (!read_metric(reader, reader->json.json_array_get(value, i), recipe))
			return false;
	}
	return true;
}

static bool read_group(struct recipe_reader *reader, json_t *root, struct xt_recipe *recipe)
{
	if (!json_is_object(root))
		return refuse(reader, "the file must hold one object, with \"name\" and \"metrics\"");
	if (!read_members(reader, root, read_group_member, recipe))
		return false;
	if (!*recipe->name)
		strcpy(recipe->name, "Custom");
	return recipe->count || refuse(reader, "the group lacks \"metrics\"");
}

static bool load_jansson(struct jansson *functions)
{
	void *library = dlopen("libjansson.so.4", RTLD_NOW | RTLD_LOCAL);
	bool is_whole = library;

	JANSSON_FUNCTIONS(XT_LIBRARY_BIND)
	dlerror();
	return is_whole;
}

static const char *hint_for(enum json_error_code code)
{
	if (code == json_error_invalid_utf8)
		return "; save the file as UTF-8";
	return code == json_error_invalid_syntax
		       ? "; the file must be plain JSON, without comments or a comma before a closing bracket"
		       : "";
}

bool xt_recipe_parse(struct xt_recipe *recipe, const char *text, size_t size, char *fault, size_t fault_size)
{
	size_t mark =
		size >= strlen(BYTE_ORDER_MARK) && !memcmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))
			? strlen(BYTE_ORDER_MARK)
			: 0;
	struct recipe_reader reader = {
		.at = text + mark, .end = text + size, .line = 1, .fault = fault, .fault_size = fault_size};
	json_error_t error;

	*recipe = (struct xt_recipe){0};
	if (!load_jansson(&reader.json)) {
		xt_append(fault, fault_size, "reading it needs libjansson.so.4, which is not installed");
		return false;
	}
	if (memchr(text, '\0', size))
		return refuse(&reader, "the file holds zero bytes, as UTF-16 does; save it as UTF-8");

	json_t *root = reader.json.json_loadb(reader.at, size - mark, JSON_REJECT_DUPLICATES, &error);

	if (!root) {
		reader.line = error.line > 0 ? error.line : 1;
		return refuse(&reader, "%s%s", error.text, hint_for(json_error_code(&error)));
	}

	bool is_valid = read_group(&reader, root, recipe);

	reader.json.json_delete(root);
	return is_valid;
}

/* Returns the size or a negative errno. */
static ssize_t read_file(const char *path, char *text)
{
	int fd = xt_open_private(path, O_RDONLY, 0);
	ssize_t size = 0;

	if (fd < 0)
		return fd;
	for (ssize_t got; size >= 0 && (got = read(fd, text + size, (size_t)(MAX_FILE_BYTES - size)));)
		size = got > 0 ? size + got : errno == EINTR ? size : -errno;
	close(fd);
	return size == MAX_FILE_BYTES ? -EFBIG : size;
}

bool xt_recipe_read(struct xt_recipe *recipe, const char *path, char *fault, size_t fault_size)
{
	char *text = malloc(MAX_FILE_BYTES);
	ssize_t size = text ? read_file(path, text) : -ENOMEM;

	*recipe = (struct xt_recipe){0};
	if (size < 0)
		xt_append(fault, fault_size, "%s", xt_error_text((int)-size));

	bool is_valid = size >= 0 && xt_recipe_parse(recipe, text, (size_t)size, fault, fault_size);

	free(text);
	return is_valid;
}
