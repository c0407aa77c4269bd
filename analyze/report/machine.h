/* What sort keys need to know about the recording machine. */
#pragma once

#include "analyze/report/keys.h"

/* Fills in @keys->line_size and @keys->sockets. */
bool pd_keys_learn_machine(struct pd_keys *keys);
