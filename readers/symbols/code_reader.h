/* Machine code for a trace decoder, from the files that pass the rule for symbols. */
#pragma once

#include "readers/symbols/dsos.h"

/* It starts zeroed but for @dsos. */
struct pd_code_reader {
	struct pd_dsos *dsos;
	struct pd_hash chunks; /* by file and address */
	struct pd_hash files;  /* by name */
	struct pd_arena storage;
	bool sought_kernel;
	const struct pd_name *kernel_file; /* or NULL */
	u64 kernel_bias;		   /* from an address that ran to one in that file */
	bool kernel_is_as_built;	   /* and not as it ran */
};

/* These give some bytes from that place on, which last as long as @reader; or none. */
struct pd_span pd_read_code(struct pd_code_reader *reader, struct pd_dso *dso, u64 offset);
struct pd_span pd_read_kernel_code(struct pd_code_reader *reader, u64 address);
void pd_code_reader_free(struct pd_code_reader *reader);
