/* Reads the calling thread's own frames from CPython, without its lock and without running any of it. Those
 * frames cannot change while the thread is in our call, and they keep their code alive. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_python_frame {
	const char *code;
	uintptr_t native_place; /* an address inside the native frame that runs it, or UINTPTR_MAX */
	int instruction;        /* in bytes */
};

/* Looks for an interpreter unless one has been found or `loads`, the number of libraries ever loaded, is as
 * before. Says so if it is of a build that is not known. */
void xt_python_find(uint64_t loads);

/* Innermost first. Returns how many, and mixes what identifies them into *hash. */
size_t xt_python_frames(struct xt_python_frame *frames, size_t capacity, uint64_t *hash);

/* 0 if the instruction has none. */
uint32_t xt_python_line(const struct xt_python_frame *frame);

/* These write at most `size` bytes of UTF-8, with a terminator, and return the length without it. */
size_t xt_python_file(const struct xt_python_frame *frame, char *text, size_t size);
size_t xt_python_function(const struct xt_python_frame *frame, char *text, size_t size);

/* An address in the interpreter's code, or 0. */
uintptr_t xt_python_address(void);
