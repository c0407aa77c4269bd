#include "convert/merge/input.h"

struct pd_merged_input *pd_merged_input_new(struct pd_job *parent)
{
	struct pd_merged_input *input = pd_new(struct pd_merged_input, parent);

	if (input)
		input->job.parent = parent;
	return input;
}

void pd_merged_input_keep_capture(struct pd_merged_input *input)
{
	input->capture = pd_pipeline_leave_capture(input->pipeline);
	input->pipeline = NULL;
}

void pd_merged_input_close(struct pd_merged_input *input)
{
	if (!input)
		return;
	pd_adoption_free(&input->adoption);
	pd_pipeline_close(input->pipeline);
	pd_capture_free(input->capture);
	pd_job_free(&input->job);
	pd_free(input);
}
