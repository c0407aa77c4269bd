#include "readers/lines/sections.h"

#ifdef PD_HAVE_DEFLATE
#include <libdeflate.h>
#endif

/* No deflate stream grows more than this. */
#define LARGEST_RATIO 1032
/* Lazy sections are slower to read, which is worth it only where it saves much. */
#define LEAST_LAZY_SIZE (16 << 20)

#ifdef PD_HAVE_DEFLATE
/* Three times as fast as zlib. NULL if it cannot. */
static const void *inflate_whole(struct pd_span packed, size_t size, struct pd_inflated *inflated,
				 struct pd_job *job)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	void *plain = pd_alloc(size, 1, job);

	if (!decompressor || !plain)
		pd_no_memory(job);
	if (pd_failed(job) ||
	    libdeflate_zlib_decompress(decompressor, packed.data, packed.size, plain, size, NULL) ||
	    !pd_push(&inflated->blocks, plain, job)) {
		pd_free(plain);
		plain = NULL;
	}
	libdeflate_free_decompressor(decompressor);
	return plain;
}
#else
static const void *inflate_whole(struct pd_span packed, size_t size, struct pd_inflated *inflated,
				 struct pd_job *job)
{
	return NULL;
}
#endif

/* NULL if libdw must have all of the section called @name, and on failure. */
static const void *open_lazy(const char *name, int fd, u64 offset, size_t packed_size, size_t size,
			     struct pd_inflated *inflated, struct pd_job *job)
{
	static const char *const names[] = { ".debug_info", ".debug_str", ".debug_line" };
	struct pd_lazy_section **places[] = { &inflated->units, &inflated->strings,
					      &inflated->lines };

	for (size_t i = 0; size >= LEAST_LAZY_SIZE && i < PD_COUNT(names); i++) {
		if (strcmp(name, names[i]) != 0 || *places[i])
			continue;
		*places[i] = pd_lazy_open(fd, offset, packed_size, size, job);
		return *places[i] ? pd_lazy_bytes(*places[i]).data : NULL;
	}
	return NULL;
}

/* Whatever this cannot do is left for libelf to judge. */
static void inflate_section(Elf *elf, int fd, Elf_Scn *section, GElf_Shdr *header, const char *name,
			    struct pd_inflated *inflated, struct pd_job *job)
{
	size_t lead = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *raw = elf_rawdata(section, NULL), *data = elf_getdata(section, NULL);
	GElf_Chdr packing;

	if (!raw || !data || !gelf_getchdr(section, &packing) ||
	    packing.ch_type != ELFCOMPRESS_ZLIB || !packing.ch_size ||
	    packing.ch_size > SIZE_MAX / 2 || packing.ch_size / LARGEST_RATIO > data->d_size)
		return;
	size_t size = (size_t)packing.ch_size;
	struct pd_span packed = { (const u8 *)data->d_buf + lead, data->d_size - lead };
	const void *plain =
		open_lazy(name, fd, header->sh_offset + lead, packed.size, size, inflated, job);

	if (!plain && !pd_failed(job))
		plain = inflate_whole(packed, size, inflated, job);
	if (!plain)
		return;
	/* libdw reads one or the other, depending on its version. */
	raw->d_buf = data->d_buf = (void *)plain;
	raw->d_type = data->d_type = ELF_T_BYTE;
	header->sh_size = raw->d_size = data->d_size = size;
	header->sh_flags &= ~(u64)SHF_COMPRESSED;
}

static bool is_needed(const char *name, bool only_frames)
{
	static const char *const unneeded[] = { ".debug_loc",	   ".debug_loclists",
						".debug_macro",	   ".debug_macinfo",
						".debug_aranges",  ".debug_pubnames",
						".debug_pubtypes", ".debug_names" };

	if (only_frames)
		return !strcmp(name, ".debug_frame");
	for (size_t i = 0; i < PD_COUNT(unneeded); i++)
		if (!strcmp(name, unneeded[i]))
			return false;
	return true;
}

bool pd_prepare_debug_sections(Elf *elf, int fd, bool only_frames, struct pd_inflated *inflated,
			       struct pd_job *job)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; !pd_failed(job) && (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (!name || !pd_starts_with(name, ".debug_") ||
		    !(header.sh_flags & SHF_COMPRESSED))
			continue;
		if (is_needed(name, only_frames))
			inflate_section(elf, fd, section, &header, name, inflated, job);
		else
			header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
	return !pd_failed(job);
}

void pd_inflated_free(struct pd_inflated *inflated)
{
	pd_for_each(block, &inflated->blocks)
		pd_free(*block);
	pd_free(inflated->blocks.items);
	pd_lazy_close(inflated->units);
	pd_lazy_close(inflated->strings);
	pd_lazy_close(inflated->lines);
}
