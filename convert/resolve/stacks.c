#include "convert/resolve/stacks.h"

#include "convert/resolve/unwind/link_register.h"

#include <inttypes.h>

/* A callchain as far as it has been read. */
struct chain {
	struct pd_stack_resolver *stacks;
	const struct pd_thread *thread;
	size_t user_depth, user_limit;	     /* in addresses */
	const struct pd_raw_sample *to_mend; /* NULL unless the link register needs seeing to */
	bool is_deferred, is_in_doubt;
};

void pd_stack_resolver_init(struct pd_stack_resolver *stacks, struct pd_address_cache *addresses,
			    struct pd_dsos *dsos)
{
	*stacks = (struct pd_stack_resolver){
		.addresses = addresses,
		.capture = dsos->capture,
		.dsos = dsos,
		.unwinder = { .capture = dsos->capture,
			      .addresses = addresses,
			      .rules.dsos = dsos },
		.lines.dsos = dsos,
		.unwinds = !dsos->options.no_symbols,
		.with_inlines = dsos->options.inlines,
		.with_lines = dsos->options.source_lines,
	};
}

void pd_stack_resolver_free(struct pd_stack_resolver *stacks)
{
	pd_unwinder_free(&stacks->unwinder);
	pd_lines_free(&stacks->lines);
	pd_free(stacks->frames.items);
}

void pd_resolve_source_line(struct pd_stack_resolver *stacks, struct pd_frame *frame)
{
	frame->source = pd_location_source(pd_lines_find(&stacks->lines, frame, false), 0);
}

/* Adds the functions that were inlined at @frame's address, and then @frame itself. */
static void add_with_location(struct pd_stack_resolver *stacks, struct pd_frame frame)
{
	const struct pd_location *location = pd_lines_find(&stacks->lines, &frame, !frame.is_exact);
	u32 depth = location && stacks->with_inlines ? location->depth : 1;

	for (u32 level = 0; level < depth; level++) {
		struct pd_frame added = frame;

		added.source = stacks->with_lines ? pd_location_source(location, level) : NULL;
		added.inlined = level + 1 < depth;
		if (added.inlined) {
			added.symbol = location->levels[level].symbol;
			added.symbol_offset = 0;
		}
		if (!pd_push(&stacks->frames, added, stacks->capture->job))
			return;
	}
}

static PD_ALWAYS_INLINE void add_address(struct chain *chain, enum pd_cpumode cpumode, u64 address,
					 bool is_return_address)
{
	struct pd_stack_resolver *stacks = chain->stacks;

	chain->user_depth += cpumode == PD_CPUMODE_USER;
	if (!pd_reserve(&stacks->frames, stacks->frames.count + 1, stacks->capture->job))
		return;
	struct pd_frame *frame = &stacks->frames.items[stacks->frames.count];

	pd_locate_into(stacks->addresses, chain->thread, cpumode, address, frame);
	frame->is_exact = !is_return_address;
	/* The kernel's chains also hold interrupted addresses, which can start a function. */
	if (!frame->symbol_offset && is_return_address && cpumode == PD_CPUMODE_USER)
		pd_name_final_call(&stacks->unwinder, chain->thread, frame);
	if (stacks->with_inlines || stacks->with_lines)
		add_with_location(stacks, *frame);
	else
		stacks->frames.count++;
}

static enum pd_cpumode cpumode_after(u64 marker)
{
	switch (marker) {
	case PD_CONTEXT_HYPERVISOR:
		return PD_CPUMODE_HYPERVISOR;
	case PD_CONTEXT_KERNEL:
		return PD_CPUMODE_KERNEL;
	case PD_CONTEXT_USER:
	case PD_CONTEXT_USER_DEFERRED:
		return PD_CPUMODE_USER;
	case PD_CONTEXT_GUEST_KERNEL:
		return PD_CPUMODE_GUEST_KERNEL;
	case PD_CONTEXT_GUEST_USER:
		return PD_CPUMODE_GUEST_USER;
	default:
		return PD_CPUMODE_UNKNOWN;
	}
}

