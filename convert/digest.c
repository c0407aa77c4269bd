#include "convert/digest.h"

struct pd_consumer *pd_digest_open(struct pd_pipeline *pipeline, unsigned wanted,
				   struct pd_write_job *job)
{
	pd_fail(pipeline->capture->error, PD_BAD_USAGE, "NOT BUILT YET");
	return NULL;
}
