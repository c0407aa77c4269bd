/* Which names mean the same thing in two builds or recordings. */
#pragma once

#include "format/base/job.h"

/* @name without what compilers add to copies and parts of a function. */
struct pd_span pd_plain_symbol(struct pd_span name);

/* Appends an event's name without the modifiers that change only how it is sampled. */
bool pd_append_plain_event(struct pd_buffer *plain, const char *name, struct pd_job *job);
