/* Streaming decompression, the same for gzip, zstd and xz. */
#pragma once

#include "format/base/job.h"

enum pd_compression {
	PD_UNCOMPRESSED,
	PD_GZIP,
	PD_ZSTD,
	PD_XZ,	    /* only ELF files come so; see pd_compression_of_elf() */
	PD_DEFLATE, /* without gzip's framing; it is only written */
};

struct pd_decompressor;

enum pd_compression pd_compression_of(struct pd_span first_bytes);
enum pd_compression pd_compression_of_elf(struct pd_span first_bytes);
const char *pd_compression_name(enum pd_compression compression);

/* @whole_input is NULL, or the stored size so far of the file that the stream lies in. */
struct pd_decompressor *pd_decompressor_new(enum pd_compression compression, const u64 *whole_input,
					    struct pd_job *job);
void pd_decompressor_free(struct pd_decompressor *decompressor);

/*
 * Consumes some of @input and appends at most @room bytes to @output. Once the input is used up,
 * call it until nothing more is appended. False means a failure or a corrupt stream.
 */
bool pd_decompress(struct pd_decompressor *decompressor, struct pd_span *input,
		   struct pd_buffer *output, size_t room);
/* What is wrong with the stream, or NULL. */
const char *pd_decompressor_fault(const struct pd_decompressor *decompressor);
/* Whether the input so far ends where a stream may end. */
bool pd_decompressor_finished(const struct pd_decompressor *decompressor);
