#include "convert/cli/session.h"

extern const struct cli_command cli_info, cli_report, cli_diff, cli_check, cli_record;

static const struct cli_command *const commands[] = {
	&cli_convert, &cli_info, &cli_report, &cli_diff, &cli_check, &cli_record,
};

const struct cli_command *cli_command_named(const char *name)
{
	for (size_t i = 0; i < PD_COUNT(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

void cli_print_commands(FILE *stream)
{
	fprintf(stream, "Commands, each with its own --help:\n");
	for (size_t i = 0; i < PD_COUNT(commands); i++)
		fprintf(stream, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
}
