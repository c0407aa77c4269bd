/* What a frame is called where stacks are drawn. */
#pragma once

#include "format/model/capture.h"

/*
 * Its symbol, or else "[OBJECT]": addresses would split one function into many slivers.
 * NULL after a failure.
 */
static inline const struct pd_name *pd_frame_label(struct pd_capture *capture,
						   const struct pd_frame *frame)
{
	if (frame->symbol)
		return frame->symbol->name;
	if (frame->object && frame->object->name->text[0] == '[')
		return frame->object->name;
	return pd_capture_format(capture, "[%s]",
				 frame->object ? frame->object->name->text : "unknown");
}
