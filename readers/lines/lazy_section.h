/*
 * A large zlib-compressed section, of which only the chunks that are asked for are in memory. The
 * first pass over the stream notes zlib's state at each chunk, so that any can be inflated again.
 */
#pragma once

#include "format/base/job.h"

struct pd_lazy_section;

/* The stream lies at @offset in @fd, which need not stay open. NULL on failure. */
struct pd_lazy_section *pd_lazy_open(int fd, u64 offset, size_t packed_size, size_t size,
				     struct pd_job *job);
/* Where all of it will lie. What is not loaded reads as anything. */
struct pd_span pd_lazy_bytes(const struct pd_lazy_section *section);

/* The rest take a NULL @section, and pass over bytes that lie outside it. */

void pd_lazy_load(struct pd_lazy_section *section, struct pd_span bytes);
/* Up to its NUL. */
void pd_lazy_load_text(struct pd_lazy_section *section, const char *text);
/* Gives back the memory of the chunks that end within @bytes. */
void pd_lazy_unload(struct pd_lazy_section *section, struct pd_span bytes);
/* Reads on to the end of the stream, and tells whether its size and checksum are right. */
bool pd_lazy_is_sound(struct pd_lazy_section *section);
void pd_lazy_close(struct pd_lazy_section *section);
