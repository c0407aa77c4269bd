#include "analyze/activity/activity.h"

#include "analyze/report/levels.h"
#include "analyze/report/pairing.h"
#include "analyze/stacks/numbering.h"
#include "format/base/index.h"

#define FINE_SLICES 1000 /* while the length is not known */
#define RECENT_CELLS (1 << 15)

struct collector {
	struct pd_consumer consumer;
	struct pd_capture *capture;
	struct pd_activity *activity;
	struct pd_numbering numbering;
	struct pd_hash tracks; /* indices plus one */
	struct pd_hash owners; /* numbers for an event, a thread name and a memory level */
	struct pd_hash inputs; /* numbers for one of those, an input and its host */
	PD_VECTOR(u32) chain;
	unsigned widenings;
	size_t merged_count; /* of cells, when they were last merged */
	/* By the hash of a track and a stack: where their cell may be. It spares most sorting. */
	u32 recent[RECENT_CELLS];
};

static bool add_to_chain(struct collector *collector, u32 frame)
{
	return frame != PD_NO_NODE && pd_push(&collector->chain, frame, collector->capture->job);
}

/* A callchain begins elsewhere if the event skids, or if it leaves out the kernel. */
static bool begins_at_sample(const struct pd_sample *sample)
{
	const struct pd_frame *frame = pd_callchain(sample), *end = frame + sample->depth;

	while (frame < end && frame->inlined)
		frame++;
	return frame < end && frame->dso == sample->frame.dso &&
	       frame->symbol == sample->frame.symbol;
}

static u32 number_stack(struct collector *collector, const struct pd_sample *sample)
{
	struct pd_numbering *numbering = &collector->numbering;
	struct pd_frame own = pd_function_of(&sample->frame);

	if (!pd_reserve(&collector->chain, sample->depth, numbering->job) ||
	    !pd_number_callchain(numbering, sample, true, collector->chain.items))
		return PD_NO_NODE;
	collector->chain.count = sample->depth;
	if (!begins_at_sample(sample) && !add_to_chain(collector, pd_number_frame(numbering, &own)))
		return PD_NO_NODE;
	own.ip = PD_OWN_ADDRESS;
	own.offset = sample->frame.offset;
	if (!own.symbol && (sample->recorded & PD_SAMPLE_IP) &&
	    !add_to_chain(collector, pd_number_frame(numbering, &own)))
		return PD_NO_NODE;
	struct pd_chain chain = { collector->chain.items, (u32)collector->chain.count };

	return pd_chains_number(&numbering->stacks->chains, chain, numbering->job);
}

static struct pd_activity_track *
find_track(struct collector *collector, const struct pd_sample *sample, const struct pd_name *level)
{
	struct pd_job *job = collector->capture->job;
	struct pd_sample_id task = pd_sample_task(sample);
	struct pd_activity_track fresh = { .event = sample->event, .level = level };
	u64 owner = pd_number_keys(&collector->owners, pd_name_key(sample->comm),
				   pd_name_key(level) << 32 | sample->event->index, job);

	if (owner && collector->capture->merged_inputs) {
		const struct pd_name *input = sample->details->input, *host = sample->details->host;

		owner = pd_number_keys(&collector->inputs, owner,
				       pd_name_key(input) << 32 | pd_name_key(host), job);
		fresh.keys[PD_KEY_HOST] = pd_name_value(host);
		fresh.keys[PD_KEY_INPUT] = pd_name_value(input);
	}
	if (!owner)
		return NULL;
	if (sample->recorded & PD_SAMPLE_TID) {
		fresh.keys[PD_KEY_COMM] = pd_name_value(sample->comm);
		fresh.keys[PD_KEY_PID] = pd_signed(task.pid);
		fresh.keys[PD_KEY_TID] = pd_signed(task.tid);
	}
	return pd_find_or_push(&collector->activity->tracks, &collector->tracks, owner,
			       (u64)(u32)task.pid << 32 | (u32)task.tid, fresh, job);
}

