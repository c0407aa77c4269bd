/* Allocation that counts against the job's budget and reports its failure, and growable arrays. */
#pragma once

#include "format/base/types.h"

#include <stdarg.h>
#include <stdlib.h>

/* The most memory that a job may hold at once. Every block counts until it is freed. */
struct pd_budget {
	u64 limit; /* 0 for PD_DEFAULT_BUDGET */
	_Atomic size_t held;
};

#define PD_DEFAULT_BUDGET (UINT64_C(8) << 30)

u64 pd_budget_limit(struct pd_job *job);
/* For an RLIMIT_ constant; UINT64_MAX if it is not known. */
u64 pd_resource_limit(int resource);
/* The least of the budget, the process's limits and what is installed. It bounds the threads. */
u64 pd_memory_allowed(struct pd_job *job);
/* For memory that a library is about to take. False, and a failure, if it would not fit. */
bool pd_budget_has_room(struct pd_job *job, u64 size);

/*
 * For after a library that hides a failed allocation. malloc() also sets errno when it succeeds at
 * the second try, so on ENOMEM this makes a trial allocation, and fails only if that does.
 */
bool pd_memory_remains(struct pd_job *job);

/* Zeroed memory for @count items, which may be none. */
void *pd_alloc(size_t count, size_t size, struct pd_job *job);
#define pd_new(type, job) ((type *)pd_alloc(1, sizeof(type), job))

/* For all that comes from this file's functions, and for nothing else. */
void pd_free(void *memory);

/* A formatted string for the caller to free. */
char *pd_format(struct pd_job *job, const char *format, ...) PD_PRINTF(2);
char *pd_vformat(struct pd_job *job, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));

static inline void pd_free_pointer(void *pointer_address)
{
	void *pointer;

	memcpy(&pointer, pointer_address, sizeof(pointer));
	pd_free(pointer);
}
#define PD_AUTO_FREE PD_SCOPED(pd_free_pointer)

/* A growable array. It starts zeroed and ends with pd_free(vector.items). */
#define PD_VECTOR(type)                                                                            \
	struct {                                                                                   \
		typeof(type) *items;                                                               \
		size_t count, capacity;                                                            \
	}

/* Returns the moved array, or @items with *@capacity unchanged if memory ran out. */
void *pd_grow(void *items, size_t *capacity, size_t wanted, size_t size, struct pd_job *job);

/* Makes room for @wanted items in all. */
#define pd_reserve(vector, wanted, job)                                                            \
	((wanted) <= (vector)->capacity ||                                                         \
	 ((vector)->items = pd_grow((vector)->items, &(vector)->capacity, wanted,                  \
				    sizeof(*(vector)->items), job),                                \
	  (wanted) <= (vector)->capacity))

#define pd_push(vector, item, job)                                                                 \
	(pd_reserve(vector, (vector)->count + 1, job) &&                                           \
	 ((vector)->items[(vector)->count] = (item), (vector)->count++, true))

/* Declares @item and points it at each element in turn. */
#define pd_for_each(item, vector)                                                                  \
	for (typeof((vector)->items[0]) *item = (vector)->items;                                   \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)

/* Growable bytes. */
struct pd_buffer {
	u8 *items;
	size_t count, capacity;
};

/* Lengthens the buffer by @size bytes and returns them, for the caller to fill. */
static inline u8 *pd_buffer_extend(struct pd_buffer *buffer, size_t size, struct pd_job *job)
{
	size_t wanted = size < SIZE_MAX - buffer->count ? buffer->count + size + 1 : SIZE_MAX;

	if (!pd_reserve(buffer, wanted, job))
		return NULL;
	buffer->count += size;
	return buffer->items + buffer->count - size;
}

bool pd_buffer_append(struct pd_buffer *buffer, struct pd_span bytes, struct pd_job *job);
bool pd_buffer_append_zeros(struct pd_buffer *buffer, size_t size, struct pd_job *job);
/* Appends @item, after @separator unless the buffer is empty. */
bool pd_buffer_join(struct pd_buffer *buffer, const char *separator, struct pd_span item,
		    struct pd_job *job);
/* Drops the first @size bytes. */
void pd_buffer_shift(struct pd_buffer *buffer, size_t size);
void pd_buffer_free(struct pd_buffer *buffer);

/* The contents as a C string; a buffer always keeps a spare byte for the NUL. */
static inline const char *pd_buffer_text(struct pd_buffer *buffer)
{
	if (!buffer->items)
		return "";
	buffer->items[buffer->count] = 0;
	return (const char *)buffer->items;
}

static inline struct pd_span pd_buffer_span(const struct pd_buffer *buffer)
{
	return buffer->items ? (struct pd_span){ buffer->items, buffer->count } : pd_span_of("");
}

/* Many small objects that never move and are freed together. It starts zeroed. */
struct pd_arena {
	struct pd_arena_block *newest;
	size_t unused; /* in that */
	size_t size;   /* of all blocks */
};

/* Zeroed, and aligned for any word. */
void *pd_arena_alloc(struct pd_arena *arena, size_t size, struct pd_job *job);
void pd_arena_free(struct pd_arena *arena);
#define pd_arena_new(arena, type, job) ((type *)pd_arena_alloc(arena, sizeof(type), job))
