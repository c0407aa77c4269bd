/* PLT stubs have no symbols. Their relocations name them, in the order of the slots they fill. */
#include "arch/arch.h"
#include "readers/symbols/elf_symbols.h"

/* What a linker may add after the last stub, for lazily bound thread-local data. */
#define LARGEST_TRAMPOLINE 32

static const struct plt_section {
	const char *name;
	const char *relocations[3]; /* the first of these that has any for it */
	bool is_only_indirect;
} plt_sections[] = {
	{ .name = ".plt", .relocations = { ".rela.plt", ".rel.plt" } },
	{ .name = ".plt.sec", .relocations = { ".rela.plt", ".rel.plt" } },
	{ .name = ".iplt",
	  .relocations = { ".rela.iplt", ".rela.plt", ".rela.dyn" },
	  .is_only_indirect = true },
};

struct stub {
	u64 slot;
	const char *name;
	u64 resolver; /* the address that stands in for the name of an indirect function */
};

struct stubs {
	PD_VECTOR(struct stub) list;
	bool has_trampoline; /* perhaps: there are relocations of another kind */
};

static bool get_relocation(Elf_Data *data, bool has_addend, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (has_addend)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static void list_stubs(struct stubs *stubs, const struct pd_elf_file *file,
		       const char *section_name, const struct pd_plt_layout *layout,
		       struct pd_job *job)
{
	GElf_Shdr header, symbols_header;
	Elf_Data *relocations = elf_getdata(pd_elf_section(file, section_name, &header), NULL);
	Elf_Scn *symbols = relocations ? elf_getscn(file->elf, header.sh_link) : NULL;
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!gelf_getshdr(symbols, &symbols_header))
		return;
	for (int i = 0; get_relocation(relocations, header.sh_type == SHT_RELA, i, &relocation);
	     i++) {
		struct stub stub = { .slot = relocation.r_offset };

		if (GELF_R_TYPE(relocation.r_info) == layout->irelative) {
			stub.resolver = (u64)relocation.r_addend;
		} else if (GELF_R_TYPE(relocation.r_info) != layout->jump_slot) {
			stubs->has_trampoline = true;
			continue;
		}
		if (gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info),
				&symbol))
			stub.name = elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name);
		if (!pd_push(&stubs->list, stub, job))
			return;
	}
}

static int compare_slots(const void *first, const void *second)
{
	return PD_COMPARE(((const struct stub *)first)->slot, ((const struct stub *)second)->slot);
}

/* Only if the section's size bears out our layout: mold, for one, has a longer header. */
static void name_stubs(struct pd_symtab *named, const struct stubs *stubs, const GElf_Shdr *section,
		       struct pd_plt_layout layout, struct pd_job *job)
{
	if (layout.short_entry_size &&
	    section->sh_size == (u64)stubs->list.count * layout.short_entry_size)
		layout.entry_size = layout.short_entry_size;
	u64 stubs_size = (u64)stubs->list.count * layout.entry_size;
	u64 header_size = section->sh_size == stubs_size ? 0 : layout.header_size;
	struct pd_symtab_entry entry = { section->sh_addr + header_size, layout.entry_size,
					 .binding = PD_BINDING_GLOBAL };

	if (section->sh_size - header_size - stubs_size >
	    (stubs->has_trampoline ? LARGEST_TRAMPOLINE : 0))
		return;
	pd_for_each(stub, &stubs->list) {
		if (stub->name && *stub->name)
			pd_symtab_add(named, entry, pd_span_of(stub->name), "@plt", job);
		entry.start += layout.entry_size;
	}
}

static void name_indirect_stubs(struct stubs *stubs, const struct pd_symtab *symtab)
{
	pd_for_each(stub, &stubs->list) {
		const struct pd_symtab_entry *resolver =
			stub->resolver ? pd_symtab_entry_at(symtab, stub->resolver) : NULL;

		if (resolver && resolver->start == stub->resolver)
			stub->name = pd_symtab_name(symtab, resolver);
	}
}

static void name_section(struct pd_symtab *named, const struct pd_symtab *symtab,
			 const struct pd_elf_file *file, const struct plt_section *plt,
			 struct pd_plt_layout layout, struct pd_job *job)
{
	struct stubs stubs = { 0 };
	GElf_Shdr section;

	if (!pd_elf_section(file, plt->name, &section))
		return;
	if (plt->is_only_indirect) {
		layout.jump_slot = layout.irelative;
		layout.header_size = 0;
	}
	for (size_t i = 0;
	     i < PD_COUNT(plt->relocations) && plt->relocations[i] && !stubs.list.count; i++)
		list_stubs(&stubs, file, plt->relocations[i], &layout, job);
	stubs.has_trampoline &= !plt->is_only_indirect;
	if (stubs.list.count) {
		qsort(stubs.list.items, stubs.list.count, sizeof(struct stub), compare_slots);
		name_indirect_stubs(&stubs, symtab);
		name_stubs(named, &stubs, &section, layout, job);
	}
	pd_free(stubs.list.items);
}

void pd_add_plt_symbols(struct pd_symtab *symtab, const struct pd_elf_file *file,
			struct pd_job *job)
{
	const struct pd_arch *arch = pd_arch_of_elf_machine(file->header.e_machine);
	struct pd_symtab named = { 0 };

	if (!arch || !arch->plt.entry_size)
		return;
	/* Through a table of their own, because the resolvers' names move when @symtab grows. */
	for (size_t i = 0; i < PD_COUNT(plt_sections); i++)
		name_section(&named, symtab, file, &plt_sections[i], arch->plt, job);
	pd_for_each(entry, &named.entries)
		pd_symtab_add(symtab, *entry, pd_span_of(pd_symtab_name(&named, entry)), "", job);
	if (named.entries.count)
		pd_symtab_seal(symtab);
	pd_symtab_free(&named);
}
