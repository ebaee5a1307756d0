#include "collector/core/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/core/command.h"
#include "common/libc.h"

_Thread_local struct xt_thread *xt_self, *xt_self_aside;

static pthread_key_t key;
static bool has_key;
static void (*_Atomic at_end)(void);

/* A call from a later destructor attaches the thread again. */
static void detach(void *unused)
{
	struct xt_thread *thread = xt_self;

	(void)unused;
	if (!thread)
		return;
	if (at_end)
		at_end();
	xt_self = NULL;
	xt_buffer_close(&thread->buffer);
	xt_commands_return(thread->commands);
	free(thread->waits.items);
	free(thread->known_frames.table);
	free(thread->scratch);
	free(thread);
}

static void create_key(void)
{
	has_key = !pthread_key_create(&key, detach);
}

static struct xt_thread *create(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct xt_thread *thread = calloc(1, sizeof *thread);

	if (!thread)
		return NULL;
	xt_buffer_open(&thread->buffer, false);
	thread->own_call.function = -1;
	thread->call = thread->buffer.slot ? &thread->buffer.slot->call : &thread->own_call;
	thread->errno_at = &errno;
	thread->tid = (uint32_t)xt_thread_id();
	pthread_once(&once, create_key);
	if (has_key)
		pthread_setspecific(key, thread);
	return thread;
}

struct xt_thread *xt_thread_attach(void)
{
	int saved_errno = errno, cancel_state;

	if (xt_inside_tracer)
		return NULL;
	xt_inside_tracer = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	xt_self = create();
	pthread_setcancelstate(cancel_state, NULL);
	xt_inside_tracer = false;
	errno = saved_errno;
	return xt_self;
}

void xt_threads_call_at_end(void (*handler)(void))
{
	at_end = handler;
}

void xt_thread_step_aside(void)
{
	xt_self_aside = xt_self;
	xt_self = NULL;
	xt_inside_tracer = true;
}

void xt_thread_step_back(void)
{
	xt_inside_tracer = false;
	xt_self = xt_self_aside;
	xt_self_aside = NULL;
}

void xt_thread_after_fork(void)
{
	xt_self = xt_self_aside = NULL;
}
