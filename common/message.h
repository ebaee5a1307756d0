/* What the tracer tells the user. Each message is one stderr line, and is kept as a note for the trace. */
#pragma once

#include <stddef.h>

#define XT_MESSAGE_SIZE 2048 /* with the terminator; a longer text is cut and ends in "..." */
#define XT_NOTE_LIMIT 64

/* Prints "xputrace: TEXT" and keeps TEXT as a note. A text already given is not repeated, and the number of
 * notes is bounded. Safe on any thread. Preserves errno, raises no SIGPIPE, does not hang on a full pipe, and
 * stays silent if descriptor 2 is no longer the stderr that the process began with. */
void xt_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints as xt_warn does, but keeps no note. Takes no lock and allocates nothing. */
void xt_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The note with this index, valid until the process ends, or NULL if there are not that many. Takes no lock.
 */
const char *xt_note(size_t index);

/* Remembers which file stderr is. The library calls this as it is loaded; else the first message does. */
void xt_message_init(void);

/* In the child of a fork: forgets the notes and resets the lock. */
void xt_message_after_fork(void);
