/* Puts the hists' rows in the order in which a report shows them. */
#pragma once

#include "analyze/report/hists.h"

/* By section, by the first @leading_keys keys, by falling cost, and then by the other keys. */
void pd_rank_rows(struct pd_hists *hists, size_t leading_keys);
