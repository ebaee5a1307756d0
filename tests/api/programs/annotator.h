/* A library that annotates through ITT, as PyTorch does. */
#pragma once

#pragma GCC visibility push(default)
/* A NULL domain is the one that the library's constructor made. */
void task_begin(const char *domain, const char *name);
void task_begin_unnamed(void *function);
void task_end(const char *domain);
void mark(const char *name);
int event_named(const char *name);
void event_start(int event);
void event_end(int event);
void collection_pause(void);
void collection_resume(void);
void collection_detach(void);
void collection_resume_all(void);
#pragma GCC visibility pop
