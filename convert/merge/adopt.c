#include "convert/merge/adopt.h"

#include "format/base/index.h"
#include "readers/symbols/dso_data.h"

/*
 * Inputs get here in any order, so a thing's keys must settle all that is copied of it. The rest of
 * a dso comes with the totals.
 */
struct shared {
	struct pd_hash *things;
	u64 key, subkey;
	struct pd_span bytes; /* for the first time */
};

#define BYTES_OF(thing) ((struct pd_span){ (const u8 *)&(thing), sizeof(thing) })

/* What has been adopted for a thing of the input's, or NULL. This way needs no lock. */
static void *recall(const struct pd_adoption *adoption, const void *original)
{
	return pd_hash_get(&adoption->adopted, (uintptr_t)original, 0);
}

static void *share(struct pd_adoption *adoption, const void *original, struct shared thing)
{
	struct pd_adopter *adopter = adoption->adopter;
	struct pd_job *job = adoption->input->job;

	pthread_mutex_lock(&adopter->lock);
	size_t known = thing.things->count;
	void *shared = pd_find_or_alloc(thing.things, thing.key, thing.subkey, &adopter->storage,
					thing.bytes.size, job);

	if (shared && thing.things->count > known)
		memcpy(shared, thing.bytes.data, thing.bytes.size);
	pthread_mutex_unlock(&adopter->lock);
	pd_hash_put(&adoption->adopted, (uintptr_t)original, 0, shared, job);
	/* The samples of a group read share their frames, which so come by again. */
	if (shared)
		pd_hash_put(&adoption->adopted, (uintptr_t)shared, 0, shared, job);
	return shared;
}

/* Files are the same if their paths and build ids are, and a kernel must be at the same place. */
static struct pd_dso *share_dso(struct pd_adoption *adoption, struct pd_dso *dso)
{
	const struct pd_name *build_id = pd_intern(
		adoption->input->job, (struct pd_span){ dso->build_id.bytes, dso->build_id.size });
	struct pd_dso_data copy = { .dso = { .name = dso->name,
					     .path = dso->path,
					     .kind = dso->kind,
					     .cpumode = dso->cpumode,
					     .build_id = dso->build_id,
					     .reference = dso->reference,
					     .reference_address = dso->reference_address },
				    .load_address = pd_dso_data_of(dso)->load_address };
	u64 place = pd_hash_words(copy.load_address, pd_name_key(dso->reference));
	u64 sort = pd_name_key(dso->name) << 16 | (u64)dso->kind << 8 | dso->cpumode;

	return share(adoption, dso,
		     (struct shared){ .things = &adoption->adopter->dsos,
				      .key = pd_name_key(dso->path) << 32 | pd_name_key(build_id),
				      .subkey = pd_hash_words(place, sort),
				      .bytes = BYTES_OF(copy) });
}

static struct pd_dso *adopt_dso(struct pd_adoption *adoption, struct pd_dso *dso)
{
	return recall(adoption, dso) ?: share_dso(adoption, dso);
}

static const struct pd_symbol *share_symbol(struct pd_adoption *adoption,
					    const struct pd_frame *frame)
{
	struct pd_symbol copy = *frame->symbol;
	const struct pd_name *linked =
		copy.linked_name ? pd_intern_text(adoption->input->job, copy.linked_name) : NULL;
	u64 names = pd_name_key(linked) << 32 | pd_name_key(copy.name);

	copy.linked_name = linked ? linked->text : NULL;
	return share(adoption, frame->symbol,
		     (struct shared){ .things = &adoption->adopter->symbols,
				      .key = pd_hash_words((uintptr_t)frame->dso, copy.start),
				      .subkey = pd_hash_words(names, copy.size),
				      .bytes = BYTES_OF(copy) });
}

static const struct pd_source_line *share_line(struct pd_adoption *adoption,
					       const struct pd_source_line *line)
{
	return share(adoption, line,
		     (struct shared){ .things = &adoption->adopter->lines,
				      .key = line->file->id,
				      .subkey = line->line,
				      .bytes = BYTES_OF(*line) });
}

static const struct pd_memory_access *share_access(struct pd_adoption *adoption,
						   const struct pd_memory_access *access)
{
	return share(adoption, access,
		     (struct shared){ .things = &adoption->adopter->accesses,
				      .key = access->raw,
				      .bytes = BYTES_OF(*access) });
}

static void adopt_frame(struct pd_adoption *adoption, struct pd_frame *frame)
{
	if (frame->dso)
		frame->dso = adopt_dso(adoption, frame->dso);
	if (frame->symbol)
		frame->symbol = recall(adoption, frame->symbol) ?: share_symbol(adoption, frame);
	if (frame->source)
		frame->source =
			recall(adoption, frame->source) ?: share_line(adoption, frame->source);
}

