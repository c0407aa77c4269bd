/* The samples of a trace that shows every instruction: blocks, periods, cycles and branches. */
#include "convert/resolve/itrace/sampler.h"
#include "format/base/index.h"

#define BRANCH_SIZE (PD_BRANCH_WORDS * sizeof(u64))

struct pd_traced_thread {
	s32 tid, cpu;
	struct pd_call_stack stack;
	struct pd_countdown countdown;
	/* Twice as many as are wanted, filled from the end, so that they seldom have to move. */
	u8 *branches;
	size_t newest_branch, branch_count;
};

/* One step on its way. */
struct work {
	struct pd_sampler *sampler;
	struct pd_countdown *countdown; /* as in perf, that of whoever had the buffer */
	struct pd_step *step;
	struct pd_batch *batch;
	struct pd_traced_thread *traced;
	const struct pd_thread *thread;
};

/* Each CPU has an idle thread of its own, and may run an unknown one. */
static struct pd_traced_thread *traced_thread(struct pd_sampler *sampler, struct pd_stream *stream,
					      const struct pd_step *step)
{
	struct pd_capture *capture = sampler->trace->capture;
	struct pd_traced_thread *traced = stream->thread;
	s32 cpu = step->tid > 0 ? 0 : step->cpu;

	if (traced && traced->tid == step->tid && traced->cpu == cpu)
		return traced;
	traced = pd_find_or_alloc(&sampler->threads, (u32)step->tid, (u32)cpu, &capture->arena,
				  sizeof(*traced), capture->job);
	if (traced) {
		traced->tid = step->tid;
		traced->cpu = cpu;
	}
	return stream->thread = traced;
}

static void clear_thread(struct pd_traced_thread *traced)
{
	pd_free(traced->stack.callers.items);
	pd_free(traced->branches);
	*traced = (struct pd_traced_thread){ .tid = traced->tid,
					     .cpu = traced->cpu,
					     .countdown = traced->countdown };
}

void pd_sampler_forget_thread(struct pd_sampler *sampler, s32 tid)
{
	struct pd_traced_thread *traced = pd_hash_get(&sampler->threads, (u32)tid, 0);

	if (traced)
		clear_thread(traced);
}

void pd_sampler_free(struct pd_sampler *sampler)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&sampler->threads, entry));)
		clear_thread(entry->pointer);
	pd_hash_free(&sampler->threads);
	pd_hash_free(&sampler->cycle_rates.by_symbol);
}

static inline const struct pd_frame *locate(const struct work *work, u64 ip)
{
	return pd_locate(work->sampler->addresses, work->thread, work->step->cpumode, ip);
}

static u8 measure(const struct work *work, u64 ip)
{
	struct pd_sideband *sideband = &work->sampler->trace->sideband;
	const struct pd_maps *maps =
		pd_sideband_view(sideband, work->step->pid, work->step->when).maps;
	u8 bytes[PD_LONGEST_INSTRUCTION];
	struct pd_span code = { bytes, 0 };

	for (struct pd_span more; code.size < sizeof(bytes) &&
				  (more = pd_sideband_code(sideband, maps, ip + code.size)).size;) {
		size_t size = PD_MIN(more.size, sizeof(bytes) - code.size);

		memcpy(bytes + code.size, more.data, size);
		code.size += size;
	}
	return pd_decode_instruction(code, work->step->isa).size;
}

static u8 instruction_size(const struct work *work, u64 ip)
{
	if (work->step->isa == PD_ISA_A64 || work->step->isa == PD_ISA_A32)
		return 4;
	const struct pd_frame *frame = locate(work, ip);
	struct pd_known_size *known = &work->sampler->sizes[ip % PD_COUNT(work->sampler->sizes)];

	if (!known->size || known->dso != frame->dso || known->offset != frame->offset ||
	    known->isa != work->step->isa)
		*known = (struct pd_known_size){ .dso = frame->dso,
						 .offset = frame->offset,
						 .isa = work->step->isa,
						 .size = measure(work, ip) };
	return known->size;
}

static u64 last_instruction(const struct pd_step *step)
{
	return step->ip + step->block.size - step->block.last_size;
}

/* Some instructions at the start of a block. */
struct part {
	u32 count, size;
	u64 last_ip;
};

static struct part whole_of(const struct pd_step *step)
{
	return (struct part){ step->block.count, step->block.size, last_instruction(step) };
}

