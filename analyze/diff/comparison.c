#include "analyze/diff/comparison.h"

#include "format/base/text.h"

const struct pd_name *pd_diff_name(struct pd_diff *diff, struct pd_span text)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer valid = { 0 };

	return pd_append_utf8(&valid, text, diff->job)
		       ? pd_intern(diff->job, pd_buffer_span(&valid))
		       : NULL;
}

struct pd_diff_row *pd_diff_new_row(struct pd_diff *diff, const struct pd_diff_event *event)
{
	struct pd_diff_row *row = pd_arena_alloc(
		&diff->arena, sizeof(*row) + diff->run_count * sizeof(*row->readings), diff->job);

	if (row)
		row->event = event;
	return row;
}

void pd_diff_refuse(struct pd_diff *diff, const char *format, ...)
{
	PD_FORMAT_ARGUMENTS(text, format);

	if (diff->document->notes->has_damage)
		pd_note_damage(diff->job, diff->document->notes, PD_NO_OFFSET, "%s", text);
	else
		pd_set_failure(diff->job, PD_BAD_INPUT, "%s", text);
}
