#include "convert/convert.h"

#include "convert/analyses.h"
#include "convert/counts.h"
#include "convert/rewrite/embed.h"

#define MAX_CONSUMERS 3

/* Some outputs need analysis beside the samples. It goes first, so as to finish first. */
bool pd_convert(struct pd_pipeline *pipeline, struct pd_target *target)
{
	const struct pd_writer *writer = target->writer;
	struct pd_consumer *consumers[MAX_CONSUMERS];
	size_t count = 0;

	if (target->options->embed_symbols && !writer->keeps_features)
		return pd_fail(pipeline->capture->job, PD_BAD_USAGE,
			       "--embed-symbols is for perf.data output, not %s", writer->name);
	if (target->options->embed_symbols)
		consumers[count++] = pd_embedder_open(pd_resolver_dsos(pipeline->resolver));
	if (writer->analyses)
		consumers[count++] = pd_analyses_open(pipeline, writer->analyses, target);
	bool may_get_counts = writer->write_document && !writer->analyses;

	consumers[count++] = may_get_counts ? pd_open_for_samples_or_counts(pipeline, target)
					    : writer->open(target);
	bool converted =
		!pd_failed(pipeline->capture->job) && pd_pipeline_run(pipeline, consumers, count);

	while (count--)
		pd_consumer_close(consumers[count]);
	return converted;
}
