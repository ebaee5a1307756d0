/* The summary format (docs/summaries.md): a profile as metadata events of a JSON trace. Its members are those
 * that the tallies declare (tally/fields.h). */
#pragma once

/* Counted up only by a change that an older reader would misread. New members are not. */
enum { XT_SUMMARY_VERSION = 1 };

/* The header's members that make it a summary's: the version, and how many processes the file has. */
#define XT_SUMMARY_MARK "summary_format"
#define XT_SUMMARY_PROCESS_COUNT "summary_processes"

/* The events: part of the totals of all the file's processes, and all of one process's own. */
#define XT_SUMMARY_TOTALS "xputrace_totals"
#define XT_SUMMARY_PROCESS "xputrace_process"

/* In a table's row, beside its members. */
#define XT_SUMMARY_KEY "key"
