/* From a column's values to its compressed pages, and to their entry in the footer. */
#pragma once

#include "writers/output.h"
#include "writers/parquet/packer.h"
#include "writers/parquet/thrift.h"

/* What the columns of a file share. */
struct pd_pager {
	struct pd_output *output;
	struct pd_page_packer packer;
	struct pd_thrift header;
};

/* @pager starts zeroed, and must not move. Nor may a column, once it has a page. */
bool pd_pager_init(struct pd_pager *pager, struct pd_output *output);
void pd_pager_free(struct pd_pager *pager);

/* These are for between rows. A closed page is pending, until the packer adds it to its chunk. */
void pd_pager_close_page(struct pd_pager *pager, struct pd_parquet_column *column);
void pd_pager_close_if_full(struct pd_pager *pager, struct pd_parquet_column *column);
/* With no page open or pending: writes the chunk, describes it in @footer, and clears it. Returns
 * its size unpacked. */
u64 pd_pager_write_chunk(struct pd_pager *pager, struct pd_parquet_column *column,
			 struct pd_thrift *footer);
