#include "convert/cli/session.h"
#include "convert/compare.h"
#include "convert/exact.h"

#include <math.h>

struct request {
	struct pd_diff_options diff;
	struct pd_texts paths[PD_SIDES];
	bool mem_mode, exact;
	const char *ipc, *ignored_fields;
};

#define AT(field) offsetof(struct request, field)

/* clang-format off */
static const struct cli_option diff_options[] = {
	{ "base", 0, CLI_WORDS, AT(paths[PD_SIDE_BASE]), "RUN...", "the runs before the change" },
	{ "new", 0, CLI_WORDS, AT(paths[PD_SIDE_NEW]), "RUN...", "the runs after it" },
	{ "threshold", 0, CLI_REAL, AT(diff.threshold), "PCT", "tolerate this much (default 5)" },
	{ "min-share", 0, CLI_REAL, AT(diff.min_share), "PCT", "judge no smaller rows (default 1)" },
	{ "normalize", 0, CLI_FLAG, AT(diff.normalize), NULL, "compare shares, not costs" },
	{ "sort", 's', CLI_LIST, AT(diff.report.sort), "KEYS", "pair rows by these (default symbol)" },
	{ "children", 0, CLI_FLAG, AT(diff.report.children), NULL, "include all that a row called" },
	{ "mem-mode", 0, CLI_FLAG, AT(mem_mode), NULL, "compare the latency of memory accesses" },
	{ "ipc", 0, CLI_TEXT, AT(ipc), "[=counters|branches|trace]", "compare instructions per cycle" },
	{ "exact", 0, CLI_FLAG, AT(exact), NULL, "check that two captures hold the same records" },
	{ "ignore", 0, CLI_LIST, AT(ignored_fields), "FIELDS", "with --exact, leave these out" },
	{ 0 },
};
/* clang-format on */

static bool settle_paths(struct cli_session *session, struct request *request)
{
	const struct pd_texts *operands = &session->arguments.operands;
	struct pd_texts *paths = request->paths;
	size_t used = 0, from_stdin = 0;

	for (size_t side = 0; side < PD_SIDES; side++) {
		if (!paths[side].count && used < operands->count)
			paths[side] = (struct pd_texts){ operands->items + used++, 1, 1 };
		request->diff.runs[side] = paths[side].count;
		pd_for_each(path, &paths[side]) {
			from_stdin += !strcmp(*path, "-");
			if (!pd_check_output_spares(session->destination.path, *path,
						    &session->job))
				return false;
		}
	}
	size_t base = paths[PD_SIDE_BASE].count, new = paths[PD_SIDE_NEW].count;

	if (!base || !new || used < operands->count || session->input || session->input_lists.count)
		return pd_fail(&session->job, PD_BAD_USAGE,
			       "expected BASE NEW, or --base RUN... --new RUN...");

	return from_stdin <= 1 ||
	       pd_fail(&session->job, PD_BAD_USAGE, "only one run can come from standard input");
}

/* The limits are NAN until they are given. */
static bool check_exact(const struct request *request, struct pd_job *job)
{
	const struct pd_diff_options *options = &request->diff;

	if (options->runs[PD_SIDE_BASE] > 1 || options->runs[PD_SIDE_NEW] > 1)
		return pd_fail(job, PD_BAD_USAGE, "--exact takes one capture a side");
	return !(options->normalize || options->report.sort || options->report.children ||
		 request->mem_mode || request->ipc || !isnan(options->threshold) ||
		 !isnan(options->min_share)) ||
	       pd_fail(job, PD_BAD_USAGE,
		       "--exact compares records, and takes no options about rows or costs");
}

