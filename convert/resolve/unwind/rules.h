/* How to get from a frame to its caller's, read from call frame information once per address. */
#pragma once

#include "convert/resolve/unwind/expression.h"
#include "readers/symbols/dsos.h"

struct pd_saved_register {
	struct pd_expression value;
	u8 index;
};

struct pd_rule {
	struct pd_expression cfa, return_address;
	bool is_outermost;
	bool is_signal_frame;	  /* its caller was interrupted, and made no call */
	bool returns_by_register; /* the return address is still where the call left it */
	u8 saved_count;
	struct pd_saved_register saved[]; /* the others keep their values */
};

/* It starts zeroed but for @dsos. */
struct pd_rules {
	struct pd_dsos *dsos;
	struct pd_hash tables;	   /* by dso */
	struct pd_hash by_address; /* by dso and offset; NULL where there is no rule */
};

void pd_rules_free(struct pd_rules *rules);
/* NULL if there is none, and then @cause says why. */
const struct pd_rule *pd_rule_at(struct pd_rules *rules, const struct pd_arch *arch,
				 struct pd_dso *dso, u64 offset, enum pd_stack_end *cause);
