/* `xputrace doctor --self-test` */
#pragma once

/* Runs scenarios on each GPU, untraced and traced, and prints a verdict without host or user names. Level
 * Zero is used only in child processes, so call this before initialising it. Returns the exit status: 0 if no
 * check failed and each GPU passed some. */
int xt_self_test(void);
