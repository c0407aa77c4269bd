/* Telling the user which samples have no names, and what would give them some. */
#pragma once

#include "readers/symbols/dsos.h"

void pd_warn_of_unnamed_samples(struct pd_dsos *dsos);
