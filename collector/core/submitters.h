/* The calls that are handing work to a device's compute engines while kernels are measured.
 *
 * A query's start, its kernel and its end are three submissions, and lists may share an engine. So one call
 * at a time submits, which keeps another thread's work from getting between them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct xt_stream;
struct xt_submission;

/* In each device. */
struct xt_submitters {
	pthread_mutex_t order_lock;  /* never waited for without a limit */
	atomic_bool is_overdue;      /* its holder has outlasted that limit */
	pthread_mutex_t urgent_lock; /* held by the thread that is to have it next */
	atomic_bool is_urgent;       /* there is one */
	atomic_bool is_activating;   /* a group has been activated, and no query has been submitted since */
	pthread_mutex_t lock;        /* a leaf */
	struct xt_stream *first;
};

/* In each stream, under that leaf. */
struct xt_submitter {
	struct xt_stream *next;
	unsigned calls;
	int64_t since;
};

/* Before a call's first command goes to the driver, while metrics are on. Other calls wait only for one that
 * `is_prompt`: the driver will not wait for the device in it. */
void xt_submitters_enter(struct xt_submission *submission, struct xt_stream *stream, bool is_prompt,
			 bool may_have_query);

/* For a submission that has `entered`, once its commands are in the device's `incoming`. */
void xt_submitters_leave(const struct xt_submission *submission, struct xt_stream *stream);

/* For the harvester: sets `submitting_since` of each stream whose work may run but has not been handed to it,
 * and calls `visit` with it. */
void xt_submitters_visit(struct xt_submitters *submitters, void (*visit)(struct xt_stream *));
