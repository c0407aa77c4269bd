#include "analyze/info/overview.h"
#include "convert/cli/session.h"
#include "convert/traces.h"

/* Resolving everything shows which objects' symbols a conversion would need. */
struct describer {
	struct pd_consumer consumer;
	struct pd_document document;
};

static bool describe(struct pd_consumer *consumer)
{
	return pd_add_overview(&((struct describer *)consumer)->document);
}

static bool read_and_write(struct cli_session *session, const char *trace_folder)
{
	struct describer describer = { { .parts = PD_ALL_PARTS, .finish = describe },
				       pd_document_of(session->target.capture) };
	struct pd_consumer *consumers[] = { &describer.consumer, NULL };

	if (trace_folder)
		consumers[1] =
			pd_trace_saver_open(&describer.document, trace_folder, session->input);
	bool written = !pd_failed(&session->job) &&
		       pd_pipeline_run(session->pipeline, consumers, trace_folder ? 2 : 1) &&
		       cli_write_document(session, &describer.document);

	pd_consumer_close(consumers[1]);
	pd_document_free(&describer.document);
	return written;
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
		{ "Hardware traces", trace_options, &trace_folder },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};

	return cli_parse(session, groups) && cli_open(session) &&
	       read_and_write(session, trace_folder);
}

const struct cli_command cli_info = {
	.name = "info",
	.usage = "info INPUT [-f json] [options]",
	.summary = "Says what a capture is and holds, and where its symbols come from.",
	.examples = "  pdconv info perf.data\n"
		    "  pdconv info perf.data -f json | jq .headers.arch\n"
		    "  pdconv info etm.data --extract-aux traces\n",
	.content = PD_CONTENT_DOCUMENT,
	.default_format = "text",
	.run = info,
};
