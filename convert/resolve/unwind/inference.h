/* What a file says about an address beyond DWARF: in .ARM.exidx, its sections and its code. */
#pragma once

#include "convert/resolve/unwind/rules.h"

struct pd_inference {
	struct pd_capture *capture;
	const struct pd_arch *arch;
	const struct pd_image *image;
	const struct pd_frame *frame;
	u64 address; /* of @frame, in @image */
	enum pd_arrival arrival;
};

/* Completes @site, which has the rule from DWARF if there is one. */
void pd_infer_site(const struct pd_inference *inference, struct pd_unwind_site *site);
