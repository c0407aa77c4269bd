#include "convert/merge/survey.h"

#include "convert/merge/read_ahead.h"
#include "format/base/files.h"
#include "readers/perf/pieces.h"

#include <sys/stat.h>
#include <unistd.h>

/* A capture that may be a piece, before pieces are put together. */
struct found {
	struct pd_recording recording;
	struct pd_capture_piece piece;
	size_t first_alike; /* the index of the first that has its identity */
	bool starts_recording;
};

struct search {
	struct pd_survey *survey;
	const struct pd_texts *paths;
	PD_VECTOR(struct found) found;
	struct pd_hash identities; /* indices plus one */
};

bool pd_skip_input(struct pd_survey *survey, const struct pd_merged_input *input)
{
	if (input->job.failure != PD_BAD_INPUT && input->job.failure != PD_SYSTEM_FAILURE)
		return pd_job_hand_in(&input->job);
	const struct pd_name *cause = pd_intern_text(survey->job, input->job.message);

	return cause && pd_push(&survey->refusals, cause, survey->job);
}

/* @name is for a capture that is not the first in its file. */
static struct pd_pipeline *open_at(const char *path, u64 offset, const struct pd_name *name,
				   const struct pd_read_options *options, struct pd_job *job)
{
	int fd;
	struct pd_pipeline *pipeline = pd_pipeline_for_path(path, options, &fd, job);

	if (!pipeline)
		return NULL;
	if (offset) {
		pipeline->capture->name = name->text;
		pipeline->capture->header.input = name;
		lseek(fd, (off_t)offset, SEEK_SET);
	}
	pipeline->capture->is_one_of_several = true;
	if (pd_pipeline_attach(pipeline, pd_source_open(fd, pipeline->capture, options->progress)))
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

struct pd_pipeline *pd_open_recording(const struct pd_survey *survey,
				      const struct pd_recording *recording,
				      const struct pd_read_options *options, struct pd_job *job)
{
	const struct pd_capture_piece *pieces = survey->pieces.items + recording->first_piece;

	if (recording->piece_count == 1)
		return open_at(pieces->path->text, recording->offset, recording->name, options,
			       job);
	struct pd_pipeline *pipeline = pd_pipeline_new(recording->name->text, options, job);

	if (pipeline && pd_pipeline_attach(pipeline, pd_pieces_open(pipeline->capture, pieces,
								    recording->piece_count)))
		return pipeline;
	pd_pipeline_close(pipeline);
	return NULL;
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool is_stream(const char *path)
{
	struct stat status;

	return pd_is_standard_stream(path) ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* Gives the input with its capture's header, or failed. Only a stream stays open. */
static struct pd_merged_input *look_at(const struct pd_survey *survey, const char *path, u64 offset,
				       const struct pd_name *name)
{
	struct pd_merged_input *input = pd_merged_input_new(survey->job);

	if (!input)
		return NULL;
	input->pipeline = open_at(path, offset, name, &survey->options, &input->job);
	if (!is_stream(path))
		pd_merged_input_keep_capture(input);
	return input;
}

static bool look_at_path(void *context, struct pd_turn *turn)
{
	const struct search *search = context;

	turn->input = look_at(search->survey, search->paths->items[turn->index], 0, NULL);
	return false;
}

static void note_identity(struct search *search, struct found *found,
			  const struct pd_name *identity)
{
	struct pd_hash_entry *first =
		identity ? pd_hash_add(&search->identities, identity->id, 0, search->survey->job)
			 : NULL;

	if (!first)
		return;
	if (!first->number)
		first->number = found->recording.index + 1;
	found->first_alike = (size_t)first->number - 1;
}

/* Takes over @input. Returns the offset of the next capture in the same file, or 0. */
static u64 add_found(struct search *search, struct pd_merged_input *input,
		     const struct pd_name *path, u64 offset, const struct pd_name *name)
{
	size_t index = search->found.count;
	struct found found = { .recording = { .name = name,
					      .index = index,
					      .offset = offset,
					      .is_stream = input->pipeline,
					      .open = input->pipeline ? input : NULL },
			       .piece.path = path,
			       .first_alike = index };
	u64 length = input->capture ? input->capture->header.next_capture : 0;
	bool is_kept = false;

	if (input->capture && !offset && !length)
		note_identity(search, &found, pd_identity_of_piece(input->capture));
	if (pd_failed(&input->job))
		pd_skip_input(search->survey, input);
	else
		is_kept = pd_push(&search->found, found, search->survey->job);
	if (!is_kept || !found.recording.is_stream)
		pd_merged_input_close(input);
	return is_kept && length ? offset + length : 0;
}

/* Takes over @input, which is the first capture at @text. */
static void add_path(struct search *search, const char *text, struct pd_merged_input *input)
{
	struct pd_job *job = search->survey->job;
	const struct pd_name *path = pd_intern_text(job, text), *name = path;
	u64 offset = 0;

	for (unsigned number = 2; input && (offset = add_found(search, input, path, offset, name));
	     number++) {
		name = pd_intern_format(job, "%s#%u", text, number);
		input = name ? look_at(search->survey, text, offset, name) : NULL;
	}
}

/*
 * This reads records, so it is only for those that share their identity. Clones of one machine can,
 * but the recording of a command starts with its exec, which no later piece does.
 */
static void place_in_time(struct pd_survey *survey, struct found *found)
{
	PD_SCOPED(pd_job_free) struct pd_job job = { .parent = survey->job };
	struct pd_pipeline *pipeline =
		open_at(found->piece.path->text, 0, NULL, &survey->options, &job);
	const struct pd_record *record = NULL;

	while (pipeline && (record = pd_source_pull(pipeline->source, &pipeline->records)) &&
	       !pd_has_place_in_time(record))
		;
	found->piece.first_time = record ? record->time : PD_NO_TIME;
	found->starts_recording =
		record && record->type == PD_RECORD_COMM && (record->misc & PD_MISC_COMM_EXEC);
	pd_pipeline_close(pipeline);
	pd_job_hand_in(&job);
}

static int compare_found(const void *first_address, const void *second_address)
{
	const struct found *first = first_address, *second = second_address;

	if (first->first_alike != second->first_alike)
		return PD_COMPARE(first->first_alike, second->first_alike);
	if (first->piece.first_time != second->piece.first_time)
		return PD_COMPARE(first->piece.first_time, second->piece.first_time);
	return PD_COMPARE(first->recording.index, second->recording.index);
}

static int compare_recordings(const void *first, const void *second)
{
	return PD_COMPARE(((const struct pd_recording *)first)->index,
			  ((const struct pd_recording *)second)->index);
}

/* A copy of a piece does not, nor does another recording that happens to have the same ids. */
static bool continues(const struct found *found, const struct found *previous)
{
	return previous->first_alike == found->first_alike && !found->starts_recording &&
	       previous->piece.first_time != found->piece.first_time;
}

static bool group_pieces(struct search *search)
{
	struct pd_survey *survey = search->survey;

	if (!search->found.count)
		return true;
	pd_for_each(found, &search->found) {
		struct found *first = &search->found.items[found->first_alike];

		if (found != first && !first->piece.first_time)
			place_in_time(survey, first);
		if (found != first)
			place_in_time(survey, found);
	}
	qsort(search->found.items, search->found.count, sizeof(struct found), compare_found);
	pd_for_each(found, &search->found) {
		bool is_new = found == search->found.items || !continues(found, found - 1);

		found->recording.first_piece = survey->pieces.count;
		if (!pd_push(&survey->pieces, found->piece, survey->job) ||
		    (is_new && !pd_push(&survey->recordings, found->recording, survey->job)))
			return false;
		found->recording.open = NULL;
		survey->recordings.items[survey->recordings.count - 1].piece_count++;
	}
	qsort(survey->recordings.items, survey->recordings.count, sizeof(struct pd_recording),
	      compare_recordings);
	return !pd_failed(survey->job);
}

/*
 * A --threads folder holds a file open for each CPU. A stream can be named twice, and whoever came
 * first would get its bytes.
 */
static bool can_overlap(const struct pd_survey *survey, const struct pd_texts *paths)
{
	const char *kallsyms = survey->options.resolver.symbols.kallsyms;

	pd_for_each(path, paths)
		if (is_folder(*path) || is_stream(*path))
			return false;
	return !kallsyms || !is_stream(kallsyms);
}

/* Inputs start threads of their own, to decode a trace or to redact, within their share. */
static void share_threads(struct pd_survey *survey, const struct pd_texts *paths)
{
	struct pd_read_options *options = &survey->options;

	if (can_overlap(survey, paths))
		survey->readers = pd_count_readers(options, paths->count, survey->job);
	if (options->jobs > 1)
		options->jobs = (options->jobs - 1) / PD_MAX(survey->readers, 1);
}

bool pd_survey_paths(struct pd_survey *survey, const struct pd_texts *paths)
{
	struct search search = { .survey = survey, .paths = paths };

	share_threads(survey, paths);
	struct pd_read_ahead *ahead = pd_read_ahead_start((struct pd_read_plan){
		.job = survey->job,
		.count = paths->count,
		.threads = survey->readers,
		.step = look_at_path,
		.context = &search,
	});

	for (struct pd_read_result result; ahead && pd_read_ahead_next(ahead, &result);)
		add_path(&search, paths->items[result.index], result.input);
	pd_read_ahead_stop(ahead);
	bool is_complete = !pd_failed(survey->job) && group_pieces(&search);

	pd_for_each(found, &search.found)
		pd_merged_input_close(found->recording.open);
	pd_free(search.found.items);
	pd_hash_free(&search.identities);
	return is_complete;
}

void pd_survey_free(struct pd_survey *survey)
{
	pd_for_each(recording, &survey->recordings)
		pd_merged_input_close(recording->open);
	pd_free(survey->recordings.items);
	pd_free(survey->pieces.items);
	pd_free(survey->refusals.items);
}
