#include "writers/samples/relay.h"

#include "format/base/worker.h"

#define BATCH_SAMPLES 2048
#define BATCH_FRAMES 4096
#define LOOKAHEAD 16
/* A sample with other fields points into its record, and is written on the spot instead. */
#define PORTABLE_FIELDS                                                                            \
	(PD_SAMPLE_ID_FIELDS | PD_SAMPLE_IP | PD_SAMPLE_PERIOD | PD_SAMPLE_CALLCHAIN)

/* What such a sample amounts to. */
struct packed_sample {
	struct pd_sample_id id;
	struct pd_frame frame;
	struct pd_event *event;
	const struct pd_name *comm, *cpumode, *srcline;
	u64 period;
	u32 chain_depth; /* of its frames in the batch; 0 if its callchain is just @frame */
	bool has_period;
};

/* The other thread had it last. These three members are less than a cache line apart. */
#define prefetch_packed(packed, to_write)                                                          \
	(__builtin_prefetch(&(packed)->id, to_write),                                              \
	 __builtin_prefetch(&(packed)->frame, to_write),                                           \
	 __builtin_prefetch(&(packed)->event, to_write))

struct batch {
	size_t count;
	PD_VECTOR(struct pd_frame) frames;
	u64 first_time;
	struct packed_sample samples[BATCH_SAMPLES + LOOKAHEAD];
};

struct relay {
	struct pd_consumer consumer;
	struct pd_consumer *writer;
	struct pd_capture *capture;
	struct pd_job *job;
	/* A pipe may rename an event at any time, so the worker sees copies that never change. */
	struct pd_hash event_copies; /* by index and name */
	const struct pd_event *last_event;
	struct pd_event *last_copy;
	struct batch *filling;
	struct batch *batches[PD_WORKER_BATCHES];
	struct pd_worker worker;
};

static void unpack(const struct packed_sample *packed, const struct pd_frame *chain,
		   struct pd_sample *sample)
{
	if (sample->event != packed->event) {
		sample->raw.attr = &packed->event->attr;
		sample->sampled_event = sample->event = packed->event;
		sample->recorded = packed->event->attr.sample_type;
	}
	sample->raw.id = packed->id;
	sample->raw.ip = packed->frame.ip;
	sample->period = packed->period;
	sample->has_period = packed->has_period;
	sample->comm = packed->comm;
	sample->cpumode = packed->cpumode;
	sample->srcline = packed->srcline;
	sample->frame = packed->frame;
	sample->callchain = packed->chain_depth ? chain : &sample->frame;
	sample->depth = packed->chain_depth ? packed->chain_depth : 1;
}

/* A sample leads to its symbol and that to its name, and each is likely to miss the cache. */
static PD_ALWAYS_INLINE void fetch_ahead(const struct packed_sample *packed)
{
	static const struct pd_symbol none;
	const struct pd_symbol *soon = packed[LOOKAHEAD / 4].frame.symbol;

	prefetch_packed(&packed[LOOKAHEAD], 0);
	__builtin_prefetch(packed[LOOKAHEAD / 2].frame.symbol);
	__builtin_prefetch((soon ? soon : &none)->name);
}

static void write_batch(struct relay *relay, struct batch *batch)
{
	struct pd_consumer *writer = relay->writer;
	/* All that a writer needs of the capture, whose totals the other thread keeps changing. */
	struct pd_capture capture = { .job = relay->job, .totals.first_time = batch->first_time };
	struct pd_sample sample = { .capture = &capture };
	const struct pd_frame *chain = batch->frames.items;

	for (size_t i = 0, count = batch->count; i < count; i++) {
		fetch_ahead(&batch->samples[i]);
		unpack(&batch->samples[i], chain, &sample);
		chain += batch->samples[i].chain_depth;
		writer->sample(writer, &sample);
	}
	batch->count = batch->frames.count = 0;
}

static void work(void *context, unsigned batch)
{
	struct relay *relay = context;

	write_batch(relay, relay->batches[batch]);
}

/* Afterwards the writer has had every sample, and is ours to call. */
static void catch_up(struct relay *relay)
{
	pd_worker_wait(&relay->worker);
	if (!relay->filling || !relay->filling->count)
		return;
	relay->filling->first_time = relay->capture->totals.first_time;
	write_batch(relay, relay->filling);
}

