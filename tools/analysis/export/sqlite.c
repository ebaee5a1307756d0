#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>

#include "common/message.h"
#include "tools/analysis/export/export.h"
#include "tools/analysis/export/schema.h"
#include "tools/analysis/support/output.h"
#include "tools/analysis/support/progress.h"
#include "writer/formats/format.h"

/* The file is a draft until it is whole, so it needs no journal. */
#define BEGINNING                                                                                            \
	"pragma page_size = 32768; pragma journal_mode = off; pragma synchronous = off; begin;"              \
	"pragma user_version = 1; create table strings (id integer primary key, text text not null)"

enum { JSON_BYTES_PER_BYTE = 6, UTF8_BYTES_PER_BYTE = 3 };

struct writer {
	const char *path;
	sqlite3 *database;
	sqlite3_stmt *insertions[XT_SQL_TABLES], *string_insertion;
	int error;
	int64_t zero; /* where times count from, on the merged time base */
	int64_t process;
	struct xt_table strings; /* of ids */
	struct xt_table devices; /* of indices, by pid */
	struct xt_bytes scratch, json;
	struct xt_value_list arguments;
};

static int check(struct writer *writer, int status)
{
	if (status != SQLITE_OK && status != SQLITE_DONE && !writer->error) {
		int cause = status == SQLITE_IOERR ? sqlite3_system_errno(writer->database) : 0;

		xt_progress_clear();
		xt_say("cannot write %s: %s", writer->path,
		       cause ? strerror(cause) : sqlite3_errmsg(writer->database));
		writer->error = -EIO;
	}
	return writer->error;
}

static void run(struct writer *writer, sqlite3_stmt *statement)
{
	check(writer, sqlite3_step(statement));
	sqlite3_reset(statement);
}

/* -1 for the empty text. */
static int64_t string_id(struct writer *writer, struct xt_text text)
{
	if (!text.length)
		return -1;

	int64_t *id = xt_must(xt_table_get(&writer->strings, text.bytes, text.length, sizeof *id));

	if (!*id) {
		char *valid = xt_must(malloc(UTF8_BYTES_PER_BYTE * (size_t)text.length));

		*id = (int64_t)writer->strings.count;
		sqlite3_bind_int64(writer->string_insertion, 1, *id);
		sqlite3_bind_text(writer->string_insertion, 2, valid,
				  (int)(xt_write_utf8(valid, text) - valid), free);
		run(writer, writer->string_insertion);
	}
	return *id;
}

/* A result that the headers do not name is an address. */
static int64_t value_id(struct writer *writer, const struct xt_value *value)
{
	char code[sizeof "0xffffffffffffffff"];

	if (!value || value->kind != XT_VALUE_ADDRESS)
		return string_id(writer, xt_as_text(value));
	snprintf(code, sizeof code, "0x%" PRIx64, value->number);
	return string_id(writer, xt_text_of_string(code));
}

static int64_t counter_id(struct writer *writer, struct xt_text name, const struct xt_value *part)
{
	struct xt_bytes *title = &writer->scratch;

	title->length = 0;
	xt_bytes_add(title, name.bytes, name.length);
	xt_bytes_add(title, " ", 1);
	xt_bytes_add(title, part->key, part->key_length);
	return string_id(writer, (struct xt_text){title->data, (uint32_t)title->length, false});
}

static const struct xt_value *argument(const struct xt_sql_column *column, const struct xt_trace_event *event)
{
	const struct xt_value *value =
		column->key ? xt_event_arg(event,
					   (struct xt_text){column->key, (uint32_t)column->key_length, true})
			    : NULL;
	int number = 0;

	if (!column->element)
		return value;
	for (XT_EACH_PART(element, value))
		if (++number == column->element)
			return element;
	return NULL;
}

/* One argument's value as JSON. */
static int64_t json_id(struct writer *writer, const struct xt_trace_event *event,
		       const struct xt_value *value)
{
	if (!value)
		return -1;

	char *json = xt_bytes_room(&writer->json, JSON_BYTES_PER_BYTE * xt_event_size(event));
	const char *end = xt_json_write_object(json, value, xt_value_after(value)) - strlen("}");
	const char *start = json + strlen("{\"\":") + value->key_length;

	return string_id(writer, (struct xt_text){start, (uint32_t)(end - start), false});
}