/* Adds a context's first entries, from @at, as pd_mend_link() says. Returns how many it took. */
static size_t add_with_link(struct chain *chain, enum pd_cpumode cpumode, struct pd_words entries,
			    size_t at)
{
	u64 addresses[3] = { 0 };
	size_t count = 0;

	for (; count < PD_COUNT(addresses) && at + count < entries.count &&
	       pd_word(entries, at + count) < PD_CONTEXT_FIRST;
	     count++)
		addresses[count] = pd_word(entries, at + count);
	struct pd_link_mend mend = pd_mend_link(&chain->stacks->unwinder, chain->thread,
						chain->to_mend, cpumode, addresses, count);

	add_address(chain, cpumode, addresses[0], false);
	if (mend.insert)
		add_address(chain, cpumode, mend.insert, true);
	if (count > 1 && !mend.drop_second)
		add_address(chain, cpumode, addresses[1], true);
	if (count > 2 && !mend.drop_third)
		add_address(chain, cpumode, addresses[2], true);
	chain->is_in_doubt |= mend.is_in_doubt;
	return count;
}

/* The first address after a marker is where that context stopped; the rest are return addresses. */
static void add_entries(struct chain *chain, struct pd_words entries, size_t first)
{
	enum pd_cpumode cpumode = PD_CPUMODE_USER;
	bool is_return_address = first;

	for (size_t i = first; i < entries.count && chain->user_depth < chain->user_limit; i++) {
		u64 address = pd_word(entries, i);

		if (address < PD_CONTEXT_FIRST) {
			if (chain->to_mend && !is_return_address)
				i += add_with_link(chain, cpumode, entries, i) - 1;
			else
				add_address(chain, cpumode, address, is_return_address);
			is_return_address = true;
			continue;
		}
		cpumode = cpumode_after(address);
		is_return_address = false;
		chain->is_deferred |= address == PD_CONTEXT_USER_DEFERRED;
		i += address == PD_CONTEXT_USER_DEFERRED;
	}
}

static bool has_branch_call_stack(const struct pd_resolving *work)
{
	return (work->raw->attr->branch_sample_type & PD_BRANCH_CALL_STACK) &&
	       pd_branch_count(work->raw);
}

/*
 * The hardware's calls replace the user frames that the kernel guessed at. They are of the moment
 * of the sampled address, while the kernel's chain is of the interrupt, which may have come later.
 */
static void add_branch_call_stack(struct chain *chain, const struct pd_resolving *work)
{
	if (work->sample->frame.cpumode == PD_CPUMODE_USER &&
	    (work->sample->recorded & PD_SAMPLE_IP)) {
		add_address(chain, PD_CPUMODE_USER, work->raw->ip, false);
	} else {
		chain->user_limit = 1;
		add_entries(chain, work->raw->callchain, 0);
	}
	if (!chain->user_depth)
		add_address(chain, PD_CPUMODE_USER, pd_branch_at(work->raw, 0).to, false);
	for (size_t i = 0; i < pd_branch_count(work->raw); i++)
		add_address(chain, PD_CPUMODE_USER, pd_branch_at(work->raw, i).from, false);
}

/* A kernel thread has no user registers, and a guest's are not the ones that were taken. */
static bool has_stack_dump(const struct pd_resolving *work)
{
	return (work->sample->recorded & PD_SAMPLE_STACK_USER) && work->raw->regs_user.abi &&
	       (work->sample->frame.cpumode == PD_CPUMODE_USER ||
		work->sample->frame.cpumode == PD_CPUMODE_KERNEL);
}

