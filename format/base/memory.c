#include "format/base/memory.h"

#include "format/base/job.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define ARENA_BLOCK_SIZE 32768
/* From this size a block is worth huge pages, though the last may be mostly unused. */
#define LARGE_BLOCK_SIZE (16 << 20)
/* An arena grows by such blocks once an unused one would add only a quarter. */
#define LARGE_ARENA_SIZE (64 << 20)
/* More than a library that ran out is likely to have freed since. */
#define PROBE_SIZE (2 << 20)

struct pd_arena_block {
	struct pd_arena_block *older;
	u64 words[];
};

/* Precedes each allocation, so that freeing it can refund the budget. */
struct charge {
	_Alignas(max_align_t) struct pd_budget *budget;
	size_t size;
};

u64 pd_budget_limit(struct pd_job *job)
{
	return pd_whole_job(job)->budget.limit ?: PD_DEFAULT_BUDGET;
}

u64 pd_resource_limit(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) ? UINT64_MAX : limit.rlim_cur;
}

u64 pd_memory_allowed(struct pd_job *job)
{
	u64 installed = (u64)sysconf(_SC_PHYS_PAGES) * (u64)sysconf(_SC_PAGESIZE);

	return PD_MIN(PD_MIN(installed, pd_budget_limit(job)),
		      PD_MIN(pd_resource_limit(RLIMIT_AS), pd_resource_limit(RLIMIT_DATA)));
}

bool pd_budget_has_room(struct pd_job *job, u64 size)
{
	const struct pd_budget *budget = &pd_whole_job(job)->budget;
	u64 limit = pd_budget_limit(job);

	return (size <= limit && budget->held <= limit - size) ||
	       pd_fail(job, PD_BAD_INPUT,
		       "the job needs more memory than its budget of %" PRIu64
		       " MiB; if you trust the input, pass a larger --memory-budget",
		       pd_round_up(limit, 1 << 20) >> 20);
}

bool pd_memory_remains(struct pd_job *job)
{
	if (errno != ENOMEM)
		return true;
	void *volatile probe = malloc(PROBE_SIZE);

	if (!probe)
		return pd_no_memory(job);
	free(probe);
	errno = 0;
	return true;
}

/*
 * Tables this large are reached at random, and miss the TLB each time. The advice covers the whole
 * of the block's mapping, which realloc() could not move once it was split. Where the block is
 * part of the heap instead, the advice outlasts it, which costs at most those pages.
 */
static void ask_for_huge_pages(void *block)
{
	size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
	int earlier = errno;

	madvise((u8 *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
	errno = earlier; /* a kernel may refuse, and pd_memory_remains() reads this */
}

/* Returns NULL, and leaves @memory as it is, on failure. Only a new block can be zeroed. */
static void *resize(void *memory, size_t count, size_t size, bool zeroed, struct pd_job *job)
{
	struct charge *charge = memory ? (struct charge *)memory - 1 : NULL;
	size_t before = charge ? charge->size : 0;
	size_t after = count < PTRDIFF_MAX / size ? sizeof(*charge) + count * size : SIZE_MAX;

	if (!pd_budget_has_room(job, after - before))
		return NULL;
	charge = zeroed ? calloc(1, after) : realloc(charge, after);
	if (!charge) {
		pd_no_memory(job);
		return NULL;
	}
	if (after >= LARGE_BLOCK_SIZE)
		ask_for_huge_pages(charge);
	*charge = (struct charge){ .budget = &pd_whole_job(job)->budget, .size = after };
	charge->budget->held += after - before;
	return charge + 1;
}

void *pd_alloc(size_t count, size_t size, struct pd_job *job)
{
	return resize(NULL, count, PD_MAX(size, 1), true, job);
}

void pd_free(void *memory)
{
	if (!memory)
		return;
	struct charge *charge = (struct charge *)memory - 1;

	charge->budget->held -= charge->size;
	free(charge);
}

char *pd_vformat(struct pd_job *job, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	size_t size = (unsigned)vsnprintf(NULL, 0, format, again) + (size_t)1;
	va_end(again);
	char *text = pd_alloc(size, 1, job);

	if (text)
		vsnprintf(text, size, format, arguments);
	return text;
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
	void *moved = resize(items, roomy, size, false, job);

	if (!moved)
		return items;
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
	pd_free(buffer->items);
	*buffer = (struct pd_buffer){ 0 };
}

void *pd_arena_alloc(struct pd_arena *arena, size_t size, struct pd_job *job)
{
	size = pd_round_up(size, sizeof(u64));
	if (!arena->newest || size > arena->unused) {
		bool is_large = arena->size >= LARGE_ARENA_SIZE;
		size_t block_size = PD_MAX(size, is_large ? LARGE_BLOCK_SIZE : ARENA_BLOCK_SIZE);
		struct pd_arena_block *block = pd_alloc(1, sizeof(*block) + block_size, job);

		if (!block)
			return NULL;
		block->older = arena->newest;
		*arena = (struct pd_arena){ block, block_size, arena->size + block_size };
	}
	arena->unused -= size;
	return (u8 *)arena->newest->words + arena->unused;
}

void pd_arena_free(struct pd_arena *arena)
{
	while (arena->newest) {
		struct pd_arena_block *block = arena->newest;

		arena->newest = block->older;
		pd_free(block);
	}
	arena->size = 0;
}
