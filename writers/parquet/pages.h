/* From a column's values to its compressed pages, and to their entry in the footer. */
#pragma once

#include "format/base/compress.h"
#include "writers/output.h"
#include "writers/parquet/column.h"
#include "writers/parquet/thrift.h"

/* What the columns of a file share. */
struct pd_pager {
	struct pd_output *output;
	struct pd_compressor *compressor;
	struct pd_buffer page;
	struct pd_thrift header;
};

/* Between rows: closes the open page if it is full. Returns the memory that the chunk holds. */
size_t pd_pager_settle(struct pd_pager *pager, struct pd_parquet_column *column);
/* Writes the chunk, describes it in @footer, and clears it. Returns its size unpacked. */
u64 pd_pager_write_chunk(struct pd_pager *pager, struct pd_parquet_column *column,
			 struct pd_thrift *footer);
