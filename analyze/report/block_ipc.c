/* IPC from branch stacks: each entry says how many cycles the block before its branch took. */
#include "analyze/report/analyzer.h"

#include "analyze/report/blocks.h"
#include "arch/arch.h"

#include <inttypes.h>

/* Each run of a block is timed by the hardware, so few are enough. */
#define ENOUGH_RUNS 10

/* Its cost is cycles, and its samples are runs of blocks. */
struct block_row {
	struct pd_row base;
	u64 instructions;
	u64 covered, coverable; /* instructions in its blocks, and in their symbols */
	bool is_partly_decoded;
	u16 min_cycles, max_cycles;
	const struct pd_block *block; /* the first */
};

/* A block that ran in a row. */
struct use {
	struct block_row *row;
	const struct pd_block *block;
};

struct block_ipc {
	struct pd_blocks blocks;
	PD_VECTOR(struct use) uses;
	struct pd_hash is_used; /* by row and block */
	u64 timed, uncounted;	/* runs */
};

/* With a filter on their type, there are branches between those that were recorded. */
static bool records_all_branches(const struct pd_attr *attr)
{
	return (attr->sample_type & PD_SAMPLE_BRANCH_STACK) &&
	       (attr->branch_sample_type & PD_BRANCH_ANY) &&
	       !(attr->branch_sample_type & PD_BRANCH_CALL_STACK);
}

static const char *lacks(const struct pd_report_options *options, const struct pd_capture *capture)
{
	pd_for_each(event, &capture->header.events)
		if (records_all_branches(&(*event)->attr))
			return NULL;
	return "it has no stacks of all taken branches; record with 'perf record -b'";
}

static bool begin(struct pd_report *report)
{
	struct block_ipc *ipc = report->state;
	struct pd_keys *keys = &report->hists.keys;

	ipc->blocks.job = report->capture->job;
	return pd_keys_find(keys, "block") < 0 || pd_keys_add(keys, "dso,symbol");
}

static bool count_run(struct pd_report *report, struct block_row *row, const struct pd_block *block,
		      u16 cycles)
{
	struct block_ipc *ipc = report->state;
	struct pd_job *job = report->capture->job;
	struct pd_hash_entry *entry =
		pd_hash_add(&ipc->is_used, (uintptr_t)row, (uintptr_t)block, job);
	struct use use = { row, block };

	row->min_cycles = row->block ? PD_MIN(row->min_cycles, cycles) : cycles;
	row->max_cycles = PD_MAX(row->max_cycles, cycles);
	row->block = row->block ? row->block : block;
	row->instructions += block->count;
	pd_row_count(&row->base, cycles);
	return entry && (entry->number++ || pd_push(&ipc->uses, use, job));
}

static bool add_run(struct pd_report *report, const struct pd_sample *sample,
		    const struct pd_branch *ending)
{
	const struct pd_frame *start = &ending[1].to;
	struct block_ipc *ipc = report->state;
	const struct pd_frame *end = &ending->from;
	const struct pd_block *block = NULL;

	ipc->timed++;
	if (pd_is_block(start, end))
		block = pd_blocks_find(&ipc->blocks, &ending[1], end);
	if (!block || !block->count) {
		ipc->uncounted++;
		return !pd_failed(report->capture->job);
	}
	struct pd_site site = { .sample = sample, .frame = start, .branch = ending };
	struct block_row *row = pd_hists_row(&report->hists, sample->event->index, &site);

	return row && count_run(report, row, block, ending->raw.cycles) &&
	       count_run(report, pd_hists_total(&report->hists, &row->base), block,
			 ending->raw.cycles);
}

static bool is_same_branch(const struct pd_branch *first, const struct pd_branch *second)
{
	return first->raw.from == second->raw.from && first->raw.to == second->raw.to;
}

/*
 * Skylake may record its newest branch twice, and the code between the two never ran straight
 * through. A loop of one block repeats a branch too, but then more than once.
 */
static bool is_newest_doubled(const struct pd_sample_details *details)
{
	const struct pd_branch *branches = details->branches;

	return details->branch_count > 2 && is_same_branch(&branches[0], &branches[1]) &&
	       !is_same_branch(&branches[1], &branches[2]);
}

static bool add_sample(struct pd_report *report, const struct pd_sample *sample)
{
	/* The members of a group all have their leader's stack. */
	if (sample->event != sample->sampled_event || !records_all_branches(&sample->event->attr))
		return true;
	for (size_t i = is_newest_doubled(sample->details); i + 1 < sample->details->branch_count;
	     i++)
		if (sample->details->branches[i].raw.cycles &&
		    !add_run(report, sample, &sample->details->branches[i]))
			return false;
	return true;
}

static int compare_uses(const void *first_address, const void *second_address)
{
	const struct use *first = first_address, *second = second_address;

	if (first->row != second->row)
		return PD_COMPARE((uintptr_t)first->row, (uintptr_t)second->row);
	if (first->block->listing != second->block->listing)
		return PD_COMPARE(first->block->listing->id, second->block->listing->id);
	return PD_COMPARE(first->block->first, second->block->first);
}

