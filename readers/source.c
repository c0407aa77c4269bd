#include "readers/source.h"

#include "readers/stranger.h"

#include <sys/stat.h>

#define BYTES_TO_RECOGNIZE 512

static const struct pd_reader *const readers[] = {
	&pd_pipe_reader,
	&pd_file_reader,
	&pd_records_reader,
};

struct pd_source *pd_source_by_content(struct pd_input *input)
{
	struct pd_capture *capture = input->capture;
	struct pd_span first_bytes = pd_input_peek(input, BYTES_TO_RECOGNIZE);

	capture->compression = input->compression;
	capture->file_date = input->date;
	for (size_t i = 0; i < PD_COUNT(readers); i++) {
		if (readers[i]->recognizes(first_bytes)) {
			capture->container = readers[i]->name;
			return readers[i]->open(input);
		}
	}
	first_bytes.size = PD_MIN(first_bytes.size, BYTES_TO_RECOGNIZE);
	if (capture->damaged)
		pd_capture_refuse(capture, "%s", capture->notes.items[0].text->text);
	else
		pd_capture_refuse(capture, "not a perf.data file: %s",
				  pd_describe_stranger(first_bytes));
	pd_input_close(input);
	return NULL;
}

static bool is_head_of_directory(const struct pd_capture *capture)
{
	const struct pd_feature *feature = pd_capture_feature(capture, PD_FEATURE_DIR_FORMAT);
	struct pd_feature_fields fields;

	return feature &&
	       pd_capture_walk_feature(capture, feature, &(struct pd_walk){ 0 }, &fields) &&
	       fields.directory_version;
}

struct pd_source *pd_source_open(int fd, struct pd_capture *capture, struct pd_progress progress)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISDIR(status.st_mode))
		return pd_directory_open(fd, capture, progress);
	struct pd_input *input = pd_input_open(fd, capture, progress);
	struct pd_source *source = input ? pd_source_by_content(input) : NULL;

	if (source && is_head_of_directory(capture))
		pd_capture_warn(capture,
				"it is, or was made from, the head of a --threads recording, whose "
				"samples are in the data.N files; pass the whole directory");
	return source;
}
