/* Says what is wrong with a capture that has been read to its end. */
#pragma once

#include "analyze/check/findings.h"
#include "analyze/check/record_faults.h"

/* Of the capture's warnings it takes the first @reader_notes; later ones repeat @found. */
bool pd_check_capture(const struct pd_capture *capture, const struct pd_record_faults *found,
		      size_t reader_notes, struct pd_findings *findings);
