#include "readers/lines/line_table.h"

#include "format/base/varint.h"

#include <dwarf.h>

#define FIRST_ROW ((struct pd_line_row){ .file = 1, .line = 1 })

/* The state machine of DWARF 5, section 6.2, less the registers that do not affect a line. */
struct machine {
	struct pd_line_table *table;
	struct pd_job *job;
	struct pd_cursor program;
	u8 instruction_length, line_range, opcode_base;
	int line_base;
	struct pd_span operand_counts; /* of the standard opcodes, from 1 on */
	struct pd_line_row row;
};

static struct pd_cursor take_part(struct pd_cursor *cursor, u64 size)
{
	const u8 *start = pd_take_bytes(cursor, size).data;

	return (struct pd_cursor){ start, cursor->overrun ? start : cursor->next, cursor->order,
				   false };
}

static s64 take_signed_varint(struct pd_cursor *cursor)
{
	const u8 *start = cursor->next;
	u64 number = pd_take_varint(cursor);
	size_t bits = 7 * (size_t)(cursor->next - start);
	u64 sign = bits && bits < 64 ? PD_BIT(bits - 1) : 0;

	return (s64)((number ^ sign) - sign);
}

/* In the lists that end a header before DWARF 5. */
static u32 count_files(struct pd_cursor lists)
{
	u32 count = 0;

	while (pd_take_text(&lists).size) /* a folder */
		continue;
	for (; pd_take_text(&lists).size; count++)
		for (int number = 0; number < 3; number++) /* its folder, date and size */
			pd_take_varint(&lists);
	return count;
}

/* By the format of the folders, which starts the lists of DWARF 5. That of the files is alike. */
static bool uses_debug_str(struct pd_cursor lists)
{
	for (u64 fields = pd_take(&lists, 1); fields--;) {
		u64 content = pd_take_varint(&lists), form = pd_take_varint(&lists);

		if (content == DW_LNCT_path)
			return form != DW_FORM_string && form != DW_FORM_line_strp;
	}
	return false;
}

