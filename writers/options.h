#pragma once

#include "format/base/list.h"

enum pd_endian_choice {
	PD_ENDIAN_LITTLE,
	PD_ENDIAN_BIG,
	PD_ENDIAN_KEEP,
};

/* What the user can say about output. Zero means the default. */
struct pd_write_options {

	const char *fields;	/* a comma-separated list */
	struct pd_texts labels; /* each KEY=VALUE */

	const char *separator; /* of CSV cells */
	bool csv_verbatim;     /* no guard against formulas */
	bool bom;

	bool nanoseconds, hide_call_graph, show_mmap_events; /* of script */

	enum pd_endian_choice endian;
	bool compress_records, compat, embed_symbols;
};
