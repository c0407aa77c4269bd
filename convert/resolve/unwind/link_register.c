#include "convert/resolve/unwind/link_register.h"

#include "convert/resolve/unwind/walk.h"

#include <dwarf.h>

/* Whether the expression is just that register, with nothing added. */
static bool is_register(const struct pd_expression *expression, u8 index)
{
	return expression->count == 1 && !expression->gives_address &&
	       expression->operations->code == DW_OP_bregx &&
	       expression->operations->register_index == index && !expression->operations->number;
}

/* On AArch64 the chain has the caller exactly if the frame pointer is the function's own. */
static struct pd_link_mend mend_by_register(struct pd_stack_walk *walk, u64 pc, u64 next)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;

	if (!pd_register_is_known(&walk->state.registers, unwinding->link))
		return (struct pd_link_mend){ 0 };
	u64 link = pd_plain_return_address(walk, walk->state.registers.values[unwinding->link]);
	struct pd_frame frame = *pd_walk_locate(walk, pc), call = *pd_walk_locate(walk, link - 1);
	const struct pd_unwind_site *site = pd_walk_site(walk, &frame, PD_INTERRUPTED);
	const struct pd_rule *rule = site->from_code[0] ? site->from_code[0] : site->from_table;

	if (!pd_is_code(&call) || (rule && rule->is_outermost) || site->is_sigreturn ||
	    (!rule && site->is_entry_point))
		return (struct pd_link_mend){ 0 };
	if (site->is_in_plt || (rule && (is_register(&rule->return_address, unwinding->link) ||
					 rule->awaits_frame_pointer)))
		return (struct pd_link_mend){ .insert = link };
	if (link == next || (rule && pd_saved_value(rule, unwinding->frame_records->fp)))
		return (struct pd_link_mend){ 0 };
	/* After any call of its own, a function's link register points into itself. */
	enum pd_evidence apart = pd_lie_apart(&frame, &call);

	if (apart == PD_CONFIRMED && pd_follows_call(walk, link) != PD_REFUTED)
		return (struct pd_link_mend){ .insert = link };
	return (struct pd_link_mend){ .is_in_doubt = apart == PD_UNCHECKED && site->lacks_file };
}

/*
 * On PowerPC the second address is the link register, and the third is from the slot in the frame
 * above. For a function that has a frame, only one of the two is its return address.
 */
static struct pd_link_mend mend_in_chain(struct pd_stack_walk *walk, enum pd_cpumode cpumode,
					 const u64 addresses[3], size_t count)
{
	const struct pd_unwinding *unwinding = walk->arch->unwinding;
	struct pd_address_cache *cache = walk->unwinder->addresses;
	struct pd_frame frame = *pd_locate(cache, walk->thread, cpumode, addresses[0]);
	const struct pd_unwind_site *site = cpumode == PD_CPUMODE_USER
						    ? pd_walk_site(walk, &frame, PD_INTERRUPTED)
						    : &pd_no_site;
	const struct pd_rule *rule = site->from_table;
	enum pd_evidence apart =
		pd_lie_apart(&frame, pd_locate(cache, walk->thread, cpumode, addresses[1] - 1));
	bool is_spent = apart == PD_REFUTED;

	if (rule && !rule->is_outermost && !rule->is_signal_frame) {
		bool has_frame = !is_register(&rule->cfa, unwinding->sp);
		bool is_saved = rule->return_address.gives_address;

		if (is_register(&rule->return_address, unwinding->link))
			return (struct pd_link_mend){ .drop_third = has_frame };
		return (struct pd_link_mend){ .drop_second = (has_frame && is_saved) || is_spent,
					      .drop_third = has_frame && !is_saved };
	}
	/* In its own chains the kernel blanks an address that is a repeat, or no code. */
	bool is_repeated = addresses[1] == addresses[2];

	return (struct pd_link_mend){
		.drop_second = !addresses[1] || is_repeated || is_spent,
		.drop_third = count > 2 && !addresses[2],
		.is_in_doubt = site->lacks_file && apart == PD_UNCHECKED && !is_repeated,
	};
}

struct pd_link_mend pd_mend_link(struct pd_unwinder *unwinder, const struct pd_thread *thread,
				 const struct pd_raw_sample *sample, enum pd_cpumode cpumode,
				 const u64 addresses[3], size_t count)
{
	struct pd_stack_walk walk = { .unwinder = unwinder,
				      .thread = thread,
				      .arch = unwinder->arch };

	if (walk.arch->unwinding->recorded_link == PD_LINK_IN_CHAIN)
		return count > 1 ? mend_in_chain(&walk, cpumode, addresses, count)
				 : (struct pd_link_mend){ 0 };
	/* A 32-bit program changes the walk's architecture. */
	pd_walk_take_registers(&walk, sample);
	if (cpumode != PD_CPUMODE_USER || !walk.arch->unwinding->recorded_link)
		return (struct pd_link_mend){ 0 };
	return mend_by_register(&walk, addresses[0], addresses[1]);
}
