/* The base's normal form waits in a scratch file, and the new one is compared as it comes. */
#include "convert/cli/commands/diff_exact.h"

#include "analyze/exact/exact.h"
#include "format/layout/spool.h"
#include "writers/perf/normalizer.h"

struct comparison;

struct side {
	struct pd_normal_backend backend;
	struct comparison *comparison;
	struct pd_pipeline *pipeline;
	struct pd_target target;
	struct pd_consumer *normalizer; /* which owns @normal */
	const struct pd_header *normal;
};

struct comparison {
	struct side base, new;
	struct pd_write_options options;
	struct pd_spool held;
	struct pd_spool_reader replay;
	struct pd_document document;
	struct pd_exact exact;
};

static struct comparison *comparison_of(struct pd_normal_backend *backend)
{
	return ((struct side *)backend)->comparison;
}

static bool keep_head(struct pd_normal_backend *backend, const struct pd_header *normal)
{
	struct comparison *comparison = comparison_of(backend);

	((struct side *)backend)->normal = normal;
	return backend != &comparison->new.backend ||
	       pd_exact_compare_heads(&comparison->exact, comparison->base.normal, normal);
}

/* Round markers follow from the times and sizes of the other records. */
static bool is_comparable(struct comparison *comparison, const struct pd_record *record)
{
	if (!record->opaque || comparison->options.endian == PD_ENDIAN_KEEP)
		return record->type != PD_RECORD_FINISHED_ROUND;
	pd_document_warn(&comparison->document,
			 "records of unknown types were not compared, as the byte orders differ");
	return false;
}

static bool hold_base_record(struct pd_normal_backend *backend, const struct pd_record *record)
{
	struct comparison *comparison = comparison_of(backend);

	return !is_comparable(comparison, record) || pd_spool_put_record(&comparison->held, record);
}

static bool compare_new_record(struct pd_normal_backend *backend, const struct pd_record *record)
{
	struct comparison *comparison = comparison_of(backend);
	struct pd_record base;

	return !is_comparable(comparison, record) ||
	       pd_exact_compare_records(
		       &comparison->exact,
		       pd_spool_next_record(&comparison->held, &comparison->replay, &base) ? &base
											   : NULL,
		       record);
}

static void close_nothing(struct pd_normal_backend *backend)
{
}

static bool open_side(struct cli_session *session, struct side *side, const char *path)
{
	side->pipeline = pd_pipeline_open(path, &session->read, &session->job);
	return side->pipeline;
}

static bool normalize(struct comparison *comparison, struct side *side)
{
	side->comparison = comparison;
	side->backend.head = keep_head;
	side->backend.close = close_nothing;
	side->target = (struct pd_target){ .job = comparison->document.job,
					   .capture = side->pipeline->capture,
					   .options = &comparison->options,
					   .writer = pd_writer_named("records") };
	side->normalizer = pd_normalizer_open(&side->target, &side->backend);
	return side->normalizer && pd_pipeline_run(side->pipeline, &side->normalizer, 1);
}

static bool compare(struct comparison *comparison)
{
	struct side *base = &comparison->base, *new = &comparison->new;

	/* Where nothing need be turned round, records of unknown types are compared too. */
	if (base->pipeline->capture->header.order == new->pipeline->capture->header.order)
		comparison->options.endian = PD_ENDIAN_KEEP;
	base->backend.record = hold_base_record;
	new->backend.record = compare_new_record;
	new->backend.wants_head_first = true;
	if (!normalize(comparison, base) || !normalize(comparison, new))
		return false;
	for (struct pd_record record;
	     pd_spool_next_record(&comparison->held, &comparison->replay, &record);)
		if (!pd_exact_compare_records(&comparison->exact, &record, NULL))
			return false;
	return pd_exact_finish(&comparison->exact);
}

static void close_side(struct side *side)
{
	pd_consumer_close(side->normalizer);
	pd_pipeline_close(side->pipeline);
}

static void close_comparison(struct comparison *comparison)
{
	close_side(&comparison->base);
	close_side(&comparison->new);
	pd_buffer_free(&comparison->replay.bytes);
	pd_spool_close(&comparison->held);
	pd_exact_free(&comparison->exact);
	pd_document_free(&comparison->document);
}

static bool report(struct cli_session *session, struct comparison *comparison)
{
	struct pd_document shown = comparison->document;

	/* Formats that sum up a capture beside the table describe the new one. */
	shown.capture = session->target.capture = comparison->new.pipeline->capture;
	shown.notes = &shown.capture->notes;
	shown.subject = shown.capture->name;
	if (!cli_write_document(session, &shown))
		return false;
	session->status = comparison->exact.differences.count ? CLI_DIFFERENT : CLI_DONE;
	cli_report_notes(session, comparison->base.pipeline->capture->name,
			 &comparison->base.pipeline->capture->notes);
	cli_report_notes(session, comparison->new.pipeline->capture->name,
			 &comparison->new.pipeline->capture->notes);
	cli_report_notes(session, "--exact", comparison->document.notes);
	return true;
}

bool cli_diff_exact(struct cli_session *session, const char *base, const char *new_path,
		    const char *ignored_fields)
{
	PD_SCOPED(close_comparison)
	struct comparison comparison = { .held.job = &session->job };

	comparison.document = pd_document_of_several(&session->job, "--exact");
	return pd_differences_init(&comparison.exact.differences, &comparison.document,
				   ignored_fields) &&
	       open_side(session, &comparison.base, base) &&
	       open_side(session, &comparison.new, new_path) && cli_open_output(session) &&
	       compare(&comparison) && report(session, &comparison);
}
