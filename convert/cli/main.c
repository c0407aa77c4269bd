#include "convert/cli/heap.h"
#include "convert/cli/session.h"
#include "convert/cli/signals.h"
#include "convert/version.h"

#include <errno.h>

static int run(int argc, char **argv)
{
	if (argc < 2) {
		fprintf(stderr, "Usage: pdconv %s\n\n", cli_convert.usage);
		cli_print_commands(stderr);
		return CLI_FAILED;
	}
	if (!strcmp(argv[1], "--version")) {
		printf("pdconv " PD_VERSION "\nfeatures: " PD_FEATURES "\n");
		return CLI_DONE;
	}
	if (cli_command_named(argv[1]))
		return cli_run(cli_command_named(argv[1]), argc - 1, argv + 1);
	int status = cli_run(&cli_convert, argc, argv);

	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		printf("\n");
		cli_print_commands(stdout);
	}
	return status;
}

/* For libzstd's threads. */
static void shrink_default_stacks(void)
{
	pthread_attr_t attributes;

	if (pthread_attr_init(&attributes))
		return;
	pthread_attr_setstacksize(&attributes, PD_STACK_SIZE);
	pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
}

int main(int argc, char **argv)
{
	cli_tune_heap();
	shrink_default_stacks();
	cli_handle_signals();
	int status = run(argc, argv);

	if (!fflush(stdout) || errno == EPIPE)
		return status;
	cli_message("cannot write to standard output: %s", strerror(errno));
	return CLI_FAILED;
}
