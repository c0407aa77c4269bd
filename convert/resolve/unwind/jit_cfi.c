#include "convert/resolve/unwind/jit_cfi.h"

#include "format/base/elf_file.h"
#include "format/base/varint.h"
#include "readers/symbols/jit/jitdump.h"

/* Where the code is taken to be. Its .eh_frame gives addresses relative to itself. */
#define CODE_ADDRESS 0x1000

static const char section_names[] = "\0.eh_frame";

struct elf_writer {
	struct pd_buffer *image;
	enum pd_order order;
	size_t word;
	struct pd_job *job;
};

static void put(const struct elf_writer *writer, size_t width, u64 value)
{
	pd_append_number(writer->image, width, value, writer->order, writer->job);
}

static size_t section_header_size(const struct elf_writer *writer)
{
	return writer->word == sizeof(u64) ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

/* Three section headers follow it. Returns where they end. */
static size_t put_file_header(const struct elf_writer *writer, u32 machine)
{
	bool is_wide = writer->word == sizeof(u64);
	size_t size = is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	u8 ident[EI_NIDENT] = { ELFMAG0,
				ELFMAG1,
				ELFMAG2,
				ELFMAG3,
				[EI_CLASS] = is_wide ? ELFCLASS64 : ELFCLASS32,
				[EI_DATA] = writer->order == PD_BIG ? ELFDATA2MSB : ELFDATA2LSB,
				[EI_VERSION] = EV_CURRENT };
	/* The sizes of this header and of program headers, their count; then those of sections. */
	const size_t halves[] = { size, 0, 0, section_header_size(writer), 3, 1 };

	pd_buffer_append(writer->image, (struct pd_span){ ident, sizeof(ident) }, writer->job);
	put(writer, sizeof(u16), ET_DYN);
	put(writer, sizeof(u16), machine);
	put(writer, sizeof(u32), EV_CURRENT);
	pd_buffer_append_zeros(writer->image, 2 * writer->word, writer->job);
	put(writer, writer->word, size);
	put(writer, sizeof(u32), 0);
	for (size_t i = 0; i < PD_COUNT(halves); i++)
		put(writer, sizeof(u16), halves[i]);
	return size + 3 * section_header_size(writer);
}

static void put_section_header(const struct elf_writer *writer, GElf_Shdr header)
{
	put(writer, sizeof(u32), header.sh_name);
	put(writer, sizeof(u32), header.sh_type);
	put(writer, writer->word, 0);
	put(writer, writer->word, header.sh_addr);
	put(writer, writer->word, header.sh_offset);
	put(writer, writer->word, header.sh_size);
	pd_buffer_append_zeros(writer->image, 2 * sizeof(u32) + 2 * writer->word, writer->job);
}

static bool make_image(struct pd_buffer *image, const struct pd_jitdump *dump,
		       struct pd_span eh_frame, u32 code_size, struct pd_job *job)
{
	u32 machine = dump->elf_machine;
	bool is_narrow = machine == EM_386 || machine == EM_ARM || machine == EM_PPC;
	struct elf_writer writer = { image, dump->order, is_narrow ? sizeof(u32) : sizeof(u64),
				     job };
	size_t contents = put_file_header(&writer, machine);

	put_section_header(&writer, (GElf_Shdr){ 0 });
	put_section_header(&writer, (GElf_Shdr){ .sh_type = SHT_STRTAB,
						 .sh_offset = contents + eh_frame.size,
						 .sh_size = sizeof(section_names) });
	put_section_header(&writer,
			   (GElf_Shdr){ .sh_name = 1,
					.sh_type = SHT_PROGBITS,
					.sh_addr = CODE_ADDRESS + pd_round_up(code_size, 8),
					.sh_offset = contents,
					.sh_size = eh_frame.size });
	pd_buffer_append(image, eh_frame, job);
	pd_buffer_append(image,
			 (struct pd_span){ (const u8 *)section_names, sizeof(section_names) }, job);
	return !pd_failed(job);
}

Dwarf_Frame *pd_jit_frame(struct pd_jit_cfi *file, const struct pd_dso_data *dso_data, u64 offset,
			  struct pd_job *job)
{
	const struct pd_symtab_entry *function = pd_symtab_entry_at(&dso_data->symtab, offset);
	Dwarf_Frame *frame;

	if (!function)
		return NULL;
	struct pd_span eh_frame = pd_jitdump_eh_frame(dso_data->jitdump, function->start);

	if (!eh_frame.size ||
	    !make_image(&file->image, dso_data->jitdump, eh_frame, function->size, job))
		return NULL;
	elf_version(EV_CURRENT);
	file->elf = elf_memory((char *)file->image.items, file->image.count);
	file->cfi = dwarf_getcfi_elf(file->elf);
	if (!dwarf_cfi_addrframe(file->cfi, CODE_ADDRESS + offset - function->start, &frame))
		return frame;
	pd_elfutils_had_memory(job);
	return NULL;
}

void pd_jit_cfi_close(struct pd_jit_cfi *file)
{
	dwarf_cfi_end(file->cfi);
	elf_end(file->elf);
	pd_buffer_free(&file->image);
}
