/* The date and time of a sample, for a capture that says how its clock stood to the calendar. */
#pragma once

#include "format/model/capture.h"

/* It starts zeroed, and remembers the last second that it spelled out. */
struct pd_wall_clock {
	const struct pd_header *header;
	bool is_known;
	u64 offset, second;
	char text[sizeof("2026-12-29T14:14:15.610752123Z")];
};

/* In ISO 8601 and UTC, to the nanosecond; NULL without clock data. It lasts until the next call. */
const char *pd_wall_time(struct pd_wall_clock *clock, const struct pd_header *header, u64 time);
/* Refuses a capture that has no clock data. */
bool pd_need_wall_clock(const struct pd_capture *capture);
