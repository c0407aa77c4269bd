#include "analyze/diff/diff.h"
#include "convert/cli/commands/diff_exact.h"
#include "convert/run.h"
#include "format/base/worker.h"

#include <math.h>

#define DEFAULT_THRESHOLD 5
#define DEFAULT_MIN_SHARE 1

struct request {
	struct pd_diff_options diff;
	struct pd_texts paths[PD_DIFF_SIDES];
	bool mem_mode, exact;
	const char *ipc, *ignored_fields;
};

#define AT(field) offsetof(struct request, field)

/* clang-format off */
static const struct cli_option diff_options[] = {
	{ "base", 0, CLI_WORDS, AT(paths[PD_DIFF_BASE]), "RUN...", "the runs before the change" },
	{ "new", 0, CLI_WORDS, AT(paths[PD_DIFF_NEW]), "RUN...", "the runs after it" },
	{ "threshold", 0, CLI_REAL, AT(diff.threshold), "PCT", "tolerate this much (default 5)" },
	{ "min-share", 0, CLI_REAL, AT(diff.min_share), "PCT", "judge no smaller rows (default 1)" },
	{ "normalize", 0, CLI_FLAG, AT(diff.normalize), NULL, "compare shares, not costs" },
	{ "sort", 's', CLI_LIST, AT(diff.report.sort), "KEYS", "pair rows by these (default symbol)" },
	{ "children", 0, CLI_FLAG, AT(diff.report.children), NULL, "include all that a row called" },
	{ "mem-mode", 0, CLI_FLAG, AT(mem_mode), NULL, "compare the latency of memory accesses" },
	{ "ipc", 0, CLI_TEXT, AT(ipc), "[=counters|branches]", "compare instructions per cycle" },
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

	for (size_t side = 0; side < PD_DIFF_SIDES; side++) {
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
	size_t base = paths[PD_DIFF_BASE].count, new = paths[PD_DIFF_NEW].count;

	if (!base || !new || used < operands->count || session->input)
		return pd_fail(&session->job, PD_BAD_USAGE,
			       "expected BASE NEW, or --base RUN... --new RUN...");
	if (PD_MAX(base, new) > PD_MAX_RUNS)
		return pd_fail(&session->job, PD_BAD_USAGE, "a side takes at most %d runs",
			       PD_MAX_RUNS);
	return from_stdin <= 1 ||
	       pd_fail(&session->job, PD_BAD_USAGE, "only one run can come from standard input");
}

/* The limits are NAN until they are given. */
static bool check_exact(const struct request *request, struct pd_job *job)
{
	const struct pd_diff_options *options = &request->diff;

	if (options->runs[PD_DIFF_BASE] > 1 || options->runs[PD_DIFF_NEW] > 1)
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
	if (ipc && options->normalize)
		return pd_fail(job, PD_BAD_USAGE, "IPC is a ratio, and needs no --normalize");
	if (options->min_share > 100)
		return pd_fail(job, PD_BAD_USAGE, "--min-share: no row has more than 100%%");
	options->threshold = isnan(options->threshold) ? DEFAULT_THRESHOLD : options->threshold;
	options->min_share = isnan(options->min_share) ? DEFAULT_MIN_SHARE : options->min_share;
	options->report.kind = ipc		   ? PD_REPORT_IPC
			       : request->mem_mode ? PD_REPORT_MEM
						   : PD_REPORT_PROFILE;
	return !ipc || pd_parse_ipc_method(ipc, &options->report.ipc_method, job);
}

struct comparison {
	struct pd_document document;
	struct pd_diff *diff;
	struct pd_reported_run drawn[PD_DIFF_SIDES]; /* stay open for a writer that draws stacks */
};

static void close_comparison(struct comparison *comparison)
{
	pd_diff_free(comparison->diff);
	pd_document_free(&comparison->document);
	for (size_t side = 0; side < PD_DIFF_SIDES; side++)
		pd_run_close(&comparison->drawn[side]);
}

static bool add_runs(struct cli_session *session, const struct request *request,
		     struct comparison *comparison, enum pd_diff_side side)
{
	struct pd_report_options report = pd_diff_report_options(comparison->diff);
	bool draws = session->writer->analyses & PD_ANALYZE_STACKS;

	report.has_thread = pd_worker_would_help(session->destination.write.jobs);
	comparison->drawn[side].wants_stacks = draws;
	pd_for_each(path, &request->paths[side]) {
		PD_SCOPED(pd_run_close) struct pd_reported_run passing = { 0 };
		struct pd_reported_run *run = draws && path == request->paths[side].items
						      ? &comparison->drawn[side]
						      : &passing;

		if (!pd_run_read(run, *path, &session->read, &report, &session->job) ||
		    !pd_diff_add_run(comparison->diff, &run->report))
			return false;
	}
	return true;
}

static bool add_stacks(struct comparison *comparison)
{
	struct pd_reported_run *base = &comparison->drawn[PD_DIFF_BASE];
	struct pd_reported_run *new = &comparison->drawn[PD_DIFF_NEW];

	if (!base->report.stacks || !new->report.stacks)
		return true;
	comparison->document.stacks = &new->stacks;
	return pd_diff_pair_stacks(comparison->diff, &base->stacks, &new->stacks);
}

/* The status is settled first, so that it holds when the reader of the output goes away. */
static bool conclude(struct cli_session *session, const struct comparison *comparison)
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

static bool compare(struct cli_session *session, struct request *request)
{
	PD_SCOPED(close_comparison) struct comparison comparison = { 0 };
	struct pd_diff_options *options = &request->diff;
	const char *format = session->writer->name;

	options->hides_small_rows = !strcmp(format, "text") || !strcmp(format, "markdown");
	options->report.filter = session->read.resolver.filter;
	session->read.resolver.symbols.source_lines |=
		pd_report_needs_source_lines(&options->report);
	comparison.document = pd_document_of_several(&session->job, "diff");
	return (comparison.diff = pd_diff_new(options, &comparison.document)) &&
	       add_runs(session, request, &comparison, PD_DIFF_BASE) &&
	       add_runs(session, request, &comparison, PD_DIFF_NEW) &&
	       pd_diff_finish(comparison.diff) && add_stacks(&comparison) &&
	       conclude(session, &comparison);
}

static bool diff(struct cli_session *session)
{
	struct request request = { .diff = { .threshold = NAN, .min_share = NAN } };
	const struct cli_option_group groups[] = {
		{ "Comparison", diff_options, &request },
		{ "Options", cli_basic_options, session },
		{ "CSV", cli_csv_options, &session->destination.write },
		CLI_READING_OPTIONS(session),
		{ 0 },
	};

	if (!cli_parse(session, groups) || !settle_paths(session, &request))
		return false;
	if (request.exact)
		return check_exact(&request, &session->job) &&
		       cli_diff_exact(session, *request.paths[PD_DIFF_BASE].items,
				      *request.paths[PD_DIFF_NEW].items, request.ignored_fields);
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