/* No more than @most instructions, and if @in_one_function only those of the first's. */
static PD_RARE struct part walk(const struct work *work, u64 most, bool in_one_function)
{
	const struct pd_step *step = work->step;
	const struct pd_symbol *symbol = locate(work, step->ip)->symbol;
	struct part part = { 0 };

	do {
		part.last_ip = step->ip + part.size;
		part.size += instruction_size(work, part.last_ip);
		part.count++;
		if (part.count == step->block.count || part.size >= step->block.size)
			return whole_of(step);
	} while (part.count < most &&
		 (!in_one_function || locate(work, step->ip + part.size)->symbol == symbol));
	return part;
}

static inline bool is_in_one_function(const struct work *work)
{
	const struct pd_step *step = work->step;
	const struct pd_frame *near =
		&pd_range_at(work->sampler->addresses, work->thread, step->cpumode, step->ip)
			 ->first;

	if (near->symbol)
		return near->symbol_offset + (step->ip - near->ip) + step->block.size <=
		       near->symbol->size;
	return !locate(work, last_instruction(step))->symbol;
}

/* As far as the next sample of a period, or the end of a function. */
static inline struct part next_part(const struct work *work)
{
	const struct pd_itrace_spec *spec = &work->sampler->spec;
	bool counts_down = spec->period && !spec->period_is_time;
	u64 most = counts_down ? spec->period - work->countdown->unsampled : UINT64_MAX;
	bool is_in_one = is_in_one_function(work);

	if (is_in_one && most >= work->step->block.count)
		return whole_of(work->step);
	return walk(work, most, !is_in_one);
}

static inline void add_sample(const struct work *work, enum pd_decoded_event kind, u64 ip,
			      u64 period)
{
	struct pd_sampler *sampler = work->sampler;
	const struct pd_traced_thread *traced = work->traced;

	sampler->raw.ip = ip;
	sampler->raw.period = period;
	if (sampler->follows_calls)
		sampler->raw.callchain =
			pd_call_stack_chain(&traced->stack, ip, work->step->cpumode,
					    sampler->spec.callchain_depth, sampler->chain);
	if (sampler->spec.last_branches)
		sampler->raw.branches = pd_branch_words(
			traced->branches ? traced->branches + traced->newest_branch * BRANCH_SIZE
					 : NULL,
			kind == PD_DECODED_INSTRUCTIONS ? traced->branch_count : 0);
	pd_sampler_add(sampler, kind, work->step, work->batch);
}

static inline void sample_instructions(const struct work *work, struct part part)
{
	const struct pd_itrace_spec *spec = &work->sampler->spec;
	struct pd_countdown *countdown = work->countdown;
	const struct pd_step *step = work->step;
	u64 count = countdown->unsampled += part.count;

	if (spec->period_is_time ? step->clock < countdown->next_time : count < spec->period)
		return;
	if (spec->period_is_time)
		countdown->next_time = pd_round_up(step->clock + 1, spec->period);
	countdown->unsampled = 0;
	add_sample(work, PD_DECODED_INSTRUCTIONS, spec->period ? part.last_ip : step->ip, count);
}

/* Without a period, it differs from the block's sample of instructions only in its cost. */
static inline void sample_cycles(const struct work *work, u64 cycles)
{
	struct pd_sampler *sampler = work->sampler;
	const struct pd_decoded_events *events = &sampler->events;
	bool has_twin = events->of[PD_DECODED_INSTRUCTIONS] && !sampler->spec.period;

	if (!has_twin ||
	    !pd_resolver_repeat_sample(sampler->resolver, events->of[PD_DECODED_CYCLES], cycles,
				       work->batch))
		add_sample(work, PD_DECODED_CYCLES, work->step->ip, cycles);
}

/* True once nothing is left of the block but its branch. */
static inline bool sample_part(const struct work *work)
{
	const struct pd_decoded_events *events = &work->sampler->events;
	struct pd_step *step = work->step;
	struct part part = next_part(work);
	bool is_last = part.count == step->block.count;
	u64 cycles =
		is_last ? step->block.cycles : step->block.cycles / step->block.count * part.count;

	if (events->of[PD_DECODED_INSTRUCTIONS])
		sample_instructions(work, part);
	if (cycles && events->of[PD_DECODED_CYCLES])
		sample_cycles(work, cycles);
	if (is_last)
		return true;
	step->ip += part.size;
	step->block.size -= part.size;
	step->block.count -= part.count;
	step->block.cycles -= cycles;
	return false;
}

