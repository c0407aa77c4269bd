/* Turns a sample's registers and stack dump into a callchain, for any machine on any host. */
#pragma once

#include "convert/resolve/address_cache.h"
#include "convert/resolve/unwind/rules.h"

/* It starts zeroed but for @capture, @addresses and @rules.dsos. */
struct pd_unwinder {
	struct pd_capture *capture;
	struct pd_address_cache *addresses;
	struct pd_rules rules;
	const struct pd_arch *arch;	  /* the capture's, once it is known */
	struct pd_remembered_call *calls; /* for precise samples; made on first use */
	PD_VECTOR(u64) chain;
};

struct pd_unwound {
	/*
	 * What could be found, in the form of a recorded chain. It lasts until the next sample. As
	 * in perf, a caller's address is one byte before its return address, and so in the call. A
	 * context marker precedes each address that is exact instead.
	 */
	struct pd_words chain;
	enum pd_stack_end end;
	bool has_guesses; /* it went through code that has no rule */
};

void pd_unwinder_free(struct pd_unwinder *unwinder);
/* @sampled is the frame of the sample's own address. */
struct pd_unwound pd_unwind(struct pd_unwinder *unwinder, const struct pd_thread *thread,
			    const struct pd_raw_sample *sample, const struct pd_frame *sampled);
/*
 * A call that never returns may end its function, so that the return address lies past it. Gives
 * such a @frame, which has no symbol or starts one, the symbol of the call.
 */
void pd_name_final_call(struct pd_unwinder *unwinder, const struct pd_thread *thread,
			struct pd_frame *frame);
