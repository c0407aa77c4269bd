#include "convert/convert.h"

#include "analyze/symbols/embed.h"
#include "convert/counts.h"
#include "convert/digest.h"

#define MAX_CONSUMERS 3

/* Some outputs need analysis beside the samples. It goes first, so as to finish first. */
bool pd_convert(struct pd_pipeline *pipeline, struct pd_write_job *job)
{
	const struct pd_writer *writer = job->writer;
	struct pd_consumer *consumers[MAX_CONSUMERS];
	size_t count = 0;

	if (job->options->embed_symbols && !writer->keeps_features)
		return pd_fail(pipeline->capture->error, PD_BAD_USAGE,
			       "--embed-symbols is for perf.data output, not %s", writer->name);
	if (job->options->embed_symbols)
		consumers[count++] = pd_embedder_open(pd_resolver_catalog(pipeline->resolver));
	if (writer->digest)
		consumers[count++] = pd_digest_open(pipeline, writer->digest, job);
	bool may_get_counts = writer->write_document && !writer->digest;

	consumers[count++] =
		may_get_counts ? pd_open_for_samples_or_counts(pipeline, job) : writer->open(job);
	bool converted =
		!pd_failed(pipeline->capture->error) && pd_pipeline_run(pipeline, consumers, count);

	while (count--)
		pd_consumer_close(consumers[count]);
	return converted;
}
