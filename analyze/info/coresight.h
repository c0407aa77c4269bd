#pragma once

#include "format/model/table.h"

/* Adds a table of the CoreSight trace units, if the capture has any. */
bool pd_add_coresight_table(struct pd_document *document);
