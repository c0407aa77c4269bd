/* The tracing data feature: tracepoint formats as text, in a container with its own byte order. */
#pragma once

#include "format/base/cursor.h"

struct pd_tracing_data {
	enum pd_order order;
	unsigned long_size;
	u32 page_size;

	struct pd_cursor cursor;
	struct pd_span system;
	u32 formats_left, systems_left;
	bool in_systems;
};

struct pd_tracepoint_format {
	struct pd_span system, name;
	u64 id; /* the attr's config */
	struct pd_span text;
};

/* False if @bytes are not tracing data. */
bool pd_tracing_data_open(struct pd_tracing_data *data, struct pd_span bytes);
/* False at the end, or where the data is cut short. */
bool pd_tracing_data_next(struct pd_tracing_data *data, struct pd_tracepoint_format *format);
/* After the last format: the text of the kernel's printk_formats. Empty if it is cut short. */
struct pd_span pd_tracing_data_strings(struct pd_tracing_data *data);
