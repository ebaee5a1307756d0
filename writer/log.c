#include "writer/log.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/libc.h"
#include "common/message.h"
#include "common/output_path.h"
#include "writer/file.h"
#include "writer/formats/digits.h"
#include "writer/formats/json.h"

enum { BATCH_BYTES = 64 << 10, LONGEST_LINE = 8 << 20 };

struct xt_log {
	struct xt_file file;
	uint64_t size;
	int64_t start;
	bool failures_only, has_failed;
	char *end;
	char text[BATCH_BYTES + LONGEST_LINE];
};

struct xt_log *xt_log_open(const struct xt_settings *settings, const char *directory, int64_t start)
{
	if (!settings->log)
		return NULL;

	bool is_stderr = !strcmp(settings->log, "-");
	struct xt_log *log = calloc(1, sizeof *log);
	char *path = NULL;
	int fd = !log        ? -ENOMEM
		 : is_stderr ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3)
			     : xt_output_create(settings->log, directory, ".log", &path);
	int error = fd < 0 ? fd : xt_file_adopt(&log->file, fd, is_stderr ? "stderr" : path);

	if (error) {
		xt_warn("cannot create the log %s: %s", path ? path : settings->log, xt_error_text(-error));
		free(path);
		free(log);
		return NULL;
	}
	log->file.is_regular &= !is_stderr; /* whose offset is shared with the program */
	log->start = start;
	log->failures_only = settings->log_has_failures_only;
	log->end = log->text;
	return log;
}

void xt_log_flush(struct xt_log *log)
{
	if (!log)
		return;

	size_t size = (size_t)(log->end - log->text);
	int error = log->has_failed ? 0 : xt_file_write(&log->file, log->size, log->text, size, false);

	if (error)
		xt_warn("cannot write the log %s: %s", log->file.path, xt_file_error(error));
	log->has_failed |= error != 0;
	log->size += size;
	log->end = log->text;
}

void xt_log_after_fork(struct xt_log *log)
{
	if (log)
		xt_file_let_go(&log->file);
}

static char *write_scalar(char *out, const struct xt_value *value)
{
	switch (value->kind) {
	case XT_VALUE_ADDRESS:
		return value->number ? xt_write_hex(out, value->number) : XT_WRITE_LITERAL(out, "NULL");
	case XT_VALUE_SIGNED:
		return xt_write_signed(out, (int64_t)value->number);
	case XT_VALUE_REAL:
		return isfinite(value->real) ? xt_write_real(out, value->real)
					     : stpcpy(out, isnan(value->real) ? "nan" : "inf");
	case XT_VALUE_BOOL:
		return stpcpy(out, value->number ? "true" : "false");
	case XT_VALUE_SYMBOL:
		return xt_write_bytes(out, value->text, value->text_length);
	case XT_VALUE_TEXT:
		return xt_json_write_text(out, value->text, value->text_length);
	default:
		return value->number == UINT64_MAX ? XT_WRITE_LITERAL(out, "UINT64_MAX")
						   : xt_write_unsigned(out, value->number);
	}
}

static char *write_arguments(char *out, const struct xt_value *value, const struct xt_value *end)
{
	for (bool is_first = true; value < end; value++) {
		bool opens = value->kind == XT_VALUE_OBJECT || value->kind == XT_VALUE_ARRAY;

		if (value->kind == XT_VALUE_OBJECT_END || value->kind == XT_VALUE_ARRAY_END) {
			*out++ = value->kind == XT_VALUE_OBJECT_END ? '}' : ']';
		} else {
			if (!is_first)
				out = XT_WRITE_LITERAL(out, ", ");
			if (value->key)
				out = XT_WRITE_LITERAL(xt_write_bytes(out, value->key, value->key_length),
						       "=");
			out = opens ? stpcpy(out, value->kind == XT_VALUE_OBJECT ? "{" : "[")
				    : write_scalar(out, value);
		}
		is_first = opens;
	}
	return out;
}

/* Not being ready, and a warning, are answers. A result without a name is taken for a failure. */
static bool is_failure(const struct xt_value *result)
{
	return result && (result->kind == XT_VALUE_SYMBOL ? strstr(result->text, "_ERROR_") != NULL
							  : !strcmp(result->key, "result"));
}

void xt_log_call(struct xt_log *log, const struct xt_trace_event *call, const struct xt_value *result,
		 uint64_t count)
{
	char *out = log->end;

	if (log->failures_only && result && !is_failure(result))
		return;
	out = stpcpy(out, !result ? "-> " : is_failure(result) ? "!! " : "   ");
	out = xt_write_microseconds(out, (uint64_t)(call->start > log->start ? call->start - log->start : 0) /
						 1000);
	out = XT_WRITE_LITERAL(xt_write_unsigned(XT_WRITE_LITERAL(out, " ms ["), call->tid), "] ");
	out = XT_WRITE_LITERAL(xt_write_bytes(out, call->name.bytes, call->name.length), "(");
	out = XT_WRITE_LITERAL(write_arguments(out, call->values, call->values_end), ")");
	if (result) {
		out = write_scalar(XT_WRITE_LITERAL(out, " = "), result);
		if (count > 1)
			out = XT_WRITE_LITERAL(xt_write_unsigned(XT_WRITE_LITERAL(out, ", "), count),
					       " times");
		out = xt_write_microseconds(XT_WRITE_LITERAL(out, " <"), (uint64_t)(call->end - call->start));
		out = XT_WRITE_LITERAL(out, " us>");
	}
	log->end = XT_WRITE_LITERAL(out, "\n");
	if (log->end - log->text >= BATCH_BYTES)
		xt_log_flush(log);
}
