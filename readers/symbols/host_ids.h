#pragma once

#include "readers/symbols/dsos.h"

/*
 * Gives each dso that has no build id that of this host's file or kernel, where that is
 * provably the one recorded. It loads no symbols for files.
 */
void pd_find_host_build_ids(struct pd_dsos *dsos);
