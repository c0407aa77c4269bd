#include "convert/cli/signals.h"
#include "format/base/types.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define INTERRUPTED 2 /* the exit status of any failure */

static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
static const int crashes[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL };
static struct sigaction before_crash[PD_COUNT(crashes)];
static char unfinished[PATH_MAX];
static volatile sig_atomic_t is_ending;

static void give_up(int signal_number)
{
	static const char message[] = "\npdconv: interrupted; no output file was changed\n";

	if (is_ending)
		return;
	if (*unfinished)
		unlink(unfinished);
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(INTERRUPTED);
}

/* The signal then takes its earlier course: the default, or a sanitizer's handler. */
static void crash(int signal_number)
{
	if (*unfinished)
		unlink(unfinished);
	for (size_t i = 0; i < PD_COUNT(crashes); i++)
		sigaction(crashes[i], &before_crash[i], NULL);
	raise(signal_number);
}

void cli_handle_signals(void)
{
	for (size_t i = 0; i < PD_COUNT(crashes); i++)
		sigaction(crashes[i], &(struct sigaction){ .sa_handler = crash }, &before_crash[i]);
	/* A closed pipe and a file size limit are seen as failed writes instead. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	for (size_t i = 0; i < PD_COUNT(endings); i++)
		if (signal(endings[i], give_up) == SIG_IGN && endings[i] == SIGHUP)
			signal(SIGHUP, SIG_IGN); /* under nohup */
}

static void mask_endings(int how)
{
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < PD_COUNT(endings); i++)
		sigaddset(&signals, endings[i]);
	sigprocmask(how, &signals, NULL);
}

void cli_hold_signals(void)
{
	mask_endings(SIG_BLOCK);
}

void cli_release_signals(const char *unfinished_path)
{
	snprintf(unfinished, sizeof(unfinished), "%s", unfinished_path ? unfinished_path : "");
	mask_endings(SIG_UNBLOCK);
}

void cli_ignore_interruptions(void)
{
	is_ending = true;
}
