/* 32-bit Arm's unwind tables, .ARM.exidx and .ARM.extab. They hold only where a function calls. */
#pragma once

#include "convert/resolve/unwind/image.h"
#include "convert/resolve/unwind/layout.h"

/* False if no entry covers @address, or it says "cannot unwind", or is malformed. */
bool pd_exidx_layout(const struct pd_image *image, u64 address, struct pd_frame_layout *layout);
