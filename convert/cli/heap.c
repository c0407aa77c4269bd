#include "convert/cli/heap.h"

#include <malloc.h>
#include <sys/resource.h>

/*
 * A thread's own arena reserves more address space than a small board allows. Elsewhere it is worth
 * having: threads that read small inputs would spend half of their time waiting for malloc().
 */
static void share_arena_if_limited(void)
{
#ifdef M_ARENA_MAX
	struct rlimit space;

	if (getrlimit(RLIMIT_AS, &space) || space.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
}

/* Left alone, glibc moves ever larger vectors to the heap, where each that grows leaves a hole. */
static void map_blocks_from(int size)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, size);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

void cli_tune_heap(void)
{
	share_arena_if_limited();
	/* Mapping anew what every input allocates would make many small ones far slower. */
	map_blocks_from(4 << 20);
}

void cli_tune_heap_for_one_input(void)
{
	map_blocks_from(1 << 20);
}
