/* From a column's values to its compressed pages, and to their entry in the footer. */
#pragma once

#include "format/base/compress.h"
#include "writers/output.h"
#include "writers/parquet/column.h"
#include "writers/parquet/thrift.h"

/* What one thread needs to close pages. It starts zeroed. */
struct pd_pager {
	struct pd_compressor *compressor;
	struct pd_buffer plain;
	struct pd_thrift header;
};

void pd_pager_free(struct pd_pager *pager);

/* These are for between rows. */
bool pd_page_is_full(const struct pd_parquet_column *column);
void pd_close_page(struct pd_pager *pager, struct pd_parquet_column *column);
/* Closes the last page, and makes one of the dictionary. */
void pd_close_chunk(struct pd_pager *pager, struct pd_parquet_column *column);
/* Writes a closed chunk, describes it in @footer, and clears it. Returns its size unpacked. */
u64 pd_write_chunk(struct pd_output *output, struct pd_parquet_column *column,
		   struct pd_thrift *footer);