static bool settle_report(struct request *request, struct pd_job *job)
{
	struct pd_diff_options *options = &request->diff;
	const char *ipc = request->ipc;

	if (request->ignored_fields)
		return pd_fail(job, PD_BAD_USAGE, "--ignore needs --exact");
	if (options->report.children + request->mem_mode + !!ipc > 1)
		return pd_fail(job, PD_BAD_USAGE, "choose one of --children, --mem-mode and --ipc");
	if (ipc || request->mem_mode)
		options->report.kind = ipc ? PD_REPORT_IPC : PD_REPORT_MEM;
	return !ipc || pd_parse_ipc_method(ipc, &options->report.ipc_method, job);
}

/* The status is settled first, so that it holds when the reader of the output goes away. */
static bool conclude(struct cli_session *session, const struct pd_comparison *comparison)
{
	const struct pd_notes *notes = comparison->document.notes;
	const char *regression = pd_diff_regression(comparison->diff);

	session->status = notes->has_damage ? CLI_DAMAGED : regression ? CLI_DIFFERENT : CLI_DONE;
	bool is_written = cli_write_document(session, &comparison->document);

	pd_for_each(note, notes)
		if (note->is_damage || !session->is_quiet)
			cli_message("%s%s", note->is_damage ? "" : "warning: ", note->text->text);
	if (regression && !session->is_quiet)
		cli_message("%s", regression);
	return is_written;
}

static bool compare(struct cli_session *session, const struct request *request)
{
	PD_SCOPED(pd_comparison_free)
	struct pd_comparison comparison = {
		.options = request->diff,
		.paths = { request->paths[PD_SIDE_BASE], request->paths[PD_SIDE_NEW] },
		.read = session->read,
		.draws_stacks = session->writer->analyses & PD_ANALYZE_ACTIVITY,
	};

	comparison.options.hides_small_rows = session->writer->is_for_reading;
	return pd_compare(&comparison, &session->job) && conclude(session, &comparison);
}

static bool compare_records(struct cli_session *session, const struct request *request)
{
	PD_SCOPED(pd_record_comparison_free)
	struct pd_record_comparison comparison = {
		.paths = { *request->paths[PD_SIDE_BASE].items,
			   *request->paths[PD_SIDE_NEW].items },
		.ignored_fields = request->ignored_fields,
		.read = session->read,
	};

	if (!pd_compare_records(&comparison, &session->job))
		return false;
	session->target.capture = comparison.document.capture;
	session->status = comparison.exact.differences.count ? CLI_DIFFERENT : CLI_DONE;
	bool is_written = cli_write_document(session, &comparison.document);

	for (size_t side = 0; side < PD_SIDES; side++) {
		const struct pd_capture *capture = comparison.sides[side].pipeline->capture;

		cli_report_notes(session, capture->name, &capture->notes);
	}
	cli_report_notes(session, "--exact", &session->job.notes);
	return is_written;
}

static bool diff(struct cli_session *session)
{
	struct request request = { .diff = { .threshold = NAN, .min_share = NAN } };
	const struct cli_option_group groups[] = {
		{ "Comparison", diff_options, &request },
		{ "Options", cli_basic_options, session },
		{ "Options", cli_content_options, session },
		{ "CSV", cli_csv_options, &session->destination.write },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};

	if (!cli_parse(session, groups) || !settle_paths(session, &request))
		return false;
	if (request.exact)
		return check_exact(&request, &session->job) && cli_open_output(session) &&
		       compare_records(session, &request);
	return settle_report(&request, &session->job) && cli_open_output(session) &&
	       compare(session, &request);
}

const struct cli_command cli_diff = {
	.name = "diff",
	.usage = "diff BASE NEW [--threshold PCT | --exact] [options]",
	.summary = "Says what got slower by more than noise, and exits with 1 if anything did.",
	.examples = "  pdconv diff baseline.json perf.data\n"
		    "  pdconv diff --base old-*.data --new new-*.data -f markdown\n"
		    "  pdconv diff old.data new.data -o changes.html\n"
		    "  pdconv diff --exact a.data b.data --ignore time\n",
	.content = PD_CONTENT_DOCUMENT,
	.default_format = "text",
	.run = diff,
};
