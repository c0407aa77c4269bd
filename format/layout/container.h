/* What the readers and the writer of perf.data's two containers agree on. */
#pragma once

#include "format/layout/binary.h"
#include "format/layout/record.h"

#define PD_FILE_HEADER_SIZE 104
#define PD_PIPE_HEADER_SIZE 16
#define PD_SECTION_SIZE 16
#define PD_MAX_BODY_SIZE (UINT16_MAX - PD_RECORD_HEADER_SIZE)

/*
 * Features that perf would trip on form an annex: each as u64 id, u64 size and bytes padded to 8,
 * then the u64 size of them all and this magic. In a file it follows the host's name, where perf
 * reads no further, and which perf inject copies whole. In a pipe it is a feature in pieces.
 */
#define PD_ANNEX_MAGIC "PDCONVF2"
#define PD_ANNEX_FOOTER_SIZE 16
/* perf ignores the body of a round marker, so those carry this magic, u32 id, u32 more, a piece. */
#define PD_PIECE_MAGIC "PDCONVF1"
#define PD_PIECE_HEADER_SIZE 16
/* perf 6.1 and 6.12 know no feature from here on. */
#define PD_FIRST_NEWER_FEATURE 32

/* simpleperf's types, present and future, keep the upper half of their size in misc. */
static inline bool pd_has_long_size(u32 type)
{
	return type - PD_RECORD_FIRST_SIMPLEPERF <= UINT8_MAX;
}

static inline bool pd_is_compressed_type(u32 type)
{
	return type == PD_RECORD_COMPRESSED || type == PD_RECORD_COMPRESSED2;
}

/* Whether it only carries other records, or pieces of them. */
static inline bool pd_is_wrapper_type(u32 type)
{
	return pd_is_compressed_type(type) || type == PD_RECORD_SIMPLEPERF_SPLIT ||
	       type == PD_RECORD_SIMPLEPERF_SPLIT_END;
}

static inline void pd_store_record_header(u8 *bytes, const struct pd_record *record)
{
	size_t size = PD_RECORD_HEADER_SIZE + record->body.size;

	pd_store(bytes, 4, record->type, record->order);
	pd_store(bytes + 4, 2, pd_has_long_size(record->type) ? size >> 16 : record->misc,
		 record->order);
	pd_store(bytes + 6, 2, (u16)size, record->order);
}
