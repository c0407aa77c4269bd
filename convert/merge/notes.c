#include "convert/merge/notes.h"

#include "format/base/text.h"

/* A fleet's captures mostly have the same warnings. */
#define INPUTS_WITH_WARNINGS 10

/* Not by pd_note_damage(), which lists only so many: every skipped input must be named. */
static void add_damage(struct pd_notes *notes, const struct pd_name *text, struct pd_job *job)
{
	struct pd_note note = { .text = text, .offset = PD_NO_OFFSET, .is_damage = true };

	notes->has_damage = true;
	if (text)
		(void)pd_push(notes, note, job);
}

void pd_note_refusals(const struct pd_survey *survey, struct pd_capture *capture)
{
	struct pd_job *job = survey->job;
	size_t count = survey->refusals.count;
	/* A redacted output must not have their paths. */
	bool is_private = survey->options.redact;

	pd_for_each(refusal, &survey->refusals)
		add_damage(is_private ? &job->private_notes : &capture->notes,
			   pd_intern_format(job, "skipped an input: %s", (*refusal)->text), job);
	if (is_private && count)
		add_damage(&capture->notes,
			   pd_intern_format(job, "skipped %zu input%s", count, pd_plural(count)),
			   job);
}

bool pd_refuse_all(const struct pd_survey *survey)
{
	const struct pd_name *first = survey->refusals.items[0];
	bool is_about_options = true;

	/* A cause that is an input's own names it. */
	pd_for_each(refusal, &survey->refusals)
		is_about_options &= *refusal == first;
	return pd_fail(survey->job, PD_BAD_INPUT, "%s%s",
		       is_about_options ? "" : "no input can be used; the first: ", first->text);
}

void pd_adopt_notes(struct pd_capture *merged, const struct pd_capture *input, size_t *warned)
{
	struct pd_job *job = merged->job;
	const struct pd_notes *private_notes = &input->job->private_notes;
	bool shows_warnings = *warned < INPUTS_WITH_WARNINGS, has_warnings = private_notes->count;

	pd_for_each(note, &input->notes) {
		has_warnings |= !note->is_damage;
		if (note->is_damage)
			add_damage(&merged->notes,
				   pd_intern_format(job, "%s: %s", input->name, note->text->text),
				   job);
		else if (shows_warnings)
			pd_capture_warn(merged, "%s: %s", input->name, note->text->text);
	}
	if (shows_warnings)
		pd_merge_notes(job, &job->private_notes, private_notes);
	*warned += has_warnings;
}

void pd_note_unshown_warnings(struct pd_capture *merged, size_t warned)
{
	if (warned > INPUTS_WITH_WARNINGS)
		pd_capture_warn(
			merged,
			"%zu more input%s warnings, which 'pdconv info' gives for each alone",
			warned - INPUTS_WITH_WARNINGS,
			warned == INPUTS_WITH_WARNINGS + 1 ? " has" : "s have");
}
