/*
 * A preloaded library that makes the Nth allocation or write fail, as FAIL_ALLOCATION=N or
 * FAIL_WRITE=N say. If that allocation is a library's, all later ones fail too, as when memory has
 * really run out. It needs glibc.
 *
 * At exit it writes to the file FAULT_REPORT how many allocations and writes there were, and how
 * many blocks were never freed (-1 if the failure was a library's). With LIST_SITES=1 there follow
 * the numbers of the first allocation from each place in pdconv. After a crash the file has instead
 * the name of the object that crashed.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_SITES 4096
/* Enough to get past this file and pdconv's allocators, to their caller and its own. */
#define SITE_FRAMES 7

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static atomic_long allocations, writes, live_blocks;
static long failing_allocation, failing_write;
static atomic_bool is_exhausted;
static bool lists_sites;
static struct {
	uintptr_t hash;
	long first_allocation;
} sites[MAX_SITES];
static size_t site_count;

static long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : 0;
}

static const char *object_at(void *code)
{
	Dl_info place;

	return dladdr(code, &place) ? basename(place.dli_fname) : "unknown.so";
}

/* A crash in libc is its caller's. */
static void report_crash(int signal_number)
{
	void *frames[32];
	int count = backtrace(frames, 32), i = 0;
	int fd = open(getenv("FAULT_REPORT") ?: "/dev/null", O_WRONLY | O_TRUNC | O_CLOEXEC);

	while (i + 1 < count &&
	       (strstr(object_at(frames[i]), "inject") || strstr(object_at(frames[i]), "libc.so")))
		i++;
	syscall(SYS_write, fd, object_at(frames[i]), strlen(object_at(frames[i])));
	raise(signal_number);
}

/* Libraries have started by now, so only what pdconv asks for is counted. */
__attribute__((constructor)) static void start(void)
{
	struct sigaction on_crash = { .sa_handler = report_crash, .sa_flags = SA_RESETHAND };

	backtrace(&(void *){ NULL }, 1); /* the first call allocates */
	sigaction(SIGSEGV, &on_crash, NULL);
	sigaction(SIGABRT, &on_crash, NULL);
	allocations = 0;
	failing_allocation = setting("FAIL_ALLOCATION");
	failing_write = setting("FAIL_WRITE");
	lists_sites = setting("LIST_SITES");
}

__attribute__((destructor)) static void report(void)
{
	const char *path = getenv("FAULT_REPORT");
	/* What another library leaks when its own allocation fails is beyond our reach. */
	long counts[] = { allocations, writes, is_exhausted ? -1 : live_blocks };

	failing_allocation = 0;
	is_exhausted = lists_sites = false;
	FILE *file = path ? fopen(path, "w") : NULL;

	if (!file)
		return;
	fprintf(file, "%ld %ld %ld\n", counts[0], counts[1], counts[2]);
	for (size_t i = 0; i < site_count; i++)
		fprintf(file, "%ld\n", sites[i].first_allocation);
	fclose(file);
}

static void note_site(long allocation)
{
	void *frames[SITE_FRAMES];
	uintptr_t hash = 0;

	for (int i = backtrace(frames, SITE_FRAMES); i--;)
		hash = hash * 1000003 + (uintptr_t)frames[i];
	for (size_t i = 0; i < site_count; i++)
		if (sites[i].hash == hash)
			return;
	if (site_count == MAX_SITES)
		abort();
	sites[site_count].hash = hash;
	sites[site_count++].first_allocation = allocation;
}

static bool allocation_fails(void *caller)
{
	long allocation = ++allocations;

	if (lists_sites && !strstr(object_at(caller), ".so"))
		note_site(allocation);
	if (allocation != failing_allocation && !is_exhausted)
		return false;
	if (strstr(object_at(caller), ".so"))
		is_exhausted = true;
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
