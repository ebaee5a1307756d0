/* Calls Level Zero once, and then does what its arguments say. It also serves as a library. */
#include <level_zero/ze_api.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((visibility("default"))) int use_gpu(void);

int use_gpu(void)
{
	return zeInit(0) != ZE_RESULT_SUCCESS;
}

int main(int argc, char **argv)
{
	if (use_gpu())
		return 1;
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "wait") && dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0)
			getchar();
		if (!strcmp(argv[i], "die"))
			raise(SIGKILL);
	}
	return 0;
}
