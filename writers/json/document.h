#pragma once

#include "writers/writer.h"

bool pd_write_json_document(const struct pd_write_job *job, const struct pd_document *document);
