#include "readers/symbols/elf_symbols.h"

#include "arch/arch.h"

struct loading {
	struct pd_dso_data *dso_data;
	const struct pd_arch *arch; /* or NULL */
	struct pd_job *job;
	const char *lack; /* what this build cannot read, or NULL */
	bool has_only_exports;
	u64 reference_address;
	/* ppc64's function descriptors. */
	struct pd_span descriptors;
	u64 descriptors_address;
};

static Elf_Scn *section_of_type(const struct pd_elf_file *file, unsigned type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return section;
	return NULL;
}

bool pd_elf_has_symtab(const struct pd_elf_file *file)
{
	GElf_Shdr header;

	return section_of_type(file, SHT_SYMTAB, &header);
}

bool pd_elf_has_code(const struct pd_elf_file *file)
{
	GElf_Shdr header;

	return !pd_elf_section(file, ".text", &header) || header.sh_type != SHT_NOBITS;
}

bool pd_elf_has_debug_info(const struct pd_elf_file *file)
{
	GElf_Shdr header;

	return (pd_elf_section(file, ".debug_info", &header) ||
		pd_elf_section(file, ".zdebug_info", &header)) &&
	       header.sh_type != SHT_NOBITS;
}

/* Functions, variables, and the labels that assembly has in their place. */
static bool is_wanted(const struct loading *loading, const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);

	if (!*name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
		return false;
	if (loading->arch && loading->arch->has_mapping_symbols && *name == '$')
		return false;
	if (type == STT_NOTYPE)
		return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
		       !pd_starts_with(name, ".L");
	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

/* False for a descriptor whose code address cannot be read. */
static bool follow_descriptor(const struct loading *loading, const struct pd_elf_file *file,
			      u64 *address)
{
	u64 offset = *address - loading->descriptors_address;

	if (loading->descriptors.size < sizeof(u64) ||
	    offset > loading->descriptors.size - sizeof(u64))
		return false;
	*address = pd_load_u64(loading->descriptors.data + offset, pd_elf_order(file));
	return *address;
}

static void add_symbol(struct loading *loading, const struct pd_elf_file *file,
		       const GElf_Sym *symbol, const char *name)
{
	int binding = GELF_ST_BIND(symbol->st_info);
	bool is_function = GELF_ST_TYPE(symbol->st_info) == STT_FUNC ||
			   GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
	bool is_thumb = is_function && loading->arch && loading->arch->has_thumb_bit &&
			(symbol->st_value & 1);
	struct pd_symtab_entry entry = {
		.start = symbol->st_value - is_thumb,
		.is_thumb = is_thumb,
		.size = (u32)PD_MIN(symbol->st_size, UINT32_MAX),
		.binding = binding == STB_GLOBAL ? PD_BINDING_GLOBAL
			   : binding == STB_WEAK ? PD_BINDING_WEAK
						 : PD_BINDING_LOCAL,
		.unsized = !symbol->st_size,
	};
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_ALLOC))
		return;
	u64 rest_of_section = section.sh_addr + section.sh_size - entry.start;

	if (is_function && !(section.sh_flags & SHF_EXECINSTR) && loading->arch &&
	    loading->arch->has_descriptors) {
		if (!follow_descriptor(loading, file, &entry.start))
			return;
		rest_of_section = UINT32_MAX;
	} else if (!rest_of_section || rest_of_section > section.sh_size) {
		return;
	}
	if (entry.unsized)
		entry.size = (u32)PD_MIN(rest_of_section, UINT32_MAX);
	pd_symtab_add(&loading->dso_data->symtab, entry, pd_span_of(name), "", loading->job);
}

static void add_symbols(struct loading *loading, const struct pd_elf_file *file,
			unsigned table_type)
{
	const struct pd_name *reference = loading->dso_data->dso.reference;
	GElf_Shdr table = { 0 }, text;
	Elf_Scn *section = section_of_type(file, table_type, &table);
	GElf_Sym symbol;

	if (section && (table.sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0)
		return;
	Elf_Data *symbols = elf_getdata(section, NULL);

	if (!symbols)
		return;
	/* A module's addresses count from each section, and only where .text was is recorded. */
	bool is_module = file->header.e_type == ET_REL;
	size_t text_index = is_module ? elf_ndxscn(pd_elf_section(file, ".text", &text)) : 0;

	for (int i = 1; !pd_failed(loading->job) && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, table.sh_link, symbol.st_name);

		if (name && reference && !strcmp(name, reference->text))
			loading->reference_address = symbol.st_value;
		if (name && is_wanted(loading, &symbol, name) &&
		    (!is_module || symbol.st_shndx == text_index))
			add_symbol(loading, file, &symbol, name);
	}
}

static void find_descriptors(struct loading *loading, const struct pd_elf_file *code)
{
	GElf_Shdr header;

	if (!pd_elf_section(code, ".opd", &header))
		return;
	loading->descriptors = pd_elf_section_bytes(code, ".opd");
	loading->descriptors_address = header.sh_addr;
}

/* MiniDebugInfo: a small compressed ELF file, with the functions that .dynsym lacks. */
static void add_mini_debug_symbols(struct loading *loading, const struct pd_elf_file *code)
{
	struct pd_elf_file inner;

	if (!pd_elf_open_packed(&inner, pd_elf_section_bytes(code, ".gnu_debugdata"),
				loading->job)) {
		loading->lack = pd_elf_lack(&inner);
		return;
	}
	add_symbols(loading, &inner, SHT_SYMTAB);
	pd_elf_close(&inner);
}

