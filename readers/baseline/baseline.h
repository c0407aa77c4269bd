/* Reads back a report that was saved as JSON. pdconv-diff(1) lists what it must hold. */
#pragma once

#include "format/model/table.h"
#include "readers/input.h"

/* Whether the input, of which nothing is consumed, is JSON but no dump of records. */
bool pd_is_baseline(struct pd_input *input);

/*
 * Fills @document as the report did, and its capture with what the summary says of events,
 * objects, losses and damage. The capture's "cpu-desc" becomes a fact.
 */
bool pd_baseline_read(struct pd_input *input, struct pd_document *document);
