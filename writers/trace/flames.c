#include "writers/trace/flames.h"

#include "format/base/index.h"
#include "writers/frame_label.h"

/* How long a sample holds if its event says nothing about time. */
#define USUAL_INTERVAL (PD_NS_PER_SECOND / 1000)
#define LONGEST_INTERVAL PD_BIT(60)

struct slice {
	const struct pd_name *symbol, *dso; /* each may be NULL */
	const struct pd_name *label;
};

/* The last sample on a track. */
struct flame {
	const struct pd_track *track;
	PD_VECTOR(struct slice) open; /* outermost first */
	u64 start, end;
	bool is_running;
	struct flame *next_running; /* of the same thread */
};

static struct flame *flame_of(struct pd_flames *flames, const struct pd_track *track)
{
	struct flame *flame =
		pd_find_or_alloc(&flames->by_track, track->index, 0, &flames->timeline->arena,
				 sizeof(*flame), flames->timeline->job);

	if (flame)
		flame->track = track;
	return flame;
}

static void write_edge(struct pd_timeline *timeline, char phase, const struct flame *flame,
		       u64 time)
{
	const struct slice *slice = &flame->open.items[flame->open.count - 1];

	pd_timeline_open_event(timeline, phase, flame->track, time, slice->label);
	if (phase == 'B')
		pd_timeline_add_name(timeline, "cat", slice->dso);
	pd_json_close(&timeline->json);
}

static void end_slices(struct pd_timeline *timeline, struct flame *flame, size_t kept, u64 time)
{
	for (; flame->open.count > kept; flame->open.count--)
		write_edge(timeline, 'E', flame, time);
}

/* Without its label. */
static struct slice slice_of(const struct pd_frame *frame)
{
	return (struct slice){ pd_frame_symbol(frame).name, .dso = pd_frame_dso(frame).name };
}

static size_t shared_depth(const struct flame *flame, const struct pd_sample *sample)
{
	size_t depth = 0;

	for (; depth < flame->open.count && depth < sample->depth; depth++) {
		struct slice now = slice_of(&pd_callchain(sample)[sample->depth - 1 - depth]);

		if (now.symbol != flame->open.items[depth].symbol ||
		    now.dso != flame->open.items[depth].dso)
			break;
	}
	return depth;
}

static bool begin_slices(struct pd_timeline *timeline, struct flame *flame,
			 const struct pd_sample *sample)
{
	while (flame->open.count < sample->depth) {
		const struct pd_frame *frame =
			&pd_callchain(sample)[sample->depth - 1 - flame->open.count];
		struct slice slice = slice_of(frame);

		slice.label = pd_frame_label(frame, timeline->job);
		if (!pd_push(&flame->open, slice, timeline->job))
			return false;
		write_edge(timeline, 'B', flame, flame->start);
	}
	return true;
}

/* The time from one sample to the next in a thread that keeps running. */
static u64 interval_of(const struct pd_sample *sample)
{
	const struct pd_event *event = sample->sampled_event;

	/* A traced block lasts until the next, and the last one for about this long. */
	if (event->is_traced)
		return sample->period;
	if ((event->attr.flags & PD_ATTR_FREQ) && event->attr.sample_period)
		return PD_NS_PER_SECOND / event->attr.sample_period;
	if (pd_event_counts_time(event) && event->attr.sample_period)
		return PD_MIN(event->attr.sample_period, LONGEST_INTERVAL);
	return USUAL_INTERVAL;
}

static bool mark_running(struct pd_flames *flames, struct flame *flame, s32 tid)
{
	struct pd_hash_entry *list =
		pd_hash_add(&flames->running, (u32)tid, 0, flames->timeline->job);

	if (!list)
		return false;
	flame->is_running = true;
	flame->next_running = list->pointer;
	list->pointer = flame;
	return true;
}

