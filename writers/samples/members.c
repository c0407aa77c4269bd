#include "writers/samples/members.h"

/* clang-format off */
#define GETTER(function, type, item, value) \
	static void function(const struct pd_site *site, size_t count, struct pd_value *values) \
	{ \
		for (; count--; site++) { \
			const type *item = site->item; \
			*values++ = value; \
		} \
	}
#define FRAME(name, value) GETTER(frame_##name, struct pd_frame, frame, value)
#define BRANCH(name, value) GETTER(branch_##name, struct pd_branch, branch, value)

FRAME(ip, pd_hex(frame->ip))
FRAME(symbol, pd_frame_symbol(frame))
FRAME(dso, pd_frame_dso(frame))
FRAME(offset, pd_present_if(frame->dso && !frame->symbol, pd_hex(frame->offset)))
FRAME(inlined, pd_present_if(frame->inlined, pd_boolean(true)))
FRAME(file, pd_name_value(frame->source ? frame->source->file : NULL))
FRAME(line, frame->source ? pd_unsigned(frame->source->line) : PD_NO_VALUE)

BRANCH(from, pd_hex(branch->raw.from))
BRANCH(to, pd_hex(branch->raw.to))
BRANCH(mispredicted, pd_present_if(branch->raw.mispredicted || branch->raw.predicted, pd_boolean(branch->raw.mispredicted)))
BRANCH(cycles, pd_present_if(branch->raw.cycles, pd_unsigned(branch->raw.cycles)))
BRANCH(in_tx, pd_present_if(branch->raw.in_transaction, pd_boolean(true)))
BRANCH(abort, pd_present_if(branch->raw.aborted, pd_boolean(true)))
BRANCH(type, pd_text_value(pd_branch_type_name(&branch->raw)))
BRANCH(speculation, pd_text_value(pd_branch_speculation_name(&branch->raw)))
BRANCH(privilege, pd_text_value(pd_branch_privilege_name(&branch->raw)))
BRANCH(from_symbol, pd_frame_symbol(&branch->from))
BRANCH(from_dso, pd_frame_dso(&branch->from))
BRANCH(to_symbol, pd_frame_symbol(&branch->to))
BRANCH(to_dso, pd_frame_dso(&branch->to))
BRANCH(counters, pd_present_if(site->sample->details->has_branch_counters, pd_hex(branch->counters)))

#define MEMBER(of, name, type) { #name, type, of##_##name }

/* JSON has a quicker way of its own to write these. */
const struct pd_member pd_frame_members[] = {
	MEMBER(frame, ip, PD_HEX),
	MEMBER(frame, symbol, PD_NAME),
	MEMBER(frame, dso, PD_NAME),
	MEMBER(frame, offset, PD_HEX),
	MEMBER(frame, inlined, PD_BOOLEAN),
	MEMBER(frame, file, PD_NAME),
	MEMBER(frame, line, PD_UNSIGNED),
	{ 0 },
};

const struct pd_member pd_branch_members[] = {
	MEMBER(branch, from, PD_HEX),
	MEMBER(branch, to, PD_HEX),
	MEMBER(branch, mispredicted, PD_BOOLEAN),
	MEMBER(branch, cycles, PD_UNSIGNED),
	MEMBER(branch, in_tx, PD_BOOLEAN),
	MEMBER(branch, abort, PD_BOOLEAN),
	MEMBER(branch, type, PD_TEXT),
	MEMBER(branch, speculation, PD_TEXT),
	MEMBER(branch, privilege, PD_TEXT),
	MEMBER(branch, from_symbol, PD_NAME),
	MEMBER(branch, from_dso, PD_NAME),
	MEMBER(branch, to_symbol, PD_NAME),
	MEMBER(branch, to_dso, PD_NAME),
	MEMBER(branch, counters, PD_HEX),
	{ 0 },
};
/* clang-format on */
