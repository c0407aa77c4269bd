/* The first 16 bytes, which file mode and pipe mode share. */
#pragma once

#include "format/layout/container.h"

struct pd_magic {
	unsigned version; /* 0 or 1 */
	enum pd_order order;
	u64 header_size; /* 0 if the bytes end before it */
};

/* False if @bytes are not perf.data. */
static inline bool pd_read_magic(struct pd_span bytes, struct pd_magic *magic)
{
	bool old = pd_span_starts_with(bytes, "PERFFILE"),
	     big = pd_span_starts_with(bytes, "2ELIFREP");

	*magic = (struct pd_magic){ .version = !old };
	if (bytes.size >= PD_PIPE_HEADER_SIZE) {
		/* The old magic is the same in both orders, but a header's size is small. */
		magic->order = big || (old && !bytes.data[8]) ? PD_BIG : PD_LITTLE;
		magic->header_size = pd_load_u64(bytes.data + 8, magic->order);
	}
	return old || big || pd_span_starts_with(bytes, "PERFILE2");
}
