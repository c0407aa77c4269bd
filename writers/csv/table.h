#pragma once

#include "writers/writer.h"

/* The document's main table. */
bool pd_write_csv_document(const struct pd_target *target, const struct pd_document *document);
