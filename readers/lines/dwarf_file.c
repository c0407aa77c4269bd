#include "readers/lines/dwarf_file.h"

#include "format/base/elf_file.h"
#include "format/base/files.h"

#include <fcntl.h>
#include <setjmp.h>

enum part {
	EH_FRAME,
	DEBUG_FRAME,
	DEBUG_INFO,
	DEBUG_STRINGS,
};

/* libdw's handler takes no argument. This is set only while a task runs. */
static _Thread_local jmp_buf *way_out;

__attribute__((noreturn)) static void abandon_task(void)
{
	longjmp(*way_out, 1);
}

void pd_dwarf_guard(void (*task)(void *context), void *context, struct pd_job *job)
{
	jmp_buf here;

	way_out = &here;
	if (setjmp(here))
		pd_no_memory(job);
	else
		task(context);
	/* Not every failed allocation reaches the handler. */
	pd_elfutils_had_memory(job);
	way_out = NULL;
}

void pd_dwarf_close(struct pd_dwarf_file *file)
{
	if (file->linker)
		dwfl_end(file->linker);
	else if (file->dwarf)
		dwarf_end(file->dwarf);
	else
		dwarf_cfi_end(file->cfi);
	elf_end(file->elf);
	pd_inflated_free(&file->inflated);
	pd_free(file->lazy_units.items);
	if (file->shared)
		pd_dwarf_close(file->shared);
	pd_free(file->shared);
	*file = (struct pd_dwarf_file){ 0 };
}

/* Asked first, because opening DWARF decompresses all of its sections. */
static bool has_part(const struct pd_elf_file *file, enum part part)
{
	static const char *const sections[][2] = {
		[DEBUG_FRAME] = { ".debug_frame", ".zdebug_frame" },
		[DEBUG_INFO] = { ".debug_info", ".zdebug_info" },
	};
	GElf_Shdr header;

	return part == EH_FRAME || part == DEBUG_STRINGS ||
	       pd_elf_section(file, sections[part][0], &header) ||
	       pd_elf_section(file, sections[part][1], &header);
}

static bool map_part(struct pd_dwarf_file *file, const struct pd_elf_file *opened, enum part part,
		     struct pd_job *job)
{
	file->elf = elf_begin(opened->fd, ELF_C_READ_MMAP, NULL);
	if (part == EH_FRAME)
		file->cfi = dwarf_getcfi_elf(file->elf);
	else if (pd_prepare_debug_sections(file->elf, opened->fd, part == DEBUG_FRAME,
					   &file->inflated, job))
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (file->dwarf)
		dwarf_new_oom_handler(file->dwarf, abandon_task);
	if (part == DEBUG_FRAME)
		file->cfi = dwarf_getcfi(file->dwarf);
	bool is_usable = file->cfi || (file->dwarf && part != DEBUG_FRAME);

	/* libdw passes over a section that it has no room to decompress. */
	if (!pd_elfutils_had_memory(job))
		is_usable = false;
	if (is_usable)
		elf_cntl(file->elf, ELF_C_FDDONE);
	else
		pd_dwarf_close(file);
	return is_usable;
}

static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

/* The addresses in a kernel module's DWARF mean nothing until it is relocated. */
static bool relocate(struct pd_dwarf_file *file, const struct pd_elf_file *opened,
		     struct pd_job *job)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_other_file,
						  .section_address = dwfl_offline_section_address };
	int fd = fcntl(opened->fd, F_DUPFD_CLOEXEC, 0);
	Dwarf_Addr bias = 0, elf_bias = 0;
	GElf_Shdr text;

	if (fd < 0)
		return pd_fail_errno(job, "cannot open the debug information of a module");
	file->linker = dwfl_begin(&callbacks);
	Dwfl_Module *module = file->linker ? dwfl_report_offline(file->linker, "", "", fd) : NULL;

	if (!module)
		pd_close(&fd);
	file->dwarf = dwfl_module_getdwarf(module, &bias);
	struct pd_elf_file linked = { .elf = dwfl_module_getelf(module, &elf_bias) };

	if (file->dwarf && pd_elf_section(&linked, ".text", &text)) {
		dwarf_new_oom_handler(file->dwarf, abandon_task);
		file->text_address = text.sh_addr + elf_bias - bias;
		file->text_size = text.sh_size;
		return true;
	}
	pd_elfutils_had_memory(job);
	pd_dwarf_close(file);
	return false;
}

/* @id is the build id that the file must have, or NULL if it is already known to be right. */
static bool open_part(struct pd_dwarf_file *file, const char *path, const struct pd_build_id *id,
		      enum part part, struct pd_job *job)
{
	PD_SCOPED(pd_elf_close) struct pd_elf_file opened = { 0 };

	if (!path || !pd_elf_open(&opened, path, job) ||
	    (id && !pd_build_ids_match(id, &opened.build_id)) || !has_part(&opened, part))
		return false;
	file->order = pd_elf_order(&opened);
	return opened.header.e_type == ET_REL && part == DEBUG_INFO
		       ? relocate(file, &opened, job)
		       : map_part(file, &opened, part, job);
}

bool pd_dwarf_open_eh_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			    struct pd_job *job)
{
	return path && open_part(file, path->text, NULL, EH_FRAME, job);
}

bool pd_dwarf_open_debug_frame(struct pd_dwarf_file *file, const struct pd_name *path,
			       struct pd_job *job)
{
	return path && open_part(file, path->text, NULL, DEBUG_FRAME, job);
}

/* libdw has by now decompressed and relocated the section in place. */
static struct pd_span line_programs_of(Dwarf *dwarf)
{
	struct pd_elf_file file = { .elf = dwarf_getelf(dwarf) };
	struct pd_span bytes = pd_elf_section_bytes(&file, ".debug_line");

	return bytes.size ? bytes : pd_elf_section_bytes(&file, ".zdebug_line");
}

bool pd_dwarf_open_units(struct pd_dwarf_file *file, const struct pd_name *path, struct pd_job *job)
{
	if (!path || !open_part(file, path->text, NULL, DEBUG_INFO, job))
		return false;
	file->path = path->text;
	file->line_programs = line_programs_of(file->dwarf);
	return true;
}

bool pd_dwarf_open_shared(struct pd_dwarf_file *file, const char *path,
			  const struct pd_build_id *id, struct pd_job *job)
{
	return open_part(file, path, id, DEBUG_STRINGS, job);
}
