/* xputrace-demo, as a user runs it. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"
#include "tools/demo/kernels.h"

/* Returns the exit status. What the program prints goes to the test's stderr. */
static int run(char *const *arguments, char *const *environment)
{
	int status;
	pid_t child = fork();

	if (child == 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execve(arguments[0], arguments, environment);
		_exit(127);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_msg(WIFEXITED(status), "%s", xt_test_stderr());
	return WEXITSTATUS(status);
}

static const struct {
	char *preset, *hierarchy;
	const char *message;
	size_t truth_lines; /* on each device, 8 kernels for each tile, 2 copies and a fill */
} machines[] = {
	{"XPUTRACE_SIM=pvc16", NULL, "on each of 16 devices", 16 * 11},
	{"XPUTRACE_SIM=mixed", NULL, "on each of 3 devices", 3 * 11},
	{"XPUTRACE_SIM=default", "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE", "on each of 2 devices", 2 * 19},
};

TEST_LOOP(it_puts_work_on_every_device, XT_COUNT(machines))
{
	char *environment[] = {("ZE_ENABLE_ALT_DRIVERS=" SIM_LIBRARY),
			       "XPUTRACE_SIM_STRICT=1",
			       "XPUTRACE_SIM_TRUTH=truth",
			       machines[_i].preset,
			       machines[_i].hierarchy,
			       NULL};

	ck_assert_int_eq(run((char *[]){DEMO_PROGRAM, NULL}, environment), 0);
	assert_contains(xt_test_stderr(), machines[_i].message);
	read_truth(machines[_i].truth_lines);
}

TEST(without_a_gpu_it_says_so)
{
	char *environment[] = {"ZE_ENABLE_ALT_DRIVERS=" SIM_LIBRARY, "ZE_AFFINITY_MASK=99", NULL};

	ck_assert_int_eq(run((char *[]){DEMO_PROGRAM, NULL}, environment), 1);
	assert_contains(xt_test_stderr(), "no Level Zero GPU found");
}

TEST(its_module_is_valid_spirv)
{
	FILE *file = fopen("demo.spv", "wb");

	ck_assert_uint_eq(fwrite(demo_module.pInputModule, demo_module.inputSize, 1, file), 1);
	fclose(file);
	int status =
		run((char *[]){SPIRV_VAL, "--target-env", "opencl2.0", "demo.spv", NULL}, (char *[]){NULL});

	ck_assert_msg(status == 0, "%s", xt_test_stderr());
}
