#include "format/base/elf_file.h"

#include "format/base/files.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <unistd.h>

bool pd_elf_open(struct pd_elf_file *file, const char *path, struct pd_error *error)
{
	const void *id;

	*file = (struct pd_elf_file){ .fd = pd_open_regular(path, error) };
	if (file->fd < 0)
		return false;
	errno = 0;
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	bool is_elf = file->elf && gelf_getehdr(file->elf, &file->header);
	ssize_t id_size = is_elf ? dwelf_elf_gnu_build_id(file->elf, &id) : 0;

	if (id_size > 0)
		file->build_id = pd_build_id_of((struct pd_span){ id, (size_t)id_size });
	if (errno == ENOMEM)
		is_elf = pd_no_memory(error);
	if (!is_elf) {
		elf_end(file->elf);
		file->elf = NULL;
		pd_close(&file->fd);
	}
	return is_elf;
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

	if (elf_getshdrstrndx(file->elf, &names))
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

struct pd_build_id pd_build_id_of_notes(const char *path, struct pd_error *error)
{
	PD_AUTO_CLOSE int fd = pd_open_regular(path, error);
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
