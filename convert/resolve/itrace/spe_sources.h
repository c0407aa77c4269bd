/* Where an access that Arm SPE sampled was served. Each CPU design has its own numbers for that. */
#pragma once

#include "convert/resolve/itrace/step.h"

struct pd_spe_access {
	bool is_store, is_atomic, has_source;
	u32 source;
	u32 events; /* enum pd_spe_event */
};

struct pd_spe_sources;

/* By the CPU's main id register; NULL for a design that we do not know. */
const struct pd_spe_sources *pd_spe_sources_of(u64 midr);
/* Without @sources, it goes by the events. */
u64 pd_spe_data_src(const struct pd_spe_sources *sources, const struct pd_spe_access *access);
