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
	size_t copy;	    /* how many before it are the same piece */
	bool starts_recording;
};

struct search {
	struct pd_survey *survey;
	const struct pd_texts *paths;
	PD_VECTOR(struct found) found;
	struct pd_hash identities; /* indices plus one */
};

static bool costs_only_its_input(const struct pd_job *job)
{
	return job->failure == PD_BAD_INPUT || job->failure == PD_SYSTEM_FAILURE;
}

bool pd_skip_input(struct pd_survey *survey, const struct pd_merged_input *input)
{
	if (!costs_only_its_input(&input->job))
		return pd_hand_in_failure(&input->job);
	const struct pd_name *cause = pd_intern_text(survey->job, input->job.message);

	return cause && pd_push(&survey->refusals, cause, survey->job);
}

static struct pd_pipeline *open_piece(const struct pd_capture_piece *piece,
				      const struct pd_read_options *options, struct pd_job *job)
{
	int fd;
	struct pd_pipeline *pipeline = pd_pipeline_for_path(piece->path->text, options, &fd, job);

	if (!pipeline)
		return NULL;
	if (piece->offset) {
		pipeline->capture->name = piece->name->text;
		pipeline->capture->header.input = piece->name;
		lseek(fd, (off_t)piece->offset, SEEK_SET);
	}
	pipeline->capture->is_one_of_several = true;
	return pd_pipeline_attach_or_close(
		pipeline, pd_source_open(fd, pipeline->capture, options->progress));
}

struct pd_pipeline *pd_open_recording(const struct pd_survey *survey,
				      const struct pd_recording *recording,
				      const struct pd_read_options *options, struct pd_job *job)
{
	const struct pd_capture_piece *pieces = survey->pieces.items + recording->first_piece;

	if (recording->piece_count == 1)
		return open_piece(pieces, options, job);
	struct pd_pipeline *pipeline = pd_pipeline_new(pieces->name->text, options, job);

	if (!pipeline)
		return NULL;
	return pd_pipeline_attach_or_close(
		pipeline, pd_pieces_open(pipeline->capture, pieces, recording->piece_count));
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
static struct pd_merged_input *look_at(const struct pd_survey *survey,
				       struct pd_capture_piece piece)
{
	struct pd_merged_input *input = piece.name ? pd_merged_input_new(survey->job) : NULL;

	if (!input)
		return NULL;
	input->pipeline = open_piece(&piece, &survey->options, &input->job);
	if (!is_stream(piece.path->text))
		pd_merged_input_keep_capture(input);
	return input;
}

static struct pd_capture_piece first_capture_of(const struct search *search, size_t index)
{
	const struct pd_name *path =
		pd_intern_text(search->survey->job, search->paths->items[index]);

	return (struct pd_capture_piece){ .path = path, .name = path };
}

static bool look_at_path(void *context, struct pd_turn *turn)
{
	const struct search *search = context;

	turn->input = look_at(search->survey, first_capture_of(search, turn->index));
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

/* Takes over @input. Returns its length if another capture follows it in the same file, else 0. */
static u64 add_found(struct search *search, struct pd_merged_input *input,
		     struct pd_capture_piece piece)
{
	size_t index = search->found.count;
	struct found found = { .recording = { .index = index,
					      .is_stream = input->pipeline,
					      .open = input->pipeline ? input : NULL },
			       .piece = piece,
			       .first_alike = index };
	u64 length = input->capture ? input->capture->header.next_capture : 0;
	bool is_kept = false;

	if (input->capture)
		note_identity(search, &found, pd_identity_of_piece(input->capture));
	if (pd_failed(&input->job))
		pd_skip_input(search->survey, input);
	else
		is_kept = pd_push(&search->found, found, search->survey->job);
	if (!is_kept || !found.recording.is_stream)
		pd_merged_input_close(input);
	return is_kept ? length : 0;
}

/* Takes over @input, the first capture of a path, and goes on to those that cat put after it. */
static void add_path(struct search *search, size_t index, struct pd_merged_input *input)
{
	struct pd_capture_piece piece = first_capture_of(search, index);
	unsigned number = 1;

	for (u64 length; input && (length = add_found(search, input, piece));) {
		piece.offset += length;
		piece.name = pd_intern_format(search->survey->job, "%s#%u",
					      search->paths->items[index], ++number);
		input = look_at(search->survey, piece);
	}
}

/*
 * This reads records, so it is only for those that share their identity. Clones of one machine can,
 * but the recording of a command starts with its exec, which no later piece does.
 */
static void place_in_time(struct pd_survey *survey, struct found *found)
{
	PD_SCOPED(pd_job_free) struct pd_job job = { .parent = survey->job };
	struct pd_pipeline *pipeline = open_piece(&found->piece, &survey->options, &job);
	const struct pd_record *record = NULL;

	while (pipeline && (record = pd_source_pull(pipeline->source, &pipeline->records)) &&
	       !pd_has_place_in_time(record))
		;
	found->piece.first_time = record ? record->time : PD_NO_TIME;
	found->starts_recording =
		record && record->type == PD_RECORD_COMM && (record->misc & PD_MISC_COMM_EXEC);
	pd_pipeline_close(pipeline);
	if (!costs_only_its_input(&job)) /* that is told when it is read */
		pd_hand_in_failure(&job);
}

static int compare_found(const void *first_address, const void *second_address)
{
	const struct found *first = first_address, *second = second_address;

	if (first->first_alike != second->first_alike)
		return PD_COMPARE(first->first_alike, second->first_alike);
	if (first->copy != second->copy)
		return PD_COMPARE(first->copy, second->copy);
	if (first->piece.first_time != second->piece.first_time)
		return PD_COMPARE(first->piece.first_time, second->piece.first_time);
	return PD_COMPARE(first->recording.index, second->recording.index);
}

static int compare_recordings(const void *first, const void *second)
{
	return PD_COMPARE(((const struct pd_recording *)first)->index,
			  ((const struct pd_recording *)second)->index);
}

/* Whether @found is the next piece, and not another recording that has the same ids. */
static bool continues(const struct found *found, const struct found *previous)
{
	return previous->first_alike == found->first_alike && previous->copy == found->copy &&
	       !found->starts_recording;
}

/* Pieces in which nothing happened cannot be told apart, and do no harm if one is there twice. */
static bool is_copy(const struct found *found, const struct found *previous)
{
	return previous->first_alike == found->first_alike &&
	       previous->piece.first_time == found->piece.first_time &&
	       found->piece.first_time != PD_NO_TIME;
}

/* By recording and then by time. Pieces that are there twice make a second recording. */
static void sort_pieces(struct search *search)
{
	struct found *all = search->found.items;
	size_t count = search->found.count;

	pd_for_each(found, &search->found) {
		struct found *first = &all[found->first_alike];

		if (found != first && !first->piece.first_time)
			place_in_time(search->survey, first);
		if (found != first)
			place_in_time(search->survey, found);
	}
	qsort(all, count, sizeof(*all), compare_found);
	for (size_t i = 1; i < count; i++)
		if (is_copy(&all[i], &all[i - 1]))
			all[i].copy = all[i - 1].copy + 1;
	qsort(all, count, sizeof(*all), compare_found);
}

static bool group_pieces(struct search *search)
{
	struct pd_survey *survey = search->survey;

	if (!search->found.count)
		return true;
	sort_pieces(search);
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
		add_path(&search, result.index, result.input);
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
