#include "interpose/locks.h"

#include <pthread.h>

typedef int mutex_fn(pthread_mutex_t *mutex);

extern mutex_fn real_lock __asm__("__real_pthread_mutex_lock"),
	real_try __asm__("__real_pthread_mutex_trylock"), real_unlock __asm__("__real_pthread_mutex_unlock");
mutex_fn xt_counted_lock __asm__("__wrap_pthread_mutex_lock"),
	xt_counted_try __asm__("__wrap_pthread_mutex_trylock"),
	xt_counted_unlock __asm__("__wrap_pthread_mutex_unlock");

/* From before a lock is taken until after it is given back. */
static _Thread_local volatile int held __attribute__((tls_model("initial-exec")));

__attribute__((used)) int xt_counted_lock(pthread_mutex_t *mutex)
{
	held++;
	return real_lock(mutex);
}

__attribute__((used)) int xt_counted_try(pthread_mutex_t *mutex)
{
	held++;

	int error = real_try(mutex);

	held -= error != 0;
	return error;
}

__attribute__((used)) int xt_counted_unlock(pthread_mutex_t *mutex)
{
	int error = real_unlock(mutex);

	held--;
	return error;
}

bool xt_holds_lock(void)
{
	return held > 0;
}
