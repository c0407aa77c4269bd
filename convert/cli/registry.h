/* The commands. To add one, write its file in commands/ and list it in registry.c. */
#pragma once

#include "convert/cli/session.h"

/* The one that needs no name. */
extern const struct cli_command cli_convert;

/* NULL if there is none. */
const struct cli_command *cli_command_named(const char *name);
void cli_print_commands(FILE *stream);