/*
 * A debug file does not say where in the real file its segments were. The recorded mapping does,
 * if its length shows that it is the whole of this segment.
 */
static bool place_by_mapping(const struct pd_dso_data *dso_data, struct pd_segment *segment)
{
	for (u64 page = 4096; page <= 65536; page *= 4) {
		u64 lead = segment->address % page;

		if (pd_round_up(lead + segment->memory_size, page) == dso_data->code_length) {
			segment->offset = dso_data->code_offset + lead;
			return true;
		}
	}
	return false;
}

static void add_segments(struct loading *loading, const struct pd_elf_file *file,
			 bool is_debug_file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		struct pd_segment segment = { header.p_offset, header.p_vaddr, header.p_filesz,
					      header.p_memsz };

		if (header.p_type == PT_LOAD &&
		    (!is_debug_file ||
		     ((header.p_flags & PF_X) && place_by_mapping(loading->dso_data, &segment))))
			(void)pd_push(&loading->dso_data->segments, segment, loading->job);
	}
}

/* False if there is no telling how the recorded addresses relate to the file's. */
static bool place_symbols(struct loading *loading, const struct pd_elf_file *code,
			  const struct pd_elf_file *debug)
{
	struct pd_dso_data *dso_data = loading->dso_data;

	if (dso_data->dso.kind == PD_DSO_MODULE)
		return (code->elf ? code : debug)->header.e_type == ET_REL;
	if (dso_data->dso.kind == PD_DSO_KERNEL) {
		dso_data->bias = loading->reference_address - dso_data->load_address;
		return loading->reference_address && dso_data->load_address;
	}
	add_segments(loading, code->elf ? code : debug, !code->elf);
	return dso_data->segments.count;
}

static void add_all_symbols(struct loading *loading, const struct pd_elf_file *code,
			    const struct pd_elf_file *debug)
{
	struct pd_symtab *symtab = &loading->dso_data->symtab;

	if (loading->arch && loading->arch->has_descriptors)
		find_descriptors(loading, code);
	if (pd_elf_has_symtab(debug) || pd_elf_has_symtab(code))
		add_symbols(loading, pd_elf_has_symtab(debug) ? debug : code, SHT_SYMTAB);
	else
		add_mini_debug_symbols(loading, code);
	if (!symtab->entries.count)
		pd_add_go_symbols(symtab, code, loading->job);
	loading->has_only_exports = !symtab->entries.count;
	add_symbols(loading, code, SHT_DYNSYM);
	pd_symtab_seal(symtab);
}

/* NULL for the kernel, whose symbols are placed by what is found while they are read. */
static struct pd_shelved *hold_place(struct pd_shelf *shelf, const struct loading *loading,
				     const struct pd_elf_file *code,
				     const struct pd_elf_file *debug)
{
	const struct pd_dso_data *dso_data = loading->dso_data;
	const struct pd_build_id *id = &dso_data->file_build_id;
	const struct pd_name *file = debug->elf ? dso_data->debug_file : dso_data->code_file;

	if (!shelf || !file || !id->size || dso_data->dso.kind != PD_DSO_FILE)
		return NULL;
	/* The exported symbols come from the code's file, which some inputs may not find. */
	return pd_shelf_hold(
		shelf, pd_intern_format(loading->job, "%s%s", code->elf ? "+" : "-", file->text),
		pd_intern(loading->job, (struct pd_span){ id->bytes, id->size }), loading->job);
}

/* As add_all_symbols(), which only the first of several inputs needs to do. */
static void add_or_unshelve_symbols(struct loading *loading, const struct pd_elf_file *code,
				    const struct pd_elf_file *debug, struct pd_shelf *shelf)
{
	struct pd_symtab *symtab = &loading->dso_data->symtab;
	PD_HELD struct pd_shelved *place = hold_place(shelf, loading, code, debug);

	if (pd_unshelve(place, symtab, loading->job)) {
		loading->lack = place->lack;
		loading->has_only_exports = place->has_only_exports;
		return;
	}
	add_all_symbols(loading, code, debug);
	if (pd_shelve(place, symtab, loading->job)) {
		place->has_only_exports = loading->has_only_exports;
		place->lack = loading->lack;
	}
}

enum pd_symbol_status pd_load_elf_symbols(struct pd_dso_data *dso_data,
					  const struct pd_elf_file *code,
					  const struct pd_elf_file *debug, struct pd_shelf *shelf,
					  struct pd_capture *capture)
{
	struct loading loading = {
		dso_data, pd_arch_of_elf_machine((code->elf ? code : debug)->header.e_machine),
		.job = capture->job
	};

	add_or_unshelve_symbols(&loading, code, debug, shelf);
	bool has_symbols = dso_data->symtab.entries.count;
	bool is_placed = place_symbols(&loading, code, debug);

	if (loading.lack)
		pd_capture_warn(capture, "%s", loading.lack);
	if (code->elf && is_placed)
		pd_add_plt_symbols(&dso_data->symtab, code, capture->job);
	pd_elfutils_had_memory(capture->job);
	if (!is_placed)
		pd_symtab_free(&dso_data->symtab);
	dso_data->dso.has_only_exports = has_symbols && is_placed && loading.has_only_exports;
	return has_symbols && is_placed ? PD_SYMBOLS_LOADED : PD_SYMBOLS_STRIPPED;
}