/* The batch owns them, so they can be changed. */
static void adopt_frames(struct pd_adoption *adoption, const struct pd_frame *frames, size_t count)
{
	for (size_t i = 0; frames && i < count; i++)
		adopt_frame(adoption, (struct pd_frame *)&frames[i]);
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

static void adopt_details(struct pd_adoption *adoption, const struct pd_sample *sample,
			  struct pd_sample_details *details, struct pd_batch *batch)
{
	const struct pd_event *merged = adoption->events.items[sample->sampled_event->index];

	adopt_frame(adoption, &details->data);
	for (size_t i = 0; details->branches && i < details->branch_count; i++) {
		adopt_frames(adoption, &details->branches[i].from, 1);
		adopt_frames(adoption, &details->branches[i].to, 1);
	}
	adopt_frames(adoption, details->trace_frames, details->trace_frame_count);
	if (details->access)
		details->access = recall(adoption, details->access)
					  ?: share_access(adoption, details->access);
	for (size_t group = 0; group < PD_DYNAMIC_GROUPS; group++)
		details->dynamic_values[group] = adopt_values(sample, merged, group, batch);
}

static bool has_event(const struct pd_adoption *adoption, const struct pd_event *event)
{
	return (event->index < adoption->events.count && adoption->events.items[event->index]) ||
	       pd_capture_refuse(adoption->input,
				 "its event %s begins after its first sample; normalize it with "
				 "'pdconv -o FILE.data' first",
				 event->name->text);
}

bool pd_adopt_samples(struct pd_adoption *adoption, struct pd_batch *batch)
{
	const struct pd_header *header = &adoption->input->header;
	const struct pd_sample_details *plain = NULL; /* for those that have none of their own */

	pd_for_each(sample, &batch->samples) {
		const struct pd_name *input = pd_header_input(header, sample->id.time);
		bool is_plain = sample->details == &pd_no_details;

		if (!has_event(adoption, sample->event) ||
		    !has_event(adoption, sample->sampled_event))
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
			adopt_details(adoption, sample, details, batch);
			sample->details = details;
			plain = is_plain ? details : plain;
		}
		sample->recorded |= pd_has_period(sample) ? PD_SAMPLE_PERIOD : 0;
		sample->event = adoption->events.items[sample->event->index];
		sample->sampled_event = adoption->events.items[sample->sampled_event->index];
		adopt_frames(adoption, sample->frames, sample->depth);
		adopt_frame(adoption, &sample->frame);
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

static void add_counts(struct pd_sample_counts *sum, const struct pd_sample_counts *part)
{
	sum->samples += part->samples;
	for (size_t end = 0; end < PD_STACK_END_COUNT; end++)
		sum->stacks.ends[end] += part->stacks.ends[end];
	sum->stacks.by_frame_pointer += part->stacks.by_frame_pointer;
	add_time(sum, part);
}

/* Where the symbols came from is as the first input to use the dso has it. */
static void add_dso(struct pd_capture *merged, struct pd_dso *adopted, struct pd_dso *dso)
{
	struct pd_dso_data *sum = pd_dso_data_of(adopted);

	adopted->samples += dso->samples;
	adopted->unnamed_samples += dso->unnamed_samples;
	if (sum->searched || !pd_push(&merged->dsos, adopted, merged->job))
		return;
	sum->searched = true;
	sum->code_file = pd_dso_data_of(dso)->code_file;
	sum->debug_file = pd_dso_data_of(dso)->debug_file;
	adopted->build_id_from_host = dso->build_id_from_host;
	adopted->status = dso->status;
	adopted->has_only_exports = dso->has_only_exports;
	adopted->source = dso->source;
}

void pd_adopt_why_undecoded(struct pd_capture *merged, const struct pd_trace_counts *part)
{
	if (merged->totals.samples) {
		merged->trace.why_undecoded = NULL;
	} else if (part->why_undecoded && !merged->trace.why_undecoded) {
		const struct pd_name *why = pd_intern_text(merged->job, part->why_undecoded);

		merged->trace.why_undecoded = why ? why->text : NULL;
	}
}

static void add_trace(struct pd_capture *merged, const struct pd_trace_counts *part)
{
	struct pd_trace_counts *sum = &merged->trace;

	if (part->title)
		sum->title =
			!sum->title || !strcmp(sum->title, part->title) ? part->title : "mixed";
	sum->bytes += part->bytes;
	for (enum pd_gap cause = 0; cause < PD_GAP_CAUSES; cause++)
		sum->gaps[cause] += part->gaps[cause];
	pd_adopt_why_undecoded(merged, part);
}

void pd_adopt_totals(struct pd_adoption *adoption)
{
	struct pd_capture *merged = adoption->adopter->merged;
	const struct pd_capture *input = adoption->input;

	add_counts(&merged->totals, &input->totals);
	add_trace(merged, &input->trace);
	for (size_t i = 0; i < adoption->events.count; i++)
		if (adoption->events.items[i])
			pd_cost_add(&merged->totals.events.items[adoption->events.items[i]->index],
				    input->totals.events.items[i]);
	pd_for_each(dso, &input->dsos) {
		struct pd_dso *adopted =
			pd_dso_was_used(*dso) ? adopt_dso(adoption, *dso) : recall(adoption, *dso);

		if (adopted)
			add_dso(merged, adopted, *dso);
	}
	pd_add_read_counts(&merged->read, &input->read, merged->job);
}

void pd_adoption_free(struct pd_adoption *adoption)
{
	pd_hash_free(&adoption->adopted);
	pd_free(adoption->events.items);
}

void pd_adopter_free(struct pd_adopter *adopter)
{
	struct pd_hash *tables[] = { &adopter->events, &adopter->dsos, &adopter->symbols,
				     &adopter->lines, &adopter->accesses };

	for (size_t i = 0; i < PD_COUNT(tables); i++)
		pd_hash_free(tables[i]);
	pd_arena_free(&adopter->storage);
}
