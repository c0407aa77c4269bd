/* The source and the sink of a walk that are perf.data's own bytes, in either order. */
#pragma once

#include "format/layout/walk.h"

#define PD_RECORD_HEADER_SIZE 8

struct pd_binary_source {
	struct pd_walk_end end;
	struct pd_cursor cursor;
	unsigned long_size; /* of the writer; 8 unless set */
};

struct pd_binary_sink {
	struct pd_walk_end end;
	struct pd_buffer *bytes;
	enum pd_order order;
	struct pd_job *job;
};

struct pd_binary_source pd_binary_source(struct pd_span bytes, enum pd_order order);
/* Appends to @bytes. Bitmaps are written in 64-bit words. */
struct pd_binary_sink pd_binary_sink(struct pd_buffer *bytes, enum pd_order order,
				     struct pd_job *job);

/*
 * A big-endian compiler hands out bitfields from the top of the word, but keeps the bits inside
 * each in order. This converts a word of @size bytes; bits past the table count as single flags.
 */
u64 pd_bitfields_from_big(u64 word, size_t size, const struct pd_bitfield *bitfields);
