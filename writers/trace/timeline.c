#include "writers/trace/timeline.h"

#include "format/base/digits.h"

void pd_timeline_init(struct pd_timeline *timeline, const struct pd_target *target)
{
	*timeline = (struct pd_timeline){ .job = target->job };
	pd_json_init(&timeline->json, target->output, 0);
}

void pd_timeline_free(struct pd_timeline *timeline)
{
	pd_json_free(&timeline->json);
	pd_arena_free(&timeline->arena);
	pd_free(timeline->tracks.items);
	pd_hash_free(&timeline->tracks_by_key);
	pd_hash_free(&timeline->process_names);
}

void pd_timeline_add_name(struct pd_timeline *timeline, const char *key, const struct pd_name *name)
{
	pd_json_add(&timeline->json, key, name ? pd_name_value(name) : pd_text_value("[unknown]"));
}

/* In microseconds. */
static void add_time(struct pd_timeline *timeline, const char *key, u64 nanoseconds)
{
	char *out = pd_put_unsigned(pd_json_start(&timeline->json, key), nanoseconds / 1000);

	timeline->json.output->next = pd_put_unsigned(out, 1000 + nanoseconds % 1000);
	*out = '.'; /* over the 1 that kept the leading zeros */
}

static void open_object(struct pd_timeline *timeline, char phase, const struct pd_track *track)
{
	struct pd_json *json = &timeline->json;

	json->breaks_line = true;
	pd_json_open(json, NULL, "{}");
	json->output->next = mempcpy(pd_json_start(json, "ph"), (char[]){ '"', phase, '"' }, 3);
	pd_json_add(json, "pid", pd_signed(track->pid));
	pd_json_add(json, "tid", pd_signed(track->tid));
	timeline->has_events = true;
}

void pd_timeline_open_event(struct pd_timeline *timeline, char phase, const struct pd_track *track,
			    u64 time, const struct pd_name *name)
{
	open_object(timeline, phase, track);
	add_time(timeline, "ts", time);
	pd_timeline_add_name(timeline, "name", name);
}

static struct pd_track *add_track(struct pd_timeline *timeline, struct pd_track wanted)
{
	struct pd_track *track = pd_arena_new(&timeline->arena, struct pd_track, timeline->job);

	if (!track)
		return NULL;
	*track = wanted;
	track->index = timeline->tracks.count;
	if (track->kind != PD_TRACK_THREAD || track->tid <= 0)
		track->tid = PD_CPUS_PID + ++timeline->made_up_tids;
	timeline->has_event_tracks |= track->kind == PD_TRACK_EVENT;
	return pd_push(&timeline->tracks, track, timeline->job) ? track : NULL;
}

/* A process has the name of its main thread, or failing that of any. */
static void name_process(struct pd_timeline *timeline, const struct pd_sample_id *id,
			 const struct pd_name *comm)
{
	struct pd_hash_entry *entry =
		pd_hash_add(&timeline->process_names, (u32)id->pid, 0, timeline->job);

	if (entry && (!entry->pointer || id->tid == id->pid))
		entry->pointer = (void *)comm;
}

struct pd_track *pd_timeline_track(struct pd_timeline *timeline, enum pd_track_kind kind,
				   const struct pd_sample_id *id, const struct pd_name *comm,
				   const struct pd_event *event)
{
	/* Thread 0, the idle one, runs on every CPU at once. */
	s32 cpu = id->tid && kind != PD_TRACK_CPU ? -1 : id->cpu;
	u64 thread = (u64)(u32)id->pid << 32 | (u32)id->tid;
	u64 variant = (u64)(u32)cpu << 32 | (event ? event->index : 0) << 2 | kind;
	struct pd_hash_entry *entry =
		pd_hash_add(&timeline->tracks_by_key, thread, variant, timeline->job);

	if (entry && !entry->pointer)
		entry->pointer = add_track(
			timeline, (struct pd_track){ 0, kind, id->pid, id->tid, cpu, NULL, event });
	struct pd_track *track = entry ? entry->pointer : NULL;

	if (track && track->comm != comm) {
		track->comm = comm;
		name_process(timeline, id, comm);
	}
	return track;
}

static const struct pd_name *title_of(struct pd_timeline *timeline, const struct pd_track *track)
{
	const struct pd_name *owner = track->comm;

	if (track->kind == PD_TRACK_CPU)
		return pd_intern_format(timeline->job, "CPU %d", track->cpu);
	if (owner && track->cpu >= 0)
		owner = pd_intern_format(timeline->job, "%s/%d", owner->text, track->cpu);
	if (track->kind != PD_TRACK_RUNNING && !(track->event && timeline->has_event_tracks))
		return owner;
	return pd_intern_format(timeline->job, "%s (%s)", owner ? owner->text : "[unknown]",
				track->event ? track->event->name->text : "on CPU");
}

static void write_title(struct pd_timeline *timeline, const struct pd_track *track,
			const char *kind, const struct pd_name *title)
{
	open_object(timeline, 'M', track);
	pd_json_add_text(&timeline->json, "name", kind);
	pd_json_open(&timeline->json, "args", "{}");
	pd_timeline_add_name(timeline, "name", title);
	pd_json_close(&timeline->json);
	pd_json_close(&timeline->json);
}

void pd_timeline_name_tracks(struct pd_timeline *timeline)
{
	pd_for_each(track, &timeline->tracks) {
		struct pd_hash_entry *process =
			pd_hash_find(&timeline->process_names, (u32)(*track)->pid, 0);

		if (process && process->pointer) {
			write_title(timeline, *track, "process_name", process->pointer);
			process->pointer = NULL;
		}
		write_title(timeline, *track, "thread_name", title_of(timeline, *track));
	}
}

static void write_slice(struct pd_timeline *timeline, const struct pd_track *track,
			const struct pd_name *name, const struct pd_switch *out)
{
	u64 start = out->since;

	pd_timeline_open_event(timeline, 'X', track, start, name);
	add_time(timeline, "dur", PD_MAX(out->id.time, start) - start);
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

bool pd_timeline_add_run(struct pd_timeline *timeline, const struct pd_switch *out)
{
	struct pd_sample_id cpu = { .pid = PD_CPUS_PID, .cpu = out->id.cpu };
	const struct pd_track *track =
		pd_timeline_track(timeline, PD_TRACK_RUNNING, &out->id, out->comm, NULL);

	if (track)
		write_slice(timeline, track, pd_intern_text(timeline->job, "running"), out);
	if (!track || cpu.cpu < 0)
		return track;
	track = pd_timeline_track(timeline, PD_TRACK_CPU, &cpu,
				  pd_intern_text(timeline->job, "CPUs"), NULL);
	if (track)
		write_slice(timeline, track, out->comm, out);
	return track;
}
