#include "format/layout/bpf.h"

/* struct bpf_prog_info has grown by appending; these are the offsets of what we must know. */
enum {
	XLATED_PROG_LEN = 20,
	XLATED_PROG_INSNS = 32,
	NR_MAP_IDS = 52,
	MAP_IDS = 56,
	GPL_COMPATIBLE = 84,
	NR_JITED_KSYMS = 104,
	NR_JITED_FUNC_LENS = 108,
	JITED_KSYMS = 112,
	JITED_FUNC_LENS = 120,
	FUNC_INFO_REC_SIZE = 132,
	FUNC_INFO = 136,
	NR_FUNC_INFO = 144,
	NR_LINE_INFO = 148,
	LINE_INFO = 152,
	JITED_LINE_INFO = 160,
	NR_JITED_LINE_INFO = 168,
	LINE_INFO_REC_SIZE = 172,
	JITED_LINE_INFO_REC_SIZE = 176,
	KNOWN_INFO_SIZE = 228,
};

/* Its fields, in runs of one width. The tag and the name are bytes. */
static const struct {
	u8 width, count;
} info_runs[] = { { 4, 2 },  { 1, 8 }, { 4, 2 }, { 8, 3 }, { 4, 2 }, { 8, 1 },
		  { 1, 16 }, { 4, 2 }, { 8, 2 }, { 4, 2 }, { 8, 2 }, { 4, 2 },
		  { 8, 1 },  { 4, 2 }, { 8, 2 }, { 4, 4 }, { 8, 4 }, { 4, 3 } };

struct program {
	u64 fields[KNOWN_INFO_SIZE / 4]; /* by offset / 4 */
	u64 arrays, data_size;
};

/* An array in the data that follows the info. Machine code and tags are bytes, and not listed. */
struct array {
	u8 bit;			/* in program.arrays */
	u8 offset_at, count_at; /* fields of the info */
	u8 size_at;		/* likewise, or 0 if each element is one word */
	u8 word_size;
};

/* In the order in which perf stores them. */
static const struct array arrays[] = {
	{ 1, XLATED_PROG_INSNS, XLATED_PROG_LEN, 0, 1 },
	{ 2, MAP_IDS, NR_MAP_IDS, 0, 4 },
	{ 3, JITED_KSYMS, NR_JITED_KSYMS, 0, 8 },
	{ 4, JITED_FUNC_LENS, NR_JITED_FUNC_LENS, 0, 4 },
	{ 5, FUNC_INFO, NR_FUNC_INFO, FUNC_INFO_REC_SIZE, 4 },
	{ 6, LINE_INFO, NR_LINE_INFO, LINE_INFO_REC_SIZE, 4 },
	{ 7, JITED_LINE_INFO, NR_JITED_LINE_INFO, JITED_LINE_INFO_REC_SIZE, 8 },
};

static void describe_info(struct pd_walk *walk, struct program *program, u32 size)
{
	static const struct pd_bitfield flags[] = { { "gpl_compatible", 1 },
						    { "reserved", 31 },
						    { 0 } };
	u32 at = 0;

	for (size_t run = 0; run < PD_COUNT(info_runs); run++)
		for (u32 i = 0, width = info_runs[run].width; i < info_runs[run].count && at < size;
		     i++, at += width)
			program->fields[at / 4] =
				at == GPL_COMPATIBLE
					? pd_walk_bitfields(walk, "flags", width, flags, 0)
					: pd_walk_number(walk, PD_ITEM_UNSIGNED, "info", width, 0);
	/* Of later fields we know only that zeros suit either order. */
	while (at < size && !pd_walk_u8(walk, "info", NULL) && !walk->misfit)
		at++;
	if (at != size)
		pd_walk_misfit(walk, "info");
}

static void describe_instructions(struct pd_walk *walk, u64 count)
{
	static const struct pd_bitfield registers[] = { { "dst_reg", 4 }, { "src_reg", 4 }, { 0 } };

	pd_walk_list(walk, "instructions", count) {
		pd_walk_u8(walk, "code", NULL);
		pd_walk_bitfields(walk, "registers", 1, registers, 0);
		pd_walk_u16(walk, "off", NULL);
		pd_walk_u32(walk, "imm", NULL);
	}
}

static void describe_arrays(struct pd_walk *walk, const struct program *program)
{
	u64 at = 0;

	for (const struct array *array = arrays; array < arrays + PD_COUNT(arrays); array++) {
		bool is_code = array->offset_at == XLATED_PROG_INSNS;
		u64 start = program->fields[array->offset_at / 4],
		    unit = is_code ? 8 : array->word_size;
		u64 size =
			program->fields[array->count_at / 4] *
			(array->size_at ? program->fields[array->size_at / 4] : array->word_size);

		if (!(program->arrays & PD_BIT(array->bit)) || !size)
			continue;
		if (start < at || start > program->data_size || size > program->data_size - start ||
		    size % unit) {
			pd_walk_misfit(walk, "data");
			return;
		}
		pd_walk_span(walk, PD_ITEM_BYTES, "data", start - at, NULL);
		if (is_code)
			describe_instructions(walk, size / unit);
		else
			pd_walk_numbers(walk, PD_ITEM_UNSIGNED, "data", array->word_size,
					size / unit);
		at = start + size;
	}
	pd_walk_span(walk, PD_ITEM_BYTES, "data", program->data_size - at, NULL);
}

void pd_describe_bpf_programs(struct pd_walk *walk)
{
	pd_walk_list(walk, "programs", pd_walk_length(walk, "programs", 4, 0)) {
		struct program program = { 0 };
		u32 info_size = pd_walk_u32(walk, "info_len", NULL);

		program.data_size = pd_walk_u32(walk, "data_len", NULL);
		program.arrays = pd_walk_u64(walk, "arrays", NULL);
		describe_info(walk, &program, info_size);
		describe_arrays(walk, &program);
	}
}

/* BTF says its own byte order, and libbpf reads both. */
void pd_describe_bpf_btfs(struct pd_walk *walk)
{
	pd_walk_list(walk, "btfs", pd_walk_length(walk, "btfs", 4, 0)) {
		pd_walk_u32(walk, "id", NULL);
		pd_walk_span(walk, PD_ITEM_BYTES, "data", pd_walk_length(walk, "data", 4, 0), NULL);
	}
}
