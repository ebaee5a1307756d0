#include "tools/command/notices.h"

#include <string.h>

#include "common/message.h"

enum { MOST_OF_A_KIND = 8 };

/* Distinct texts. A script may start any number of programs. */
static struct texts {
	struct xt_notice items[MOST_OF_A_KIND];
	size_t count;
	bool has_more;
} gaps, hints;
static bool is_accounted_for;

void xt_notices_add(const struct xt_notice *notice)
{
	struct texts *texts = notice->kind == XT_NOTICE_GAP ? &gaps : &hints;

	if (notice->kind != XT_NOTICE_GAP && notice->kind != XT_NOTICE_HINT) {
		is_accounted_for = true;
		return;
	}
	for (size_t i = 0; i < texts->count; i++)
		if (!strcmp(texts->items[i].text, notice->text))
			return;
	if (texts->count < MOST_OF_A_KIND)
		texts->items[texts->count++] = *notice;
	else
		texts->has_more = true;
}

static void say_all(const struct texts *texts, const char *prefix)
{
	for (size_t i = 0; i < texts->count; i++)
		xt_say("%s%s", prefix, texts->items[i].text);
	if (texts->has_more)
		xt_say("%sthere are more such programs", prefix);
}

void xt_notices_say(const char *program, bool was_killed, bool has_device_work)
{
	const char *prefix = is_accounted_for ? "" : "no trace: ";

	say_all(&gaps, prefix);
	if (!has_device_work)
		say_all(&hints, prefix);
	if (is_accounted_for || gaps.count || hints.count)
		return;
	xt_say("%sthe tracer saw no Level Zero, OpenCL or MPI call from %.200s or the processes that it "
	       "started "
	       "on this "
	       "machine%s",
	       prefix, program,
	       was_killed ? " before it was killed; calls by way of RTLD_DEEPBIND or dlmopen, "
			    "are not seen"
			  : "");
}
