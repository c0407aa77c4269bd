#include "readers/perf/tool_counts.h"

/* The kernel counts its ids up from 1, so it never gives these. */
static u64 made_up_id(const struct pd_event *event)
{
	return PD_BIT(63) | event->index;
}

static struct pd_event *next_without_id(const struct pd_header *header, const struct pd_event *last)
{
	size_t start = last ? last->index + 1 : 0;

	for (size_t i = 0; i < header->events.count; i++) {
		struct pd_event *event = header->events.items[(start + i) % header->events.count];

		if (!event->ids.count || event->ids.items[0] == made_up_id(event))
			return event;
	}
	return NULL;
}

/* They come event by event, each by rising CPU and thread, so a step back starts the next event. */
void pd_identify_tool_count(struct pd_capture *capture, struct pd_record *record,
			    const struct pd_stat *stat)
{
	struct pd_tool_counts *counts = &capture->tool_counts;
	u64 place = (u64)((u32)stat->cpu + 1) << 32 | stat->thread;

	if (!counts->event || place <= counts->place)
		counts->event = next_without_id(&capture->header, counts->event);
	counts->place = place;
	if (!counts->event || record->body.size != sizeof(counts->body))
		return;
	if (!counts->event->ids.count) {
		pd_header_will_change(&capture->header);
		pd_header_add_event_id(&capture->header, counts->event, made_up_id(counts->event));
	}
	record->body.data = memcpy(counts->body, record->body.data, sizeof(counts->body));
	pd_store(counts->body, sizeof(u64), made_up_id(counts->event), record->order);
}
