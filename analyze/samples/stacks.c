#include "analyze/samples/stacks.h"

void pd_stacks_free(struct pd_stacks *stacks)
{
	free(stacks->frames.items);
	free(stacks->branches.items);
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

void pd_resolve_callchain(struct pd_stacks *stacks, const struct pd_thread *thread,
			  struct pd_sample *sample)
{
	struct pd_words chain = sample->raw.callchain;
	enum pd_cpumode cpumode = PD_CPUMODE_USER;
	size_t depth = 0;

	if (!pd_reserve(&stacks->frames, chain.count, sample->capture->error))
		return;
	for (size_t i = 0; i < chain.count; i++) {
		u64 address = pd_word(chain, i);

		if (address < PD_CONTEXT_FIRST) {
			stacks->frames.items[depth++] =
				*pd_locate(stacks->locator, thread, cpumode, address);
			continue;
		}
		cpumode = cpumode_after(address);
		i += address == PD_CONTEXT_USER_DEFERRED;
	}
	if (depth) {
		sample->callchain = stacks->frames.items;
		sample->depth = depth;
	}
}

void pd_resolve_branches(struct pd_stacks *stacks, const struct pd_thread *thread,
			 struct pd_sample *sample)
{
	size_t count = pd_branch_count(&sample->raw);

	if (!pd_reserve(&stacks->branches, count, sample->capture->error))
		return;
	for (size_t i = 0; i < count; i++) {
		struct pd_branch *branch = &stacks->branches.items[i];

		branch->raw = pd_branch_at(&sample->raw, i);
		branch->from = *pd_locate_either(stacks->locator, thread, PD_CPUMODE_USER,
						 branch->raw.from);
		branch->to =
			*pd_locate_either(stacks->locator, thread, PD_CPUMODE_USER, branch->raw.to);
	}
	sample->branches = stacks->branches.items;
	sample->branch_count = count;
}
