#include "convert/check.h"

#include "analyze/check/check.h"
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

static struct pd_source *open_inspector(void *context, struct pd_source *reader,
					struct pd_capture *capture)
{
	struct inspector *inspector = context;

	*inspector =
		(struct inspector){ .source = { .next = inspect_next, .close = close_inspector },
				    .reader = reader,
				    .capture = capture };
	return &inspector->source;
}

static bool add_unreadable(struct pd_findings *findings, const char *text)
{
	if (pd_starts_with(text, findings->input->text) &&
	    pd_starts_with(text + findings->input->length, ": "))
		text += findings->input->length + strlen(": ");
	struct pd_finding finding = { .severity = PD_UNREADABLE,
				      .kind = "input",
				      .offset = PD_NO_OFFSET,
				      .text = text,
				      .remedy = "get the capture again" };

	return pd_findings_add(findings, finding) && pd_findings_end_input(findings, NULL);
}

/* Each input gets a job of its own, so that its failure does not stop the others. */
bool pd_check_input(struct pd_findings *findings, const char *path, struct pd_read_options options,
		    const struct pd_name **cause)
{
	struct pd_job *outer = findings->document.job;
	PD_SCOPED(pd_job_free) struct pd_job job = { 0 };
	struct inspector inspector;

	*cause = NULL;
	if (options.redact || options.resolver.off_cpu)
		return pd_fail(outer, PD_BAD_USAGE,
			       "check judges a capture as it is, and takes no redact or off-cpu");
	if (!pd_findings_start_input(findings,
				     pd_is_standard_stream(path) ? "standard input" : path))
		return false;
	/* The verdict is about the capture, whatever files this host has. */
	options.resolver.symbols.no_symbols = true;
	options.resolver.itrace = (struct pd_itrace_options){ .is_off = true };
	options.inspect = open_inspector;
	options.inspect_context = &inspector;
	struct pd_pipeline *pipeline = pd_pipeline_open(path, &options, &job);

	if (pipeline && pd_pipeline_run(pipeline) &&
	    pd_check_capture(pipeline->capture, &inspector.found, inspector.reader_notes, findings))
		pd_findings_end_input(findings, pipeline->capture);
	else if (job.failure == PD_NO_MEMORY)
		pd_no_memory(outer);
	else if (add_unreadable(findings, job.message))
		*cause = pd_intern_text(outer, job.message);
	pd_pipeline_close(pipeline);
	return !pd_failed(outer);
}
