#include "convert/check.h"
#include "convert/cli/inputs.h"

static bool check_input(struct cli_session *session, const char *path, struct pd_findings *findings)
{
	const struct pd_name *cause;

	if (!pd_check_input(findings, path, session->read, &cause))
		return false;
	if (cause) {
		cli_progress_bar_clear(&session->progress_bar);
		cli_message("%s", cause->text);
	}
	return true;
}

static bool check(struct cli_session *session)
{
	const struct cli_option_group groups[] = { { "Options", cli_basic_options, session },
						   { 0 } };
	PD_SCOPED(pd_findings_free) struct pd_findings findings = { 0 };

	if (!cli_parse(session, groups) || !cli_gather_inputs(session) ||
	    !cli_open_output(session) || !pd_findings_init(&findings, &session->job))
		return false;
	pd_for_each(input, &session->arguments.operands)
		if (!check_input(session, *input, &findings))
			return false;
	if (findings.worst != PD_WARNING)
		session->status = findings.worst == PD_DAMAGE ? CLI_DAMAGED : CLI_FAILED;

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
