#include "convert/cli/session.h"
#include "convert/cli/signals.h"
#include "convert/version.h"

#include <errno.h>
#include <malloc.h>
#include <sys/resource.h>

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

/*
 * A thread's own arena reserves more address space than a small board allows. Elsewhere it is worth
 * having: threads that read small inputs would spend half of their time waiting for malloc().
 */
static void share_arena_if_limited(void)
{
#ifdef M_ARENA_MAX
	struct rlimit space;

	if (getrlimit(RLIMIT_AS, &space) || space.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
}

/*
 * Left alone, glibc moves ever larger vectors to the heap, where each that grows leaves a hole.
 * What every input allocates must stay there: mapping that anew makes small ones far slower.
 */
static void map_large_blocks(void)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

int main(int argc, char **argv)
{
	share_arena_if_limited();
	map_large_blocks();
	shrink_default_stacks();
	cli_handle_signals();
	int status = run(argc, argv);

	if (!fflush(stdout) || errno == EPIPE)
		return status;
	cli_message("cannot write to standard output: %s", strerror(errno));
	return CLI_FAILED;
}
