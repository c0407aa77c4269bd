/* What a frame is called where stacks are drawn. */
#pragma once

#include "format/model/dso.h"

/*
 * Its symbol, or else "[OBJECT]": addresses would split one function into many slivers.
 * NULL after a failure.
 */
static inline const struct pd_name *pd_frame_label(const struct pd_frame *frame, struct pd_job *job)
{
	if (frame->symbol)
		return frame->symbol->name;
	if (frame->dso && frame->dso->name->text[0] == '[')
		return frame->dso->name;
	return pd_intern_format(job, "[%s]", frame->dso ? frame->dso->name->text : "unknown");
}
