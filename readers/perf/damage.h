/* Finding damage among the records, mending what can be, and getting past the rest. */
#pragma once

#include "readers/perf/extent.h"
#include "readers/perf/framing.h"

/* Whether a record that starts so needs no second look to be taken for one. */
static inline bool pd_is_likely_header(struct pd_extent extent)
{
	return extent.size >= PD_RECORD_HEADER_SIZE &&
	       (extent.type - 1 < UINT8_MAX || pd_is_simpleperf_type(extent.type));
}

/*
 * The true extent of the record at the framer's offset, of which there is at least a byte. If there
 * is no sound one it notes the damage, moves on to where records resume or else finishes, and gives
 * false.
 */
bool pd_find_extent(struct pd_framer *framer, struct pd_extent *extent);

/* Fails the job if @bytes, of a capture, show that it was copied as text. */
bool pd_check_line_ends(struct pd_capture *capture, struct pd_span bytes);
/* Whether the header of another capture is at the input's offset, in which case it notes that. */
bool pd_meets_second_capture(struct pd_input *input);
/* Likewise for a compressed one or a dump, whose first bytes tell too little to be searched for. */
bool pd_meets_joined_input(struct pd_input *input);
