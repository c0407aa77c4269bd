#include "analyze/check/findings.h"

#include "format/base/text.h"

#include <inttypes.h>

static const char *const severities[] = { "warning", "damage", "unreadable" };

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

	*document = pd_document_of_several(job, "check");
	document->main = pd_document_add_table(document, NULL, columns);
	if (!document->main)
		return false;
	document->main->name = "check";
	document->main->hidden = true;
	return true;
}

void pd_findings_free(struct pd_findings *findings)
{
	pd_document_free(&findings->document);
}

bool pd_findings_start_input(struct pd_findings *findings, const char *name)
{
	static const struct pd_column columns[] = { { .name = "label", .label = "Severity" },
						    { .name = "text", .label = "Finding" },
						    { 0 } };

	findings->input = pd_intern_text(findings->document.job, name);
	findings->shown = pd_document_add_table(&findings->document, NULL, columns);
	if (findings->shown)
		findings->shown->headless = true;
	return findings->input && findings->shown;
}

static bool show(struct pd_findings *findings, const char *label, struct pd_value text)
{
	return pd_table_add_row(findings->shown, (struct pd_value[]){ pd_text_value(label), text },
				findings->document.job);
}

bool pd_findings_add(struct pd_findings *findings, struct pd_finding finding)
{
	struct pd_job *job = findings->document.job;
	bool has_offset = finding.offset != PD_NO_OFFSET;
	struct pd_value text = pd_name_value(pd_intern_text(job, finding.text)),
			remedy = pd_name_value(pd_intern_text(job, finding.remedy));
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
		text = pd_name_value(pd_intern_format(job, "at byte %" PRIu64 ": %s",
						      finding.offset, finding.text));
	return pd_table_add_row(findings->document.main, row, job) &&
	       show(findings, severities[finding.severity], text) &&
	       show(findings, "  remedy", remedy) && !pd_failed(job);
}

static void add_counts(struct pd_document *sum, const struct pd_capture *capture)
{
	sum->totals.samples += capture->totals.samples;
	pd_add_read_counts(&sum->read, &capture->read, sum->job);
}

bool pd_findings_end_input(struct pd_findings *findings, const struct pd_capture *capture)
{
	struct pd_job *job = findings->document.job;
	const char *name = findings->input->text;
	const struct pd_name *title =
		capture ? pd_intern_format(job, "%s: %s, %" PRIu64 " sample%s", name,
					   capture->notes.has_damage ? "damaged" : "whole",
					   capture->totals.samples,
					   pd_plural(capture->totals.samples))
			: pd_intern_format(job, "%s: unreadable", name);

	job->notes.has_damage |= !capture || pd_capture_is_partial(capture);
	if (capture)
		add_counts(&findings->document, capture);
	findings->shown->title = title ? title->text : NULL;
	return !pd_failed(job);
}
