#include "convert/cli/session.h"
#include "convert/cli/workload.h"
#include "convert/convert.h"
#include "convert/version.h"
#include "format/base/files.h"
#include "format/base/text.h"
#include "readers/live/live.h"
#include "readers/live/watcher.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_OUTPUT "perf.data"

struct recording {
	struct pd_live_options live;
	struct pd_output_options destination;
	bool no_embed_symbols, is_quiet;
};

#define AT(field) offsetof(struct recording, field)

/* clang-format off */
static const struct cli_option sampling_options[] = {
	{ "event", 'e', CLI_LIST, AT(live.events), "EVENTS",
	  "such as page-faults or '{cycles,instructions}:S'" },
	{ "freq", 'F', CLI_TEXT, AT(live.frequency), "HZ", "samples a second (default 4000)" },
	{ "count", 'c', CLI_TEXT, AT(live.period), "N", "instead, one sample every N events" },
	{ "callchains", 'g', CLI_FLAG, AT(live.callchains), NULL, "call stacks, by frame pointers" },
	{ "off-cpu", 0, CLI_FLAG, AT(live.off_cpu), NULL, "context switches too, to show where it waited" },
	{ "data", 'd', CLI_FLAG, AT(live.data_addresses), NULL, "data addresses and sources" },
	{ "weight", 'W', CLI_FLAG, AT(live.weights), NULL, "weights, such as a load's latency" },
	{ "branch-any", 'b', CLI_FLAG, AT(live.branches), NULL, "the last branches taken" },
	{ "mmap-pages", 'm', CLI_NUMBER, AT(live.buffer_pages), "PAGES",
	  "the size of each CPU's buffer (default 512 KiB)" },
	{ 0 },
};

static const struct cli_option target_options[] = {
	{ "pid", 'p', CLI_LIST, AT(live.pids), "LIST", "these running processes" },
	{ "all-cpus", 'a', CLI_FLAG, AT(live.all_cpus), NULL, "everything on every CPU" },
	{ "cpu", 'C', CLI_LIST, AT(live.cpus), "LIST", "everything on these CPUs, such as 0,4-7" },
	{ 0 },
};

static const struct cli_option output_options[] = {
	{ "output", 'o', CLI_TEXT, AT(destination.path), "FILE",
	  "write here (default " DEFAULT_OUTPUT "); - for a pipe" },
	{ "format", 'f', CLI_TEXT, AT(destination.format), "FORMAT",
	  "the format, if not that of FILE's extension" },
	{ "compress", 'z', CLI_FLAG, AT(destination.write.compress_records), NULL,
	  "compress as perf record -z does" },
	{ "no-embed-symbols", 0, CLI_FLAG, AT(no_embed_symbols), NULL,
	  "do not store the symbols inside the capture" },
	{ "quiet", 'q', CLI_FLAG, AT(is_quiet), NULL, "no warnings and no summary" },
	{ 0 },
};
/* clang-format on */

static bool open_output(struct cli_session *session, const struct recording *recording)
{
	struct pd_output_options *destination = &session->destination;

	*destination = recording->destination;
	destination->file =
		(struct pd_file_options){ .is_private = true, .replaces_none = !destination->path };
	if (!destination->path)
		destination->path = DEFAULT_OUTPUT;
	if (!destination->format && !pd_writer_for_path(destination->path))
		destination->format = "perf";
	if (!cli_open_output(session))
		return false;
	session->read.resolver.off_cpu = recording->live.off_cpu && !session->writer->open_records;
	destination->write.endian = PD_ENDIAN_KEEP;
	destination->write.embed_symbols =
		session->writer->open_records && !recording->no_embed_symbols;
	return true;
}

/* Each event takes one per thread and CPU. The command has been forked, and keeps its limit. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static bool shows_symbols(const struct cli_session *session)
{
	return !session->writer->open_records || session->destination.write.embed_symbols;
}

/* Whether someone may be reading its samples while they are recorded. */
static bool is_streaming(const struct cli_session *session)
{
	return !session->target.output->file.path && !session->writer->analyses;
}

static bool start_recording(struct cli_session *session, struct pd_live_options *live,
			    struct cli_workload *workload)
{
	struct pd_live_ending ending = { workload->signal_fd, cli_workload_is_over, workload };
	const char *path = session->destination.path;

