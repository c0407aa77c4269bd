#include "convert/cli/heap.h"

#include "format/base/memory.h"

#include <malloc.h>
#include <sys/resource.h>

/*
 * A thread's own arena reserves more address space than a small board allows. Elsewhere it is worth
 * having: threads that read small inputs would spend half of their time waiting for malloc().
 */
static void share_arena_if_limited(void)
{
#ifdef M_ARENA_MAX
	if (pd_resource_limit(RLIMIT_AS) != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
}

/* Left alone, glibc moves ever larger vectors to the heap, where each that grows leaves a hole. */
static void map_blocks_from(int size)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, size);
	/* Setting that would also pin this at 128 KiB, and the heap would shrink and grow anew. */
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

void cli_tune_heap(void)
{
	share_arena_if_limited();
	/* Each input has buffers below this size, and mapping those anew slows a merge of many. */
	map_blocks_from(4 << 20);
}

/* Its buffers are mapped only once, so smaller holes are worth avoiding too. */
void cli_tune_heap_for_one_input(void)
{
	map_blocks_from(1 << 20);
}
