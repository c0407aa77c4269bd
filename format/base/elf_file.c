#include "format/base/elf_file.h"

#include "format/base/apk.h"
#include "format/base/decompress.h"
#include "format/base/files.h"
#include "format/base/read_files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <libintl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_UNPACKED (1 << 30)
#define CHUNK_SIZE 65536
#define XZ_IS_LACKING (-2) /* in the place of a descriptor */

/* It gives up at once on what does not start as ELF, as a capture may have mapped any archive. */
static bool unpack_into(int fd, struct pd_decompressor *decompressor, struct pd_span packed,
			struct pd_job *job)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer chunk = { 0 };

	for (size_t size = 0; !pd_decompressor_finished(decompressor); size += chunk.count) {
		size_t left = packed.size;

		chunk.count = 0;
		if (size > LARGEST_UNPACKED ||
		    !pd_decompress(decompressor, &packed, &chunk, CHUNK_SIZE) ||
		    (!chunk.count && packed.size == left) ||
		    (!size && !pd_span_starts_with(pd_buffer_span(&chunk), ELFMAG)))
			return false;
		if (!pd_write_all(fd, pd_buffer_span(&chunk)))
			return pd_fail_errno(job, "cannot unpack an ELF file in memory");
	}
	return true;
}

static int unpack(struct pd_span packed, struct pd_job *job)
{
	enum pd_compression compression = pd_compression_of_elf(packed);

#ifndef PD_HAVE_LZMA
	if (compression == PD_XZ)
		return XZ_IS_LACKING;
#endif
	struct pd_decompressor *decompressor =
		compression ? pd_decompressor_new(compression, NULL, job) : NULL;
	int fd = decompressor ? pd_open_memory(pd_span_of(""), job) : -1;

	if (fd >= 0 && !unpack_into(fd, decompressor, packed, job))
		pd_close(&fd);
	pd_decompressor_free(decompressor);
	return fd;
}

/* Trades @fd for one with its plain contents. */
static int unpack_if_packed(int fd, struct pd_job *job)
{
	struct stat status;
	u8 magic[8];

	if (fd < 0 || fstat(fd, &status) || status.st_size < (off_t)sizeof(magic) ||
	    status.st_size > LARGEST_UNPACKED || !pd_read_all_at(fd, magic, sizeof(magic), 0) ||
	    !pd_compression_of_elf((struct pd_span){ magic, sizeof(magic) }))
		return fd;
	size_t size = (size_t)status.st_size;
	void *packed = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (packed == MAP_FAILED && errno == ENOMEM)
		pd_no_memory(job);
	close(fd);
	if (packed == MAP_FAILED)
		return -1;
	fd = unpack((struct pd_span){ packed, size }, job);
	munmap(packed, size);
	return fd;
}

/* The kernel maps the whole file, which ends with its section headers. */
static int open_own_vdso(struct pd_job *job)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return -1;
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	return pd_open_memory((struct pd_span){ (const u8 *)header, size }, job);
}

/* Their error numbers are private, and their texts may be translated. */
bool pd_elfutils_had_memory(struct pd_job *job)
{
	int elf_error = elf_errno(), dwarf_error = dwarf_errno();

	if ((elf_error && !strcmp(elf_errmsg(elf_error), dgettext("elfutils", "out of memory"))) ||
	    (dwarf_error &&
	     !strcmp(dwarf_errmsg(dwarf_error), dgettext("elfutils", "out of memory"))))
		return pd_no_memory(job);
	return pd_memory_remains(job);
}

/* Takes over @fd. */
static bool begin(struct pd_elf_file *file, int fd, struct pd_job *job)
{
	const void *id;

	*file = (struct pd_elf_file){ .fd = fd };
	if (file->fd < 0)
		return false;
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	bool is_elf = file->elf && gelf_getehdr(file->elf, &file->header);
	ssize_t id_size = is_elf ? dwelf_elf_gnu_build_id(file->elf, &id) : 0;

	if (id_size > 0)
		file->build_id = pd_build_id_of((struct pd_span){ id, (size_t)id_size });
	if (!pd_elfutils_had_memory(job))
		is_elf = false;
	if (!is_elf) {
		elf_end(file->elf);
		file->elf = NULL;
		pd_close(&file->fd);
	}
	return is_elf;
}

bool pd_elf_open(struct pd_elf_file *file, const char *path, struct pd_job *job)
{
	if (!strcmp(path, PD_OWN_VDSO))
		return begin(file, open_own_vdso(job), job);
	int fd = pd_open_regular(path, job);

	fd = fd < 0 ? pd_open_in_apk(path, LARGEST_UNPACKED, job) : unpack_if_packed(fd, job);
	if (!begin(file, fd, job))
		return false;
	pd_note_read_file(path, job);
	return true;
}

const char *pd_elf_lack(const struct pd_elf_file *file)
{
	return file->fd == XZ_IS_LACKING ? "reading symbols that are compressed with xz needs a "
					   "pdconv built with liblzma-dev"
					 : NULL;
}

bool pd_elf_open_packed(struct pd_elf_file *file, struct pd_span packed, struct pd_job *job)
{
	return begin(file, unpack(packed, job), job);
}

void pd_elf_close(struct pd_elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(file->elf);
	file->elf = NULL;
	pd_close(&file->fd);
}

Elf_Scn *pd_elf_section(const struct pd_elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (!file->elf || elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *found = gelf_getshdr(section, header)
					    ? elf_strptr(file->elf, names, header->sh_name)
					    : NULL;

		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

struct pd_span pd_elf_section_bytes(const struct pd_elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(pd_elf_section(file, name, &header), NULL);

	return data && data->d_buf ? (struct pd_span){ data->d_buf, data->d_size } : pd_span_of("");
}

struct pd_build_id pd_build_id_of_notes(const char *path, struct pd_job *job)
{
	PD_AUTO_CLOSE int fd = pd_open_regular(path, job);
	u8 notes[4096];
	ssize_t size = fd < 0 ? 0 : read(fd, notes, sizeof(notes));
	struct pd_cursor cursor =
		pd_cursor_over((struct pd_span){ notes, (size_t)PD_MAX(size, 0) }, PD_HOST_ORDER);

	while (pd_cursor_left(&cursor)) {
		u32 owner_size = pd_take_u32(&cursor), id_size = pd_take_u32(&cursor),
		    type = pd_take_u32(&cursor);
		struct pd_span owner = pd_take_bytes(&cursor, pd_round_up(owner_size, 4));
		struct pd_span id = pd_take_bytes(&cursor, id_size);

		if (type == NT_GNU_BUILD_ID && pd_span_is(pd_span_before_nul(owner), "GNU"))
			return pd_build_id_of(id);
		pd_take_bytes(&cursor, -id_size % 4);
	}
	return (struct pd_build_id){ 0 };
}