/* The arguments as JSON, without `left_out`, which may be NULL. */
static void bind_arguments(struct writer *writer, sqlite3_stmt *row, int place,
			   const struct xt_trace_event *event, const struct xt_value *left_out)
{
	char *json = xt_bytes_room(&writer->json, JSON_BYTES_PER_BYTE * xt_event_size(event));
	const struct xt_value *first = event->values, *end = event->values_end;

	if (left_out) {
		const struct xt_value *rest = xt_value_after(left_out);
		struct xt_value_list *kept = &writer->arguments;

		XT_RESERVE(kept->items, kept->capacity, (size_t)(end - first));
		end = mempcpy(mempcpy(kept->items, first, (size_t)(left_out - first) * sizeof *first), rest,
			      (size_t)(end - rest) * sizeof *rest);
		first = kept->items;
	}
	sqlite3_bind_text(row, place, json, (int)(xt_json_write_object(json, first, end) - json),
			  SQLITE_STATIC);
}

/* Negative for null. */
static int64_t count_of(struct writer *writer, const struct xt_sql_column *column,
			const struct xt_trace_event *event, const struct xt_value *part)
{
	const struct xt_value *value = argument(column, event);
	const int64_t *device;
	int64_t number;

	switch (column->from) {
	case XT_FROM_PROCESS:
		return writer->process;
	case XT_FROM_THREAD:
		return event->tid ? (int64_t)event->tid : -1;
	case XT_FROM_TRACK_DEVICE:
		device = xt_table_find(&writer->devices, &event->pid, sizeof event->pid);
		return device ? *device : -1;
	case XT_FROM_DURATION:
		return event->phase == XT_PHASE_SLICE ? event->end - event->start : -1;
	case XT_FROM_INTEGER_ARG:
		return xt_is_text(value) && xt_as_exact(value, &number) ? number : xt_as_count(value, -1);
	case XT_FROM_SWITCH_ARG:
		return xt_is_true(value);
	case XT_FROM_TIME_ARG:
		return xt_as_ns(value, -1);
	case XT_FROM_CATEGORY:
		return string_id(writer, event->category);
	case XT_FROM_NAME:
		return string_id(writer, event->name);
	case XT_FROM_JSON_ARG:
		return json_id(writer, event, value);
	case XT_FROM_PART_KEY:
		return part ? string_id(writer, xt_value_key(part)) : -1;
	case XT_FROM_NAME_AND_PART_KEY:
		return part ? counter_id(writer, event->name, part) : -1;
	default:
		return value_id(writer, value);
	}
}

static void bind(struct writer *writer, sqlite3_stmt *row, int place, const struct xt_sql_column *column,
		 const struct xt_trace_event *event, const struct xt_value *part)
{
	double real;

	if (column->from == XT_FROM_ALL_ARGS) {
		bind_arguments(writer, row, place, event, argument(column, event));
	} else if (column->from == XT_FROM_START && event->phase != XT_PHASE_METADATA) {
		sqlite3_bind_int64(row, place, event->start - writer->zero);
	} else if (column->from == XT_FROM_PART_VALUE && part && xt_as_real(part, &real)) {
		if (part->kind == XT_VALUE_UNSIGNED && part->number <= INT64_MAX)
			sqlite3_bind_int64(row, place, (int64_t)part->number);
		else
			sqlite3_bind_double(row, place, real);
	} else {
		int64_t count = count_of(writer, column, event, part);

		if (count < 0)
			sqlite3_bind_null(row, place);
		else
			sqlite3_bind_int64(row, place, count);
	}
}

static void insert(struct writer *writer, enum xt_sql_table_id table, const struct xt_trace_event *event,
		   const struct xt_value *part)
{
	const struct xt_sql_column *columns = xt_sql_tables[table].columns;

	for (int i = 0; columns[i].name; i++)
		bind(writer, writer->insertions[table], i + 1, &columns[i], event, part);
	run(writer, writer->insertions[table]);
}

static enum xt_sql_table_id table_of(const struct xt_trace_event *event)
{
	struct xt_text category = event->category;

