#include "analyze/check/findings.h"

#include "format/base/text.h"

#include <inttypes.h>

static const char *const severities[] = { "warning", "damage", "unreadable" };

static struct pd_value copy(struct pd_capture *store, const char *text)
{
	return pd_name_value(pd_capture_intern(store, pd_span_of(text)));
}

bool pd_findings_init(struct pd_findings *findings, struct pd_job *job)
{
	static const struct pd_column columns[] = {
		{ .name = "input", .label = "Input" },
		{ .name = "severity", .label = "Severity" },
		{ .name = "kind", .label = "Kind" },
		{ .name = "offset", .label = "Offset" },
		{ .name = "finding", .label = "Finding" },
		{ .name = "remedy", .label = "Remedy" },
		{ 0 },
	};
	struct pd_document *document = &findings->document;

	document->capture = pd_capture_new("check", job);
	document->main = document->capture ? pd_document_add_table(document, NULL, columns) : NULL;
	if (!document->main)
		return false;
	document->main->name = "check";
	document->main->hidden = true;
	return true;
}

void pd_findings_free(struct pd_findings *findings)
{
	pd_document_free(&findings->document);
	pd_capture_free(findings->document.capture);
}

bool pd_findings_start_input(struct pd_findings *findings, const char *name)
{
	static const struct pd_column columns[] = { { .name = "label", .label = "Severity" },
						    { .name = "text", .label = "Finding" },
						    { 0 } };

	findings->input = pd_capture_intern(findings->document.capture, pd_span_of(name));
	findings->shown = pd_document_add_table(&findings->document, NULL, columns);
	if (findings->shown)
		findings->shown->headless = true;
	return findings->input && findings->shown;
}

static bool show(struct pd_findings *findings, const char *label, struct pd_value text)
{
	return pd_table_add_row(findings->shown, (struct pd_value[]){ pd_text_value(label), text },
				findings->document.capture->job);
}

bool pd_findings_add(struct pd_findings *findings, struct pd_finding finding)
{
	struct pd_capture *store = findings->document.capture;
	bool has_offset = finding.offset != PD_NO_OFFSET;
	struct pd_value text = copy(store, finding.text), remedy = copy(store, finding.remedy);
	struct pd_value row[] = {
		pd_name_value(findings->input),
		pd_text_value(severities[finding.severity]),
		pd_text_value(finding.kind),
		has_offset ? pd_unsigned(finding.offset) : PD_NO_VALUE,
		text,
		remedy,
	};

	findings->worst = PD_MAX(findings->worst, finding.severity);
	if (has_offset)
		text = pd_name_value(pd_capture_format(store, "at byte %" PRIu64 ": %s",
						       finding.offset, finding.text));
	return pd_table_add_row(findings->document.main, row, store->job) &&
	       show(findings, severities[finding.severity], text) &&
	       show(findings, "  remedy", remedy) && !pd_failed(store->job);
}

static void add_totals(struct pd_totals *sum, const struct pd_totals *part, struct pd_job *job)
{
	sum->samples += part->samples;
	sum->lost_samples += part->lost_samples;
	sum->lost_records += part->lost_records;
	sum->sample_records += part->sample_records;
	sum->unknown_records += part->unknown_records;
	for (struct pd_hash_entry *type = NULL;
	     (type = pd_hash_next(&part->other_records, type));) {
		struct pd_hash_entry *count =
			pd_hash_add(&sum->other_records, type->key, type->subkey, job);

		if (count)
			count->number += type->number;
	}
}

bool pd_findings_end_input(struct pd_findings *findings, const struct pd_capture *capture)
{
	struct pd_capture *store = findings->document.capture;
	const char *name = findings->input->text;
	const struct pd_name *title =
		capture ? pd_capture_format(store, "%s: %s, %" PRIu64 " sample%s", name,
					    capture->damaged ? "damaged" : "whole",
					    capture->totals.samples,
					    pd_plural(capture->totals.samples))
			: pd_capture_format(store, "%s: unreadable", name);

	store->damaged |= !capture || pd_capture_is_partial(capture);
	if (capture)
		add_totals(&store->totals, &capture->totals, store->job);
	findings->shown->title = title ? title->text : NULL;
	return !pd_failed(store->job);
}