	allow_many_descriptors();
	live->command = workload->pid;
	live->version = "pdconv " PD_VERSION;
	/* The program's own name comes before the command's. */
	live->command_line.items = (const char **)session->argv - 1;
	live->command_line.count = (size_t)session->argc + 1;
	session->pipeline = pd_pipeline_new(pd_is_standard_stream(path) ? "the recording" : path,
					    &session->read, &session->job);
	if (!session->pipeline)
		return false;
	session->target.capture = session->pipeline->capture;
	struct pd_source *source = pd_live_open(session->target.capture, live, ending);

	if (shows_symbols(session))
		source = pd_watcher_open(source, pd_resolver_dsos(session->pipeline->resolver),
					 !is_streaming(session));
	return pd_pipeline_attach(session->pipeline, source);
}

/* As in perf, a recording that nobody named does not destroy the one before. */
static bool keep_previous(struct cli_session *session, const struct recording *recording)
{
	return recording->destination.path || !rename(DEFAULT_OUTPUT, DEFAULT_OUTPUT ".old") ||
	       errno == ENOENT ||
	       pd_fail_errno(&session->job, "cannot rename " DEFAULT_OUTPUT " to .old");
}

static void sum_up(const struct pd_capture *capture, const struct cli_workload *workload)
{
	int status = workload->has_ended && !workload->was_interrupted ? workload->wait_status : 0;

	if (WIFSIGNALED(status))
		cli_message("warning: %s was ended by signal %d", workload->name, WTERMSIG(status));
	else if (status)
		cli_message("warning: %s exited with status %d", workload->name,
			    WEXITSTATUS(status));
	cli_message("%s: %" PRIu64 " sample%s", capture->name, capture->totals.samples,
		    pd_plural(capture->totals.samples));
}

/* It can under other names than "-", such as /dev/stdout. */
static bool shares_standard_output(const struct pd_output *output)
{
	struct stat own, standard;

	return !fstat(output->fd, &own) && !fstat(STDOUT_FILENO, &standard) &&
	       pd_is_same_file(&own, &standard);
}

static bool record_workload(struct cli_session *session, struct recording *recording,
			    struct cli_workload *workload)
{
	char *const *command = session->argv + session->argc - session->arguments.operands.count;
	const struct pd_live_options *live = &recording->live;

	if (!*command && !live->pids && !live->all_cpus && !live->cpus)
		return pd_fail(&session->job, PD_BAD_USAGE,
			       "nothing to record; name a command, or pass -p, -a or -C");
	if (!open_output(session, recording) ||
	    !cli_workload_prepare(workload, command, shares_standard_output(session->target.output),
				  &session->job) ||
	    !start_recording(session, &recording->live, workload) ||
	    !cli_workload_start(workload, &session->job))
		return false;
	return pd_convert(session->pipeline, session->target) &&
	       keep_previous(session, recording) && cli_commit(session);
}

static bool record(struct cli_session *session)
{
	struct recording recording = { 0 };
	const struct cli_option_group groups[] = {
		{ "Sampling", sampling_options, &recording },
		{ "Instead of the command", target_options, &recording },
		{ "Output", output_options, &recording },
		{ 0 },
	};
	struct cli_workload workload = CLI_NO_WORKLOAD;

	session->arguments.ends_at_operand = true;
	if (!cli_parse(session, groups))
		return false;
	session->is_quiet = recording.is_quiet;
	bool recorded = record_workload(session, &recording, &workload);

	if (recorded && !session->is_quiet)
		sum_up(session->target.capture, &workload);
	if (!recorded) { /* its thread may still be watching the workload */
		pd_pipeline_close(session->pipeline);
		session->pipeline = NULL;
	}
	cli_workload_close(&workload);
	return recorded;
}

const struct cli_command cli_record = {
	.name = "record",
	.usage = "record [options] [-o OUT] [--] COMMAND...",
	.summary = "Samples a command, running processes or whole CPUs, without perf.",
	.examples = "  pdconv record -g -o make.data -- make\n"
		    "  pdconv record -e page-faults -c 1 -p 1234     (until Ctrl-C)\n"
		    "  pdconv record -a -o system.data -- sleep 10\n",
	.content = PD_CONTENT_CAPTURE,
	.default_format = "perf",
	.run = record,
};
