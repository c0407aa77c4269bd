#include "convert/drafters.h"

#include "format/base/crew.h"

/* Several times the usual. What long names push past it is left to the writer itself. */
#define LONGEST_DRAFT (2 << 20)
#define RUNS_IN_A_DRAFT 16

struct draft {
	struct pd_drafters *drafters;
	const struct pd_batch *batch;
	struct pd_buffer text;
	size_t sample_count;
	_Atomic bool is_in_use;
};

struct copy {
	struct pd_target target;
	struct pd_consumer *writer;
};

struct pd_drafters {
	struct pd_output *output;
	struct pd_crew crew;
	struct draft drafts[PD_WORKER_TASKS];
	size_t copy_count;
	struct copy copies[]; /* by member, and then the first thread's */
};

static bool open_copy(struct copy *copy, const struct pd_target *target)
{
	PD_SCOPED(pd_buffer_free) struct pd_buffer heading = { 0 };
	struct pd_output *output = pd_output_open(NULL, target->job);

	if (!output)
		return false;
	output->fd = target->output->fd; /* a terminal gets other text */
	output->memory = &heading;
	output->memory_limit = LONGEST_DRAFT;
	copy->target = *target;
	copy->target.output = output;
	copy->target.is_draft = true;
	copy->writer = target->writer->open(&copy->target);
	bool has_begun = copy->writer && copy->writer->begin(copy->writer);

	pd_output_drain(output);
	output->memory = NULL;
	return has_begun;
}

struct pd_drafters *pd_drafters_open(const struct pd_target *target, size_t helpers)
{
	size_t count = helpers + 2;
	struct pd_drafters *drafters =
		pd_alloc(1, sizeof(*drafters) + count * sizeof(struct copy), target->job);

	if (!drafters)
		return NULL;
	drafters->output = target->output;
	pd_crew_init(&drafters->crew, helpers);
	while (drafters->copy_count < count)
		if (!open_copy(&drafters->copies[drafters->copy_count++], target)) {
			pd_drafters_close(drafters);
			return NULL;
		}
	return drafters;
}

void pd_drafters_close(struct pd_drafters *drafters)
{
	if (!drafters)
		return;
	pd_crew_stop(&drafters->crew);
	for (size_t i = 0; i < drafters->copy_count; i++) {
		pd_consumer_close(drafters->copies[i].writer);
		pd_output_close(drafters->copies[i].target.output);
	}
	for (size_t i = 0; i < PD_COUNT(drafters->drafts); i++)
		pd_buffer_free(&drafters->drafts[i].text);
	pd_free(drafters);
}

/* The output stops storing at the limit, even within a sample. Only whole runs are kept. */
static void make_draft(void *context, size_t member)
{
	struct draft *draft = context;
	const struct copy *copy = &draft->drafters->copies[member];
	struct pd_output *output = copy->target.output;
	size_t total = draft->batch->samples.count, done = 0, size = 0;
	u64 start = pd_output_offset(output);

	output->memory = &draft->text;
	draft->text.count = 0;
	for (size_t run; done < total && !pd_failed(output->job); done += run) {
		run = PD_MIN(total - done, total / RUNS_IN_A_DRAFT + 1);
		pd_consumer_take_samples(copy->writer, draft->batch->samples.items + done, run);
		if (pd_output_offset(output) - start > LONGEST_DRAFT)
			break;
		size = (size_t)(pd_output_offset(output) - start);
	}
	pd_output_drain(output);
	draft->text.count = PD_MIN(draft->text.count, size);
	draft->sample_count = done;
}

void pd_drafters_queue(struct pd_drafters *drafters, const struct pd_batch *batch)
{
	struct draft *draft = drafters->drafts;

	/* The first that is free is the likeliest to be in the cache. */
	while (draft->is_in_use)
		draft++;
	draft->is_in_use = true;
	draft->drafters = drafters;
	draft->batch = batch;
	pd_crew_queue(&drafters->crew, make_draft, draft, true);
}

void pd_drafters_help(struct pd_drafters *drafters)
{
	pd_crew_help(&drafters->crew, drafters->copy_count - 1);
}

size_t pd_drafters_write(struct pd_drafters *drafters)
{
	struct draft *draft = pd_crew_retire(&drafters->crew);
	size_t count = draft->sample_count;

	pd_output_write_long(drafters->output, pd_buffer_span(&draft->text));
	draft->is_in_use = false;
	return count;
}
