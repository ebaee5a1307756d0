#include "tools/analysis/export/schema.h"

#include "common/text.h"
#include "tools/analysis/support/alloc.h"

enum { SQL_SIZE = 4096 };

// clang-format off
#define OWN(name, from) {name, XT_FROM_##from, NULL, 0, 0}
#define ARG(name, from, key, element) {name, XT_FROM_##from##_ARG, key, sizeof(key) - 1, element}
#define INTEGER(key) ARG(key, INTEGER, key, 0)
#define SWITCH(key) ARG(key, SWITCH, key, 0)
#define TEXT(key) ARG(key, TEXT, key, 0)
#define TRIPLE(key) ARG(key "_x", INTEGER, key, 1), ARG(key "_y", INTEGER, key, 2), ARG(key "_z", INTEGER, key, 3)
#define PROCESS OWN("process", PROCESS)
#define SLICE OWN("name", NAME), OWN("start_ns", START), OWN("duration_ns", DURATION)
#define WORK PROCESS, SLICE, INTEGER("device"), INTEGER("tile"), INTEGER("stream"), INTEGER("correlation"), \
	ARG("since_submit_ns", TIME, "since_submit", 0), TEXT("range"), TEXT("source")

const struct xt_sql_table xt_sql_tables[XT_SQL_TABLES] = {
	[XT_SQL_PROCESSES] = {"processes", {
		PROCESS, INTEGER("rank"), TEXT("host"), TEXT("program"), INTEGER("pid"), TEXT("clock"),
		ARG("zero_ns", INTEGER, "start_ns", 0), SWITCH("simulated"), SWITCH("imported"), SWITCH("excerpt")}},
	[XT_SQL_DEVICES] = {"devices", {
		PROCESS, INTEGER("device"), TEXT("model"), TEXT("pci"), INTEGER("tile"), TEXT("uuid")}},
	[XT_SQL_KERNELS] = {"kernels", {
		WORK, INTEGER("kernel_id"), TRIPLE("grid"), TRIPLE("block"), INTEGER("simd"), INTEGER("slm_bytes"),
		INTEGER("private_bytes"), INTEGER("spill_bytes"), INTEGER("registers"), SWITCH("aot")}},
	[XT_SQL_COPIES] = {"copies", {
		WORK, OWN("category", CATEGORY), INTEGER("command_id"), INTEGER("bytes"), TEXT("direction")}},
	[XT_SQL_CALLS] = {"calls", {
		PROCESS, SLICE, OWN("thread", THREAD), OWN("category", CATEGORY), INTEGER("correlation"), TEXT("result"),
		TEXT("call_site"), ARG("stack", JSON, "stack", 0), {"args", XT_FROM_ALL_ARGS, "stack", sizeof "stack" - 1, 0}}},
	[XT_SQL_RANGES] = {"ranges", {PROCESS, SLICE, OWN("thread", THREAD)}},
	[XT_SQL_METRICS] = {"metrics", {
		PROCESS, INTEGER("kernel_id"), OWN("category", CATEGORY), INTEGER("tile"), OWN("metric", PART_KEY),
		OWN("value", PART_VALUE)}},
	[XT_SQL_COUNTERS] = {"counters", {
		PROCESS, OWN("device", TRACK_DEVICE), OWN("name", NAME_AND_PART_KEY), OWN("start_ns", START),
		OWN("value", PART_VALUE)}},
	[XT_SQL_OTHERS] = {"other_events", {
		PROCESS, SLICE, OWN("thread", THREAD), OWN("category", CATEGORY), OWN("args", ALL_ARGS)}},
};
// clang-format on

char *xt_sql_creation(const struct xt_sql_table *table)
{
	char stored[SQL_SIZE] = "", shown[SQL_SIZE] = "";

	for (const struct xt_sql_column *column = table->columns; column->name; column++) {
		const char *name = column->name, *comma = column == table->columns ? "" : ", ";

		xt_append(stored, sizeof stored, "%s\"%s\" %s", comma, name,
			  column->from == XT_FROM_ALL_ARGS     ? "text"
			  : column->from == XT_FROM_PART_VALUE ? "numeric"
							       : "integer");
		if (column->from >= XT_FROM_CATEGORY)
			xt_append(shown, sizeof shown,
				  "%s(select text from strings where id = r.\"%s\") as \"%s\"", comma, name,
				  name);
		else
			xt_append(shown, sizeof shown, "%s\"%s\"", comma, name);
	}
	return xt_sprintf("create table stored_%s (%s); create view %s as select %s from stored_%s r",
			  table->name, stored, table->name, shown, table->name);
}

char *xt_sql_insertion(const struct xt_sql_table *table)
{
	char places[SQL_SIZE] = "";

	for (const struct xt_sql_column *column = table->columns; column->name; column++)
		xt_append(places, sizeof places, ", ?");
	return xt_sprintf("insert into stored_%s values (%s)", table->name, places + strlen(", "));
}