/* Blocks overlap, so each adds only what lies past those before it. */
static void measure_coverage(struct block_ipc *ipc)
{
	u32 reached = 0;

	if (ipc->uses.count)
		qsort(ipc->uses.items, ipc->uses.count, sizeof(struct use), compare_uses);
	pd_for_each(use, &ipc->uses) {
		const struct pd_listing *listing = use->block->listing;
		u32 end = use->block->first + use->block->count;

		if (use == ipc->uses.items || use[-1].row != use->row ||
		    use[-1].block->listing != listing) {
			use->row->coverable += listing->count;
			use->row->is_partly_decoded |= !listing->is_whole;
			reached = 0;
		}
		if (end > reached)
			use->row->covered += end - PD_MAX(reached, use->block->first);
		reached = PD_MAX(reached, end);
	}
}

static void fill(const struct pd_report *report, const void *row_address, const void *total,
		 struct pd_value *cells)
{
	const struct block_row *row = row_address;

	*cells++ = pd_percent(row->base.cost, ((const struct pd_row *)total)->cost);
	*cells++ = pd_unsigned(row->instructions);
	*cells++ = pd_unsigned(row->base.cost);
	*cells++ = pd_ratio((double)row->instructions, (double)row->base.cost);
	*cells++ = row->is_partly_decoded ? PD_NO_VALUE : pd_percent(row->covered, row->coverable);
	*cells++ = pd_unsigned(row->base.samples);
	*cells++ = pd_boolean(row->base.samples < ENOUGH_RUNS);
	*cells++ = pd_unsigned(row->min_cycles);
	*cells++ = pd_ratio((double)row->base.cost, (double)row->base.samples);
	*cells++ = pd_unsigned(row->max_cycles);
	*cells++ = pd_hex(row->block->start);
	*cells = pd_hex(row->block->end);
}

static const struct pd_name *describe(const struct pd_report *report, const void *total_address)
{
	const struct block_row *total = total_address;

	return pd_describe_ipc(report->capture, total->instructions, total->base.cost,
			       pd_intern_text(report->capture->job, "branches"));
}

static bool tabulate(struct pd_report *report)
{
	struct pd_column columns[] = {
		{ "overhead", "Overhead", PD_COLUMN_SHARE },
		{ "instructions", "Instructions", PD_COLUMN_COUNT },
		{ "cycles", "Cycles", PD_COLUMN_COUNT },
		{ "ipc", "IPC", PD_COLUMN_DECIMAL },
		{ "coverage", "Coverage", PD_COLUMN_PERCENT },
		{ "samples", "Runs", PD_COLUMN_COUNT },
		{ "few_samples", "Too few", PD_COLUMN_FLAG },
		{ "min_cycles", "Min", PD_COLUMN_DECIMAL },
		{ "mean_cycles", "Mean", PD_COLUMN_DECIMAL },
		{ "max_cycles", "Max", PD_COLUMN_DECIMAL },
		{ 0 },
	};
	static const struct pd_column ends[] = { { .name = "start" }, { .name = "end" }, { 0 } };
	const size_t first_about_blocks = 7;
	bool is_by_block = pd_keys_find(&report->hists.keys, "block") >= 0;

	if (!is_by_block)
		columns[first_about_blocks].name = NULL;
	return pd_report_tabulate(report,
				  &(struct pd_measures){ { columns, is_by_block ? ends : NULL },
							 fill,
							 .describe = describe });
}

static const char *why_none_was_counted(const struct pd_capture *capture)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);
	const char *lack = arch ? pd_instruction_decoder_lack(arch->elf_machine) : NULL;

	return lack ? lack
		    : "counting instructions needs the recorded binaries, with their symbols; "
		      "pass --symfs DIR, or --vmlinux FILE for the kernel";
}

static bool finish(struct pd_report *report)
{
	struct block_ipc *ipc = report->state;

	if (!ipc->timed && report->capture->totals.samples)
		return pd_report_give_up(
			report, "its branch stacks have no cycle counts; record with 'perf "
				"record -b' on a CPU that times branches, or with \"perf "
				"record -e '{cycles,instructions}:S'\"");
	if (ipc->timed && ipc->uncounted == ipc->timed)
		return pd_report_give_up(report, why_none_was_counted(report->capture));
	if (ipc->uncounted)
		pd_capture_warn(report->capture,
				"IPC leaves out %" PRIu64 " of %" PRIu64 " timed blocks, which do "
				"not lie within one function whose code is at hand",
				ipc->uncounted, ipc->timed);
	measure_coverage(ipc);
	return pd_document_add_fact(report->document, NULL, "ipc_method",
				    pd_text_value("branches")) &&
	       tabulate(report);
}

static void release(void *state)
{
	struct block_ipc *ipc = state;

	pd_blocks_free(&ipc->blocks);
	pd_free(ipc->uses.items);
	pd_hash_free(&ipc->is_used);
}

const struct pd_analyzer pd_block_ipc_analyzer = {
	.name = "ipc",
	.default_keys = "dso,symbol",
	.rows = PD_OF_BLOCK,
	.parts = PD_PART_BRANCHES | PD_PART_CODE,
	.state_size = sizeof(struct block_ipc),
	.row_size = sizeof(struct block_row),
	.lacks = lacks,
	.begin = begin,
	.sample = add_sample,
	.finish = finish,
	.release = release,
};
