#include "convert/exact.h"

#include "convert/redact/redact.h"

static struct pd_record_comparison *comparison_of(struct pd_record_writer *writer)
{
	return ((struct pd_compared_side *)writer)->comparison;
}

static bool compare_heads(struct pd_record_writer *writer, const struct pd_header *normal)
{
	struct pd_record_comparison *comparison = comparison_of(writer);
	const struct pd_header *base = &comparison->sides[PD_SIDE_BASE].writer.normal;

	return normal == base || pd_exact_compare_heads(&comparison->exact, base, normal);
}

/* Round markers follow from the times and sizes of the other records. */
static bool is_comparable(struct pd_record_comparison *comparison, const struct pd_record *record)
{
	if (!record->opaque || comparison->options.endian == PD_ENDIAN_KEEP)
		return record->type != PD_RECORD_FINISHED_ROUND;
	pd_document_warn(&comparison->document,
			 "records of unknown types were not compared, as the byte orders differ");
	return false;
}

static bool hold_base_record(struct pd_record_writer *writer, const struct pd_record *record)
{
	struct pd_record_comparison *comparison = comparison_of(writer);

	return !is_comparable(comparison, record) || pd_spool_put_record(&comparison->held, record);
}

static bool compare_new_record(struct pd_record_writer *writer, const struct pd_record *record)
{
	struct pd_record_comparison *comparison = comparison_of(writer);
	struct pd_record base;

	if (!is_comparable(comparison, record))
		return true;
	bool has_base = pd_spool_next_record(&comparison->held, &comparison->replay, &base);

	return pd_exact_compare_records(&comparison->exact, has_base ? &base : NULL, record);
}

static bool normalize(struct pd_record_comparison *comparison, struct pd_compared_side *side,
		      struct pd_record_writer writer)
{
	struct pd_capture *capture = side->pipeline->capture;
	struct pd_target target = { .job = capture->job,
				    .capture = capture,
				    .options = &comparison->options };

	side->comparison = comparison;
	side->writer = writer;
	pd_add_normalizer(side->pipeline, &target, &side->writer);
	return pd_pipeline_run(side->pipeline);
}

static bool compare(struct pd_record_comparison *comparison)
{
	struct pd_compared_side *base = &comparison->sides[PD_SIDE_BASE],
				*new = &comparison->sides[PD_SIDE_NEW];

	/* Where no bytes need swapping, records of unknown types are compared too. */
	if (base->pipeline->capture->header.order == new->pipeline->capture->header.order)
		comparison->options.endian = PD_ENDIAN_KEEP;
	if (!normalize(comparison, base,
		       (struct pd_record_writer){ .head = compare_heads,
						  .record = hold_base_record }) ||
	    !normalize(comparison, new,
		       (struct pd_record_writer){ .wants_head_first = true,
						  .head = compare_heads,
						  .record = compare_new_record }))
		return false;
	for (struct pd_record record;
	     pd_spool_next_record(&comparison->held, &comparison->replay, &record);)
		if (!pd_exact_compare_records(&comparison->exact, &record, NULL))
			return false;
	return pd_exact_finish(&comparison->exact);
}

bool pd_compare_records(struct pd_record_comparison *comparison, struct pd_job *job)
{
	struct pd_document *document = &comparison->document;

	*document = pd_document_of_several(job, "--exact");
	comparison->held.job = job;
	if (!pd_differences_init(&comparison->exact.differences, document,
				 comparison->ignored_fields))
		return false;
	for (size_t side = 0; side < PD_SIDES; side++) {
		comparison->sides[side].pipeline =
			pd_pipeline_open(comparison->paths[side], &comparison->read, job);
		if (!comparison->sides[side].pipeline ||
		    !pd_redact(&comparison->sides[side].pipeline))
			return false;
	}
	if (!compare(comparison))
		return false;
	document->capture = comparison->sides[PD_SIDE_NEW].pipeline->capture;
	document->notes = &document->capture->notes;
	document->subject = document->capture->name;
	return true;
}

void pd_record_comparison_free(struct pd_record_comparison *comparison)
{
	for (size_t side = 0; side < PD_SIDES; side++) {
		pd_pipeline_close(comparison->sides[side].pipeline);
		pd_header_free(&comparison->sides[side].writer.normal);
	}
	pd_buffer_free(&comparison->replay.bytes);
	pd_spool_close(&comparison->held);
	pd_exact_free(&comparison->exact);
	pd_document_free(&comparison->document);
}
