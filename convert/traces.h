/* Saves each trace buffer of a capture as a file, for an outside decoder. */
#pragma once

#include "format/model/consumer.h"
#include "format/model/table.h"

/* Makes @folder if need be. Its finish adds a table of what it saved to @document. */
struct pd_consumer *pd_trace_saver_open(struct pd_document *document, const char *folder,
					const char *input);
