/* What a frame is called where stacks are drawn. */
#pragma once

#include "format/model/object.h"

/*
 * Its symbol, or else "[OBJECT]": addresses would split one function into many slivers.
 * NULL after a failure.
 */
static inline const struct pd_name *pd_frame_label(const struct pd_frame *frame,
						   struct pd_names *names, struct pd_error *error)
{
	if (frame->symbol)
		return frame->symbol->name;
	if (frame->object && frame->object->name->text[0] == '[')
		return frame->object->name;
	return pd_intern_format(names, error, "[%s]",
				frame->object ? frame->object->name->text : "unknown");
}