/* Where the capture does not tell, the first program that is found does. */
static const struct pd_arch *find_arch(struct pd_stack_resolver *stacks)
{
	struct pd_capture *capture = stacks->capture;
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	if (arch || pd_header_names_arch(&capture->header) || !stacks->unwinds)
		return arch;
	while (!arch && stacks->dsos_tried < capture->dsos.count) {
		struct pd_dso *dso = capture->dsos.items[stacks->dsos_tried++];
		const struct pd_dso_data *dso_data = pd_dso_data_of(dso);
		PD_SCOPED(pd_elf_close) struct pd_elf_file file = { 0 };

		if (dso->kind != PD_DSO_FILE || !dso_data->code_length)
			continue;
		pd_dsos_load(stacks->dsos, dso);
		if (dso_data->code_file &&
		    pd_elf_open(&file, dso_data->code_file->text, capture->job))
			arch = pd_arch_of_elf_machine(file.header.e_machine);
	}
	capture->elf_machine_of_files = arch ? arch->elf_machine : 0;
	return arch;
}

/* Embedding drops the stack dumps that it has unwound, but keeps the registers taken for them. */
static bool was_unwound(const struct pd_stack_resolver *stacks, const struct pd_attr *attr)
{
	return (attr->sample_regs_user & PD_BIT(stacks->unwinder.arch->unwinding->sp)) &&
	       pd_header_feature(&stacks->capture->header, PD_FEATURE_PDCONV_SYMBOLS);
}

/* A chain that pdconv wrote ends with a marker, unless the first release wrote it. */
static bool needs_link_mended(const struct pd_stack_resolver *stacks,
			      const struct pd_raw_sample *raw)
{
	struct pd_words entries = raw->callchain;

	return stacks->unwinds && pd_records_link_register(stacks->unwinder.arch) &&
	       entries.count && pd_word(entries, entries.count - 1) != PD_CONTEXT_USER &&
	       !was_unwound(stacks, raw->attr);
}

static void add_unwound_stack(struct chain *chain, const struct pd_resolving *work)
{
	struct pd_stack_counts *counts = &chain->stacks->capture->totals.stacks;
	struct pd_unwound unwound =
		pd_unwind(&chain->stacks->unwinder, chain->thread, work->raw, &work->sample->frame);

	counts->ends[unwound.end]++;
	counts->by_frame_pointer += unwound.has_guesses;
	chain->to_mend = NULL;
	add_entries(chain, unwound.chain, 0);
}

static void add_recorded_stack(struct chain *chain, const struct pd_resolving *work)
{
	struct pd_stack_resolver *stacks = chain->stacks;
	struct pd_stack_counts *counts = &stacks->capture->totals.stacks;

	if (has_branch_call_stack(work)) {
		add_branch_call_stack(chain, work);
		return;
	}
	if (!stacks->unwinder.arch)
		stacks->unwinder.arch = find_arch(stacks);
	chain->to_mend = needs_link_mended(stacks, work->raw) ? work->raw : NULL;
	add_entries(chain, work->raw->callchain, 0);
	if (work->user_chain) {
		counts->ends[PD_STACK_COMPLETE]++;
		add_entries(chain, *work->user_chain, chain->user_depth);
	} else if (stacks->unwinds && !chain->user_depth && has_stack_dump(work)) {
		add_unwound_stack(chain, work);
	} else if (chain->is_deferred) {
		counts->ends[PD_STACK_NO_DEFERRED]++;
	}
	stacks->doubtful_links += chain->is_in_doubt;
}

