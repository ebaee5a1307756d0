/* opener LIBRARY STEP...: opens a library in some way, uses the GPU through it, and may close it again. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	void *library = NULL;

	for (int i = 2; i < argc; i++) {
		if (!strcmp(argv[i], "plain"))
			library = dlopen(argv[1], RTLD_LAZY);
		if (!strcmp(argv[i], "deep"))
			library = dlopen(argv[1], RTLD_LAZY | RTLD_DEEPBIND);
		if (!strcmp(argv[i], "apart"))
			library = dlmopen(LM_ID_NEWLM, argv[1], RTLD_LAZY);
		if (!strcmp(argv[i], "loader")) {
			int (*init)(int) = dlsym(dlopen("libze_loader.so.1", RTLD_LAZY), "zeInit");

			if (!init || init(0))
				return 1;
		} else if (!library) {
			return 1;
		}
		if (!strcmp(argv[i], "use") && ((int (*)(void))dlsym(library, "use_gpu"))())
			return 1;
		if (!strcmp(argv[i], "close") && library)
			dlclose(library);
		if (!strcmp(argv[i], "_exit"))
			_exit(0);
	}
	return 0;
}
