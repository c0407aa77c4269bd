#include "writers/trace/schedule.h"

#include "format/base/index.h"

static void write_slice(struct pd_timeline *timeline, const struct pd_track *track,
			const struct pd_name *name, u64 start, const struct pd_switch *out)
{
	pd_timeline_open_event(timeline, 'X', track, start, name);
	pd_timeline_add_time(timeline, "dur", PD_MAX(out->id.time, start) - start);
	pd_json_add_text(&timeline->json, "cat", "switch");
	pd_json_open(&timeline->json, "args", "{}");
	pd_json_add(&timeline->json, "tid", pd_signed(out->id.tid));
	if (out->id.cpu >= 0)
		pd_json_add(&timeline->json, "cpu", pd_signed(out->id.cpu));
	if (out->was_preempted)
		pd_json_add(&timeline->json, "preempted", pd_boolean(true));
	pd_json_close(&timeline->json);
	pd_json_close(&timeline->json);
}

static bool write_run(struct pd_timeline *timeline, u64 start, const struct pd_switch *out)
{
	struct pd_sample_id cpu = { PD_CPUS_PID, .cpu = out->id.cpu };
	const struct pd_track *track =
		pd_timeline_track(timeline, PD_TRACK_RUNNING, &out->id, out->comm, NULL);

	if (track)
		write_slice(timeline, track, pd_intern_text(timeline->job, "running"), start, out);
	if (!track || cpu.cpu < 0)
		return track;
	track = pd_timeline_track(timeline, PD_TRACK_CPU, &cpu,
				  pd_intern_text(timeline->job, "CPUs"), NULL);
	if (track)
		write_slice(timeline, track, out->comm, start, out);
	return track;
}

static bool arrive(struct pd_schedule *schedule, const struct pd_switch *in)
{
	struct pd_job *job = schedule->timeline->job;
	struct pd_switch *last = pd_find_or_push(&schedule->arrivals, &schedule->arrivals_by_tid,
						 (u32)in->id.tid, 0, *in, job);

	if (last)
		*last = *in;
	return last;
}

static struct pd_switch *arrival_of(const struct pd_schedule *schedule, s32 tid)
{
	const struct pd_hash_entry *entry = pd_hash_find(&schedule->arrivals_by_tid, (u32)tid, 0);

	return entry && entry->number ? &schedule->arrivals.items[entry->number - 1] : NULL;
}

/* A run is drawn only if both its ends are known, so that lost records leave a gap. */
static bool leave(struct pd_schedule *schedule, struct pd_switch out)
{
	struct pd_switch *in = arrival_of(schedule, out.id.tid);

	if (!in || in->is_out)
		return true;
	in->is_out = true;
	if (!(in->is_wanted || out.is_wanted) || (out.id.cpu >= 0 && out.id.cpu != in->id.cpu))
		return true;
	out.id.cpu = in->id.cpu;
	out.comm = out.comm ? out.comm : in->comm;
	return write_run(schedule->timeline, in->id.time, &out);
}

bool pd_schedule_switch(struct pd_schedule *schedule, const struct pd_switch *change)
{
	if (change->is_wanted)
		schedule->last_time = PD_MAX(schedule->last_time, change->id.time);
	/* An idle CPU is left blank. */
	return change->id.tid <= 0 ||
	       (change->is_out ? leave(schedule, *change) : arrive(schedule, change));
}

void pd_schedule_sample(struct pd_schedule *schedule, const struct pd_sample *sample)
{
	struct pd_switch *in = arrival_of(schedule, pd_sample_task(sample).tid);

	schedule->last_time = PD_MAX(schedule->last_time, sample->raw.id.time);
	if (in)
		in->comm = sample->comm;
}

bool pd_schedule_finish(struct pd_schedule *schedule)
{
	pd_for_each(in, &schedule->arrivals) {
		struct pd_switch out = *in;

		out.id.time = schedule->last_time;
		if (!leave(schedule, out))
			return false;
	}
	return true;
}

void pd_schedule_free(struct pd_schedule *schedule)
{
	pd_free(schedule->arrivals.items);
	pd_hash_free(&schedule->arrivals_by_tid);
}
