/* Adding analyzers to a pipeline. What they find is in @document once it has run. */
#pragma once

#include "analyze/report/report.h"
#include "convert/pipeline.h"
#include "format/model/stacks.h"
#include "writers/writer.h"

bool pd_add_info(struct pd_pipeline *pipeline, struct pd_document *document);
/* The filters are the pipeline's, and so is the result. NULL on failure. */
struct pd_consumer *pd_add_report(struct pd_pipeline *pipeline, struct pd_report_options options,
				  struct pd_document *document);
/* @wanted is of enum pd_analysis. @stacks starts zeroed, and stays the caller's. */
bool pd_add_analyses(struct pd_pipeline *pipeline, unsigned wanted, struct pd_document *document,
		     struct pd_stacks *stacks);
