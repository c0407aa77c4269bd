#include "convert/resolve/unwind/guesses.h"
#include "convert/resolve/unwind/precise.h"
#include "convert/resolve/unwind/signal_frame.h"

/* More frames than fit into the largest dump, so only a loop gets this far. */
#define MAX_ENTRIES 16384

void pd_unwinder_free(struct pd_unwinder *unwinder)
{
	pd_rules_free(&unwinder->rules);
	pd_free(unwinder->calls);
	pd_free(unwinder->chain.items);
}

/*
 * Some Arm kernels before 3.13, such as Android's, give the filled size of a full dump as 0.
 * Anywhere else such a dump holds only what was in the ring buffer before.
 */
static bool calls_full_dumps_empty(const struct pd_unwinder *unwinder)
{
	const struct pd_name *release = unwinder->capture->header.os_release;

	return (unwinder->arch == &pd_arch_aarch64 || unwinder->arch == &pd_arch_arm) && release &&
	       pd_starts_with(release->text, "3.") && strtoul(release->text + 2, NULL, 10) < 13;
}

static enum pd_stack_end start(struct pd_stack_walk *walk, const struct pd_raw_sample *sample)
{
	struct pd_frame_state *state = &walk->state;

	state->stack = sample->user_stack;
	if (!state->stack.size && calls_full_dumps_empty(walk->unwinder))
		state->stack.size = sample->user_stack_room;
	if (!state->stack.size)
		return PD_STACK_NO_DUMP;
	if (!walk->arch && !pd_header_names_arch(&walk->unwinder->capture->header))
		return PD_STACK_NO_ARCH;
	if (!walk->arch || !walk->arch->unwinding)
		return PD_STACK_UNKNOWN_ARCH;
	pd_walk_take_registers(walk, sample);
	const struct pd_unwinding *unwinding = walk->arch->unwinding;

	if (!pd_register_is_known(&state->registers, unwinding->pc) ||
	    !pd_register_is_known(&state->registers, unwinding->sp))
		return PD_STACK_NO_REGISTER;
	state->stack_start = pd_walk_sp(walk);
	/* As a signal handler is entered, the pc still has its Thumb bit. */
	walk->pc = state->registers.values[unwinding->pc] & ~(u64)walk->arch->has_thumb_bit;
	walk->arrival = PD_INTERRUPTED;
	walk->is_innermost = true;
	return walk->pc < PD_CONTEXT_FIRST ? PD_STACK_COMPLETE : PD_STACK_UNMAPPED;
}

static bool add_entry(struct pd_unwinder *unwinder, u64 pc, bool is_exact)
{
	struct pd_job *job = unwinder->capture->job;

	return (!is_exact || pd_push(&unwinder->chain, PD_CONTEXT_USER, job)) &&
	       pd_push(&unwinder->chain, pc - !is_exact, job);
}

/* For a rule or a stack pointer that may be wrong: the step counts only if it leads to a call. */
static enum pd_stack_end step_warily(struct pd_stack_walk *walk, const struct pd_rule *rule)
{
	u64 return_address;

	if (walk->sp_is_guess)
		pd_settle_sp(walk, rule);
	enum pd_stack_end end = pd_find_return_address(walk, rule, &return_address);

	if (!end && pd_follows_call(walk, return_address) == PD_REFUTED)
		end = PD_STACK_NO_RULE;
	if (!end)
		end = pd_step_by_rule(walk, rule);
	walk->sp_is_guess &= end != PD_STACK_COMPLETE;
	return end;
}

/* The surest way first. */
static enum pd_stack_end step(struct pd_stack_walk *walk, const struct pd_frame *frame,
			      const struct pd_unwind_site *site)
{
	enum pd_stack_end end = site->lacks_file ? PD_STACK_NO_FILE : PD_STACK_NO_RULE;

	/* Where a missing file keeps no frame pointers, a guess would skip callers unseen. */
	if (site->lacks_file && frame->dso->kind != PD_DSO_VDSO)
		return end;
	for (size_t i = 0; i < PD_COUNT(site->from_code) && site->from_code[i]; i++) {
		end = step_warily(walk, site->from_code[i]);
		if (!end)
			return end;
	}
	if (site->from_table) {
		end = walk->sp_is_guess ? step_warily(walk, site->from_table)
					: pd_step_by_rule(walk, site->from_table);
		/* A guess loses registers, as does PowerPC, which saves some below the dump. */
		if (end != PD_STACK_NO_REGISTER && end != PD_STACK_NO_RULE)
			return end;
	}
	/* Only now, because older linkers give a library its first function as an entry point. */
	if (site->is_entry_point) {
		walk->pc = 0;
		return PD_STACK_COMPLETE;
	}
	if (site->is_in_plt && pd_step_out_of_plt(walk))
		return PD_STACK_COMPLETE;
	return pd_step_by_guess(walk, frame, end);
}

/* A caller is where its call is. But a trampoline was not called, and may start its page. */
static struct pd_frame locate_pc(struct pd_stack_walk *walk)
{
	const u64 smallest_page = 4096;

	if (walk->arrival == PD_INTERRUPTED || walk->pc % smallest_page == 0) {
		struct pd_frame frame = *pd_walk_locate(walk, walk->pc);

		if (walk->arrival == PD_INTERRUPTED ||
		    (frame.dso && (frame.dso->kind == PD_DSO_VDSO || pd_is_signal_page(frame.dso))))
			return frame;
	}
	return *pd_walk_locate(walk, walk->pc - 1);
}