static PD_RARE bool copy_event(struct relay *relay, const struct pd_event *event)
{
	struct pd_capture *capture = relay->capture;
	struct pd_hash_entry *copy =
		pd_hash_add(&relay->event_copies, event->index, event->name->id, capture->job);

	if (copy && !copy->pointer &&
	    (copy->pointer = pd_arena_new(&capture->arena, struct pd_event, capture->job)))
		*(struct pd_event *)copy->pointer = *event;
	relay->last_copy = copy ? copy->pointer : NULL;
	relay->last_event = relay->last_copy ? event : NULL;
	return relay->last_copy;
}

static bool start_batch(struct relay *relay)
{
	struct batch **batch = &relay->batches[pd_worker_batch_to_fill(&relay->worker)];

	if (!*batch)
		*batch = pd_new(struct batch, relay->job);
	relay->filling = *batch;
	return *batch && pd_reserve(&(*batch)->frames, 1, relay->job);
}

static PD_RARE bool hand_over(struct relay *relay)
{
	relay->filling->first_time = relay->capture->totals.first_time;
	pd_worker_hand_over(&relay->worker);
	return start_batch(relay);
}

static PD_RARE bool pack_chain(struct relay *relay, const struct pd_sample *sample)
{
	struct batch *batch = relay->filling;

	if (!pd_reserve(&batch->frames, batch->frames.count + sample->depth, relay->job))
		return false;
	memcpy(batch->frames.items + batch->frames.count, sample->callchain,
	       sample->depth * sizeof(struct pd_frame));
	batch->frames.count += sample->depth;
	batch->samples[batch->count - 1].chain_depth = (u32)sample->depth;
	return (batch->count < BATCH_SAMPLES && batch->frames.count < BATCH_FRAMES) ||
	       hand_over(relay);
}

static inline bool pack(struct relay *relay, const struct pd_sample *sample)
{
	struct batch *batch = relay->filling;
	struct packed_sample *packed = &batch->samples[batch->count++];

	prefetch_packed(&packed[LOOKAHEAD], 1);
	*packed = (struct packed_sample){ sample->raw.id,    sample->frame,
					  relay->last_copy,  sample->comm,
					  sample->cpumode,   sample->srcline,
					  sample->period,    0,
					  sample->has_period };
	if (sample->callchain != &sample->frame)
		return pack_chain(relay, sample);
	return batch->count < BATCH_SAMPLES || hand_over(relay);
}

static PD_RARE bool write_at_once(struct relay *relay, const struct pd_sample *sample)
{
	catch_up(relay);
	return relay->writer->sample(relay->writer, sample);
}

static bool relay_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct relay *relay = (struct relay *)self;
	const struct pd_event *event = sample->event;

	if ((sample->recorded & ~(u64)PORTABLE_FIELDS) || !sample->depth ||
	    event != sample->sampled_event)
		return write_at_once(relay, sample);
	if ((event != relay->last_event || event->name != relay->last_copy->name) &&
	    !copy_event(relay, event))
		return false;
	return pack(relay, sample);
}

static bool begin(struct pd_consumer *self)
{
	struct relay *relay = (struct relay *)self;
	bool has_begun = relay->writer->begin(relay->writer);

	self->parts = relay->writer->parts;
	return has_begun && start_batch(relay);
}

static bool finish(struct pd_consumer *self)
{
	struct relay *relay = (struct relay *)self;

	catch_up(relay);
	pd_worker_stop(&relay->worker);
	return !relay->writer->finish || relay->writer->finish(relay->writer);
}

static void close_relay(struct pd_consumer *self)
{
	struct relay *relay = (struct relay *)self;

	pd_worker_stop(&relay->worker);
	for (int i = 0; i < PD_WORKER_BATCHES && relay->batches[i]; i++) {
		pd_free(relay->batches[i]->frames.items);
		pd_free(relay->batches[i]);
	}
	pd_hash_free(&relay->event_copies);
	pd_consumer_close(relay->writer);
	pd_free(relay);
}

struct pd_consumer *pd_relay_open(struct pd_consumer *writer, const struct pd_target *target)
{
	if (!writer || !pd_worker_would_help(target->options->jobs))
		return writer;
	struct relay *relay = pd_new(struct relay, target->job);

	if (!relay) {
		pd_consumer_close(writer);
		return NULL;
	}
	relay->consumer = (struct pd_consumer){
		.begin = begin, .sample = relay_sample, .finish = finish, .close = close_relay
	};
	relay->writer = writer;
	relay->capture = target->capture;
	relay->job = target->job;
	relay->worker = (struct pd_worker){ .work = work, .context = relay };
	return &relay->consumer;
}
