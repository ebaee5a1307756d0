#include "common/message.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "xputrace: "
#define FULL_PIPE_WAIT_MS 200

enum stderr_state { STDERR_UNKNOWN, STDERR_OPEN, STDERR_CLOSED };

static _Atomic enum stderr_state stderr_state;
static _Atomic dev_t stderr_device;
static _Atomic ino_t stderr_inode;

/* The lock serialises those who add a note. Readers go by note_count alone. */
static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;
static char notes[XT_NOTE_LIMIT][XT_MESSAGE_SIZE];
static atomic_size_t note_count;

void xt_message_init(void)
{
	int saved_errno = errno;
	struct stat file;

	if (fstat(STDERR_FILENO, &file) == 0) {
		stderr_device = file.st_dev;
		stderr_inode = file.st_ino;
		stderr_state = STDERR_OPEN;
	} else {
		stderr_state = STDERR_CLOSED;
	}
	errno = saved_errno;
}

void xt_message_after_fork(void)
{
	pthread_mutex_init(&notes_lock, NULL);
	note_count = 0;
}

/* A program that closes descriptor 2 may get the number back for a data file, which a message would corrupt.
 */
static bool stderr_is_original(void)
{
	struct stat file;

	if (stderr_state == STDERR_UNKNOWN)
		xt_message_init();
	return stderr_state == STDERR_OPEN && fstat(STDERR_FILENO, &file) == 0 &&
	       file.st_dev == stderr_device && file.st_ino == stderr_inode;
}

/* Takes back the blocked signal that a failed write raised, unless the program had one pending already. */
static void discard_signal(int signal_number, const sigset_t *pending_before)
{
	sigset_t only;

	if (sigismember(pending_before, signal_number))
		return;
	sigemptyset(&only);
	sigaddset(&only, signal_number);
	sigtimedwait(&only, NULL, &(struct timespec){0});
}

/* A line is shorter than PIPE_BUF, so a pipe that polls as writable takes it whole. */
static void write_line(const char *line, size_t length)
{
	struct pollfd target = {.fd = STDERR_FILENO, .events = POLLOUT};
	sigset_t all, previous, pending;
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &previous);
	sigpending(&pending);
	if (poll(&target, 1, FULL_PIPE_WAIT_MS) == 1 && write(STDERR_FILENO, line, length) < 0) {
		if (errno == EPIPE)
			discard_signal(SIGPIPE, &pending);
		else if (errno == EFBIG)
			discard_signal(SIGXFSZ, &pending);
	}
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	pthread_setcancelstate(cancel_state, NULL);
}

static void print(const char *text)
{
	char line[sizeof(PREFIX) + XT_MESSAGE_SIZE];
	char *end = mempcpy(mempcpy(line, PREFIX, strlen(PREFIX)), text, strlen(text));

	*end++ = '\n';
	if (stderr_is_original())
		write_line(line, end - line);
}

/* Messages quote the user's values, whose control characters would break the line or steer the terminal. */
__attribute__((format(printf, 2, 0))) static void format_text(char text[XT_MESSAGE_SIZE], const char *format,
							      va_list arguments)
{
	int length = vsnprintf(text, XT_MESSAGE_SIZE, format, arguments);

	if (length < 0)
		snprintf(text, XT_MESSAGE_SIZE, "%s", format);
	else if (length >= XT_MESSAGE_SIZE)
		memcpy(text + XT_MESSAGE_SIZE - sizeof("..."), "...", sizeof("..."));
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == '\x7f')
			*text = '?';
}

/* Returns the new note, or NULL if the text is a repeat or there is no room. The caller holds the lock. */
static const char *add_note(const char *text)
{
	size_t count = note_count;

	if (count == XT_NOTE_LIMIT)
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (strcmp(notes[i], text) == 0)
			return NULL;
	if (count == XT_NOTE_LIMIT - 1)
		text = "too many warnings; further ones are left out";
	memcpy(notes[count], text, strlen(text) + 1);
	note_count = count + 1;
	return notes[count];
}

void xt_warn(const char *format, ...)
{
	int saved_errno = errno;
	char text[XT_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	format_text(text, format, arguments);
	va_end(arguments);

	pthread_mutex_lock(&notes_lock);
	const char *note = add_note(text);
	pthread_mutex_unlock(&notes_lock);
	if (note)
		print(note);
	errno = saved_errno;
}

void xt_say(const char *format, ...)
{
	int saved_errno = errno;
	char text[XT_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	format_text(text, format, arguments);
	va_end(arguments);
	print(text);
	errno = saved_errno;
}

const char *xt_note(size_t index)
{
	return index < note_count ? notes[index] : NULL;
}
