/* A preloaded library that maps a page where the heap ends, so that brk() fails from then on. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((constructor)) static void block(void)
{
	size_t page = (size_t)getpagesize();
	char *end = sbrk(0);

	end += -(uintptr_t)end % page;
	if (mmap(end, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) !=
		    end ||
	    !brk(end + page))
		abort();
}
