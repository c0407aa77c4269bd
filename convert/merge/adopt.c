#include "convert/merge/adopt.h"

#include "format/base/index.h"
#include "readers/symbols/dso_data.h"

/* What the merged capture has in @things for the keys, which the first time is a copy of @thing. */
static void *share(struct pd_adopter *adopter, struct pd_hash *things, u64 key, u64 subkey,
		   struct pd_span thing)
{
	struct pd_capture *merged = adopter->merged;
	void *shared = pd_hash_get(things, key, subkey);

	if (shared)
		return shared;
	shared = pd_find_or_alloc(things, key, subkey, &merged->arena, thing.size, merged->job);
	return shared ? memcpy(shared, thing.data, thing.size) : NULL;
}

#define BYTES_OF(thing) ((struct pd_span){ (const u8 *)&(thing), sizeof(thing) })

/* Files are the same if their paths and build ids are, and a kernel must be at the same place. */
static struct pd_dso *adopt_dso(struct pd_adopter *adopter, struct pd_dso *dso)
{
	struct pd_capture *merged = adopter->merged;
	struct pd_dso *adopted = pd_hash_get(&adopter->adopted, (uintptr_t)dso, 0);

	if (adopted)
		return adopted;
	const struct pd_dso_data *data = pd_dso_data_of(dso);
	const struct pd_name *build_id =
		pd_intern(merged->job, (struct pd_span){ dso->build_id.bytes, dso->build_id.size });
	struct pd_dso_data copy = { .dso = *dso,
				    .searched = true,

				    .load_address = data->load_address,
				    .code_file = data->code_file,
				    .debug_file = data->debug_file };
	size_t known = adopter->dsos.count;

	copy.dso.samples = 0;
	adopted = build_id ? share(adopter, &adopter->dsos, (u64)dso->path->id << 32 | build_id->id,
				   pd_hash_words(data->load_address,
						 (u64)dso->name->id << 8 | dso->cpumode),
				   BYTES_OF(copy))
			   : NULL;
	if (!adopted ||
	    (adopter->dsos.count > known && !pd_push(&merged->dsos, adopted, merged->job)))
		return NULL;
	pd_hash_put(&adopter->adopted, (uintptr_t)dso, 0, adopted, merged->job);
	return adopted;
}

static const struct pd_symbol *
adopt_symbol(struct pd_adopter *adopter, const struct pd_symbol *symbol, const struct pd_dso *dso)
{
	struct pd_job *job = adopter->merged->job;
	struct pd_symbol *adopted = pd_hash_get(&adopter->adopted, (uintptr_t)symbol, 0);

	if (adopted)
		return adopted;
	const struct pd_name *linked =
		symbol->linked_name ? pd_intern_text(job, symbol->linked_name) : NULL;
	struct pd_symbol copy = *symbol;

	copy.linked_name = linked ? linked->text : NULL;
	adopted = share(adopter, &adopter->symbols, pd_hash_words((uintptr_t)dso, symbol->start),
			symbol->size << 32 | symbol->name->id, BYTES_OF(copy));
	pd_hash_put(&adopter->adopted, (uintptr_t)symbol, 0, adopted, job);
	return adopted;
}

static void adopt_frame(struct pd_adopter *adopter, struct pd_frame *frame)
{
	if (frame->dso)
		frame->dso = adopt_dso(adopter, frame->dso);
	if (frame->symbol)
		frame->symbol = adopt_symbol(adopter, frame->symbol, frame->dso);
	if (frame->source)
		frame->source = share(adopter, &adopter->lines, frame->source->file->id,
				      frame->source->line, BYTES_OF(*frame->source));
}

/* The samples of a group read share what they point at, so all is adopted in copies. */
static const struct pd_frame *adopt_frames(struct pd_adopter *adopter,
					   const struct pd_frame *frames, size_t count,
					   struct pd_batch *batch)
{
	struct pd_frame *copies = frames ? pd_batch_alloc(batch, count * sizeof(*frames)) : NULL;

	for (size_t i = 0; copies && i < count; i++) {
		copies[i] = frames[i];
		adopt_frame(adopter, &copies[i]);
	}
	return copies;
}

static const struct pd_branch *adopt_branches(struct pd_adopter *adopter,
					      const struct pd_sample_details *details,
					      struct pd_batch *batch)
{
	struct pd_branch *copies =
		details->branches ? pd_batch_alloc(batch, details->branch_count * sizeof(*copies))
				  : NULL;

	for (size_t i = 0; copies && i < details->branch_count; i++) {
		copies[i] = details->branches[i];
		adopt_frame(adopter, &copies[i].from);
		adopt_frame(adopter, &copies[i].to);
	}
	return copies;
}

