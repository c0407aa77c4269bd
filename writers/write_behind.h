/* Writes full buffers on another thread, since the kernel's copy takes longer than formatting. */
#pragma once

#include "format/base/deflater.h"

struct pd_write_behind;

/* Its buffers have @size bytes, and go to @sink in order. NULL on failure. */
struct pd_write_behind *pd_write_behind_new(size_t size, pd_byte_sink *sink, void *context,
					    struct pd_job *job);
/* Waits for the sink first. */
void pd_write_behind_free(struct pd_write_behind *behind);
/* Takes @buffer, from pd_alloc(), to write @count of its bytes. Returns another in its place. */
char *pd_write_behind(struct pd_write_behind *behind, char *buffer, size_t count);
void pd_write_behind_wait(struct pd_write_behind *behind);
