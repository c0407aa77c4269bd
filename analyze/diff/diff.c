#include "analyze/diff/comparison.h"

#include "analyze/diff/canonical_names.h"
#include "format/base/text.h"

static bool choose_keys(struct pd_diff *diff)
{
	const char *list = diff->options.report.sort;
	bool adds = list && *list == '+';

	diff->sort = pd_capture_format(diff->capture, "%s%s", !list || adds ? "symbol," : "",
				       list ? list + adds : "");
	if (!diff->sort || !pd_keys_add(&diff->keys, diff->sort->text))
		return false;
	return pd_keys_find(&diff->keys, "elapsed") < 0 ||
	       pd_fail(diff->capture->job, PD_BAD_USAGE,
		       "rows cannot pair by time; compare one stretch with --time START,END");
}

struct pd_diff *pd_diff_new(const struct pd_diff_options *options, struct pd_document *document)
{
	struct pd_job *job = document->capture->job;
	struct pd_diff *diff = pd_new(struct pd_diff, job);

	if (!diff)
		return NULL;
	diff->options = *options;
	diff->document = document;
	diff->capture = diff->keys.capture = document->capture;
	diff->run_count = options->runs[PD_DIFF_BASE] + options->runs[PD_DIFF_NEW];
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
		free(diff->runs[i].dsos.items);
	pd_for_each(event, &diff->events)
		free((*event)->rows.items);
	free(diff->runs);
	free(diff->events.items);
	pd_keys_free(&diff->keys);
	pd_hash_free(&diff->events_by_name);
	pd_hash_free(&diff->rows_by_keys);
	free(diff);
}

const struct pd_name *pd_diff_name(struct pd_diff *diff, struct pd_span text)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer valid = { 0 };

	return pd_append_utf8(&valid, text, diff->capture->job)
		       ? pd_capture_intern(diff->capture, pd_buffer_span(&valid))
		       : NULL;
}

/* IPC keeps its own default keys, which also suit the counts of 'perf stat'. */
struct pd_report_options pd_diff_report_options(const struct pd_diff *diff)
{
	struct pd_report_options options = diff->options.report;

	if (options.sort || !pd_compares_ipc(diff))
		options.sort = diff->sort->text;
	return options;
}

/* Unlike other notes, these say which input they are about. */
static void inherit_notes(struct pd_capture *heir, const struct pd_capture *capture)
{
	pd_for_each(note, &capture->notes)
		if (note->is_damage)
			pd_capture_damage(heir, PD_NO_OFFSET, "%s: %s", capture->name,
					  note->text->text);
		else
			pd_capture_warn(heir, "%s: %s", capture->name, note->text->text);
	pd_add_capped(&heir->totals.samples, capture->totals.samples);
	pd_add_capped(&heir->totals.lost_samples, capture->totals.lost_samples);
	pd_add_capped(&heir->totals.lost_records, capture->totals.lost_records);
}

bool pd_diff_add_run(struct pd_diff *diff, const struct pd_document *report)
{
	if (!pd_diff_vet_run(diff, report) || !pd_diff_take_rows(diff, report))
		return false;
	inherit_notes(diff->capture, report->capture);
	diff->runs_added++;
	return !pd_failed(diff->capture->job);
}

bool pd_diff_finish(struct pd_diff *diff)
{
	return pd_diff_vet_sides(diff) && pd_diff_tabulate(diff);
}

const char *pd_diff_regression(const struct pd_diff *diff)
{
	return diff->regression ? diff->regression->text : NULL;
}

static void respell_frames(struct pd_stack_tree *tree, struct pd_capture *capture)
{
	pd_for_each(frame, &tree->frames) {
		/* The tree has its own copy of each symbol. */
		struct pd_symbol *symbol = (struct pd_symbol *)frame->symbol;

		if (symbol && !pd_failed(capture->job))
			symbol->name = pd_capture_intern(
				capture, pd_plain_symbol(pd_name_span(symbol->name)));
	}
}

bool pd_diff_pair_stacks(struct pd_diff *diff, struct pd_stack_tree *base,
			 struct pd_stack_tree *new)
{
	new->base = base;
	respell_frames(base, diff->capture);
	respell_frames(new, diff->capture);
	pd_for_each(event, &diff->events) {
		const struct pd_event_run *runs = (*event)->runs;
		struct pd_event_pair pair = { runs->event,
					      runs[diff->options.runs[PD_DIFF_BASE]].event };

		if ((*event)->is_compared)
			(void)pd_push(&new->pairs, pair, diff->capture->job);
	}
	return !pd_failed(diff->capture->job);
}
