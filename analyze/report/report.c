#include "analyze/report/report.h"

static void close_report(struct pd_consumer *self)
{
	free(self);
}

/* NOT BUILT YET */
struct pd_consumer *pd_report_open(const struct pd_report_options *options,
				   struct pd_document *document)
{
	struct pd_consumer *consumer = pd_new(struct pd_consumer, document->capture->error);

	if (consumer)
		consumer->close = close_report;
	return consumer;
}

bool pd_report_is_possible(const struct pd_report_options *options,
			   const struct pd_capture *capture)
{
	return false;
}

bool pd_report_needs_source_lines(const struct pd_report_options *options)
{
	return false;
}
