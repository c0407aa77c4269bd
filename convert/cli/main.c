#include "convert/cli/session.h"
#include "convert/cli/signals.h"
#include "convert/version.h"

#include <errno.h>

extern const struct cli_command cli_convert, cli_info, cli_report, cli_diff, cli_check, cli_record;

/* The first is the one that needs no name. */
static const struct cli_command *const commands[] = {
	&cli_convert, &cli_info, &cli_report, &cli_diff, &cli_check, &cli_record,
};

static const struct cli_command *command_named(const char *name)
{
	for (size_t i = 0; i < PD_COUNT(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

static void print_commands(FILE *stream)
{
	fprintf(stream, "Commands, each with its own --help:\n");
	for (size_t i = 0; i < PD_COUNT(commands); i++)
		fprintf(stream, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		fprintf(stderr, "Usage: pdconv %s\n\n", commands[0]->usage);
		print_commands(stderr);
		return CLI_FAILED;
	}
	if (!strcmp(argv[1], "--version")) {
		printf("pdconv " PD_VERSION "\nfeatures: " PD_FEATURES "\n");
		return CLI_DONE;
	}
	if (command_named(argv[1]))
		return cli_run(command_named(argv[1]), argc - 1, argv + 1);
	int status = cli_run(commands[0], argc, argv);

	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		printf("\n");
		print_commands(stdout);
	}
	return status;
}

int main(int argc, char **argv)
{
	cli_handle_signals();
	int status = run(argc, argv);

	if (!fflush(stdout) || errno == EPIPE)
		return status;
	cli_message("cannot write to standard output: %s", strerror(errno));
	return CLI_FAILED;
}
