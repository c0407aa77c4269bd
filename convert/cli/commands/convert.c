#include "convert/convert.h"
#include "convert/cli/session.h"

static bool convert(struct cli_session *session)
{
	const struct cli_option_group groups[] = {
		{ "Options", cli_basic_options, session },
		{ "Options", cli_content_options, session },
		{ "Samples", cli_sample_options, &session->destination.write },
		{ "CSV", cli_csv_options, &session->destination.write },
		{ "perf.data", cli_perf_options, &session->destination.write },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};

	return cli_parse(session, groups) && cli_open(session) &&
	       pd_convert(session->pipeline, session->target) && cli_commit(session);
}

const struct cli_command cli_convert = {
	.name = "convert",
	.usage = "[convert] INPUT... [-o OUT] [-f FORMAT] [options]",
	.summary = "Converts a perf.data capture from any machine.",
	.examples = "  pdconv perf.data -o out.json\n"
		    "  pdconv board.data --symfs rootfs/ --kallsyms kallsyms.gz -o out.csv\n"
		    "  perf record -o - -- make | pdconv - --fields comm,symbol | head\n",
	.content = PD_CONTENT_CAPTURE,
	.default_format = "jsonl",
	.run = convert,
};
