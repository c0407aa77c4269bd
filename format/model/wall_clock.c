#include "format/model/wall_clock.h"

#include "format/base/digits.h"

#include <time.h>

#define SECONDS_AT (sizeof("2026-12-29T14:14:15") - 1)

static void set_clock(struct pd_wall_clock *clock, const struct pd_header *header)
{
	struct pd_feature_fields fields;

	*clock = (struct pd_wall_clock){ .header = header, .second = UINT64_MAX };
	clock->is_known = pd_header_read_feature(header, PD_FEATURE_CLOCK_DATA, &fields);
	if (clock->is_known)
		clock->offset = fields.wall_time - fields.clock_time;
}

const char *pd_wall_time(struct pd_wall_clock *clock, const struct pd_header *header, u64 time)
{
	if (clock->header != header)
		set_clock(clock, header);
	if (!clock->is_known)
		return NULL;
	u64 since_1970 = time + clock->offset, second = since_1970 / PD_NS_PER_SECOND;
	u32 fraction = (u32)(since_1970 % PD_NS_PER_SECOND);
	time_t seconds = (time_t)second;
	struct tm date;

	if (second != clock->second &&
	    !(gmtime_r(&seconds, &date) &&
	      strftime(clock->text, sizeof(clock->text), "%Y-%m-%dT%H:%M:%S.", &date)))
		return NULL;
	clock->second = second;
	clock->text[SECONDS_AT + 1] = (char)('0' + fraction / PD_8_DIGITS);
	*pd_put_8_digits(clock->text + SECONDS_AT + 2, fraction % PD_8_DIGITS) = 'Z';
	return clock->text;
}

bool pd_need_wall_clock(const struct pd_capture *capture)
{
	return pd_wall_time(&(struct pd_wall_clock){ 0 }, &capture->header, 0) ||
	       pd_capture_refuse(capture, "tod needs clock data, which it lacks; record with "
					  "'perf record -k monotonic'");
}
