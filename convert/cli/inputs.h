/* The inputs of a command: its operands, and those that a file lists. */
#pragma once

#include "convert/cli/session.h"

/* Leaves them all, and at least one, in the session's operands. */
bool cli_gather_inputs(struct cli_session *session);
