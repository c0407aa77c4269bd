#include "convert/counts.h"

#include "analyze/report/counts.h"
#include "analyze/report/report.h"
#include "writers/tables/columns.h"

/* A pipe shows which it holds only as it goes by, so both ways are open until begin. */
struct junction {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_document document;
	struct pd_consumer *writer, *report, *chosen;
};

static bool begin(struct pd_consumer *self)
{
	struct junction *junction = (struct junction *)self;

	junction->chosen = pd_capture_holds_counts(junction->target->capture) ? junction->report
									      : junction->writer;
	bool has_begun = !junction->chosen->begin || junction->chosen->begin(junction->chosen);

	self->parts = junction->chosen->parts;
	return has_begun;
}

static bool take_record(struct pd_consumer *self, const struct pd_record *record)
{
	struct junction *junction = (struct junction *)self;

	return (junction->chosen || junction->report->record(junction->report, record)) &&
	       (!junction->writer->record || junction->writer->record(junction->writer, record));
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct pd_consumer *writer = ((struct junction *)self)->writer;

	return writer->sample(writer, sample);
}

static bool finish(struct pd_consumer *self)
{
	struct junction *junction = (struct junction *)self;

	if (junction->chosen->finish && !junction->chosen->finish(junction->chosen))
		return false;
	return junction->chosen == junction->writer ||
	       (pd_select_columns(&junction->document, junction->target) &&
		junction->target->writer->write_document(junction->target, &junction->document));
}

static void close_junction(struct pd_consumer *self)
{
	struct junction *junction = (struct junction *)self;

	pd_consumer_close(junction->writer);
	pd_consumer_close(junction->report);
	pd_document_free(&junction->document);
	pd_free(junction);
}

struct pd_consumer *pd_open_for_samples_or_counts(struct pd_pipeline *pipeline,
						  const struct pd_target *target)
{
	struct pd_report_options options = { PD_REPORT_STAT, .as_recorded = true,
					     .filter = pipeline->filter };
	struct junction *junction = pd_new(struct junction, target->job);

	if (!junction)
		return NULL;
	junction->consumer = (struct pd_consumer){ .begin = begin,
						   .record = take_record,
						   .sample = take_sample,
						   .finish = finish,
						   .close = close_junction };
	junction->target = target;
	junction->document = pd_document_of(target->capture);
	junction->document.is_conversion = true;
	junction->report = pd_report_open(&options, &junction->document);
	junction->writer = target->writer->open(target);
	if (junction->report && junction->writer)
		return &junction->consumer;
	close_junction(&junction->consumer);
	return NULL;
}