	if (event->phase == XT_PHASE_METADATA)
		return xt_event_is_header(event)               ? XT_SQL_PROCESSES
		       : XT_IS(event->name, "xputrace_device") ? XT_SQL_DEVICES
							       : XT_SQL_OTHERS;
	if (XT_IS(category, "user_annotation") && strchr("XiI", (char)event->phase))
		return XT_SQL_RANGES;
	if (event->phase != XT_PHASE_SLICE)
		return event->phase == XT_PHASE_COUNTER ? XT_SQL_COUNTERS : XT_SQL_OTHERS;
	if (XT_IS(category, "kernel"))
		return XT_SQL_KERNELS;
	if (XT_IS(category, "gpu_memcpy") || XT_IS(category, "gpu_memset"))
		return XT_SQL_COPIES;
	if (XT_IS(category, "xpu_driver") || XT_IS(category, "xpu_runtime") || XT_IS(category, "mpi") ||
	    XT_IS(category, "cuda_runtime") || XT_IS(category, "cuda_driver"))
		return XT_SQL_CALLS;
	return XT_SQL_OTHERS;
}

static int add(void *context, const struct xt_trace_event *event, const struct xt_value_list *others)
{
	struct writer *writer = context;
	enum xt_sql_table_id table = table_of(event);
	const struct xt_value *metrics = XT_ARG(event, "kernel_id") ? XT_ARG(event, "metrics") : NULL;

	(void)others;
	writer->process += table == XT_SQL_PROCESSES;
	if (table == XT_SQL_DEVICES)
		*(int64_t *)xt_must(xt_table_get(&writer->devices, &event->pid, sizeof event->pid,
						 sizeof(int64_t))) = xt_as_count(XT_ARG(event, "device"), -1);
	if (table == XT_SQL_COUNTERS) {
		for (XT_EACH_VALUE(value, event->values, event->values_end))
			insert(writer, table, event, value);
	} else {
		insert(writer, table, event, NULL);
	}
	for (XT_EACH_PART(metric, metrics))
		insert(writer, XT_SQL_METRICS, event, metric);
	return writer->error;
}

static int create_table(struct writer *writer, enum xt_sql_table_id table)
{
	char *creation = xt_sql_creation(&xt_sql_tables[table]),
	     *insertion = xt_sql_insertion(&xt_sql_tables[table]);

	if (!check(writer, sqlite3_exec(writer->database, creation, NULL, NULL, NULL)))
		check(writer,
		      sqlite3_prepare_v2(writer->database, insertion, -1, &writer->insertions[table], NULL));
	free(insertion);
	free(creation);
	return writer->error;
}

/* Without locks, which cluster file systems often lack. A name that starts with "file:" would be a URI. */
static int create(struct writer *writer, const char *draft_path)
{
	char *path = xt_sprintf("%s%s", *draft_path == '/' ? "" : "./", draft_path);
	int error =
		check(writer, sqlite3_open_v2(path, &writer->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none"))
			?: check(writer, sqlite3_exec(writer->database, BEGINNING, NULL, NULL, NULL))
			?: check(writer, sqlite3_prepare_v2(writer->database, "insert into strings values (?, ?)", -1, &writer->string_insertion, NULL));

	for (int table = 0; table < XT_SQL_TABLES && !error; table++)
		error = create_table(writer, table);
	free(path);
	return error;
}

static void release(struct writer *writer)
{
	for (int table = 0; table < XT_SQL_TABLES; table++)
		sqlite3_finalize(writer->insertions[table]);
	sqlite3_finalize(writer->string_insertion);
	sqlite3_close(writer->database);
	xt_table_free(&writer->strings, NULL);
	xt_table_free(&writer->devices, NULL);
	free(writer->scratch.data);
	free(writer->json.data);
	free(writer->arguments.items);
}

int xt_export_sqlite(const struct xt_plan *plan, const struct xt_destination *to,
		     struct xt_merge_result *result)
{
	struct writer writer = {.path = to->path,
				.zero = xt_sum(plan->start_ns, plan->selection.from) - plan->base_ns};
	struct xt_output output;
	struct stat status;

	if (strcmp(to->path, "-") == 0 || xt_format_is_gzipped(to->path) ||
	    (stat(to->path, &status) == 0 && !S_ISREG(status.st_mode))) {
		xt_say("cannot write %s: a database has to be a regular file, and not compressed", to->path);
		return -EINVAL;
	}

	int error = xt_output_open(&output, to->path, to->inputs, to->may_replace);

	if (error)
		return error;
	error = create(&writer, output.draft_path ?: to->path)
			?: xt_merge(plan, (struct xt_sink){add, &writer}, false, result)
			?: check(&writer, sqlite3_exec(writer.database, "commit", NULL, NULL, NULL));
	release(&writer);
	return xt_output_close(&output, error);
}
