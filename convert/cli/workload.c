#include "convert/cli/workload.h"

#include "format/base/files.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOT_RUN 127

static bool is_under_nohup(void)
{
	struct sigaction action;

	return !sigaction(SIGHUP, NULL, &action) && action.sa_handler == SIG_IGN;
}

static bool catch_signals(struct cli_workload *workload, struct pd_job *job)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	if (!is_under_nohup())
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL); /* if it was ignored, there would be no child to wait for */
	sigprocmask(SIG_BLOCK, &signals, NULL);
	workload->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return workload->signal_fd >= 0 || pd_fail_errno(job, "cannot watch for signals");
}

static void restore_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		if (number != SIGHUP || !is_under_nohup())
			signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Waits for a byte from the parent, and answers only if exec fails. */
static _Noreturn void run_child(int socket_fd, char *const *words, bool stdout_is_taken)
{
	char go;

	restore_signals();
	if (stdout_is_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(socket_fd, &go, sizeof(go)) == sizeof(go)) {
		execvp(words[0], words);
		int code = errno;

		(void)!write(socket_fd, &code, sizeof(code));
	}
	_exit(NOT_RUN);
}

bool cli_workload_prepare(struct cli_workload *workload, char *const *words, bool stdout_is_taken,
			  struct pd_job *job)
{
	int sockets[2];

	if (!catch_signals(workload, job) || !*words)
		return !pd_failed(job);
	workload->name = words[0];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return pd_fail_errno(job, "cannot run %s", workload->name);
	pid_t pid = fork();

	if (!pid) {
		close(sockets[0]);
		run_child(sockets[1], words, stdout_is_taken);
	}
	if (pid < 0)
		pd_fail_errno(job, "cannot run %s", workload->name);
	close(sockets[1]);
	workload->socket_fd = sockets[0];
	workload->pid = PD_MAX(pid, 0);
	return workload->pid;
}

bool cli_workload_start(struct cli_workload *workload, struct pd_job *job)
{
	int code;

	/* If the child was interrupted while it waited, the recording is over already. */
	if (!workload->pid || write(workload->socket_fd, "", 1) != 1 ||
	    read(workload->socket_fd, &code, sizeof(code)) != sizeof(code))
		return true;
	errno = code;
	return pd_fail_errno(job, "cannot run %s", workload->name);
}

bool cli_workload_is_over(void *context)
{
	struct cli_workload *workload = context;
	struct signalfd_siginfo signal_info;

	while (read(workload->signal_fd, &signal_info, sizeof(signal_info)) > 0)
		workload->was_interrupted |= signal_info.ssi_signo != SIGCHLD;
	if (workload->pid && !workload->has_ended)
		workload->has_ended =
			waitpid(workload->pid, &workload->wait_status, WNOHANG) == workload->pid;
	return workload->has_ended || workload->was_interrupted;
}

void cli_workload_close(struct cli_workload *workload)
{
	if (workload->pid && !workload->has_ended)
		kill(workload->pid, SIGTERM);
	pd_close(&workload->socket_fd);
	pd_close(&workload->signal_fd);
}