static enum pd_stack_end follow(struct pd_stack_walk *walk, bool is_precise)
{
	struct pd_unwinder *unwinder = walk->unwinder;

	for (const struct pd_dso *callee = NULL; unwinder->chain.count < MAX_ENTRIES;) {
		u64 pc = walk->pc;
		bool is_exact = walk->arrival == PD_INTERRUPTED;
		struct pd_frame frame = locate_pc(walk);
		const struct pd_unwind_site *site = pd_walk_site(walk, &frame, walk->arrival);
		const struct pd_rule *rule = site->from_table;
		bool is_trampoline =
			(!rule || site->is_sigreturn || frame.dso->kind == PD_DSO_VDSO) &&
			pd_step_over_signal_frame(walk, &frame, site, callee);

		if (!is_trampoline && !pd_is_code(&frame) && !walk->is_innermost)
			return PD_STACK_UNMAPPED;
		/* A handler returns to the very start of a signal frame's code. */
		if (!add_entry(unwinder, pc,
			       is_exact || is_trampoline || (rule && rule->is_signal_frame)))
			break;
		callee = frame.dso;
		if (is_trampoline)
			continue;
		if (!pd_is_code(&frame))
			return PD_STACK_UNMAPPED;
		if (rule && rule->is_outermost)
			return PD_STACK_COMPLETE;
		enum pd_stack_end end = is_precise && walk->is_innermost && rule
						? pd_step_from_precise(walk, &frame, rule)
						: step(walk, &frame, site);

		if (end || !walk->pc)
			return end;
	}
	return PD_STACK_BAD_RULE;
}

/* Whether that entry of the chain is known to lie in another function than @frame. */
static bool is_elsewhere(struct pd_stack_walk *walk, size_t entry, const struct pd_frame *frame)
{
	u64 address = walk->unwinder->chain.items[entry];

	return pd_lie_apart(frame, pd_walk_locate(walk, address)) == PD_CONFIRMED;
}

/* The registers may be from just after the sampled instruction, a call or a return. */
static void start_at_sampled(struct pd_stack_walk *walk, const struct pd_frame *sampled)
{
	struct pd_unwinder *unwinder = walk->unwinder;

	if (unwinder->chain.count < 2 || !is_elsewhere(walk, 1, sampled))
		return;
	bool has_called = unwinder->chain.count > 2 && !is_elsewhere(walk, 2, sampled);

	if (!has_called && !pd_push(&unwinder->chain, 0, unwinder->capture->job))
		return;
	u64 *entries = unwinder->chain.items; /* a marker, the registers' pc, its callers */

	if (has_called) {
		unwinder->chain.count--;
		memmove(entries + 1, entries + 2, (unwinder->chain.count - 1) * sizeof(u64));
	} else {
		memmove(entries + 2, entries + 1, (unwinder->chain.count - 2) * sizeof(u64));
		entries[2]--;
	}
	entries[1] = sampled->ip;
}

struct pd_unwound pd_unwind(struct pd_unwinder *unwinder, const struct pd_thread *thread,
			    const struct pd_raw_sample *sample, const struct pd_frame *sampled)
{
	struct pd_stack_walk walk = { .unwinder = unwinder,
				      .thread = thread,
				      .arch = unwinder->arch,
				      .state.order = unwinder->capture->header.payload_order };
	enum pd_stack_end end = start(&walk, sample);
	bool is_precise = pd_attr_precise_ip(sample->attr) && sampled->cpumode == PD_CPUMODE_USER &&
			  (sample->attr->sample_type & PD_SAMPLE_IP);
	bool has_skid = is_precise && walk.pc != sampled->ip;

	unwinder->chain.count = 0;
	if (!end)
		end = follow(&walk, is_precise && !has_skid && !walk.arch->unwinding->link);
	if (has_skid && sampled->ip < PD_CONTEXT_FIRST)
		start_at_sampled(&walk, sampled);
	return (struct pd_unwound){
		.chain = { (const u8 *)unwinder->chain.items, unwinder->chain.count,
			   PD_HOST_ORDER },
		.end = end,
		.has_guesses = walk.has_guessed,
	};
}

void pd_name_final_call(struct pd_unwinder *unwinder, const struct pd_thread *thread,
			struct pd_frame *frame)
{
	if (!frame->dso || frame->dso->status != PD_SYMBOLS_LOADED)
		return;
	struct pd_frame call =
		*pd_locate(unwinder->addresses, thread, PD_CPUMODE_USER, frame->ip - 1);

	if (!call.symbol || call.dso != frame->dso)
		return;
	if (frame->symbol && unwinder->arch && unwinder->arch->unwinding) {
		struct pd_stack_walk walk = { .unwinder = unwinder,
					      .thread = thread,
					      .arch = unwinder->arch };
		struct pd_code code = pd_code_before(&walk, frame->ip);

		/* A signal handler returns to the start of a trampoline, where no call is. */
		frame->is_exact = code.bytes.size && !walk.arch->unwinding->ends_with_call(code);
		if (frame->is_exact)
			return;
	}
	frame->symbol = call.symbol;
	frame->symbol_offset = call.symbol_offset + 1;
}
