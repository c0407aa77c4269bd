/* Reading a function's machine code, for where its instructions start. */
#include "arch/arch.h"
#include "format/base/elf_file.h"
#include "readers/symbols/dsos.h"

/* Where in the file the code at @address is, and how much of its section follows. */
static u64 find_code(const struct pd_elf_file *file, u64 address, u64 *offset)
{
	GElf_Shdr header;
	/* All of a module's sections start at 0, and its symbols are those of .text. */
	Elf_Scn *only =
		file->header.e_type == ET_REL ? pd_elf_section(file, ".text", &header) : NULL;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if ((only && section != only) || !gelf_getshdr(section, &header) ||
		    header.sh_type != SHT_PROGBITS || !(header.sh_flags & SHF_EXECINSTR) ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		*offset = header.sh_offset + address - header.sh_addr;
		return header.sh_addr + header.sh_size - address;
	}
	return 0;
}

static void measure(const struct pd_elf_file *file, const struct pd_symtab_entry *symbol,
		    struct pd_buffer *sizes, struct pd_job *job)
{
	const struct pd_arch *arch = pd_arch_of_elf_machine(file->header.e_machine);
	u64 offset = 0, available = find_code(file, symbol->start, &offset);
	size_t size = (size_t)PD_MIN(available, symbol->size);
	Elf_Data *bytes = elf_getdata_rawchunk(file->elf, (s64)offset, size, ELF_T_BYTE);

	if (!arch || !size || !bytes)
		return;
	struct pd_code code = { { bytes->d_buf, size }, pd_elf_order(file), symbol->is_thumb };

	for (size_t step; (step = arch->instruction_size(code)) && pd_push(sizes, (u8)step, job);)
		code.bytes = pd_span_after(code.bytes, step);
}

static const struct pd_name *read_instruction_sizes(struct pd_dsos *dsos,
						    const struct pd_frame *frame)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_dso_data *dso_data = pd_dso_data_of(frame->dso);
	PD_SCOPED(pd_buffer_free) struct pd_buffer sizes = { 0 };
	const struct pd_symtab_entry *symbol = NULL;
	struct pd_elf_file file;
	u64 address;

	pd_dsos_load(dsos, frame->dso);
	if (dso_data->code_file && pd_dso_address(dso_data, frame->offset, &address))
		symbol = pd_symtab_entry_at(&dso_data->symtab, address);
	if (symbol && address - symbol->start == frame->symbol_offset &&
	    pd_elf_open(&file, dso_data->code_file->text, capture->job)) {
		const char *lack = pd_instruction_decoder_lack(file.header.e_machine);

		if (lack)
			pd_capture_warn(capture, "%s", lack);
		measure(&file, symbol, &sizes, capture->job);
		pd_elf_close(&file);
	}
	return pd_intern(capture->job, pd_buffer_span(&sizes));
}

const struct pd_name *pd_dsos_instruction_sizes(struct pd_dsos *dsos, const struct pd_frame *frame)
{
	if (!frame->symbol)
		return NULL;
	struct pd_hash *known = &pd_dso_data_of(frame->dso)->instruction_sizes;
	u64 start = frame->offset - frame->symbol_offset;
	const struct pd_name *sizes = pd_hash_get(known, start, 0);

	if (!sizes) {
		sizes = read_instruction_sizes(dsos, frame);
		pd_hash_put(known, start, 0, (void *)sizes, dsos->capture->job);
	}
	return sizes;
}