static struct pd_track *track_of(struct pd_flames *flames, const struct pd_sample *sample,
				 const struct pd_sample_id *id)
{
	const struct pd_event *event = sample->sampled_event;

	if (!flames->first_event)
		flames->first_event = event;
	if (event != flames->first_event)
		return pd_timeline_track(flames->timeline, PD_TRACK_EVENT, id, sample->comm, event);
	struct pd_track *track =
		pd_timeline_track(flames->timeline, PD_TRACK_THREAD, id, sample->comm, NULL);

	if (track)
		track->event = event;
	return track;
}

/* Timers jitter, so a sample that is a little late still follows on. */
static bool follows_on(const struct flame *flame, const struct pd_sample *sample, u64 time)
{
	return flame->is_running && (sample->event->is_traced || time <= flame->end ||
				     time - flame->end <= interval_of(sample) / 2);
}

/* A trace's clock is coarse, so each call and return moves it on enough to be seen. */
static u64 earliest_time(const struct flame *flame, const struct pd_sample *sample)
{
	if (!sample->event->is_traced || !flame->open.count || flame->start > UINT64_MAX - 2)
		return flame->start;
	bool is_same =
		flame->open.count == sample->depth && shared_depth(flame, sample) == sample->depth;

	return flame->start + (is_same ? 0 : 2);
}

/* Its sample comes at its end, and tells its true length. */
static bool add_wait(struct pd_flames *flames, const struct pd_sample *sample)
{
	struct pd_sample_id id = pd_sample_task(sample);
	const struct pd_track *track = pd_timeline_track(flames->timeline, PD_TRACK_EVENT, &id,
							 sample->comm, sample->event);
	struct flame *flame = track ? flame_of(flames, track) : NULL;

	if (!flame)
		return false;
	flame->start = PD_MAX(id.time - PD_MIN(sample->period, id.time), flame->end);
	flame->end = PD_MAX(id.time, flame->start);
	if (!begin_slices(flames->timeline, flame, sample))
		return false;
	end_slices(flames->timeline, flame, 0, flame->end);
	return true;
}

bool pd_flames_add(struct pd_flames *flames, const struct pd_sample *sample)
{
	if (pd_event_is_off_cpu(sample->event))
		return add_wait(flames, sample);
	struct pd_sample_id id = pd_sample_task(sample);
	const struct pd_track *track = track_of(flames, sample, &id);
	struct flame *flame = track ? flame_of(flames, track) : NULL;

	if (!flame)
		return false;
	u64 time = PD_MAX(id.time, earliest_time(flame, sample)), interval = interval_of(sample);
	/* speedscope has to guess the order of an end and a beginning at the same time. */
	u64 just_before = time - (time > flame->start);

	if (follows_on(flame, sample, time))
		end_slices(flames->timeline, flame, shared_depth(flame, sample), just_before);
	else
		end_slices(flames->timeline, flame, 0, PD_MIN(flame->end, just_before));
	flame->start = time;
	flame->end = time + PD_MIN(interval, UINT64_MAX - time);
	return begin_slices(flames->timeline, flame, sample) &&
	       (flame->is_running || mark_running(flames, flame, id.tid));
}

void pd_flames_stop(struct pd_flames *flames, s32 tid, u64 time)
{
	/* The idle thread leaves one CPU, and stays on the others. */
	struct pd_hash_entry *list = tid ? pd_hash_find(&flames->running, (u32)tid, 0) : NULL;

	if (!list)
		return;
	for (struct flame *flame = list->pointer; flame; flame = flame->next_running) {
		flame->end = PD_MIN(flame->end, PD_MAX(time, flame->start));
		flame->is_running = false;
	}
	list->pointer = NULL;
}

void pd_flames_finish(struct pd_flames *flames)
{
	pd_for_each(track, &flames->timeline->tracks) {
		struct flame *flame = pd_hash_get(&flames->by_track, (*track)->index, 0);

		if (flame)
			end_slices(flames->timeline, flame, 0, flame->end);
	}
}

void pd_flames_free(struct pd_flames *flames)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&flames->by_track, entry));)
		pd_free(((struct flame *)entry->pointer)->open.items);
	pd_hash_free(&flames->by_track);
	pd_hash_free(&flames->running);
}
