#include "convert/analyses.h"
#include "convert/cli/session.h"
#include "convert/traces.h"

static bool read_and_write(struct cli_session *session, const char *trace_folder)
{
	PD_SCOPED(pd_document_free)
	struct pd_document document = pd_document_of(session->target.capture);

	if (trace_folder && session->pipeline->feeder)
		return pd_fail(&session->job, PD_BAD_USAGE, "--extract-aux takes one input");
	if (pd_add_info(session->pipeline, &document) && trace_folder)
		pd_pipeline_add(session->pipeline,
				pd_trace_saver_open(&document, trace_folder, session->input));
	return pd_pipeline_run(session->pipeline) && cli_write_document(session, &document);
}

static bool info(struct cli_session *session)
{
	static const struct cli_option trace_options[] = {
		{ "extract-aux", 0, CLI_TEXT, 0, "DIR", "save each trace buffer as a file in DIR" },
		{ 0 },
	};
	const char *trace_folder = NULL;
	const struct cli_option_group groups[] = {
		{ "Options", cli_basic_options, session },
		{ "Options", cli_content_options, session },
		{ "Hardware traces", trace_options, &trace_folder },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};

	return cli_parse(session, groups) && cli_open(session) &&
	       read_and_write(session, trace_folder);
}

const struct cli_command cli_info = {
	.name = "info",
	.usage = "info INPUT... [-f json] [options]",
	.summary = "Says what a capture is and holds, and where its symbols come from.",
	.examples = "  pdconv info perf.data\n"
		    "  pdconv info perf.data -f json | jq .headers.arch\n"
		    "  pdconv info etm.data --extract-aux traces\n",
	.content = PD_CONTENT_DOCUMENT,
	.default_format = "text",
	.run = info,
};
