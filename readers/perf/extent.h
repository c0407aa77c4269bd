/* How far a record reaches, by its header. */
#pragma once

#include "format/layout/container.h"

#define PD_AUXTRACE_SIZE 48
#define PD_TRACING_DATA_LARGEST_SIZE 16

struct pd_extent {
	u32 type;
	u16 misc;
	u64 size, payload_size;
};

static inline struct pd_extent pd_read_extent(const u8 *header, enum pd_order order)
{
	struct pd_extent extent = { pd_load_u32(header, order), pd_load_u16(header + 4, order),
				    pd_load_u16(header + 6, order), 0 };

	if (pd_has_long_size(extent.type)) {
		extent.size |= (u64)extent.misc << 16;
		extent.misc = 0;
	}
	return extent;
}

static inline void pd_frame_record(struct pd_record *record, struct pd_extent extent,
				   const u8 *bytes, enum pd_order order, u64 offset)
{
	*record = (struct pd_record){
		.type = extent.type,
		.misc = extent.misc,
		.order = (u8)order,
		.body = { bytes + PD_RECORD_HEADER_SIZE,
			  (size_t)extent.size - PD_RECORD_HEADER_SIZE },
		.payload = { bytes + extent.size, (size_t)extent.payload_size },
		.time = PD_NO_TIME,
		.offset = offset,
	};
}

/* Two types are followed by bytes that their size leaves out. */
static inline u64 pd_payload_size(struct pd_extent extent, const u8 *bytes, enum pd_order order)
{
	const u8 *body = bytes + PD_RECORD_HEADER_SIZE;

	if (extent.type == PD_RECORD_AUXTRACE && extent.size == PD_AUXTRACE_SIZE)
		return PD_MIN(pd_load_u64(body, order), INT64_MAX);
	if (extent.type == PD_RECORD_TRACING_DATA &&
	    extent.size >= PD_RECORD_HEADER_SIZE + sizeof(u32) &&
	    extent.size <= PD_TRACING_DATA_LARGEST_SIZE)
		return pd_load_u32(body, order);
	return 0;
}
