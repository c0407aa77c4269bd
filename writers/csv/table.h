#pragma once

#include "writers/writer.h"

/* The document's main table. */
bool pd_write_csv_document(const struct pd_write_job *job, const struct pd_document *document);
