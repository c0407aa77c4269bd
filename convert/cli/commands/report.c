#include "convert/analyses.h"
#include "convert/cli/session.h"

#include <math.h>
#include <unistd.h>

struct request {
	struct pd_report_options report;
	bool branches, mem_mode, stat, sched, no_children;
	const char *ipc, *interval, *calls;
};

#define AT(field) offsetof(struct request, field)

/* clang-format off */
static const struct cli_option report_options[] = {
	{ "mem-mode", 0, CLI_FLAG, AT(mem_mode), NULL, "where memory accesses were served" },
	{ "ipc", 0, CLI_TEXT, AT(ipc), "[=counters|branches|trace]", "instructions per cycle" },
	{ "branches", 'b', CLI_FLAG, AT(branches), NULL, "taken branches and their mispredict rates" },
	{ "stat", 0, CLI_FLAG, AT(stat), NULL, "the counts of a 'perf stat record' file" },
	{ "sched", 0, CLI_FLAG, AT(sched), NULL, "how long each thread ran, waited and slept" },
	{ "sort", 's', CLI_LIST, AT(report.sort), "KEYS", "one row for each value of these, as in perf" },
	{ "children", 0, CLI_FLAG, AT(report.children), NULL, "add the cost of all that a row called" },
	{ "call-graph", 'g', CLI_TEXT, AT(calls), "[=caller|callee]", "a call tree under each row" },
	{ "parent", 'p', CLI_TEXT, AT(report.parent), "REGEX", "group by the nearest caller that fits" },
	{ "percent-limit", 0, CLI_REAL, AT(report.percent_limit), "PCT", "leave out smaller rows" },
	{ "top", 0, CLI_NUMBER, AT(report.top), "N", "only the N largest rows of each event" },
	{ "interval", 0, CLI_TEXT, AT(interval), "TIME", "a time series, in steps such as 100ms" },
	/* As in perf. */
	{ "branch-stack", 0, CLI_FLAG, AT(branches), NULL, NULL },
	{ "no-children", 0, CLI_FLAG, AT(no_children), NULL, NULL },
	{ "show-nr-samples", 'n', CLI_IGNORED, 0, NULL, NULL },
	{ "show-total-period", 0, CLI_IGNORED, 0, NULL, NULL },
	{ 0 },
};
/* clang-format on */

static bool parse_interval(const char *text, u64 *interval, struct pd_job *job)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = { { "ns", 1 },   { "us", 1e3 },   { "ms", 1e6 }, { "s", 1e9 },
		      { "m", 6e10 }, { "min", 6e10 }, { "h", 36e11 } };
	char *unit;
	double count = strtod(text, &unit);

	unit += strspn(unit, " ");
	for (size_t i = 0; i < PD_COUNT(units); i++) {
		double nanoseconds = round(count * units[i].nanoseconds);

		if (!strcmp(unit, units[i].name) && nanoseconds >= 1 && nanoseconds < 0x1p63) {
			*interval = (u64)nanoseconds;
			return true;
		}
	}
	return pd_fail(job, PD_BAD_USAGE,
		       "--interval %s: expected a time with its unit, such as 100ms or 2s", text);
}

static bool settle(struct request *request, struct pd_job *job)
{
	struct pd_report_options *options = &request->report;

	options->children &= !request->no_children;
	if (request->branches)
		options->kind = PD_REPORT_BRANCHES;
	else if (request->mem_mode)
		options->kind = PD_REPORT_MEM;
	else if (request->ipc)
		options->kind = PD_REPORT_IPC;
	else if (request->stat)
		options->kind = PD_REPORT_STAT;
	else if (request->sched)
		options->kind = PD_REPORT_SCHED;
	if (request->calls &&
	    !pd_parse_call_graph(request->calls, &options->calls, &options->call_limit, job))
		return false;
	int kinds = (options->children || options->calls) + request->branches + request->mem_mode +
		    !!request->ipc + request->stat + request->sched;

	if (kinds > 1)
		return pd_fail(job, PD_BAD_USAGE,
			       "choose one of --children or -g, --branches, --mem-mode, --ipc, "
			       "--stat and --sched");
	if (request->stat && (options->top || options->percent_limit > 0))
		return pd_fail(job, PD_BAD_USAGE,
			       "--stat shows every count; it takes no --top or --percent-limit");
	return (!request->ipc || pd_parse_ipc_method(request->ipc, &options->ipc_method, job)) &&
	       (!request->interval || parse_interval(request->interval, &options->interval, job));
}

static bool write_report(struct cli_session *session, const struct pd_report_options *options)
{
	PD_SCOPED(pd_document_free)
	struct pd_document document = pd_document_of(session->target.capture);
	pd_add_report(session->pipeline, *options, &document);
	return pd_pipeline_run(session->pipeline) && cli_write_document(session, &document);
}

/* As in perf, the value of -g may be a word of its own. */
static void take_call_graph_word(struct cli_session *session, struct request *request)
{
	struct pd_texts *operands = &session->arguments.operands;
	struct pd_job trial = { 0 };

	for (size_t at = 0; request->calls && !*request->calls && at < operands->count; at++) {
		const char *word = operands->items[at];

		if (!access(word, F_OK) ||
		    !pd_parse_call_graph(word, &request->report.calls, &request->report.call_limit,
					 &trial))
			continue;
		request->calls = word;
		memmove(operands->items + at, operands->items + at + 1,
			(--operands->count - at) * sizeof(word));
	}
}

static bool report(struct cli_session *session)
{
	struct request request = { 0 };
	const struct cli_option_group groups[] = {
		{ "Report", report_options, &request },
		{ "Options", cli_basic_options, session },
		{ "Options", cli_content_options, session },
		{ "CSV", cli_csv_options, &session->destination.write },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};

	if (!cli_parse(session, groups))
		return false;
	take_call_graph_word(session, &request);
	if (!settle(&request, &session->job))
		return false;
	/* --redact decodes a trace as it is opened. */
	session->read.resolver.itrace.for_branches = request.report.kind == PD_REPORT_BRANCHES;
	if (!cli_open(session))
		return false;
	if (request.report.calls && !session->writer->shows_calls)
		return pd_fail(&session->job, PD_BAD_USAGE,
			       "%s has no place for call trees; try -f text or json, or --sort "
			       "symbol,caller",
			       session->writer->name);
	return write_report(session, &request.report);
}

const struct cli_command cli_report = {
	.name = "report",
	.usage = "report INPUT... [-g | --mem-mode | --ipc | --branches | --stat | --sched] "
		 "[options]",
	.summary =
		"Says where the time went, where memory was served, or how efficiently code ran.",
	.examples = "  pdconv report perf.data --children --top 20\n"
		    "  pdconv report perf.data --symbol malloc -g\n"
		    "  pdconv report perf.data --mem-mode --sort cacheline\n"
		    "  pdconv report perf.data --interval 100ms -o series.csv\n"
		    "  pdconv report perf.data -o baseline.json\n",
	.content = PD_CONTENT_DOCUMENT,
	.default_format = "text",
	.run = report,
};
