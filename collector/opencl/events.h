/* The events that time commands. The program's own are read, and a command without one is given one. */
#pragma once

#include "collector/core/call.h"
#include "collector/opencl/devices.h"

struct xt_cl_command {
	struct xt_command base;
	cl_event event;             /* we hold a reference until the command is settled */
	struct xt_cl_event *shared; /* NULL unless the program has the event too */
};

extern const struct xt_device_ops xt_cl_device_ops __attribute__((visibility("hidden")));

/* Has the command timed by this event, which the call has just made. */
void xt_cl_event_attach(struct xt_cl_command *command, cl_event event, bool is_shared);

/* Has the driver look at a new event's status. */
void xt_cl_event_poll(cl_event event);

struct xt_wait xt_cl_wait_for(cl_event handle);

/* The program has taken a reference, or is about to give one up. */
void xt_cl_event_retained(cl_event handle);
void xt_cl_event_releasing(cl_event handle);

/* Takes our own reference out of a count that the program has read. */
void xt_cl_event_correct_count(cl_event handle, cl_uint *count);

/* These make the program's calls. */
cl_int xt_cl_event_read_times(struct xt_call *call, cl_event handle);
cl_int xt_cl_event_add_callback(struct xt_call *call, cl_event handle);
