#include "convert/merge/merge.h"

#include "convert/merge/notes.h"
#include "convert/merge/read_ahead.h"
#include "convert/redact/paths.h"
#include "convert/redact/redact.h"
#include "writers/helpers.h"

struct merge {
	struct pd_feeder feeder;
	struct pd_pipeline *pipeline;
	struct pd_survey survey;
	struct pd_adopter adopter;
	struct pd_shelf shelf;
	struct pd_read_ahead *ahead; /* while samples are read */
	bool has_started;
	size_t warned; /* how many inputs had warnings */
};

/* First passes on to @input what the consumers ask of the merged capture. */
static bool read_header(struct merge *merge, struct pd_pipeline *input)
{
	struct pd_pipeline *merged = merge->pipeline;

	pd_resolver_dsos(input->resolver)->options.shelf = &merge->shelf;
	input->tee.demand = (struct pd_demand){ .parts = merged->tee.demand.parts };
	pd_resolver_filter(input->resolver)->leaves_symbols =
		pd_resolver_filter(merged->resolver)->leaves_symbols;
	return pd_pipeline_read_header(input) &&
	       (!pd_capture_holds_counts(input->capture) ||
		pd_capture_refuse(input->capture,
				  "it has counts, which cannot be merged; report on it alone"));
}

static bool open_pipeline(struct merge *merge, const struct pd_recording *recording,
			  struct pd_merged_input *input)
{
	const struct pd_survey *survey = &merge->survey;

	if (!input->pipeline)
		input->pipeline =
			pd_open_recording(survey, recording, &survey->options, &input->job);
	if (!input->pipeline)
		return false;
	input->pipeline->capture->is_one_of_several = true;
	/* Redacting decodes a trace, so this cannot wait for read_header(). */
	pd_resolver_itrace(input->pipeline->resolver)->options.for_branches =
		pd_resolver_itrace(merge->pipeline->resolver)->options.for_branches;
	if (!pd_redact(&input->pipeline))
		return false;
	if (recording->redacted_name) {
		input->pipeline->capture->name = recording->redacted_name->text;
		input->pipeline->capture->header.input = recording->redacted_name;
	}
	return true;
}

/* Gives the turn its input, and reads that as far as the first sample. */
static bool open_input(struct merge *merge, struct pd_turn *turn)
{
	struct pd_survey *survey = &merge->survey;
	struct pd_recording *recording = &survey->recordings.items[turn->index];
	struct pd_merged_input *input = recording->open ?: pd_merged_input_new(survey->job);

	recording->open = NULL;
	turn->input = input;
	return input && open_pipeline(merge, recording, input) &&
	       read_header(merge, input->pipeline);
}

static struct pd_read_ahead *start_reading(struct merge *merge, struct pd_read_plan plan)
{
	plan.job = merge->survey.job;
	plan.count = merge->survey.recordings.count;
	plan.context = merge;
	return pd_read_ahead_start(plan);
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
	header->version = PD_MAX(header->version, input->header.version);
	header->cache_line_size = PD_MAX(header->cache_line_size, input->header.cache_line_size);
	if (input->header.origin.damage)
		header->origin.damage = input->header.origin.damage;
	merged->has_samples |= input->has_samples;
	merged->trace.is_decoded |= input->trace.is_decoded;
	pd_adopt_why_undecoded(merged, &input->trace);
}

/* The inputs that the readers will start with stay open, so a few are unpacked or redacted once. */
static bool read_to_first_sample(void *context, struct pd_turn *turn)
{
	struct merge *merge = context;
	const struct pd_survey *survey = &merge->survey;
	bool stays_open =
		turn->index < survey->readers || survey->recordings.items[turn->index].is_stream;

	if (open_input(merge, turn) && !stays_open)
		pd_merged_input_keep_capture(turn->input);
	return false;
}

/* Takes over @input. The recordings that can be read move to the front. */
static void take_header(struct merge *merge, struct pd_recording recording,
			struct pd_merged_input *input)
{
	struct pd_capture *merged = merge->pipeline->capture;

	if (pd_failed(&input->job)) {
		pd_skip_input(&merge->survey, input);
		pd_merged_input_close(input);
		return;
	}
	const struct pd_capture *capture =
		input->pipeline ? input->pipeline->capture : input->capture;

	pd_merge_events(&merge->adopter, capture);
	adopt_header(merged, capture);
	if (input->pipeline)
		recording.open = input;
	else
		pd_merged_input_close(input);
	merge->survey.recordings.items[merged->merged_inputs - 1] = recording;
}

/* Consumers need every event before the first sample, so each input is opened for its header. */
static bool read_headers(struct pd_feeder *feeder)
{
	struct merge *merge = (struct merge *)feeder;
	struct pd_survey *survey = &merge->survey;
	struct pd_capture *merged = merge->pipeline->capture;

	if (merge->pipeline->tee.demand.switches)
		return pd_fail(merged->job, PD_BAD_USAGE,
			       "a timeline, like --sched, is of one recording; pass one input, or "
			       "its pieces");
	struct pd_read_ahead *ahead =
		start_reading(merge, (struct pd_read_plan){ .threads = survey->readers,
							    .step = read_to_first_sample });

	merged->merged_inputs = 0;
	for (struct pd_read_result result; ahead && pd_read_ahead_next(ahead, &result);)
		take_header(merge, survey->recordings.items[result.index], result.input);
	pd_read_ahead_stop(ahead);
	if (pd_failed(merged->job))
		return false;
	survey->recordings.count = merged->merged_inputs;
	if (!merged->merged_inputs)
		return pd_refuse_all(survey);
	pd_note_refusals(survey, merged);
	if (survey->options.redact)
		pd_note_redaction(merged, merged->is_filtered);
	return pd_filter_match_events(pd_resolver_filter(merge->pipeline->resolver));
}

