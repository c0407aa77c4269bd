#pragma once

#include "format/model/table.h"

/* Adds the tables that say what a capture is and holds, once it has been read. */
bool pd_add_overview(struct pd_document *document);
/* Just the first of them: where, when and how it was recorded. */
bool pd_add_capture_facts(struct pd_document *document);

/* Adds a table of the CoreSight trace units, if the capture has any. */
bool pd_add_coresight_table(struct pd_document *document);
