/* One self-contained page: the files in page/, which the build joins, around the data. */
#include "writers/html/data.h"
#include "writers/writer.h"

static const u8 before_data[] = {
#include "writers/html/before_data.inc"
};

static const u8 after_data[] = {
#include "writers/html/after_data.inc"
};

static bool write_document(const struct pd_target *target, const struct pd_document *document)
{
	pd_output_write(target->output, (struct pd_span){ before_data, sizeof(before_data) });
	if (!pd_html_write_data(target->output, document))
		return false;
	pd_output_write(target->output, (struct pd_span){ after_data, sizeof(after_data) });
	return !pd_failed(target->output->job);
}

static bool write_analyses(const struct pd_target *target)
{
	return write_document(target, target->analyses);
}

const struct pd_writer pd_html_writer = {
	.name = "html",
	.extensions = { ".html", ".htm" },
	.summary = "one page with a flame graph, charts and sortable tables",
	.analyses = PD_ANALYZE_REPORTS | PD_ANALYZE_ACTIVITY,
	.write_analyses = write_analyses,
	.write_document = write_document,
};