/* Leaves @machine at the first opcode. The names of the files are libdw's to read. */
static bool read_header(struct machine *machine, struct pd_cursor section)
{
	u32 length = pd_take_u32(&section);
	bool is_64_bit = length == DWARF3_LENGTH_64_BIT;

	machine->program = take_part(&section, is_64_bit ? pd_take_u64(&section) : length);
	struct pd_cursor *unit = &machine->program;
	u64 version = pd_take(unit, 2);

	pd_take_bytes(unit, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
	struct pd_cursor header = take_part(unit, pd_take(unit, is_64_bit ? 8 : 4));

	machine->instruction_length = (u8)pd_take(&header, 1);
	pd_take_bytes(&header, version >= 4 ? 2 : 1); /* VLIW's operations, and default_is_stmt */
	machine->line_base = (int)pd_sign_extend(pd_take(&header, 1), 1);
	machine->line_range = (u8)pd_take(&header, 1);
	machine->opcode_base = (u8)pd_take(&header, 1);
	machine->operand_counts = pd_take_bytes(&header, (u64)machine->opcode_base - 1);
	machine->table->header_files = version < 5 ? count_files(header) : UINT32_MAX;
	machine->table->uses_debug_str = version >= 5 && uses_debug_str(header);
	return version >= 2 && version <= 5 && machine->line_range && !header.overrun;
}

static u32 start_of(const struct pd_line_table *table, size_t sequence)
{
	return sequence ? table->ends.items[sequence - 1] : 0;
}

static int by_address(const void *first, const void *second)
{
	const struct pd_line_row *a = first, *b = second;

	if (a->address != b->address)
		return PD_COMPARE(a->address, b->address);
	return a->line != b->line ? PD_COMPARE(a->line, b->line) : PD_COMPARE(a->file, b->file);
}

/* Compilers write rows in order, but perf copies them as a JIT gave them. */
static void sort_rows(struct pd_line_row *rows, size_t count)
{
	size_t ordered = 1;

	while (ordered < count && rows[ordered - 1].address <= rows[ordered].address)
		ordered++;
	if (ordered < count)
		qsort(rows, count, sizeof(*rows), by_address);
}

static void end_sequence(struct machine *machine)
{
	struct pd_line_table *table = machine->table;
	u32 sequence = (u32)table->ends.count, first = start_of(table, sequence);
	size_t count = table->rows.count - first;
	u64 end = machine->row.address;

	machine->row = FIRST_ROW;
	if (!count || pd_is_discarded(table->rows.items[first].address)) {
		table->rows.count = first;
		return;
	}
	struct pd_line_row *rows = &table->rows.items[first];

	sort_rows(rows, count);
	if (pd_push(&table->ends, (u32)table->rows.count, machine->job))
		pd_code_ranges_add_one(&table->sequences, rows[0].address,
				       PD_MAX(end, rows[count - 1].address), sequence,
				       machine->job);
}

/* Only perf does this, and it names no folder. */
static void add_file(struct machine *machine, struct pd_cursor operands)
{
	const char *name = (const char *)pd_take_text(&operands).data;

	if (pd_take_varint(&operands) || operands.overrun)
		name = NULL;
	(void)pd_push(&machine->table->added_files, name, machine->job);
}

static void run_extended(struct machine *machine)
{
	struct pd_cursor operation =
		take_part(&machine->program, pd_take_varint(&machine->program));
	u64 opcode = pd_take(&operation, 1);
	size_t size = pd_cursor_left(&operation);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(machine);
	else if (opcode == DW_LNE_set_address)
		machine->row.address = size == 4 || size == 8 ? pd_take(&operation, size) : 0;
	else if (opcode == DW_LNE_define_file)
		add_file(machine, operation);
}

static void advance(struct machine *machine, u64 instructions)
{
	machine->row.address += instructions * machine->instruction_length;
}

static void run_standard(struct machine *machine, u8 opcode)
{
	struct pd_cursor *program = &machine->program;

	switch (opcode) {
	case DW_LNS_advance_pc:
		advance(machine, pd_take_varint(program));
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (u64)(UINT8_MAX - machine->opcode_base) / machine->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->row.address += pd_take(program, 2);
		break;
	case DW_LNS_advance_line:
		machine->row.line += (u32)take_signed_varint(program);
		break;
	case DW_LNS_set_file:
		machine->row.file = (u32)pd_take_varint(program);
		break;
	default:
		for (u8 i = 0; i < machine->operand_counts.data[opcode - 1]; i++)
			pd_take_varint(program);
	}
}

/* Whether the opcode adds a row. */
static bool run(struct machine *machine, u8 opcode)
{
	if (opcode >= machine->opcode_base) {
		int step = opcode - machine->opcode_base;

		advance(machine, (u64)(step / machine->line_range));
		machine->row.line += (u32)(machine->line_base + step % machine->line_range);
		return true;
	}
	if (!opcode)
		run_extended(machine);
	else if (opcode != DW_LNS_copy)
		run_standard(machine, opcode);
	return opcode == DW_LNS_copy;
}

void pd_line_table_read(struct pd_line_table *table, struct pd_cursor program, struct pd_job *job)
{
	struct machine machine = { .table = table, .job = job, .row = FIRST_ROW };

	if (!read_header(&machine, program))
		return;
	while (machine.program.next < machine.program.end)
		if (run(&machine, *machine.program.next++) &&
		    !pd_push(&table->rows, machine.row, job))
			break;
	pd_code_ranges_seal(&table->sequences);
}

void pd_line_table_free(struct pd_line_table *table)
{
	pd_free(table->rows.items);
	pd_free(table->ends.items);
	pd_free(table->added_files.items);
	pd_free(table->sequences.items);
}

const struct pd_line_row *pd_line_table_row(const struct pd_line_table *table, u64 address)
{
	u32 sequence = pd_code_ranges_owner(&table->sequences, address);

	if (sequence == PD_NO_OWNER)
		return NULL;
	u32 low = start_of(table, sequence), high = table->ends.items[sequence];

	while (high - low > 1) {
		u32 middle = low + (high - low) / 2;

		if (table->rows.items[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &table->rows.items[low];
}
