#include "writers/trace/counters.h"

#include "format/base/index.h"

/* A point for every sample would double the size of the trace. */
#define STEP (PD_NS_PER_SECOND / 100)

static void write_point(struct pd_timeline *timeline, const struct pd_running_total *point)
{

	struct pd_track process = { .pid = point->pid, .tid = point->pid };

	pd_timeline_open_event(timeline, 'C', &process, point->time, point->event->name);
	pd_json_open(&timeline->json, "args", "{}");
	pd_json_add_count(&timeline->json, "total", point->total);
	pd_json_close(&timeline->json);
	pd_json_close(&timeline->json);
}

bool pd_counter_tracks_add(struct pd_counter_tracks *totals, const struct pd_sample *sample)
{
	struct pd_job *job = totals->timeline->job;
	struct pd_running_total first = { sample->event, pd_sample_task(sample).pid,
					  .time = sample->id.time };
	struct pd_running_total *point = pd_find_or_push(
		&totals->list, &totals->by_owner, (u32)first.pid, first.event->index, first, job);

	if (!point)
		return false;
	if (first.time / STEP > point->time / STEP)
		write_point(totals->timeline, point);
	point->time = PD_MAX(point->time, first.time);
	pd_add_capped(&point->total, sample->period);
	return true;
}

void pd_counter_tracks_finish(struct pd_counter_tracks *totals)
{
	pd_for_each(point, &totals->list)
		write_point(totals->timeline, point);
}

void pd_counter_tracks_free(struct pd_counter_tracks *totals)
{
	pd_free(totals->list.items);
	pd_hash_free(&totals->by_owner);
}
