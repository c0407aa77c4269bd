#include "analyze/diff/diff.h"

#include "analyze/diff/canonical_names.h"

static bool choose_keys(struct pd_diff *diff)
{
	const char *list = diff->options.report.sort;
	bool adds = list && *list == '+';

	diff->sort = pd_intern_format(diff->job, "%s%s", !list || adds ? "symbol," : "",
				      list ? list + adds : "");
	if (!diff->sort || !pd_keys_add(&diff->keys, diff->sort->text))
		return false;
	return pd_keys_find(&diff->keys, "elapsed") < 0 ||
	       pd_fail(diff->job, PD_BAD_USAGE,
		       "rows cannot pair by time; compare one stretch with --time START,END");
}

struct pd_diff *pd_diff_new(const struct pd_diff_options *options, struct pd_document *document)
{
	struct pd_job *job = document->job;
	struct pd_diff *diff = pd_new(struct pd_diff, job);

	if (!diff)
		return NULL;
	diff->options = *options;
	diff->document = document;
	diff->job = diff->keys.context.job = job;
	diff->run_count = options->runs[PD_SIDE_BASE] + options->runs[PD_SIDE_NEW];
	diff->runs = pd_alloc(diff->run_count, sizeof(*diff->runs), job);
	if (diff->runs && choose_keys(diff))
		return diff;
	pd_diff_free(diff);
	return NULL;
}

void pd_diff_free(struct pd_diff *diff)
{
	if (!diff)
		return;
	for (size_t i = 0; diff->runs && i < diff->run_count; i++)
		pd_free(diff->runs[i].dsos.items);
	pd_for_each(event, &diff->events)
		pd_free((*event)->rows.items);
	pd_free(diff->runs);
	pd_free(diff->events.items);
	pd_keys_free(&diff->keys);
	pd_hash_free(&diff->events_by_name);
	pd_hash_free(&diff->rows_by_keys);
	pd_hash_free(&diff->calls);
	pd_hash_free(&diff->callers);
	pd_arena_free(&diff->arena);
	pd_free(diff);
}

/* IPC keeps its own default keys, which also suit the counts of 'perf stat'. */
struct pd_report_options pd_diff_report_options(const struct pd_diff *diff)
{
	struct pd_report_options options = diff->options.report;

	if (options.sort || !pd_compares_ipc(diff))
		options.sort = diff->sort->text;
	return options;
}

static void inherit(struct pd_document *heir, const struct pd_capture *capture)
{
	pd_inherit_notes(heir->notes, capture);
	pd_add_capped(&heir->totals.samples, capture->totals.samples);
	pd_add_capped(&heir->read.lost_samples, capture->read.lost_samples);
	pd_add_capped(&heir->read.lost_records, capture->read.lost_records);
}

bool pd_diff_add_run(struct pd_diff *diff, const struct pd_document *report)
{
	if (!pd_diff_vet_run(diff, report) || !pd_diff_take_rows(diff, report))
		return false;
	inherit(diff->document, report->capture);
	diff->runs_added++;
	return !pd_failed(diff->job);
}

bool pd_diff_finish(struct pd_diff *diff)
{
	return pd_diff_vet_sides(diff) && pd_diff_tabulate(diff);
}

const char *pd_diff_regression(const struct pd_diff *diff)
{
	return diff->regression ? diff->regression->text : NULL;
}

static void use_canonical_names(struct pd_stacks *stacks, struct pd_job *job)
{
	pd_for_each(frame, &stacks->frames) {
		/* The stacks have their own copy of each symbol. */
		struct pd_symbol *symbol = (struct pd_symbol *)frame->symbol;

		if (symbol && !pd_failed(job))
			symbol->name = pd_intern(job, pd_plain_symbol(pd_name_span(symbol->name)));
	}
}

bool pd_diff_pair_stacks(struct pd_diff *diff, struct pd_stacks *base, struct pd_stacks *new)
{
	new->base = base;
	use_canonical_names(base, diff->job);
	use_canonical_names(new, diff->job);
	pd_for_each(event, &diff->events) {
		const struct pd_event_run *runs = (*event)->runs;
		struct pd_event_pair pair = { runs->event,
					      runs[diff->options.runs[PD_SIDE_BASE]].event };

		if ((*event)->is_compared)
			(void)pd_push(&new->pairs, pair, diff->job);
	}
	return !pd_failed(diff->job);
}
