/* A trial is one run of a program, with a time limit and a temporary folder of its own. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

enum { XT_REMARK_SIZE = 240 };

struct xt_trial {
	char folder[PATH_MAX];
	pid_t pid;
	int64_t deadline_ns;
	int exit_status;              /* -1 if it did not exit by itself */
	char failure[XT_REMARK_SIZE]; /* how it ended and what it said of that, unless its exit status was 0
				       */
};

/* Makes the folder for all trials, and holds back the signals that would leave it behind. Says why if that
 * fails, and returns a negative errno. */
int xt_trials_begin(int limit_seconds);

/* Whether such a signal has come. From then on each trial is cut short. */
bool xt_trials_are_interrupted(void);

/* Removes what is left, and then lets such a signal take its effect. */
void xt_trials_end(void);

/* Several may run at once. Each must be waited for, which also reports a failure to start. */
void xt_trial_start(struct xt_trial *trial, const char *const *argv);
void xt_trial_wait(struct xt_trial *trial);

/* Opens a file that the program left, such as "stdout". NULL if there is none. */
FILE *xt_trial_open(const struct xt_trial *trial, const char *name);

/* The same file's contents, which the caller frees. NULL if it is missing or empty. */
char *xt_trial_read(const struct xt_trial *trial, const char *name);

/* Adds the first line of `text` to a remark, without the folders of its paths, which may name the user. */
void xt_remark_quote(char remark[XT_REMARK_SIZE], const char *text);
