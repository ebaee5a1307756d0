#include "collector/core/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/core/control.h"
#include "collector/core/harvest.h"
#include "collector/core/libraries.h"
#include "collector/core/modes.h"
#include "collector/core/ranges.h"
#include "collector/core/stacks.h"
#include "collector/core/subscribers.h"
#include "common/inlining.h"
#include "common/launcher.h"
#include "common/message.h"
#include "common/number_list.h"
#include "common/placement.h"
#include "common/process_state.h"
#include "common/rank.h"
#include "common/stamp.h"
#include "common/text.h"
#include "tools/analysis/summary/live.h"
#include "writer/writer.h"

enum phase { NOT_STARTED, RUNNING, OFF };

static struct {
	pthread_once_t prepared;
	pthread_mutex_t start_lock;
	_Atomic enum phase phase;
	atomic_bool is_closed;
	pid_t pid;
} session XT_PROCESS_STATE;

static char first_directory[PATH_MAX];
static int64_t loaded_at;
static bool is_forked, destructors_have_begun;

/* Of two copies of the library in one process, the one that this name resolves to does the tracing. */
static const char this_copy;
extern const char xputrace_library __attribute__((alias("this_copy"), visibility("default")));

extern int xt_at_exit(void (*handler)(void *), void *argument, void *library) __asm__("__cxa_atexit");

static bool is_running_here(void)
{
	return session.phase == RUNNING && session.pid == getpid();
}

bool xt_session_close(void)
{
	if (!is_running_here() || session.is_closed)
		return false;
	xt_is_leaving = true;
	xt_control_gather();
	xt_writer_close();
	xt_is_leaving = false;
	session.is_closed = true;
	return true;
}

void xt_session_reopen(void)
{
	session.is_closed = false;
	xt_writer_reopen();
}

static void close_quickly(void)
{
	xt_session_close();
}

static void close_at_exit(void *unused)
{
	(void)unused;
	xt_ranges_end();
	xt_session_close();
}

/* From here on the driver may be gone, unless a call of the program's shows that it is not. */
static void park_harvester(void)
{
	if (!is_running_here() || xt_harvest_is_parked())
		return;
	xt_is_leaving = true;
	xt_harvest_park();
	xt_sources_park();
	xt_is_leaving = false;
	xt_subscribers_finish();
}

void xt_session_abandon(void)
{
	if (!is_running_here())
		return;
	park_harvester();
	xt_session_close();
	xt_say("the program exits from a signal handler that interrupted the tracer, so its exit handlers "
	       "are "
	       "not traced");
	xt_self = NULL;
	xt_inside_tracer = true;
}

void xt_session_on_driver_init(enum xt_api_id api)
{
	static atomic_bool is_registered[XT_API_COUNT];

	if (!destructors_have_begun && !atomic_exchange(&is_registered[api], true))
		atexit(park_harvester);
}

static void after_fork_in_child(void)
{
	is_forked |= session.phase != NOT_STARTED;
	xt_thread_after_fork();
	xt_ranges_after_fork();
	xt_writer_after_fork();
	xt_message_after_fork();
	xt_process_state_reset();
}

static void remember_start(void)
{
	loaded_at = xt_clock_read(CLOCK_MONOTONIC);
	if (!getcwd(first_directory, sizeof first_directory))
		strcpy(first_directory, ".");
	xt_message_init();
	xt_launcher_find();
	pthread_atfork(NULL, NULL, after_fork_in_child);
}

/* Another library's constructor may make a traced call before this one has run. */
__attribute__((constructor)) static void on_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	pthread_once(&once, remember_start);
	errno = saved_errno;
}

/* A handler that is registered now runs after the destructors of all libraries, whose calls are thus traced.
 */
__attribute__((destructor)) static void on_unload(void)
{
	destructors_have_begun = true;
	park_harvester();
	if (is_running_here())
		xt_at_exit(close_at_exit, NULL, NULL);
}

static void prepare(void)
{
	int saved_errno = errno;

	on_load();
	xt_stamp_init();
	xt_settings_read(&xt_settings);
	xt_trace_clock = xt_trace_clock_start(xt_settings.clock);
	xt_modes_init(&xt_settings);
	errno = saved_errno;
}

void xt_session_prepare(void)
{
	pthread_once(&session.prepared, prepare);
}

bool xt_session_is_running(void)
{
	return session.phase == RUNNING;
}

bool xt_session_has_begun(void)
{
	return session.phase != NOT_STARTED || is_forked;
}

/* Outside a launcher the process counts as rank 0. */
static bool is_chosen_rank(void)
{
	int rank = xt_rank();

	if (!xt_settings.ranks || xt_number_list_has(xt_settings.ranks, rank < 0 ? 0 : rank))
		return true;
	if (rank < 0)
		xt_warn("not tracing: --ranks is %s, and no launcher gave this process a rank",
			xt_settings.ranks);
	return false;
}

static enum phase start(void)
{
	session.pid = getpid();
	xt_session_prepare();
	if (xt_settings.uses_idle_cores)
		xt_placement_allow();
	if (!is_chosen_rank() ||
	    xt_writer_start(&xt_settings, &xt_trace_clock, first_directory, &xt_live_summarizer)) {
		xt_launcher_tell(XT_NOTICE_EXPLAINED, "untraced");
		return OFF;
	}
	xt_region->filters_calls = xt_settings.calls.count;
	xt_region->filters_work = xt_settings.kernels.count || xt_settings.devices.count;
	if (xt_settings.records_stacks)
		xt_stacks_start();
	xt_subscribers_load();
	xt_control_start(loaded_at);
	xt_modes_enable();
	at_quick_exit(close_quickly);
	if (destructors_have_begun) {
		xt_harvest_park();
		xt_at_exit(close_at_exit, NULL, NULL);
	}
	return RUNNING;
}

/* A forked helper that exits runs the destructors of its parent's objects, which is no reason for a trace. */
static bool only_cleans_up(enum xt_function_id function)
{
	enum xt_call_kind kind = xt_functions[function].kind;

	return kind == XT_CALL_WAIT || kind == XT_CALL_POLL || kind == XT_CALL_FREE ||
	       kind == XT_CALL_RELEASE;
}

/* Returns whether tracing is running. */
static bool join(enum xt_function_id function)
{
	if (session.phase != NOT_STARTED || (is_forked && only_cleans_up(function)))
		return session.phase == RUNNING;

	/* The dynamic linker's lock comes before ours: a thread that holds it may be waiting to start too. */
	const void *first_copy = xt_next_dlsym()(RTLD_DEFAULT, "xputrace_library");

	on_load();
	pthread_mutex_lock(&session.start_lock);
	if (session.phase == NOT_STARTED)
		session.phase = !first_copy || first_copy == &this_copy ? start() : OFF;
	pthread_mutex_unlock(&session.start_lock);
	return session.phase == RUNNING;
}

XT_RARE struct xt_thread *xt_session_attach(enum xt_function_id function)
{
	int saved_errno = errno, cancel_state;

	if (xt_inside_tracer)
		return NULL;
	xt_inside_tracer = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

	bool is_running = join(function);

	xt_inside_tracer = false;
	if (is_running && xt_thread_attach())
		xt_ranges_hand_over_early(xt_self);
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return xt_self;
}
