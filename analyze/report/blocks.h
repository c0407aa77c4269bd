/* Blocks: the straight code from one taken branch's target to the next one's source, inclusive. */
#pragma once

#include "format/model/sample.h"

/* A symbol's instructions. Only a symbol with a timed block has one. */
struct pd_listing {
	u32 id; /* counts up from 0 */
	u32 count;
	bool is_whole; /* all of the symbol could be decoded */
	u32 offsets[];
};

struct pd_block {
	const struct pd_listing *listing;
	u32 first, count; /* of its instructions; 0 if its ends are not at any */
	u64 start, end;	  /* in the addresses of its symbol table */
};

/* It starts zeroed but for @job. */
struct pd_blocks {
	struct pd_job *job;
	struct pd_hash listings; /* by symbol */
	struct pd_hash by_ends;
	struct pd_arena storage;
};

/* From the target of @entry to @end, for which pd_is_block() holds. NULL on failure. */
const struct pd_block *pd_blocks_find(struct pd_blocks *blocks, const struct pd_branch *entry,
				      const struct pd_frame *end);
void pd_blocks_free(struct pd_blocks *blocks);
