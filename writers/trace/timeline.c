#include "writers/trace/timeline.h"

#include "format/base/digits.h"
#include "writers/json/tree.h"

void pd_timeline_init(struct pd_timeline *timeline, const struct pd_target *target)
{
	struct pd_job *job = target->capture->job;

	*timeline = (struct pd_timeline){ target->capture, target->output,
					  .names = { pd_json_escape, job, .job = job } };
}

void pd_timeline_free(struct pd_timeline *timeline)
{
	pd_name_cache_free(&timeline->names);
	free(timeline->tracks.items);
	pd_hash_free(&timeline->tracks_by_key);
	pd_hash_free(&timeline->process_names);
}

void pd_timeline_put_name(struct pd_timeline *timeline, const char *key, const struct pd_name *name)
{
	pd_output_text(timeline->output, key);
	pd_output_write(timeline->output,
			name ? pd_escaped(&timeline->names, name) : pd_span_of("\"[unknown]\""));
}

/* In microseconds. */
void pd_timeline_put_time(struct pd_timeline *timeline, const char *key, u64 nanoseconds)
{
	char *out =
		pd_put_unsigned(stpcpy(pd_output_room(timeline->output), key), nanoseconds / 1000);

	timeline->output->next = pd_put_unsigned(out, 1000 + nanoseconds % 1000);
	*out = '.'; /* over the 1 that kept the leading zeros */
}

void pd_timeline_put_number(struct pd_timeline *timeline, const char *key, s64 number)
{
	timeline->output->next =
		pd_put_signed(stpcpy(pd_output_room(timeline->output), key), number);
}

static void open_object(struct pd_timeline *timeline, char phase, const struct pd_track *track)
{
	pd_output_text(timeline->output, timeline->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
	pd_output_char(timeline->output, phase);
	pd_timeline_put_number(timeline, "\",\"pid\":", track->pid);
	pd_timeline_put_number(timeline, ",\"tid\":", track->tid);
	timeline->has_events = true;
}

void pd_timeline_open_event(struct pd_timeline *timeline, char phase, const struct pd_track *track,
			    u64 time, const struct pd_name *name)
{
	open_object(timeline, phase, track);
	pd_timeline_put_time(timeline, ",\"ts\":", time);
	pd_timeline_put_name(timeline, ",\"name\":", name);
}

static struct pd_track *add_track(struct pd_timeline *timeline, struct pd_track wanted)
{
	struct pd_capture *capture = timeline->capture;
	struct pd_track *track = pd_arena_new(&capture->arena, struct pd_track, capture->job);

	if (!track)
		return NULL;
	*track = wanted;
	track->index = timeline->tracks.count;
	if (track->kind != PD_TRACK_THREAD || track->tid <= 0)
		track->tid = PD_CPUS_PID + ++timeline->made_up_tids;
	timeline->has_event_tracks |= track->kind == PD_TRACK_EVENT;
	return pd_push(&timeline->tracks, track, capture->job) ? track : NULL;
}

/* A process has the name of its main thread, or failing that of any. */
static void name_process(struct pd_timeline *timeline, const struct pd_sample_id *id,
			 const struct pd_name *comm)
{
	struct pd_hash_entry *entry =
		pd_hash_add(&timeline->process_names, (u32)id->pid, 0, timeline->capture->job);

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
		pd_hash_add(&timeline->tracks_by_key, thread, variant, timeline->capture->job);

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
	struct pd_capture *capture = timeline->capture;
	const struct pd_name *owner = track->comm;

	if (track->kind == PD_TRACK_CPU)
		return pd_capture_format(capture, "CPU %d", track->cpu);
	if (owner && track->cpu >= 0)
		owner = pd_capture_format(capture, "%s/%d", owner->text, track->cpu);
	if (track->kind != PD_TRACK_RUNNING && !(track->event && timeline->has_event_tracks))
		return owner;
	return pd_capture_format(capture, "%s (%s)", owner ? owner->text : "[unknown]",
				 track->event ? track->event->name->text : "on CPU");
}

static void write_title(struct pd_timeline *timeline, const struct pd_track *track,
			const char *keys, const struct pd_name *title)
{
	open_object(timeline, 'M', track);
	pd_timeline_put_name(timeline, keys, title);
	pd_output_text(timeline->output, "}}");
}

void pd_timeline_name_tracks(struct pd_timeline *timeline)
{
	pd_for_each(track, &timeline->tracks) {
		struct pd_hash_entry *process =
			pd_hash_find(&timeline->process_names, (u32)(*track)->pid, 0);

		if (process && process->pointer) {
			write_title(
				timeline, *track,
				",\"name\":\"process_name\",\"args\":{\"name\":", process->pointer);
			process->pointer = NULL;
		}
		write_title(timeline, *track, ",\"name\":\"thread_name\",\"args\":{\"name\":",
			    title_of(timeline, *track));
	}
}
