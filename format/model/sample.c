#include "format/model/sample.h"

#define BRANCH_TYPE_EXTENDED 15

const struct pd_sample_details pd_no_details;

struct pd_value pd_dynamic_value(const struct pd_sample *sample, enum pd_dynamic_group group,
				 const struct pd_name *name)
{
	const struct pd_value *values = sample->details->dynamic_values[group];
	int index = values ? pd_dynamic_index(sample->sampled_event, group, name) : -1;

	return index < 0 ? PD_NO_VALUE : values[index];
}

const char *pd_branch_type_name(const struct pd_raw_branch *branch)
{
	static const char *const types[16] = {
		NULL,	  "cond",      "uncond",   "ind",  "call", "ind_call", "ret",	"syscall",
		"sysret", "cond_call", "cond_ret", "eret", "irq",  "serror",   "no_tx",
	};
	static const char *const extended_types[16] = {
		"fault_algn", "fault_data", "fault_inst", "arch_1",
		"arch_2",     "arch_3",	    "arch_4",	  "arch_5",
	};

	return branch->type == BRANCH_TYPE_EXTENDED ? extended_types[branch->new_type]
						    : types[branch->type];
}

const char *pd_branch_speculation_name(const struct pd_raw_branch *branch)
{
	static const char *const outcomes[4] = {
		NULL,
		"spec_wrong_path",
		"non_spec_correct_path",
		"spec_correct_path",
	};

	return outcomes[branch->speculation];
}

const char *pd_branch_privilege_name(const struct pd_raw_branch *branch)
{
	static const char *const levels[8] = { NULL, "user", "kernel", "hypervisor" };

	return levels[branch->privilege];
}
