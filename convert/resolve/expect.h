/* Starts to fetch what the next samples will need into the CPU's cache. It changes no result. */
#pragma once

#include "convert/resolve/samples.h"

void pd_expect_samples(const struct pd_resolver *resolver, const struct pd_record *records,
		       size_t count);
