/*
 * How an output divides the threads that --jobs leaves it, beyond the first and the consumers'.
 * Without --jobs there is one more to compress, on the CPU that the first leaves idle.
 */
#pragma once

#include "writers/output.h"

/* How many may compress, or fill columns. Only the first who asks gets any. */
size_t pd_take_helpers(struct pd_output *output);
/* How many may format text. */
size_t pd_drafting_helpers(const struct pd_output *output);
/* Even without helpers the first thread can draft, when it would otherwise wait. */
bool pd_may_draft(const struct pd_output *output);
bool pd_may_write_behind(const struct pd_output *output);
