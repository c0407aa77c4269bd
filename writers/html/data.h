#pragma once

#include "format/model/table.h"
#include "writers/output.h"

/* Writes the JSON that page/types.d.ts describes. It has no '<', so it cannot end its element. */
bool pd_html_write_data(struct pd_output *output, const struct pd_document *document);
