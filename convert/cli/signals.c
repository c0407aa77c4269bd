#include "convert/cli/signals.h"

#include "convert/cli/session.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
static char unfinished[PATH_MAX];

static void give_up(int signal_number)
{
	static const char message[] = "\npdconv: interrupted; no output file was changed\n";

	/* If it is gone, it has become the output, and the command has all but ended. */
	if (*unfinished && unlink(unfinished))
		return;
	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(CLI_FAILED);
}

/* libdw and json-c use some allocations unchecked, which is then the cause to report. */
static void crash(int signal_number)
{
	static const char message[] = "pdconv: out of memory\n";
	bool ran_out_of_memory = errno == ENOMEM;

	if (*unfinished)
		unlink(unfinished);
	if (ran_out_of_memory) {
		(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(CLI_FAILED);
	}
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

/* Unless a sanitizer or the like has got there first. */
static void handle_crash(int signal_number)
{
	struct sigaction earlier;

	if (!sigaction(signal_number, NULL, &earlier) && earlier.sa_handler == SIG_DFL)
		sigaction(signal_number, &(struct sigaction){ .sa_handler = crash }, NULL);
}

void cli_handle_signals(void)
{
	handle_crash(SIGSEGV);
	handle_crash(SIGABRT);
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
