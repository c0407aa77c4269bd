/* How to get from a frame to its caller's, worked out once per address. */
#pragma once

#include "convert/resolve/unwind/expression.h"
#include "convert/resolve/unwind/image.h"
#include "readers/symbols/dsos.h"

struct pd_saved_register {
	struct pd_expression value;
	u8 index;
};

struct pd_rule {
	struct pd_expression cfa, return_address;
	bool is_outermost;
	bool is_signal_frame;	   /* its caller was interrupted, and made no call */
	bool returns_by_register;  /* the return address is still where the call left it */
	bool awaits_frame_pointer; /* the prologue has yet to set it; known only from code */
	u8 saved_count;
	struct pd_saved_register saved[]; /* the others keep their values */
};

/* How a frame came to be at its address. After a call, that address is the call's last byte. */
enum pd_arrival {
	PD_INTERRUPTED,
	PD_AFTER_CALL,
	PD_AFTER_THUMB_CALL,
};

/* All that a file says about one address. */
struct pd_unwind_site {
	const struct pd_rule *from_table; /* DWARF or .ARM.exidx; or NULL */
	/* From the code itself, or NULL. These come first, if they lead to just after a call. */
	const struct pd_rule *from_code[2];
	bool lacks_file, is_in_plt, is_entry_point;
	bool is_sigreturn; /* the code there returns from a signal handler */
};

extern const struct pd_unwind_site pd_no_site;

/* It starts zeroed but for @dsos. */
struct pd_rules {
	struct pd_dsos *dsos;
	struct pd_hash files; /* by dso */
	struct pd_hash sites; /* by dso, offset and arrival */
};

void pd_rules_free(struct pd_rules *rules);
/* @frame must have a dso. Never NULL. */
const struct pd_unwind_site *pd_unwind_site_at(struct pd_rules *rules, const struct pd_arch *arch,
					       const struct pd_frame *frame,
					       enum pd_arrival arrival);
/* The file of @frame's dso, and its address there; NULL if it has none. */
const struct pd_image *pd_image_at(struct pd_rules *rules, const struct pd_frame *frame,
				   u64 *address);

/* NULL if the register keeps its value. */
static inline const struct pd_expression *pd_saved_value(const struct pd_rule *rule, u8 index)
{
	for (u8 i = 0; i < rule->saved_count; i++)
		if (rule->saved[i].index == index)
			return &rule->saved[i].value;
	return NULL;
}
