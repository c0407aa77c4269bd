#pragma once

#include "writers/writer.h"

/* Applies --fields and --label to the document's main table, as they apply to samples. */
bool pd_select_columns(struct pd_document *document, const struct pd_target *target);
