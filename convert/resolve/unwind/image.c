#include "convert/resolve/unwind/image.h"

static void add_segment(struct pd_image *image, const GElf_Phdr *header, struct pd_span file,
			struct pd_job *job)
{
	if (header->p_offset >= file.size)
		return;
	struct pd_loaded_segment segment = { .address = header->p_vaddr,
					     .bytes = pd_span_after(file, (size_t)header->p_offset),
					     .is_code = header->p_flags & PF_X };

	segment.bytes.size = (size_t)PD_MIN(segment.bytes.size, header->p_filesz);
	(void)pd_push(&image->segments, segment, job);
}

static void read_segments(struct pd_image *image, const struct pd_elf_file *opened,
			  struct pd_job *job)
{
	struct pd_span file = { 0 };
	GElf_Phdr header;

	file.data = (const u8 *)elf_rawfile(image->elf, &file.size);
	for (int i = 0; file.data && gelf_getphdr(opened->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			add_segment(image, &header, file, job);
		else if (header.p_type == PT_ARM_EXIDX && opened->header.e_machine == EM_ARM)
			image->exidx = (struct pd_address_range){ header.p_vaddr, header.p_filesz };
	}
}

void pd_image_open(struct pd_image *image, const struct pd_name *path, struct pd_job *job)
{
	static const char *const plts[PD_COUNT(image->plts)] = { ".plt", ".plt.sec", ".plt.got",
								 ".iplt", ".glink" };
	PD_SCOPED(pd_elf_close) struct pd_elf_file opened = { 0 };
	GElf_Shdr section;

	if (!path || !pd_elf_open(&opened, path->text, job))
		return;
	image->elf = elf_begin(opened.fd, ELF_C_READ_MMAP, NULL);
	image->order = pd_elf_order(&opened);
	image->entry = opened.header.e_entry;
	read_segments(image, &opened, job);
	for (size_t i = 0; i < PD_COUNT(plts); i++)
		if (pd_elf_section(&opened, plts[i], &section))
			image->plts[i] =
				(struct pd_address_range){ section.sh_addr, section.sh_size };
	elf_cntl(image->elf, ELF_C_FDDONE);
	pd_elfutils_had_memory(job);
}

void pd_image_close(struct pd_image *image)
{
	elf_end(image->elf);
	pd_free(image->segments.items);
}

static const struct pd_loaded_segment *segment_at(const struct pd_image *image, u64 address)
{
	pd_for_each(segment, &image->segments)
		if (address - segment->address < segment->bytes.size)
			return segment;
	return NULL;
}

struct pd_span pd_image_bytes(const struct pd_image *image, u64 address)
{
	const struct pd_loaded_segment *segment = segment_at(image, address);

	return segment ? pd_span_after(segment->bytes, (size_t)(address - segment->address))
		       : pd_span_of("");
}

struct pd_code pd_image_code(const struct pd_image *image, u64 address, bool is_thumb)
{
	const struct pd_loaded_segment *segment = segment_at(image, address);
	struct pd_code code = { pd_span_of(""), image->order, is_thumb };

	if (segment && segment->is_code)
		code.bytes = pd_span_after(segment->bytes, (size_t)(address - segment->address));
	return code;
}

struct pd_code pd_image_code_before(const struct pd_image *image, u64 address, size_t size,
				    bool is_thumb)
{
	const struct pd_loaded_segment *segment = segment_at(image, address - 1);
	struct pd_code code = { pd_span_of(""), image->order, is_thumb };

	if (!segment || !segment->is_code)
		return code;
	code.bytes = (struct pd_span){ segment->bytes.data, (size_t)(address - segment->address) };
	return pd_code_tail(code, PD_MIN(size, code.bytes.size));
}

bool pd_image_has_plt_at(const struct pd_image *image, u64 address)
{
	for (size_t i = 0; i < PD_COUNT(image->plts); i++)
		if (address - image->plts[i].start < image->plts[i].size)
			return true;
	return false;
}
