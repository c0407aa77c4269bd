#include "writers/json/document.h"

#include "writers/json/metadata.h"

/* A description of the capture is, in JSON, its converted form without the samples. */
bool pd_write_json_document(const struct pd_write_job *job, const struct pd_document *document)
{
	PD_AUTO_JSON json_object *root = json_object_new_object();

	pd_json_add_preamble(root, document->capture);
	pd_json_add_ending(root, document->capture);
	pd_output_write(job->output, pd_json_text(root, true, job->output->error));
	pd_output_char(job->output, '\n');
	return !pd_failed(job->output->error);
}
