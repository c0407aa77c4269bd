#include "convert/merge/merge.h"

#include "convert/merge/adopt.h"
#include "convert/merge/inputs.h"
#include "convert/redact/redact.h"
#include "format/base/text.h"

/* A fleet's captures mostly have the same warnings. */
#define INPUTS_WITH_WARNINGS 10

struct merge {
	struct pd_feeder feeder;
	struct pd_pipeline *pipeline;
	struct pd_input_plan plan;
	struct pd_adopter adopter;
	struct pd_shelf shelf;
	struct pd_pipeline *input; /* that is being read, or NULL */
	size_t next, warned;
};

/* Not by pd_capture_damage(), which lists only so many: every skipped input must be named. */
static void note_damage(struct pd_capture *capture, const struct pd_name *text)
{
	capture->notes.has_damage = true;
	if (text)
		(void)pd_push(&capture->notes, ((struct pd_note){ text, PD_NO_OFFSET, true }),
			      capture->job);
}

/* A redacted output must not have their paths. */
static void note_refusals(struct pd_input_plan *plan, struct pd_capture *capture)
{
	struct pd_job *job = plan->job;

	pd_for_each(refusal, &plan->refusals)
		if (plan->options.redact)
			pd_warn(job, &job->private_notes, "%s", (*refusal)->text);
		else
			note_damage(capture, pd_intern_format(job, "skipped an input: %s",
							      (*refusal)->text));
	if (plan->options.redact && plan->refusals.count)
		note_damage(capture,
			    pd_intern_format(job, "skipped %zu input%s", plan->refusals.count,
					     pd_plural(plan->refusals.count)));
}

static bool refuse_all(const struct pd_input_plan *plan)
{
	return pd_fail(plan->job, PD_BAD_INPUT, "no input can be used; the first is so: %s",
		       plan->refusals.items[0]->text);
}

static struct pd_pipeline *open_input(struct merge *merge, struct pd_planned_input *planned)
{
	struct pd_pipeline *input = pd_open_planned(&merge->plan, planned);

	if (!input || !input->options.redact)
		return input;
	/* Redacting runs consumers of its own, on the thread that ours use. */
	pd_tee_drain(&merge->pipeline->tee);
	input->capture->is_one_of_several = true;
	pd_redact(&input);
	return input;
}

/* With what the consumers ask of the merged capture. */
static bool read_header_of(struct merge *merge, struct pd_pipeline *input)
{
	struct pd_pipeline *merged = merge->pipeline;

	input->capture->is_one_of_several = true;
	pd_resolver_dsos(input->resolver)->options.shelf = &merge->shelf;
	input->tee.demand = (struct pd_demand){ .parts = merged->tee.demand.parts };
	pd_resolver_filter(input->resolver)->leaves_symbols =
		pd_resolver_filter(merged->resolver)->leaves_symbols;
	pd_resolver_itrace(input->resolver)->for_branches =
		pd_resolver_itrace(merged->resolver)->for_branches;
	return pd_pipeline_read_header(input) &&
	       (!pd_capture_holds_counts(input->capture) ||
		pd_capture_refuse(input->capture,
				  "it has counts, which cannot be merged; report on it alone"));
}

static void keep_if_same(const struct pd_name **merged, const struct pd_name *name, bool is_first)
{
	*merged = is_first || *merged == name ? name : NULL;
}

static void adopt_header(struct pd_capture *merged, const struct pd_capture *input)
{
	struct pd_header *header = &merged->header;
	bool is_first = !merged->merged_inputs++;

	keep_if_same(&header->hostname, input->header.hostname, is_first);
	keep_if_same(&header->os_release, input->header.os_release, is_first);
	keep_if_same(&header->arch, input->header.arch, is_first);
	header->cache_line_size = PD_MAX(header->cache_line_size, input->header.cache_line_size);
	if (input->header.origin.damage)
		header->origin.damage = input->header.origin.damage;
	merged->has_samples |= input->has_samples;
	merged->trace.is_decoded |= input->trace.is_decoded;
}

/* Consumers need every event before the first sample, so each input is opened for its header. */
static bool read_headers(struct pd_feeder *feeder)
{
	struct merge *merge = (struct merge *)feeder;
	struct pd_capture *merged = merge->pipeline->capture;

	if (merge->pipeline->tee.demand.switches)
		return pd_fail(merged->job, PD_BAD_USAGE,
			       "a timeline, like --sched, is of one recording; pass one input, or "
			       "its pieces");
	merged->merged_inputs = 0;
	pd_for_each(planned, &merge->plan.inputs) {
		bool is_stream = planned->open;
		struct pd_pipeline *input = open_input(merge, planned);

		planned->is_skipped = !input || !read_header_of(merge, input);
		if (!planned->is_skipped && pd_adopt_events(&merge->adopter, input->capture, true))
			adopt_header(merged, input->capture);
		if (is_stream && !planned->is_skipped)
			planned->open = input;
		else
			pd_pipeline_close(input);
		if (pd_failed(merged->job) &&
		    (!planned->is_skipped || !pd_skip_input(&merge->plan)))
			return false;
	}
	if (!merged->merged_inputs)
		return refuse_all(&merge->plan);
	note_refusals(&merge->plan, merged);
	return pd_filter_match_events(pd_resolver_filter(merge->pipeline->resolver));
}

