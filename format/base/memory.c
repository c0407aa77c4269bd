#include "format/base/memory.h"

#include "format/base/allowance.h"

#include <stdarg.h>
#include <stdio.h>

#define ARENA_BLOCK_SIZE 32768

struct pd_arena_block {
	struct pd_arena_block *older;
	u64 words[];
};

void *pd_alloc(size_t count, size_t size, struct pd_job *job)
{
	void *memory = calloc(PD_MAX(count, 1), size);

	if (!memory)
		pd_no_memory(job);
	return memory;
}

char *pd_vformat(struct pd_job *job, const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) >= 0)
		return text;
	pd_no_memory(job);
	return NULL;
}

char *pd_format(struct pd_job *job, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = pd_vformat(job, format, arguments);
	va_end(arguments);
	return text;
}

void *pd_grow(void *items, size_t *capacity, size_t wanted, size_t size, struct pd_job *job)
{
	size_t roomy = PD_MAX(wanted, *capacity + *capacity / 2 + 4);
	void *moved = roomy < PTRDIFF_MAX / size ? realloc(items, roomy * size) : NULL;

	if (!moved) {
		pd_no_memory(job);
		return items;
	}
	*capacity = roomy;
	return moved;
}

bool pd_buffer_append(struct pd_buffer *buffer, struct pd_span bytes, struct pd_job *job)
{
	u8 *room = pd_buffer_extend(buffer, bytes.size, job);

	if (room && bytes.size)
		memcpy(room, bytes.data, bytes.size);
	return room;
}

bool pd_buffer_append_zeros(struct pd_buffer *buffer, size_t size, struct pd_job *job)
{
	u8 *room = pd_buffer_extend(buffer, size, job);

	if (room)
		memset(room, 0, size);
	return room;
}

bool pd_buffer_join(struct pd_buffer *buffer, const char *separator, struct pd_span item,
		    struct pd_job *job)
{
	return (!buffer->count || pd_buffer_append(buffer, pd_span_of(separator), job)) &&
	       pd_buffer_append(buffer, item, job);
}

void pd_buffer_shift(struct pd_buffer *buffer, size_t size)
{
	if (!size)
		return;
	buffer->count -= size;
	memmove(buffer->items, buffer->items + size, buffer->count);
}

void pd_buffer_free(struct pd_buffer *buffer)
{
	free(buffer->items);
	*buffer = (struct pd_buffer){ 0 };
}

void *pd_arena_alloc(struct pd_arena *arena, size_t size, struct pd_job *job)
{
	size = pd_round_up(size, sizeof(u64));
	if (!arena->newest || size > arena->unused) {
		size_t block_size = PD_MAX(size, ARENA_BLOCK_SIZE);
		struct pd_arena_block *block =
			pd_spend(job, block_size) ? pd_alloc(1, sizeof(*block) + block_size, job)
						  : NULL;

		if (!block)
			return NULL;
		block->older = arena->newest;
		*arena = (struct pd_arena){ block, block_size };
	}
	arena->unused -= size;
	return (u8 *)arena->newest->words + arena->unused;
}

void pd_arena_free(struct pd_arena *arena)
{
	while (arena->newest) {
		struct pd_arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
}