static bool read_batch(void *context, struct pd_turn *turn)
{
	struct merge *merge = context;
	bool is_first = !turn->input;

	if (is_first && !open_input(merge, turn))
		return false;
	struct pd_merged_input *input = turn->input;

	if (is_first &&
	    !pd_adoption_start(&input->adoption, &merge->adopter, input->pipeline->capture))
		return false;
	turn->batch->job = &input->job;
	bool has_more = pd_pipeline_fill(input->pipeline, turn->batch);

	if (pd_failed(&input->job) || !pd_adopt_samples(&input->adoption, turn->batch)) {
		pd_batch_clear(turn->batch);
		return false;
	}
	if (!has_more)
		pd_merged_input_keep_capture(input);
	return has_more;
}

static void take_totals(struct merge *merge, struct pd_merged_input *input)
{
	if (input->capture && !pd_failed(&input->job)) {
		pd_adopt_notes(merge->pipeline->capture, input->capture, &merge->warned);
		pd_adopt_totals(&input->adoption);
	}
	pd_hand_in_failure(&input->job);
	pd_merged_input_close(input);
}

/* A caller that takes a sample at a time must not find threads running between its calls. */
static struct pd_read_ahead *start_reading_samples(struct merge *merge)
{
	struct pd_tee *tee = &merge->pipeline->tee;
	unsigned threads = tee->consumers.count ? merge->survey.readers : 0;

	/* With readers, this thread has nothing to do but run the consumers, or hand out drafts. */
	if (threads && !(tee->drafters && pd_drafting_helpers(tee->target->output)))
		tee->jobs = 1;
	return start_reading(merge, (struct pd_read_plan){ .threads = threads,
							   .fills_batches = true,
							   .step = read_batch });
}

static void finish_reading(struct merge *merge)
{
	struct pd_pipeline *pipeline = merge->pipeline;

	pd_read_ahead_stop(merge->ahead);
	merge->ahead = NULL;
	/* A report sorts its rows on two threads. */
	if (pipeline->tee.consumers.count)
		pd_worker_start(&pipeline->capture->job->worker, pipeline->options.jobs);
	pd_note_unshown_warnings(pipeline->capture, merge->warned);
}

static bool fill(struct pd_feeder *feeder)
{
	struct merge *merge = (struct merge *)feeder;

	if (!merge->has_started)
		merge->ahead = start_reading_samples(merge);
	merge->has_started = true;
	if (!merge->ahead)
		return false;
	for (struct pd_read_result result; pd_read_ahead_next(merge->ahead, &result);) {
		if (result.batch) {
			pd_read_ahead_reuse(merge->ahead,
					    pd_tee_exchange(&merge->pipeline->tee, result.batch));
			return true;
		}
		take_totals(merge, result.input);
	}
	finish_reading(merge);
	return false;
}

static void close_merge(struct pd_feeder *feeder)
{
	struct merge *merge = (struct merge *)feeder;

	pd_read_ahead_stop(merge->ahead);
	pd_survey_free(&merge->survey);
	pd_adopter_free(&merge->adopter);
	pd_shelf_free(&merge->shelf);
	pd_free(merge);
}

/* Without their hosts and folders, a fleet's files are all "perf.data", and must not mix. */
static void name_redacted(struct pd_survey *survey)
{
	PD_SCOPED(pd_short_paths_free) struct pd_short_paths paths = { .job = survey->job };

	pd_for_each(recording, &survey->recordings)
		recording->redacted_name =
			pd_shorten_input(&paths, survey->pieces.items[recording->first_piece].name);
}

static struct pd_pipeline *open_merged(struct merge *merge, const struct pd_read_options *options)
{
	struct pd_job *job = merge->survey.job;
	const struct pd_name *name = pd_intern_format(
		job, "%zu inputs", merge->survey.recordings.count + merge->survey.refusals.count);

	merge->pipeline = name ? pd_pipeline_new(name->text, options, job) : NULL;
	if (!merge->pipeline)
		return NULL;
	if (options->redact)
		name_redacted(&merge->survey);
	merge->pipeline->feeder = &merge->feeder;
	merge->adopter.merged = merge->pipeline->capture;
	merge->adopter.merged->merged_inputs = merge->survey.recordings.count;
	merge->adopter.merged->header.container = PD_MERGED_CONTAINER;
	return merge->pipeline;
}

static struct pd_pipeline *open_surveyed(struct merge *merge, const struct pd_read_options *options)
{
	const struct pd_survey *survey = &merge->survey;
	const struct pd_recording *first = survey->recordings.items;

	if (survey->recordings.count > 1 || first->piece_count == 1)
		return open_merged(merge, options);
	struct pd_pipeline *joined = pd_open_recording(survey, first, options, survey->job);

	if (joined)
		pd_note_refusals(survey, joined->capture);
	return joined;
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
	struct pd_survey *survey = &merge->survey;

	*survey = (struct pd_survey){ .job = job, .options = *options };
	survey->options.progress = (struct pd_progress){ 0 };
	pd_set_budget(job, options);
	if (pd_survey_paths(survey, paths) && (survey->recordings.count || pd_refuse_all(survey)))
		pipeline = open_surveyed(merge, options);
	if (!merge->pipeline)
		close_merge(&merge->feeder);
	return pipeline;
}
