#include "format/base/apk.h"

#include "format/base/files.h"
#include "format/base/read_files.h"

#ifndef PD_HAVE_MINIZIP

int pd_open_in_apk(const char *path, u64 largest, struct pd_job *job)
{
	return -1;
}

const struct pd_name *pd_apk_member_at(const char *apk, u64 offset, u64 *start, struct pd_job *job)
{
	return NULL;
}

#else

#include <elf.h>
#include <limits.h>
#include <minizip/unzip.h>

#define CHUNK_SIZE 16384

static unzFile open_archive(const char *path, struct pd_job *job)
{
	PD_AUTO_CLOSE int regular = path ? pd_open_regular(path, job) : -1;

	if (regular < 0)
		return NULL;
	pd_note_read_file(path, job);
	return unzOpen64(path);
}

static void close_archive(unzFile archive, struct pd_job *job)
{
	unzClose(archive);
	pd_memory_remains(job);
}

/* It gives up at once on what does not start as ELF, such as the bytecode that is mapped too. */
static bool copy_member(unzFile archive, int fd, u64 largest, struct pd_job *job)
{
	u8 chunk[CHUNK_SIZE];
	u64 copied = 0;
	int size;

	while ((size = unzReadCurrentFile(archive, chunk, sizeof(chunk))) > 0) {
		struct pd_span bytes = { chunk, (size_t)size };

		if (copied > largest || (!copied && !pd_span_starts_with(bytes, ELFMAG)))
			return false;
		if (!pd_write_all(fd, bytes))
			return pd_fail_errno(job, "cannot unpack an ELF file in memory");
		copied += bytes.size;
	}
	return !size;
}

int pd_open_in_apk(const char *path, u64 largest, struct pd_job *job)
{
	const char *mark = strstr(path, PD_IN_APK);

	if (!mark)
		return -1;
	PD_AUTO_FREE char *apk = pd_format(job, "%.*s", (int)(mark - path), path);
	unzFile archive = open_archive(apk, job);
	int fd = -1;

	if (unzLocateFile(archive, mark + strlen(PD_IN_APK), 1) == UNZ_OK &&
	    unzOpenCurrentFile(archive) == UNZ_OK)
		fd = pd_open_memory(pd_span_of(""), job);
	if (fd >= 0 && !copy_member(archive, fd, largest, job))
		pd_close(&fd);
	close_archive(archive, job);
	return fd;
}

const struct pd_name *pd_apk_member_at(const char *apk, u64 offset, u64 *start, struct pd_job *job)
{
	unzFile archive = open_archive(apk, job);
	const struct pd_name *found = NULL;

	for (int status = unzGoToFirstFile(archive); status == UNZ_OK && !found;
	     status = unzGoToNextFile(archive)) {
		char name[PATH_MAX] = "";
		unz_file_info64 member;

		if (unzGetCurrentFileInfo64(archive, &member, name, sizeof(name) - 1, NULL, 0, NULL,
					    0) != UNZ_OK ||
		    member.compression_method || unzOpenCurrentFile(archive) != UNZ_OK)
			continue;
		*start = unzGetCurrentFileZStreamPos64(archive);
		if (offset - *start < member.compressed_size)
			found = pd_intern_text(job, name);
	}
	close_archive(archive, job);
	return found;
}

#endif
