#include "readers/source.h"

#include <sys/stat.h>

static const struct pd_reader *const readers[] = {
	&pd_pipe_reader,
	&pd_file_reader,
	&pd_records_reader,
};

struct pd_source *pd_source_by_content(struct pd_input *input)
{
	struct pd_capture *capture = input->capture;
	struct pd_span first_bytes = pd_input_peek(input, PD_BYTES_TO_RECOGNIZE);

	capture->header.compression = input->compression;
	capture->header.file_date = input->date;
	for (size_t i = 0; i < PD_COUNT(readers); i++) {
		if (readers[i]->recognizes(first_bytes)) {
			capture->header.container = readers[i]->name;
			return readers[i]->open(input);
		}
	}
	first_bytes.size = PD_MIN(first_bytes.size, PD_BYTES_TO_RECOGNIZE);
	if (capture->notes.has_damage)
		pd_capture_refuse(capture, "%s", capture->notes.items[0].text->text);
	else
		pd_capture_refuse(capture, "not a perf.data file: %s",
				  pd_describe_unknown_format(first_bytes));
	pd_input_close(input);
	return NULL;
}

struct pd_source *pd_source_open(int fd, struct pd_capture *capture, struct pd_progress progress)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISDIR(status.st_mode))
		return pd_directory_open(fd, capture, progress);
	struct pd_input *input = pd_input_open(fd, capture, progress);

	return input ? pd_source_by_content(input) : NULL;
}
