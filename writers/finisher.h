/* The consumer of a writer that needs no samples, only the digest that is ready at the end. */
#pragma once

#include "writers/writer.h"

struct pd_consumer *pd_finisher_open(const struct pd_write_job *job,
				     bool (*write)(const struct pd_write_job *job));