static void adopt_notes(struct merge *merge, const struct pd_capture *input)
{
	struct pd_capture *merged = merge->pipeline->capture;
	bool has_warned = false;

	pd_for_each(note, &input->notes) {
		has_warned |= !note->is_damage;
		if (note->is_damage)
			note_damage(merged, pd_intern_format(merged->job, "%s: %s", input->name,
							     note->text->text));
		else if (merge->warned < INPUTS_WITH_WARNINGS)
			pd_capture_warn(merged, "%s: %s", input->name, note->text->text);
	}
	merge->warned += has_warned;
}

/* False if none is left. */
static bool start_input(struct merge *merge)
{
	const struct pd_input_plan *plan = &merge->plan;

	while (merge->next < plan->inputs.count && plan->inputs.items[merge->next].is_skipped)
		merge->next++;
	if (merge->next == plan->inputs.count)
		return false;
	merge->input = open_input(merge, &plan->inputs.items[merge->next++]);
	return merge->input && read_header_of(merge, merge->input) &&
	       pd_adopt_events(&merge->adopter, merge->input->capture, false);
}

static void finish_input(struct merge *merge)
{
	adopt_notes(merge, merge->input->capture);
	pd_adopt_totals(&merge->adopter);
	pd_pipeline_close(merge->input);
	merge->input = NULL;
}

static bool fill(struct pd_feeder *feeder, struct pd_batch *batch)
{
	struct merge *merge = (struct merge *)feeder;

	while (!pd_failed(batch->job) && (merge->input || start_input(merge))) {
		size_t first = batch->samples.count;
		bool is_full = pd_pipeline_fill(merge->input, batch);

		if (!pd_adopt_samples(&merge->adopter, batch, first))
			return false;
		if (is_full)
			return true;
		finish_input(merge);
	}
	if (merge->warned > INPUTS_WITH_WARNINGS)
		pd_capture_warn(
			merge->pipeline->capture,
			"%zu more input%s warnings, which 'pdconv info' gives for each alone",
			merge->warned - INPUTS_WITH_WARNINGS,
			merge->warned == INPUTS_WITH_WARNINGS + 1 ? " has" : "s have");
	return false;
}

static void close_merge(struct pd_feeder *feeder)
{
	struct merge *merge = (struct merge *)feeder;

	pd_pipeline_close(merge->input);
	pd_input_plan_free(&merge->plan);
	pd_adopter_free(&merge->adopter);
	pd_shelf_free(&merge->shelf);
	pd_free(merge);
}

static struct pd_pipeline *open_merged(struct merge *merge, const struct pd_read_options *options)
{
	struct pd_job *job = merge->plan.job;
	const struct pd_name *name = pd_intern_format(
		job, "%zu inputs", merge->plan.inputs.count + merge->plan.refusals.count);

	merge->pipeline = name ? pd_pipeline_new(name->text, options, job) : NULL;
	if (!merge->pipeline)
		return NULL;
	merge->pipeline->feeder = &merge->feeder;
	merge->adopter.merged = merge->pipeline->capture;
	merge->adopter.merged->merged_inputs = merge->plan.inputs.count;
	merge->adopter.merged->header.container = "merged";
	return merge->pipeline;
}

struct pd_pipeline *pd_merge_open(const struct pd_texts *paths,
				  const struct pd_read_options *options, struct pd_job *job)
{
	struct merge *merge = pd_new(struct merge, job);
	struct pd_pipeline *pipeline = NULL;

	if (!merge)
		return NULL;
	merge->feeder = (struct pd_feeder){ .read_headers = read_headers,
					    .fill = fill,
					    .close = close_merge };
	struct pd_input_plan *plan = &merge->plan;

	*plan = (struct pd_input_plan){ .job = job, .options = *options };
	plan->options.progress = (struct pd_progress){ 0 };

	if (pd_plan_inputs(plan, paths) && (plan->inputs.count || refuse_all(plan))) {
		bool is_one = plan->inputs.count == 1 && plan->inputs.items->piece_count > 1;

		pipeline = is_one ? pd_open_planned(plan, plan->inputs.items)
				  : open_merged(merge, options);
		if (pipeline && is_one)
			note_refusals(plan, pipeline->capture);
	}
	if (!merge->pipeline)
		close_merge(&merge->feeder);
	return pipeline;
}
