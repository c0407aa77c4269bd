/* A stripped Go program keeps the table of functions that its own tracebacks use: pclntab. */
#include "format/base/varint.h"
#include "readers/symbols/elf_symbols.h"

/* Each is named for the release that brought it. */
#define GO_1_2 0xfffffffb
#define GO_1_16 0xfffffffa
#define GO_1_18 0xfffffff0
#define GO_1_20 0xfffffff1

/* Of the words in the runtime's moduledata, the one with the start of its code. */
#define TEXT_IN_MODULE 22
#define TEXT_IN_HEADER 2
#define FIXED_HEADER_SIZE 8
#define MAX_FRAME_STEPS 256
#define LONGEST_NAME 16384

struct table {
	enum pd_order order;
	u8 quantum, word_size; /* of instructions, and of pointers */
	u64 count;
	/* From 1.18 on, entries are 32-bit offsets from @text. Before, they are whole addresses. */
	bool has_offsets;
	u8 entry_size;
	u64 text;
	struct pd_span entries, functions, names, pc_values;
};

/* Empty if it is past the end. */
static struct pd_span from_offset(struct pd_span bytes, u64 offset)
{
	struct pd_cursor cursor = pd_cursor_over(bytes, PD_LITTLE);

	pd_take_bytes(&cursor, offset);
	return pd_cursor_rest(&cursor);
}

static bool read_header(struct pd_span bytes, enum pd_order order, struct table *table)
{
	struct pd_cursor cursor = pd_cursor_over(bytes, order);
	u32 magic = pd_take_u32(&cursor);
	bool has_offsets = magic == GO_1_18 || magic == GO_1_20;

	if ((!has_offsets && magic != GO_1_2 && magic != GO_1_16) || pd_take(&cursor, 2))
		return false;
	*table = (struct table){ order, .quantum = (u8)pd_take(&cursor, 1),
				 .has_offsets = has_offsets };
	u8 word = table->word_size = (u8)pd_take(&cursor, 1);

	if ((word != 4 && word != 8) || !table->quantum || table->quantum > 4)
		return false;
	table->entry_size = has_offsets ? sizeof(u32) : word;
	table->count = pd_take(&cursor, word);
	table->entries = pd_cursor_rest(&cursor);
	table->functions = table->names = table->pc_values = bytes;
	if (magic != GO_1_2) {
		pd_take_array(&cursor, 1 + has_offsets, word); /* the file count and the text */
		table->names = from_offset(bytes, pd_take(&cursor, word));
		pd_take_array(&cursor, 2, word); /* compilation units and files */
		table->pc_values = from_offset(bytes, pd_take(&cursor, word));
		table->entries = table->functions = from_offset(bytes, pd_take(&cursor, word));
	}
	return !cursor.overrun && table->count &&
	       table->count < table->entries.size / (2 * (size_t)table->entry_size);
}

/* A pointer in a position-independent file may be only in the relocation that fills it in. */
static u64 relocated_pointer(const struct pd_elf_file *file, u64 address)
{
	GElf_Shdr header;
	GElf_Rela relocation;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		bool is_wanted = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA;
		Elf_Data *data = is_wanted ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset == address && !GELF_R_SYM(relocation.r_info))
				return (u64)relocation.r_addend;
	}
	return 0;
}

/* 0 if there is none. */
static u64 pointer_in(const struct pd_elf_file *file, const char *section, u64 offset, u8 size)
{
	struct pd_cursor cursor = pd_cursor_over(
		from_offset(pd_elf_section_bytes(file, section), offset), pd_elf_order(file));
	u64 pointer = pd_take(&cursor, size);
	GElf_Shdr header;

	if (pointer || cursor.overrun || !pd_elf_section(file, section, &header))
		return pointer;
	return relocated_pointer(file, header.sh_addr + offset);
}

/* C code may come first in .text, so its start is no guide. Go 1.26 took it out of the header. */
static bool find_text(const struct pd_elf_file *file, const char *section, u64 offset,
		      struct table *table)
{
	u64 word = table->word_size;

	table->text = pointer_in(file, section, offset + FIXED_HEADER_SIZE + TEXT_IN_HEADER * word,
				 table->word_size);
	if (!table->text)
		table->text =
			pointer_in(file, ".go.module", TEXT_IN_MODULE * word, table->word_size);
	return table->text;
}

/* A C linker leaves the table somewhere among other data. */
static bool find_table(const struct pd_elf_file *file, struct table *table)
{
	static const char *const sections[] = { ".gopclntab", ".data.rel.ro.gopclntab",
						".data.rel.ro" };
	GElf_Shdr header;
	bool is_go = pd_elf_section(file, ".go.buildinfo", &header) ||
		     pd_elf_section(file, ".note.go.buildid", &header);

	for (size_t i = 0; i < PD_COUNT(sections) - !is_go; i++) {
		struct pd_span bytes = pd_elf_section_bytes(file, sections[i]);

		for (size_t offset = 0; offset < bytes.size; offset += sizeof(u32))
			if (read_header(pd_span_after(bytes, offset), pd_elf_order(file), table))
				return !table->has_offsets ||
				       find_text(file, sections[i], offset, table);
	}
	return false;
}

/* Entries include padding, but a function's table of frame sizes ends with its code. */
static u64 size_by_frames(const struct table *table, u32 offset, u64 most)
{
	struct pd_cursor cursor =
		pd_cursor_over(from_offset(table->pc_values, offset), table->order);
	u64 size = 0;

	for (unsigned steps = 0; offset && steps < MAX_FRAME_STEPS; steps++) {
		if (!pd_take_varint(&cursor)) /* the change in frame size */
			return size && size < most ? size : most;
		size += (u64)(u32)pd_take_varint(&cursor) * table->quantum;
	}
	return most;
}

static bool add_function(struct pd_symtab *symtab, const struct table *table, u64 offset, u64 start,
			 u64 end, struct pd_job *job)
{
	struct pd_cursor cursor =
		pd_cursor_over(from_offset(table->functions, offset), table->order);

	if (pd_take(&cursor, table->entry_size) != start || end < start || end - start > UINT32_MAX)
		return false;
	struct pd_span name = from_offset(table->names, pd_take_u32(&cursor));

	pd_take_array(&cursor, 2, sizeof(u32)); /* its arguments' size and its deferred call */
	u64 size = size_by_frames(table, pd_take_u32(&cursor), end - start);
	struct pd_symtab_entry entry = { table->text + start, (u32)size,
					 .binding = PD_BINDING_LOCAL };

	name.size = PD_MIN(name.size, LONGEST_NAME);
	name = pd_span_before_nul(name);
	return !cursor.overrun && (!name.size || pd_symtab_add(symtab, entry, name, "", job));
}

void pd_add_go_symbols(struct pd_symtab *symtab, const struct pd_elf_file *file, struct pd_job *job)
{
	struct table table;

	if (!find_table(file, &table))
		return;
	/* Each has a start and where to find the rest; a last start ends them. */
	struct pd_cursor entries = pd_cursor_over(table.entries, table.order);
	u64 start = pd_take(&entries, table.entry_size);

	for (u64 i = 0; i < table.count; i++) {
		u64 offset = pd_take(&entries, table.entry_size);
		u64 end = pd_take(&entries, table.entry_size);

		if (!add_function(symtab, &table, offset, start, end, job))
			return;
		start = end;
	}
}
