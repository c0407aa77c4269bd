/* Who called the functions that were sampled, in any run that has callchains. */
#include "analyze/diff/canonical_names.h"
#include "analyze/diff/comparison.h"

struct caller {
	const struct pd_name *name;
	const struct caller *next;
};

struct collector {
	struct pd_consumer consumer;
	struct pd_diff *diff;
	const struct pd_capture *capture;
	struct pd_hash calls; /* by the addresses of both names, as the capture has them */
};

static bool begin(struct pd_consumer *self)
{
	const struct pd_header *header = &((struct collector *)self)->capture->header;

	if (pd_header_sample_types(header) & PD_SAMPLE_CALLCHAIN)
		self->parts = PD_PART_CALLCHAIN;
	return true;
}

static bool take_samples(struct pd_consumer *self, const struct pd_sample *samples, size_t count)
{
	struct collector *collector = (struct collector *)self;
	struct pd_job *job = collector->diff->job;

	for (size_t i = 0; self->parts && i < count; i++) {
		const struct pd_frame *frames = samples[i].frames;

		if (samples[i].depth > 1 && frames[0].symbol && frames[1].symbol)
			pd_hash_add(&collector->calls, (uintptr_t)frames[0].symbol->name,
				    (uintptr_t)frames[1].symbol->name, job);
	}
	return !pd_failed(job);
}

/* The name at @address, as the key "symbol" has it. */
static const struct pd_name *as_key(struct pd_diff *diff, u64 address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct pd_name *name = (const struct pd_name *)(uintptr_t)address;

	return pd_diff_name(diff, pd_plain_symbol(pd_name_span(name)));
}

static bool add_call(struct pd_diff *diff, const struct pd_name *callee, const struct pd_name *name)
{
	if (!callee || !name)
		return false;
	if (pd_is_caller(diff, name, callee))
		return true;
	struct caller *caller = pd_arena_new(&diff->arena, struct caller, diff->job);

	if (!caller)
		return false;
	*caller = (struct caller){ name, pd_hash_get(&diff->callers, callee->id, 0) };
	return pd_hash_put(&diff->callers, callee->id, 0, caller, diff->job) &&
	       pd_hash_add(&diff->calls, callee->id, name->id, diff->job);
}

static bool finish(struct pd_consumer *self)
{
	struct collector *collector = (struct collector *)self;
	struct pd_diff *diff = collector->diff;

	for (struct pd_hash_entry *call = NULL; (call = pd_hash_next(&collector->calls, call));)
		if (!add_call(diff, as_key(diff, call->key), as_key(diff, call->subkey)))
			return false;
	return true;
}

static void close_collector(struct pd_consumer *self)
{
	pd_hash_free(&((struct collector *)self)->calls);
	pd_free(self);
}

struct pd_consumer *pd_diff_open_callers(struct pd_diff *diff, const struct pd_capture *capture)
{
	struct collector *collector = pd_new(struct collector, diff->job);

	if (!collector)
		return NULL;
	*collector = (struct collector){ .consumer = { .begin = begin,
						       .samples = take_samples,
						       .finish = finish,
						       .close = close_collector },
					 .diff = diff,
					 .capture = capture };
	return &collector->consumer;
}

bool pd_has_callers(const struct pd_diff *diff, const struct pd_name *callee)
{
	return pd_hash_find(&diff->callers, callee->id, 0);
}

bool pd_is_caller(const struct pd_diff *diff, const struct pd_name *caller,
		  const struct pd_name *callee)
{
	return pd_hash_find(&diff->calls, callee->id, caller->id);
}

bool pd_share_a_caller(const struct pd_diff *diff, const struct pd_name *first,
		       const struct pd_name *second)
{
	for (const struct caller *caller = pd_hash_get(&diff->callers, first->id, 0); caller;
	     caller = caller->next)
		if (pd_is_caller(diff, caller->name, second))
			return true;
	return false;
}