static void remember_branch(const struct work *work, u64 from, enum pd_branch_type type)
{
	struct pd_traced_thread *traced = work->traced;
	size_t most = work->sampler->spec.last_branches;

	if (!traced->branches &&
	    !(traced->branches = pd_alloc(2 * most, BRANCH_SIZE, work->batch->job)))
		return;
	if (!traced->newest_branch) {
		memcpy(traced->branches + most * BRANCH_SIZE, traced->branches, most * BRANCH_SIZE);
		traced->newest_branch = most;
	}
	pd_put_branch(traced->branches + --traced->newest_branch * BRANCH_SIZE, from,
		      work->step->to, type, 0);
	traced->branch_count = PD_MIN(traced->branch_count + 1, most);
}

/* As in perf, where tracing stops counts as a call, and where it starts as a return. */
static bool is_wanted(const struct pd_itrace_spec *spec, enum pd_branch_type type, u64 from, u64 to)
{
	bool goes_in = pd_is_call(type) || type == PD_BRANCH_SYSCALL || type == PD_BRANCH_INTERRUPT;
	bool comes_back = type == PD_BRANCH_RETURN || type == PD_BRANCH_EXCEPTION_RETURN;

	return spec->all_branches || (spec->calls && (goes_in || !to)) ||
	       (spec->returns && (comes_back || !from));
}

/* Either end is 0 if it was not traced. */
static void take_branch(const struct work *work, u64 from, u64 to, enum pd_branch_type type)
{
	struct pd_sampler *sampler = work->sampler;
	u8 entry[BRANCH_SIZE];

	if (sampler->spec.last_branches && from && to)
		remember_branch(work, from, type);
	if (!sampler->events.of[PD_DECODED_BRANCHES] || !is_wanted(&sampler->spec, type, from, to))
		return;
	pd_put_branch(entry, from, to, type, 0);
	sampler->raw.ip = from;
	sampler->raw.addr = to;
	sampler->raw.period = 1;
	sampler->raw.callchain = (struct pd_words){ 0 };
	sampler->raw.branches =
		pd_branch_words(entry, sampler->events.branch_is_stack && from && to);
	pd_sampler_add(sampler, PD_DECODED_BRANCHES, work->step, work->batch);
	sampler->raw.addr = 0;
	sampler->raw.branches = (struct pd_words){ 0 };
}

static inline void end_step(const struct work *work)
{
	const struct pd_step *step = work->step;

	if (!work->sampler->spec.last_branches && !work->sampler->events.of[PD_DECODED_BRANCHES])
		return;
	if (step->kind == PD_STEP_BLOCK && step->branch)
		take_branch(work, last_instruction(step), step->to, step->branch);
	else if (step->kind == PD_STEP_INTERRUPT)
		take_branch(work, step->ip, step->to, PD_BRANCH_INTERRUPT);
	else if (step->kind == PD_STEP_START)
		take_branch(work, 0, step->ip, PD_NO_BRANCH);
	/* Code between two entries of a branch stack is taken to have run straight through. */
	if (step->kind == PD_STEP_GAP || (step->kind == PD_STEP_BLOCK && step->branch &&
					  !step->to && step->branch != PD_BRANCH_SYSCALL))
		work->traced->branch_count = 0;
}

bool pd_sample_flow(struct pd_sampler *sampler, struct pd_stream *stream, struct pd_step *step,
		    struct pd_batch *batch)
{
	struct work work = {
		.sampler = sampler,
		.step = step,
		.batch = batch,
		.traced = traced_thread(sampler, stream, step),
		.thread = pd_machine_thread(sampler->addresses->machine, step->pid, step->tid),
	};
	bool is_in_code = step->kind == PD_STEP_BLOCK || step->kind == PD_STEP_INTERRUPT;

	if (!work.traced || !work.thread)
		return true;
	work.countdown =
		sampler->trace->store.is_per_thread ? &work.traced->countdown : &stream->countdown;
	if (work.traced->stack.jumped_from && is_in_code)
		pd_call_stack_land(&work.traced->stack, locate(&work, step->ip));
	if (work.traced->stack.is_resuming && is_in_code)
		pd_call_stack_resume(&work.traced->stack, locate(&work, step->ip));
	if (step->kind == PD_STEP_BLOCK && step->block.counted_steps)
		pd_share_cycles(&sampler->cycle_rates, sampler->addresses, work.thread, step);
	while (step->kind == PD_STEP_BLOCK && !sample_part(&work))
		if (pd_batch_is_full(batch))
			return false;
	end_step(&work);
	if (sampler->follows_calls)
		pd_call_stack_follow(&work.traced->stack, step,
				     is_in_code ? locate(&work, step->ip) : NULL, batch->job);
	return true;
}
