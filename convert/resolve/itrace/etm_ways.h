/* The two ways that OpenCSD's output takes to a flow; etm_flow.h says which is for what. */
#pragma once

#include "convert/resolve/itrace/etm_flow.h"

#ifdef PD_HAVE_OPENCSD
#include <opencsd/c_api/opencsd_c_api.h>

enum pd_etm_state {
	PD_ETM_UNSYNCHRONIZED,
	PD_ETM_LOST,	 /* until the next address */
	PD_ETM_BRANCHED, /* to the next address, or else to the newest of @returns */
	PD_ETM_RUNNING,
};

/* It starts zeroed but for @flow. */
struct pd_etm_follower {
	struct pd_etm_flow *flow;
	struct pd_block_cache blocks;

	enum pd_etm_state state;
	u64 ip;
	bool is_thumb, is_64_bit, has_context;
	struct pd_return_stack returns; /* bit 0 says Thumb */

	bool awaits_exception_address;
	bool exception_is_at_target; /* of the last branch, so that nothing ran since */
	u32 exception;
};

/* Each attaches itself to the decoder @id of @tree: a full one, and one of packets only. */
ocsd_err_t pd_etm_attach_to_elements(struct pd_etm_flow *flow, dcd_tree_handle_t tree, u8 id);
ocsd_err_t pd_etm_attach_to_packets(struct pd_etm_follower *follower, dcd_tree_handle_t tree,
				    u8 id);
#endif
