/* Preloaded, it raises SIGUSR1 on the main thread just as that has taken one of the tracer's locks. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/libc.h"

/* Which lock from now on; the program sets it. */
__attribute__((visibility("default"))) int locks_until_signal;

__attribute__((visibility("default"))) int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	static __typeof__(pthread_mutex_lock) *next;
	Dl_info place;

	if (!next)
		next = dlsym(RTLD_NEXT, "pthread_mutex_lock");

	int error = next(mutex);

	if (xt_thread_id() == getpid() && locks_until_signal && dladdr(__builtin_return_address(0), &place) &&
	    strstr(place.dli_fname, "libxputrace.so") && !--locks_until_signal)
		raise(SIGUSR1);
	return error;
}
