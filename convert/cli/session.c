#include "convert/cli/session.h"

#include "convert/cli/heap.h"
#include "convert/cli/inputs.h"
#include "convert/cli/signals.h"
#include "convert/merge/merge.h"
#include "convert/redact/redact.h"
#include "format/base/files.h"

#include <unistd.h>

#define LATE_COMMAND "options go after the command, as in 'pdconv %s [options] ...'"

static void print_help(const struct cli_command *command, const struct cli_option_group *groups)
{
	printf("Usage: pdconv %s\n%s\n\nExamples:\n%s", command->usage, command->summary,
	       command->examples);
	cli_print_options(groups);
	printf("\nFormats:\n");
	for (const struct pd_writer *const *writer = pd_writers; *writer; writer++)
		if (pd_writer_takes(*writer, command->content))
			printf("  %-9s%-15s%s\n", (*writer)->name, (*writer)->extensions[0],
			       (*writer)->summary);
}

/* In 'pdconv -q info x', the command's name is taken for an input. NULL if it is not so. */
static const char *late_command(const struct cli_session *session)
{
	const struct pd_texts *operands = &session->arguments.operands;
	const char *first =
		session->command == &cli_convert && operands->count ? *operands->items : "";

	return cli_command_named(first) && access(first, F_OK) ? first : NULL;
}

bool cli_parse(struct cli_session *session, const struct cli_option_group *groups)
{
	if (!cli_parse_options(session->argc, session->argv, groups, &session->arguments,
			       &session->job))
		return false;
	if (session->arguments.wants_help) {
		print_help(session->command, groups);
		return false;
	}
	if (late_command(session))
		return pd_fail(&session->job, PD_BAD_USAGE, LATE_COMMAND, late_command(session));
	if (session->json_path) {
		session->destination.path = session->json_path;
		session->destination.format = "json";
	}
	/* Tables come at the end, when the bar has gone. */
	bool streams_to_terminal = session->command->content == PD_CONTENT_CAPTURE &&
				   !session->destination.path && isatty(STDOUT_FILENO);

	if (!session->is_quiet)
		session->read.progress =
			cli_progress_bar_start(&session->progress_bar, streams_to_terminal);
	return true;
}

bool cli_open_output(struct cli_session *session)
{
	const char *path = session->destination.path;

	session->writer = pd_choose_writer(&session->destination, session->command->content,
					   session->command->default_format, &session->job);
	if (!session->writer)
		return false;
	if (session->writer->is_binary && pd_is_standard_stream(path) && isatty(STDOUT_FILENO))
		return pd_fail(&session->job, PD_BAD_USAGE,
			       "%s is binary, and not for a terminal; pass -o FILE",
			       session->writer->name);
	cli_hold_signals();
	session->target.job = &session->job;
	session->target.writer = session->writer;
	session->target.options = &session->destination.write;
	bool is_open = pd_open_destination(&session->target, &session->destination, &session->read);

	cli_release_signals(is_open ? session->target.output->file.temporary_path : NULL);
	return is_open;
}

/*
 * A capture that turns out to have others after it is opened again, as several. Records can be
 * written only of one recording, so unless they are its pieces, those get the first alone.
 */
static struct pd_pipeline *open_inputs(struct cli_session *session)
{
	const struct pd_texts *inputs = &session->arguments.operands;

	if (inputs->count > 1)
		return pd_merge_open(inputs, &session->read, &session->job);
	struct pd_pipeline *first = pd_pipeline_open(session->input, &session->read, &session->job);

	if (!first || !first->capture->header.next_capture) {
		cli_tune_heap_for_one_input();
		return first;
	}
	struct pd_pipeline *all = pd_merge_open(inputs, &session->read, &session->job);
	bool takes_first = all && all->feeder && session->writer->open_records;

	pd_pipeline_close(takes_first ? all : first);
	return takes_first ? first : all;
}

bool cli_open(struct cli_session *session)
{
	if (!cli_gather_inputs(session) || !cli_open_output(session))
		return false;
	session->pipeline = open_inputs(session);
	if (session->pipeline && !session->pipeline->feeder)
		pd_redact(&session->pipeline);
	session->target.capture = session->pipeline ? session->pipeline->capture : NULL;
	return session->pipeline;
}

bool cli_write_document(struct cli_session *session, const struct pd_document *document)
{
	cli_progress_bar_clear(&session->progress_bar);
	return session->writer->write_document(&session->target, document) && cli_commit(session);
}

bool cli_commit(struct cli_session *session)
{
	cli_progress_bar_clear(&session->progress_bar);
	if (session->target.output->file.path)
		cli_ignore_interruptions();
	return pd_output_commit(session->target.output);
}

void cli_report_notes(struct cli_session *session, const char *subject,
		      const struct pd_notes *notes)
{
	pd_for_each(note, notes)
		if (note->is_damage || !session->is_quiet)
			cli_message("%s: %s%s", subject,
				    note->is_damage ? "" : "warning: ", note->text->text);
	if (notes->has_damage)
		session->status = CLI_DAMAGED;
}

/* That is the cause also where the command's own options were refused. */
static void report_failure(const struct cli_session *session)
{
	if (late_command(session))
		cli_message(LATE_COMMAND, late_command(session));
	else
		cli_message("%s", pd_failure_message(&session->job));
}

int cli_run(const struct cli_command *command, int argc, char **argv)
{
	struct cli_session session = { .command = command, .argc = argc, .argv = argv };
	bool succeeded = command->run(&session);
	bool failed = pd_failed(&session.job) && session.job.failure != PD_OUTPUT_CLOSED;

	cli_progress_bar_clear(&session.progress_bar);
	pd_for_each(note, &session.job.private_notes)
		if (note->is_damage || !session.is_quiet)
			cli_message("%s", note->text->text);
	if (failed)
		report_failure(&session);
	else if (succeeded && session.pipeline)
		cli_report_notes(&session, session.pipeline->capture->name,
				 &session.pipeline->capture->notes);
	cli_hold_signals();
	pd_output_close(session.target.output);
	pd_pipeline_close(session.pipeline);
	cli_arguments_free(&session.arguments);
	pd_job_free(&session.job);
	return failed ? CLI_FAILED : (int)session.status;
}