/* Another kernel has other fields in a tracepoint, and another architecture other registers. */
static const struct pd_value *adopt_values(const struct pd_sample *sample,
					   const struct pd_event *merged,
					   enum pd_dynamic_group group, struct pd_batch *batch)
{
	size_t count = merged->dynamic_names[group].count;
	struct pd_value *values = sample->details->dynamic_values[group]
					  ? pd_batch_alloc(batch, count * sizeof(*values))
					  : NULL;

	for (size_t i = 0; values && i < count; i++)
		values[i] = pd_dynamic_value(sample, group, merged->dynamic_names[group].items[i]);
	return values;
}

static void adopt_details(struct pd_adopter *adopter, const struct pd_sample *sample,
			  struct pd_sample_details *details, struct pd_batch *batch)
{
	const struct pd_event *merged =
		adopter->events_of_input.items[sample->sampled_event->index];

	adopt_frame(adopter, &details->data);
	details->branches = adopt_branches(adopter, details, batch);
	details->trace_frames =
		adopt_frames(adopter, details->trace_frames, details->trace_frame_count, batch);
	if (details->access)
		details->access = share(adopter, &adopter->accesses, details->access->raw, 0,
					BYTES_OF(*details->access));
	for (size_t group = 0; group < PD_DYNAMIC_GROUPS; group++)
		details->dynamic_values[group] = adopt_values(sample, merged, group, batch);
}

static bool has_event(const struct pd_adopter *adopter, const struct pd_event *event)
{
	return (event->index < adopter->events_of_input.count &&
		adopter->events_of_input.items[event->index]) ||
	       pd_capture_refuse(adopter->input,
				 "its event %s begins after its first sample; normalize it with "
				 "'pdconv -o FILE.data' first",
				 event->name->text);
}

bool pd_adopt_samples(struct pd_adopter *adopter, struct pd_batch *batch, size_t first)
{
	const struct pd_header *header = &adopter->input->header;
	const struct pd_sample_details *plain =
		NULL; /* for those that have no details of their own */

	for (struct pd_sample *sample = batch->samples.items + first;
	     first++ < batch->samples.count; sample++) {
		const struct pd_name *input = pd_header_input(header, sample->id.time);
		bool is_plain = sample->details == &pd_no_details;

		if (!has_event(adopter, sample->event) ||
		    !has_event(adopter, sample->sampled_event))
			return false;
		if (is_plain && plain && plain->input == input) {
			sample->details = plain;
		} else {
			struct pd_sample_details *details = pd_batch_alloc(batch, sizeof(*details));

			if (!details)
				return false;
			*details = *sample->details;
			details->input = input;
			details->host = header->hostname;
			adopt_details(adopter, sample, details, batch);
			sample->details = details;
			plain = is_plain ? details : plain;
		}
		sample->recorded |= pd_has_period(sample) ? PD_SAMPLE_PERIOD : 0;
		sample->event = adopter->events_of_input.items[sample->event->index];
		sample->sampled_event =
			adopter->events_of_input.items[sample->sampled_event->index];
		sample->frames = adopt_frames(adopter, sample->frames, sample->depth, batch);
		adopt_frame(adopter, &sample->frame);
	}
	return !pd_failed(batch->job);
}

/* Their clocks are unrelated, so the merged capture lasts as long as the longest. */
static void add_time(struct pd_sample_counts *sum, const struct pd_sample_counts *part)
{
	if (part->first_time == PD_NO_TIME)
		return;
	if (sum->first_time == PD_NO_TIME ||
	    part->last_time - part->first_time > sum->last_time - sum->first_time) {
		sum->first_time = part->first_time;
		sum->last_time = part->last_time;
	}
}

bool pd_adopt_totals(struct pd_adopter *adopter)
{
	struct pd_capture *merged = adopter->merged;
	const struct pd_capture *input = adopter->input;

	merged->totals.samples += input->totals.samples;
	add_time(&merged->totals, &input->totals);
	for (size_t i = 0; i < adopter->events_of_input.count; i++)
		if (adopter->events_of_input.items[i])
			pd_cost_add(&merged->totals.events
					     .items[adopter->events_of_input.items[i]->index],
				    input->totals.events.items[i]);
	pd_for_each(dso, &input->dsos) {
		struct pd_dso *adopted = pd_dso_was_used(*dso) ? adopt_dso(adopter, *dso) : NULL;

		if (adopted)
			adopted->samples += (*dso)->samples;
	}
	pd_hash_free(&adopter->adopted);
	return !pd_failed(merged->job) &&
	       pd_add_read_counts(&merged->read, &input->read, merged->job);
}

void pd_adopter_free(struct pd_adopter *adopter)
{
	struct pd_hash *tables[] = { &adopter->events, &adopter->dsos,	   &adopter->symbols,
				     &adopter->lines,  &adopter->accesses, &adopter->adopted };

	for (size_t i = 0; i < PD_COUNT(tables); i++)
		pd_hash_free(tables[i]);
	pd_free(adopter->events_of_input.items);
}
