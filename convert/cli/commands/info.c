#include "analyze/info/overview.h"
#include "convert/cli/session.h"

static bool info(struct cli_session *session)
{
	const struct cli_option_group groups[] = {
		{ "Options", cli_basic_options, session },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};
	/* Resolving everything shows which objects' symbols a conversion would need. */
	struct pd_consumer nobody = { .parts = PD_ALL_PARTS };

	if (!cli_parse(session, groups) || !cli_open(session) ||
	    !pd_pipeline_run(session->pipeline, &(struct pd_consumer *){ &nobody }, 1))
		return false;
	PD_SCOPED(pd_document_free)
	struct pd_document document = { .capture = session->job.capture };

	return pd_add_overview(&document) && cli_write_document(session, &document);
}

const struct cli_command cli_info = {
	.name = "info",
	.usage = "info INPUT [-f json] [options]",
	.summary = "Says what a capture is and holds, and where its symbols come from.",
	.examples = "  pdconv info perf.data\n"
		    "  pdconv info perf.data -f json | jq .headers.arch\n",
	.content = PD_CONTENT_DOCUMENT,
	.default_format = "text",
	.run = info,
};
