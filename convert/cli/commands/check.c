#include "analyze/check/check.h"
#include "convert/cli/session.h"
#include "format/base/files.h"

/* Stands between the reader and the sorter, where records are still in file order. */
struct inspector {
	struct pd_source source;
	struct pd_source *reader;
	struct pd_capture *capture;
	struct pd_record_faults found;
	size_t reader_notes;
};

static bool inspect_next(struct pd_source *source, struct pd_record *record)
{
	struct inspector *inspector = (struct inspector *)source;
	bool has_next = inspector->reader->next(inspector->reader, record);

	inspector->reader_notes = inspector->capture->notes.count;
	return has_next && pd_check_record(&inspector->found, inspector->capture, record);
}

static void close_inspector(struct pd_source *source)
{
	struct inspector *inspector = (struct inspector *)source;

	pd_source_close(inspector->reader);
	pd_record_faults_free(&inspector->found);
}

static struct pd_source *intercept(void *context, struct pd_source *reader,
				   struct pd_capture *capture)
{
	struct inspector *inspector = context;

	*inspector = (struct inspector){ { inspect_next, .close = close_inspector },
					 reader,
					 .capture = capture };
	return &inspector->source;
}

/* One input that cannot be read does not keep the others from being checked. */
static bool report_unreadable(struct cli_session *session, struct pd_findings *findings,
			      const struct pd_job *cause)
{
	const char *text = cause->message;

	if (cause->failure == PD_NO_MEMORY)
		return pd_no_memory(&session->job);
	cli_progress_bar_clear(&session->progress_bar);
	cli_message("%s", text);
	if (pd_starts_with(text, findings->input->text) &&
	    pd_starts_with(text + findings->input->length, ": "))
		text += findings->input->length + strlen(": ");
	return pd_findings_add(findings, (struct pd_finding){ PD_UNREADABLE, "input", PD_NO_OFFSET,
							      text, "get the capture again" }) &&
	       pd_findings_end_input(findings, NULL);
}

static bool check_input(struct cli_session *session, const char *path, struct pd_findings *findings)
{
	struct pd_read_options options = session->read;
	struct pd_job job = { 0 };
	struct pd_consumer nobody = { 0 };
	struct inspector inspector;

	if (!pd_findings_start_input(findings,
				     pd_is_standard_stream(path) ? "standard input" : path))
		return false;
	/* The verdict is about the capture, whatever files this host has. */
	options.resolver.symbols.no_symbols = true;
	options.intercept = intercept;
	options.intercept_context = &inspector;
	struct pd_pipeline *pipeline = pd_pipeline_open(path, &options, &job);

	if (pipeline && pd_pipeline_run(pipeline, &(struct pd_consumer *){ &nobody }, 1) &&
	    pd_check_capture(pipeline->capture, &inspector.found, inspector.reader_notes, findings))
		pd_findings_end_input(findings, pipeline->capture);
	else
		report_unreadable(session, findings, &job);
	pd_pipeline_close(pipeline);
	pd_job_free(&job);
	return !pd_failed(&session->job);
}

static bool gather_inputs(struct cli_session *session)
{
	struct pd_texts *inputs = &session->arguments.operands;

	if (session->input && inputs->count)
		return pd_fail(&session->job, PD_BAD_USAGE, "name several inputs without -i");
	if (!session->input && !inputs->count)
		return pd_fail(&session->job, PD_BAD_USAGE, "no input; usage: pdconv %s",
			       session->command->usage);
	if (session->input)
		*inputs = (struct pd_texts){ &session->input, 1, 1 };
	pd_for_each(input, inputs)
		if (!pd_check_output_spares(session->destination.path, *input, &session->job))
			return false;
	return true;
}

static bool check(struct cli_session *session)
{
	const struct cli_option_group groups[] = { { "Options", cli_basic_options, session },
						   { 0 } };
	PD_SCOPED(pd_findings_free) struct pd_findings findings = { 0 };

	if (!cli_parse(session, groups) || !gather_inputs(session) || !cli_open_output(session) ||
	    !pd_findings_init(&findings, &session->job))
		return false;
	pd_for_each(input, &session->arguments.operands)
		if (!check_input(session, *input, &findings))
			return false;
	session->status = findings.worst == PD_UNREADABLE ? CLI_FAILED
			  : findings.worst == PD_DAMAGE	  ? CLI_DAMAGED
							  : CLI_DONE;

	return cli_write_document(session, &findings.document);
}

const struct cli_command cli_check = {
	.name = "check",
	.usage = "check INPUT... [-f json] [options]",
	.summary = "Says whether captures are whole and consistent, and what to do if not.",
	.examples = "  pdconv check perf.data\n"
		    "  pdconv check *.data -f csv -o findings.csv\n",
	.content = PD_CONTENT_DOCUMENT,
	.default_format = "text",
	.run = check,
};
