/*
 * A preloaded library that makes the Nth allocation or write fail, as FAIL_ALLOCATION=N or
 * FAIL_WRITE=N say; with SPARE_LIBRARIES=1, only if pdconv itself asked for it. At exit it writes
 * to the file FAULT_REPORT how many of each there were, and how many blocks were never freed (-1 if
 * the failure was inside another library). It needs glibc.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static atomic_long allocations, writes, live_blocks;
static long failing_allocation, failing_write;
static void *disappointed_caller;

static long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : 0;
}

static bool is_in_a_library(void *code)
{
	Dl_info place;

	return !dladdr(code, &place) || strstr(place.dli_fname, ".so");
}

/* Libraries have started by now, so only what pdconv asks for is counted. */
__attribute__((constructor)) static void start(void)
{
	allocations = 0;
	failing_allocation = setting("FAIL_ALLOCATION");
	failing_write = setting("FAIL_WRITE");
}

__attribute__((destructor)) static void report(void)
{
	const char *path = getenv("FAULT_REPORT");
	long counts[] = { allocations, writes, live_blocks };

	/* What another library leaks when its own allocation fails is beyond our reach. */
	if (disappointed_caller && is_in_a_library(disappointed_caller))
		counts[2] = -1;
	failing_allocation = 0;
	FILE *file = path ? fopen(path, "w") : NULL;

	if (file) {
		fprintf(file, "%ld %ld %ld\n", counts[0], counts[1], counts[2]);
		fclose(file);
	}
}

static bool allocation_fails(void *caller)
{
	if (++allocations != failing_allocation ||
	    (setting("SPARE_LIBRARIES") && is_in_a_library(caller)))
		return false;
	disappointed_caller = caller;
	errno = ENOMEM;
	return true;
}

static void *counted(void *block)
{
	live_blocks += block != NULL;
	return block;
}

void *malloc(size_t size)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
	return allocation_fails(__builtin_return_address(0)) ? NULL
							     : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
	if (!block)
		return allocation_fails(__builtin_return_address(0)) ? NULL
								     : counted(__libc_malloc(size));
	live_blocks -= !size;
	return size && allocation_fails(__builtin_return_address(0)) ? NULL
								     : __libc_realloc(block, size);
}

void free(void *block)
{
	live_blocks -= block != NULL;
	__libc_free(block);
}

static bool write_fails(int fd)
{
	if (fd == STDERR_FILENO || ++writes != failing_write)
		return false;
	errno = ENOSPC;
	return true;
}

ssize_t write(int fd, const void *bytes, size_t size)
{
	return write_fails(fd) ? -1 : syscall(SYS_write, fd, bytes, size);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
	if (write_fails(fd))
		return -1;
	off_t place = lseek(fd, 0, SEEK_CUR);
	ssize_t written =
		lseek(fd, offset, SEEK_SET) < 0 ? -1 : syscall(SYS_write, fd, bytes, size);

	lseek(fd, place, SEEK_SET);
	return written;
}
