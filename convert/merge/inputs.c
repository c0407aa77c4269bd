#include "convert/merge/inputs.h"

#include "format/base/files.h"
#include "readers/perf/pieces.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A path that may be a piece, before pieces are put together. */
struct found {
	struct pd_planned_input input;
	struct pd_capture_piece piece;
	size_t recording; /* the index of the first that was found of it */
	size_t index;
	bool starts_recording;
};

struct survey {
	struct pd_input_plan *plan;
	PD_VECTOR(struct found) found;
	struct pd_hash recordings; /* indices plus one, by identity */
};

bool pd_skip_input(struct pd_input_plan *plan)
{
	struct pd_job *job = plan->job;

	if (job->failure != PD_BAD_INPUT && job->failure != PD_SYSTEM_FAILURE)
		return false;
	job->failure = PD_NO_FAILURE;
	return pd_push(&plan->refusals, pd_intern_text(job, job->message), job) && !pd_failed(job);
}

static struct pd_pipeline *open_at(struct pd_input_plan *plan, const struct pd_name *path,
				   u64 offset, const struct pd_name *name)
{
	int fd;
	struct pd_pipeline *pipeline =
		pd_pipeline_for_path(path->text, &plan->options, &fd, plan->job);

	if (!pipeline)
		return NULL;
	if (offset) {
		pipeline->capture->name = name->text;
		pipeline->capture->header.input = name;
		lseek(fd, (off_t)offset, SEEK_SET);
	}
	pipeline->capture->is_one_of_several = true;
	if (pd_pipeline_attach(pipeline,
			       pd_source_open(fd, pipeline->capture, plan->options.progress)))
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

struct pd_pipeline *pd_open_planned(struct pd_input_plan *plan, struct pd_planned_input *input)
{
	const struct pd_capture_piece *pieces = plan->pieces.items + input->first_piece;
	struct pd_pipeline *pipeline = input->open;

	input->open = NULL;
	if (pipeline || input->piece_count == 1)
		return pipeline ? pipeline
				: open_at(plan, pieces->path, input->offset, input->name);
	pipeline = pd_pipeline_new(input->name->text, &plan->options, plan->job);
	if (pipeline && pd_pipeline_attach(pipeline, pd_pieces_open(pipeline->capture, pieces,
								    input->piece_count)))
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

static bool can_be_reopened(const char *path)
{
	struct stat status;

	return !pd_is_standard_stream(path) && !stat(path, &status) &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static void note_identity(struct survey *survey, struct found *found,
			  const struct pd_capture *capture)
{
	const struct pd_name *identity = pd_identity_of_piece(capture);
	struct pd_hash_entry *first =
		identity ? pd_hash_add(&survey->recordings, identity->id, 0, survey->plan->job)
			 : NULL;

	if (!first)
		return;
	if (!first->number)
		first->number = found->input.index + 1;
	found->recording = (size_t)first->number - 1;
}

/*
 * This reads records, so it is only for those that share their identity. Clones of one machine can,
 * but the recording of a command starts with its exec, which no later piece does.
 */
static void place_in_time(struct pd_input_plan *plan, struct found *found)
{
	struct pd_pipeline *pipeline = open_at(plan, found->piece.path, 0, found->input.name);
	const struct pd_record *record = NULL;

	while (pipeline && (record = pd_source_pull(pipeline->source, &pipeline->records)) &&
	       !pd_has_place_in_time(record))
		;
	found->piece.first_time = record ? record->time : PD_NO_TIME;
	found->starts_recording =
		record && record->type == PD_RECORD_COMM && (record->misc & PD_MISC_COMM_EXEC);
	pd_pipeline_close(pipeline);
}

/* Returns the offset of the next capture in the same file, or 0. */
static u64 look_at(struct survey *survey, const struct pd_name *path, u64 offset, unsigned number)
{
	struct pd_input_plan *plan = survey->plan;
	size_t index = survey->found.count;
	struct found found = { .input = { .name = number > 1 ? pd_intern_format(plan->job, "%s#%u",
										path->text, number)
							     : path,
					  .index = index,
					  .offset = offset },
			       .piece.path = path,
			       .recording = index };
	struct pd_pipeline *pipeline =
		found.input.name ? open_at(plan, path, offset, found.input.name) : NULL;
	u64 length = pipeline ? pipeline->capture->header.next_capture : 0;

	if (pipeline && !can_be_reopened(path->text))
		found.input.open = pipeline;
	else if (pipeline && !offset && !length)
		note_identity(survey, &found, pipeline->capture);
	bool is_kept = !pd_failed(plan->job) && pd_push(&survey->found, found, plan->job);

	if (!is_kept || !found.input.open)
		pd_pipeline_close(pipeline);
	if (!is_kept)
		pd_skip_input(plan);
	return is_kept && length ? offset + length : 0;
}

static int compare_found(const void *first_address, const void *second_address)
{
	const struct found *first = first_address, *second = second_address;

	if (first->recording != second->recording)
		return PD_COMPARE(first->recording, second->recording);
	if (first->piece.first_time != second->piece.first_time)
		return PD_COMPARE(first->piece.first_time, second->piece.first_time);
	return PD_COMPARE(first->input.index, second->input.index);
}

static int compare_inputs(const void *first, const void *second)
{
	return PD_COMPARE(((const struct pd_planned_input *)first)->index,
			  ((const struct pd_planned_input *)second)->index);
}

static bool group_pieces(struct survey *survey)
{
	struct pd_input_plan *plan = survey->plan;

	pd_for_each(found, &survey->found) {
		struct found *first = &survey->found.items[found->recording];

		if (found != first && !first->piece.first_time)
			place_in_time(plan, first);
		if (found != first)
			place_in_time(plan, found);
	}
	if (survey->found.count)
		qsort(survey->found.items, survey->found.count, sizeof(struct found),
		      compare_found);
	pd_for_each(found, &survey->found) {
		/* A copy of a piece, or another recording that happens to have the same ids, does
		 * not. */
		bool goes_on = found != survey->found.items &&
			       found[-1].recording == found->recording &&
			       !found->starts_recording &&
			       found[-1].piece.first_time != found->piece.first_time;

		found->input.first_piece = plan->pieces.count;
		if (!pd_push(&plan->pieces, found->piece, plan->job) ||
		    (!goes_on && !pd_push(&plan->inputs, found->input, plan->job)))
			return false;
		found->input.open = NULL;
		plan->inputs.items[plan->inputs.count - 1].piece_count++;
	}
	if (plan->inputs.count)
		qsort(plan->inputs.items, plan->inputs.count, sizeof(*plan->inputs.items),
		      compare_inputs);
	return !pd_failed(plan->job);
}

bool pd_plan_inputs(struct pd_input_plan *plan, const struct pd_texts *paths)
{
	struct survey survey = { .plan = plan };

	pd_for_each(text, paths) {
		const struct pd_name *path = pd_intern_text(plan->job, *text);
		unsigned number = 1;

		for (u64 offset = 0;
		     !pd_failed(plan->job) && (offset = look_at(&survey, path, offset, number++));)
			;
	}
	bool is_planned = !pd_failed(plan->job) && group_pieces(&survey);

	pd_for_each(found, &survey.found)
		pd_pipeline_close(found->input.open);
	pd_free(survey.found.items);
	pd_hash_free(&survey.recordings);
	return is_planned;
}

void pd_input_plan_free(struct pd_input_plan *plan)
{
	pd_for_each(input, &plan->inputs)
		pd_pipeline_close(input->open);
	pd_free(plan->inputs.items);
	pd_free(plan->pieces.items);
	pd_free(plan->refusals.items);
}