void pd_resolve_callchain(struct pd_stack_resolver *stacks, const struct pd_resolving *work)
{
	struct chain chain = { .stacks = stacks, .thread = work->thread, .user_limit = SIZE_MAX };
	struct pd_sample *sample = work->sample;

	stacks->frames.count = 0;
	if (sample->recorded & PD_SAMPLE_CALLCHAIN)
		add_recorded_stack(&chain, work);
	if (!stacks->frames.count && (sample->recorded & PD_SAMPLE_IP))
		add_address(&chain, sample->frame.cpumode, sample->frame.ip, false);
	size_t size = stacks->frames.count * sizeof(struct pd_frame);
	void *kept = size ? pd_batch_alloc(work->batch, size) : NULL;

	/* The other thread had that memory last, so fetch what the next few chains will take. */
	if (kept)
		pd_prefetch((char *)kept + 2048, size, 1);
	sample->frames = kept ? memcpy(kept, stacks->frames.items, size) : NULL;
	sample->depth = kept ? (u32)stacks->frames.count : 0;
}

void pd_resolve_branches(struct pd_stack_resolver *stacks, const struct pd_resolving *work,
			 unsigned parts, struct pd_sample_details *details)
{
	size_t count = pd_branch_count(work->raw);
	struct pd_branch *branches = pd_batch_alloc(work->batch, count * sizeof(*branches));
	bool is_timed = false;

	if (!branches)
		return;
	for (size_t i = 0; i < count; i++) {
		struct pd_branch *branch = &branches[i];

		*branch = (struct pd_branch){ .raw = pd_branch_at(work->raw, i) };
		pd_locate_either(stacks->addresses, work->thread, PD_CPUMODE_USER, branch->raw.from,
				 &branch->from);
		pd_locate_either(stacks->addresses, work->thread, PD_CPUMODE_USER, branch->raw.to,
				 &branch->to);
		branch->counters =
			details->has_branch_counters ? pd_word(work->raw->branch_counters, i) : 0;
		is_timed |= branch->raw.cycles != 0;
	}
	for (size_t i = 0; (parts & PD_PART_ALL_LINES) && i < count; i++) {
		pd_resolve_source_line(stacks, &branches[i].from);
		pd_resolve_source_line(stacks, &branches[i].to);
	}
	for (size_t i = 0; (parts & PD_PART_CODE) && is_timed && i < count; i++) {
		branches[i].from_code = pd_dsos_instruction_sizes(stacks->dsos, &branches[i].from);
		branches[i].to_code = pd_dsos_instruction_sizes(stacks->dsos, &branches[i].to);
	}
	details->branches = branches;
	details->branch_count = count;
}

static void warn_of_unfinished_stacks(struct pd_capture *capture)
{
	const u64 *ends = capture->totals.stacks.ends;
	enum pd_stack_end commonest = PD_STACK_COMPLETE + 1;
	u64 unfinished = 0;

	for (enum pd_stack_end end = commonest; end < PD_STACK_END_COUNT; end++) {
		unfinished += ends[end];
		commonest = ends[end] > ends[commonest] ? end : commonest;
	}
	u64 all = unfinished + ends[PD_STACK_COMPLETE];

	/* Nearly every capture has a few, from the start and end of its processes. */
	if (unfinished > all / 100)
		pd_capture_warn(capture,
				"%" PRIu64 " of %" PRIu64 " user stacks stop short; %" PRIu64
				" of them %s",
				unfinished, all, ends[commonest], pd_stack_end_text(commonest));
}

static void warn_of_doubtful_links(const struct pd_stack_resolver *stacks)
{
	struct pd_capture *capture = stacks->capture;

	if (stacks->doubtful_links > capture->totals.samples / 100)
		pd_capture_warn(capture,
				"in %" PRIu64 " of %" PRIu64
				" stacks the innermost function's caller may be %s, "
				"which only that function's file can tell ('pdconv info' lists the "
				"missing files)",
				stacks->doubtful_links, capture->totals.samples,
				stacks->unwinder.arch->unwinding->recorded_link == PD_LINK_IN_CHAIN
					? "wrong"
					: "missing");
}

void pd_stack_resolver_finish(struct pd_stack_resolver *stacks)
{
	warn_of_doubtful_links(stacks);
	warn_of_unfinished_stacks(stacks->capture);
	pd_lines_finish(&stacks->lines);
}
