/* Stands between the normalizer and a writer of records, and passes on only what may be shared. */
#pragma once

#include "convert/redact/needs.h"
#include "convert/redact/paths.h"
#include "writers/record_writer.h"

/*
 * It gives @next its records and fills in its header; calling its @head and closing it are left to
 * the caller. Embedded symbols pass only if they are new: made after pd_shorten_dsos().
 */
struct pd_record_writer *pd_redactor_open(struct pd_record_writer *next,
					  const struct pd_needs *needs,
					  struct pd_short_paths *paths, bool has_new_symbols);
