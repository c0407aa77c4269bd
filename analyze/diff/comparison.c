#include "analyze/diff/comparison.h"

#include "format/base/text.h"

const struct pd_name *pd_diff_name(struct pd_diff *diff, struct pd_span text)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer valid = { 0 };

	return pd_append_utf8(&valid, text, diff->job)
		       ? pd_intern(diff->job, pd_buffer_span(&valid))
		       : NULL;
}

void pd_diff_refuse(struct pd_diff *diff, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	PD_AUTO_FREE char *text = pd_vformat(diff->job, format, arguments);

	va_end(arguments);
	if (text && diff->document->notes->has_damage)
		pd_note_damage(diff->job, diff->document->notes, PD_NO_OFFSET, "%s", text);
	else if (text)
		pd_set_failure(diff->job, PD_BAD_INPUT, "%s", text);
}