static bool add_cell(struct collector *collector, const struct pd_activity_track *track,
		     struct pd_cell fresh)
{
	pd_cells *cells = &collector->activity->cells;

	if (!track)
		return false;
	fresh.track = (u32)(track - collector->activity->tracks.items);
	u32 *recent = &collector->recent[pd_hash_words(fresh.track, fresh.stack) % RECENT_CELLS];
	struct pd_cell *known = *recent < cells->count ? &cells->items[*recent] : NULL;

	if (known && known->track == fresh.track && known->stack == fresh.stack &&
	    known->time == fresh.time) {
		pd_cost_add(&known->cost, fresh.cost);
		return true;
	}
	if (cells->count > 3 * collector->merged_count + RECENT_CELLS) {
		pd_merge_cells(cells, collector->activity->width);
		collector->merged_count = cells->count;
	}
	*recent = (u32)cells->count;
	return pd_push(cells, fresh, collector->capture->job);
}

/* Returns where the sample's slice begins. */
static u64 note_time(struct collector *collector, u64 elapsed)
{
	struct pd_activity *activity = collector->activity;

	activity->first = PD_MIN(activity->first, elapsed);
	activity->last = PD_MAX(activity->last, elapsed);
	/* Widths go 1, 2, 10, 20, 100..., so that each is a whole number of the last. */
	while ((activity->last - activity->first) / FINE_SLICES >= activity->width)
		activity->width *= collector->widenings++ % 2 ? 5 : 2;
	return elapsed - elapsed % activity->width;
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct collector *collector = (struct collector *)self;
	const struct pd_memory_access *access = sample->details->access;
	struct pd_cell cell = { .stack = number_stack(collector, sample),
				.time = PD_NO_TIME,
				.cost = { .samples = 1, .period = sample->period } };

	if (sample->recorded & PD_SAMPLE_TIME)
		cell.time = note_time(collector, pd_elapsed(sample));
	if (cell.stack == PD_NO_NODE ||
	    !add_cell(collector, find_track(collector, sample, NULL), cell))
		return false;
	if (!access)
		return true;
	cell.cost.period = pd_access_cost(sample);
	return add_cell(collector, find_track(collector, sample, access->labels[PD_ACCESS_MEM]),
			cell);
}

static bool finish(struct pd_consumer *self)
{
	struct collector *collector = (struct collector *)self;
	PD_AUTO_FREE struct pd_ipc_pair *pairs = pd_pair_ipc_events(collector->capture);

	if (!pairs)
		return false;
	pd_for_each(track, &collector->activity->tracks)
		if (pairs[track->event->index].cycles == track->event)
			track->instructions = pairs[track->event->index].instructions;
	return true;
}

static void close_collector(struct pd_consumer *self)
{
	struct collector *collector = (struct collector *)self;

	pd_numbering_free(&collector->numbering);
	pd_hash_free(&collector->tracks);
	pd_hash_free(&collector->owners);
	pd_hash_free(&collector->inputs);
	pd_free(collector->chain.items);
	pd_free(collector);
}

struct pd_consumer *pd_activity_open(struct pd_stacks *stacks, struct pd_capture *capture)
{
	struct collector *collector = pd_new(struct collector, capture->job);

	if (!collector)
		return NULL;
	collector->consumer = (struct pd_consumer){ .parts = PD_PART_SYMBOL | PD_PART_CALLCHAIN,
						    .sample = take_sample,
						    .finish = finish,
						    .close = close_collector };
	collector->capture = capture;
	collector->activity = &stacks->activity;
	collector->numbering = (struct pd_numbering){ .stacks = stacks, .job = capture->job };
	stacks->capture = capture;
	stacks->activity = (struct pd_activity){ .width = 1, .first = PD_NO_TIME };
	return &collector->consumer;
}
