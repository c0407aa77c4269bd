/* Compresses pages, many at a time, on a thread of its own where it may have one. */
#pragma once

#include "format/base/compress.h"
#include "writers/parquet/column.h"

struct pd_closed_page {
	struct pd_chunk *chunk;
	enum pd_parquet_encoding encoding;
	size_t slots, size, packed_size;
};

struct pd_page_batch {
	PD_VECTOR(struct pd_closed_page) pages;
	struct pd_buffer plain, packed; /* one page after another */
};

/* It starts zeroed but for the first five. Failures are left in the job. */
struct pd_page_packer {
	struct pd_job *job;
	bool may_start_thread;
	struct pd_compressor *compressor; /* others may use it while no page is pending */
	/* Gets the pages in their order, on the thread that adds them. */
	void (*take)(void *context, const struct pd_closed_page *page, struct pd_span packed);
	void *context;
	struct pd_page_batch filling, packing;
	struct pd_worker thread;
};

/* The caller has appended the bytes of @page to those in @packer->filling. */
void pd_page_packer_add(struct pd_page_packer *packer, struct pd_closed_page page);
/* More than the pages that are pending will take, with their headers. */
size_t pd_page_packer_bound(const struct pd_page_packer *packer);
/* Returns once no page is pending. */
void pd_page_packer_drain(struct pd_page_packer *packer);
void pd_page_packer_free(struct pd_page_packer *packer);
