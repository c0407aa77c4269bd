/* One self-contained page: the files in page/, which the build joins, around the data. */
#include "writers/finisher.h"
#include "writers/html/data.h"

static const u8 before_data[] = {
#include "writers/html/before_data.inc"
};

static const u8 after_data[] = {
#include "writers/html/after_data.inc"
};

static bool write_document(const struct pd_write_job *job, const struct pd_document *document)
{
	pd_output_write(job->output, (struct pd_span){ before_data, sizeof(before_data) });
	if (!pd_html_write_data(job->output, document))
		return false;
	pd_output_write(job->output, (struct pd_span){ after_data, sizeof(after_data) });
	return !pd_failed(job->output->error);
}

static bool write_digest(const struct pd_write_job *job)
{
	return write_document(job, job->digest);
}

static struct pd_consumer *open_page(const struct pd_write_job *job)
{
	return pd_finisher_open(job, write_digest);
}

const struct pd_writer pd_html_writer = {
	.name = "html",
	.extensions = { ".html", ".htm" },
	.summary = "one page with a flame graph, charts and sortable tables",
	.digest = PD_DIGEST_STACKS | PD_DIGEST_BY_FUNCTION | PD_DIGEST_REPORTS | PD_DIGEST_ACTIVITY,
	.open = open_page,
	.write_document = write_document,
};
