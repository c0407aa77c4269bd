#include "convert/rewrite/normalizer.h"

#include "arch/coresight.h"
#include "convert/rewrite/count_cutter.h"
#include "convert/rewrite/decoded.h"
#include "convert/rewrite/sample_edit.h"
#include "format/layout/container.h"
#include "format/layout/spool.h"

/* A reader holds two rounds in memory. */
#define ROUND_SIZE 131072

struct normalizer {
	struct pd_consumer consumer;
	struct pd_count_cutter cutter;
	struct pd_normal_form form;
	struct pd_record_writer *writer;
	struct pd_sample_editor editor;
	struct pd_spool held;
	struct pd_buffer body, identified;
	bool has_seen_coresight, is_for_perf;

	size_t round_size;
	u64 last_time; /* of the records that a reader would still be holding, or 0 */
};

static inline bool deliver(struct normalizer *self, const struct pd_record *record)
{
	return self->writer->wants_head_first ? pd_spool_put_record(&self->held, record)
					      : self->writer->record(self->writer, record);
}

static bool end_round(struct normalizer *self)
{
	struct pd_record marker = { PD_RECORD_FINISHED_ROUND, .order = self->form.normal->order,
				    .body = pd_span_of(""), .time = PD_NO_TIME };

	self->round_size = 0;
	return deliver(self, &marker);
}

/*
 * A reader must get the records in the order that we did. It lets one without a time overtake
 * those that it holds, and sorts a late one in among them, unless two markers have released them.
 */
static inline bool emit(struct normalizer *self, const struct pd_record *record)
{
	u64 time = record->event && pd_has_place_in_time(record) ? record->time : 0;

	for (int markers = time < self->last_time ? 2 : self->round_size >= ROUND_SIZE; markers--;)
		if (!end_round(self))
			return false;
	self->last_time = time;
	self->round_size += time ? PD_RECORD_HEADER_SIZE + record->body.size : 0;
	return deliver(self, record);
}

static inline bool take_normal_event(struct normalizer *self, const struct pd_event **event)
{
	const struct pd_header *normal = self->form.normal;

	if ((*event)->index >= normal->events.count && !pd_normalize_new_events(&self->form))
		return false;
	*event = normal->events.items[(*event)->index];
	return true;
}

/* Writes the body anew, in the output's order and with clean padding. False if it does not fit. */
static bool transcode(struct normalizer *self, struct pd_record *record,
		      struct pd_record_fields *fields)
{
	const struct pd_header *normal = self->form.normal;
	struct pd_binary_source source = pd_binary_source(record->body, record->order);
	struct pd_binary_sink sink = pd_binary_sink(&self->body, normal->order, normal->job);
	struct pd_walk walk = { .source = &source.end, .sink = &sink.end };

	self->body.count = 0;
	memset(fields, 0, sizeof(*fields));
	pd_describe_record(&walk, record, fields);
	record->body = pd_buffer_span(&self->body);
	record->order = (u8)normal->order;
	return !walk.misfit;
}

static bool swap_sample(struct normalizer *self, struct pd_record *record)
{
	struct pd_record_fields fields;

	return pd_is_all_words(record)
		       ? pd_swap_sample_words(record, &self->body, self->form.capture->job)
		       : transcode(self, record, &fields);
}

static bool lose_record(struct normalizer *self, enum pd_loss loss)
{
	self->form.losses[loss].records++;
	return !pd_failed(self->form.capture->job);
}

static inline bool emit_sample(struct normalizer *self, struct pd_record *record)
{
	struct pd_normal_form *form = &self->form;

	if (record->order != form->normal->order && !swap_sample(self, record))
		return lose_record(self, PD_LOSS_ORDER);
	if (record->time != PD_NO_TIME) {
		form->first_time = PD_MIN(form->first_time, record->time);
		form->last_time = PD_MAX(form->last_time, record->time);
	}
	return emit(self, record);
}

static bool take_decoded_sample(struct pd_consumer *consumer, const struct pd_sample *sample)
{
	struct normalizer *self = (struct normalizer *)consumer;
	struct pd_record record;

	if (!sample->event->is_decoded)
		return true;
	if (!pd_encode_decoded_sample(&self->form, sample, &record, &self->identified))
		return false;
	record.event = sample->event;
	return take_normal_event(self, &record.event) && emit_sample(self, &record);
}

static bool take_sample_record(struct pd_consumer *consumer, const struct pd_record *original,
			       const struct pd_sample *samples, size_t count)
{
	struct normalizer *self = (struct normalizer *)consumer;
	struct pd_normal_form *form = &self->form;
	const struct pd_event *event = original->event;
	struct pd_record record = *original;

	if (form->capture->is_filtered && !count)
		return true;
	if (!take_normal_event(self, &event) ||
	    !pd_edit_sample(&self->editor, &record, event, samples, count))
		return false;
	record.event = event;
	if (form->adds_identifiers &&
	    !pd_add_identifier(form, &record, original->event, &self->identified))
		return false;
	if (record.body.size > PD_MAX_BODY_SIZE)
		return lose_record(self, PD_LOSS_MISREAD);
	return emit_sample(self, &record);
}

static bool is_known_to_old_perf(const struct pd_record *record)
{
	return !record->opaque &&
	       (record->type <= PD_RECORD_AUX_OUTPUT_HW_ID ||
		(record->type >= PD_RECORD_FIRST_USER && record->type <= PD_RECORD_FINISHED_INIT));
}

static bool has_unknown_layout(const struct pd_record *record)
{
	return record->opaque || record->type == PD_RECORD_SCHEDSTAT_CPU ||
	       record->type == PD_RECORD_SCHEDSTAT_DOMAIN;
}

/* Someone's private use of a known type, which only its place before the attrs gave away. */
static bool would_be_misread(const struct pd_record *record)
{
	struct pd_record_fields fields;

	return record->opaque && pd_record_layout(record->type) &&
	       !pd_record_decode(record, &fields);
}

static void repair_coresight(struct normalizer *self)
{
	pd_for_each(unit, &self->form.capture->header.coresight.units)
		if (unit->verdict == PD_ETM_FAULTY && !self->has_seen_coresight)
			pd_store(self->body.items + unit->config_at, sizeof(u64),
				 unit->registers[0], self->form.normal->order);
	self->has_seen_coresight = true;
}

/* Older perfs left lists of CPUs unpadded, and perf 7.2 refuses a record that is. */
static bool align(struct normalizer *self, struct pd_record *record)
{
	if (record->opaque ||
	    (record->type != PD_RECORD_CPU_MAP && record->type != PD_RECORD_EVENT_UPDATE))
		return true;
	if (pd_round_up(self->body.count, 8) <= PD_MAX_BODY_SIZE)
		pd_buffer_append_zeros(&self->body, -self->body.count % 8, self->form.capture->job);
	record->body = pd_buffer_span(&self->body);
	return !pd_failed(self->form.capture->job);
}

static bool normalize_record(void *context, const struct pd_record *original)
{
	struct normalizer *self = context;
	struct pd_record record = *original;
	struct pd_record_fields fields = { 0 };

	if (self->form.options->compat && !is_known_to_old_perf(&record))
		return lose_record(self, PD_LOSS_COMPAT);
	if (pd_changes_order(&self->form) && has_unknown_layout(&record) &&
	    !pd_is_blank(record.body))
		return lose_record(self, PD_LOSS_ORDER);
	if (record.event && self->form.adds_identifiers &&
	    !pd_add_identifier(&self->form, &record, record.event, &self->identified))
		return false;
	if (record.event && !take_normal_event(self, &record.event))
		return false;
	if (would_be_misread(&record) || (!record.opaque && !transcode(self, &record, &fields)) ||
	    (record.body.size > PD_MAX_BODY_SIZE && !pd_has_long_size(record.type)))
		return lose_record(self, PD_LOSS_MISREAD);
	record.order = (u8)self->form.normal->order;
	if (record.type == PD_RECORD_AUXTRACE_INFO && fields.auxtrace_kind == PD_AUXTRACE_CORESIGHT)
		repair_coresight(self);
	if (!align(self, &record))
		return false;
	self->form.refusable_records += !is_known_to_old_perf(&record);
	self->form.has_counts |= record.type == PD_RECORD_STAT_CONFIG && !record.opaque;
	return emit(self, &record);
}

static bool take_record(struct pd_consumer *consumer, const struct pd_record *record)
{
	struct normalizer *self = (struct normalizer *)consumer;

	return self->form.capture->is_filtered ? pd_cut_counts(&self->cutter, record)
					       : normalize_record(self, record);
}

static bool release_held(struct normalizer *self)
{
	struct pd_spool_reader reader = { 0 };

	for (struct pd_record record; pd_spool_next_record(&self->held, &reader, &record);)
		self->writer->record(self->writer, &record);
	pd_buffer_free(&reader.bytes);
	return !pd_failed(self->held.job);
}

/* The last marker also keeps the data from being empty, which would mean a killed recording. */
static bool finish(struct pd_consumer *consumer)
{
	struct normalizer *self = (struct normalizer *)consumer;
	struct pd_normal_form *form = &self->form;

	if (!pd_cut_last_counts(&self->cutter) || !end_round(self) || !pd_complete_events(form) ||
	    !pd_normalize_features(form))
		return false;
	pd_warn_of_losses(form);
	if (self->is_for_perf)
		pd_warn_of_refusal(form);
	return self->writer->head(self->writer, form->normal) && release_held(self);
}

static void close_writer(struct pd_record_writer *writer)
{
	if (!writer || !writer->close)
		return;
	pd_header_free(&writer->normal);
	writer->close(writer);
}

static void close_normalizer(struct pd_consumer *consumer)
{
	struct normalizer *self = (struct normalizer *)consumer;

	close_writer(self->writer);
	pd_count_cutter_free(&self->cutter);
	pd_sample_editor_free(&self->editor);
	pd_spool_close(&self->held);
	pd_buffer_free(&self->body);
	pd_buffer_free(&self->identified);
	pd_free(self);
}

static bool begin(struct pd_consumer *consumer)
{
	const struct pd_normal_form *form = &((struct normalizer *)consumer)->form;

	pd_for_each(event, &form->capture->header.events)
		if ((*event)->is_decoded)
			consumer->parts |= PD_PART_CALLCHAIN | PD_PART_BRANCHES;
		else if (pd_rewrites_callchains(form, &(*event)->attr))
			consumer->parts |= PD_PART_CALLCHAIN;
	return true;
}

bool pd_add_normalizer(struct pd_pipeline *pipeline, const struct pd_target *target,
		       struct pd_record_writer *writer)
{
	struct pd_job *job = target->job;
	struct normalizer *self = writer ? pd_new(struct normalizer, job) : NULL;

	if (!self) {
		close_writer(writer);
		return false;
	}
	writer->normal =
		(struct pd_header){ .job = job, .order = pd_normal_order(target), .long_size = 8 };
	*self = (struct normalizer){
		.consumer = { .begin = begin,
			      .record = take_record,
			      .sample_record = take_sample_record,
			      .finish = finish,
			      .close = close_normalizer },
		.cutter = { .counts.capture = target->capture,
			    .options = &pipeline->options.resolver.filter,
			    .pass_on = normalize_record,
			    .context = self },
		.form = { .capture = target->capture,
			  .normal = &writer->normal,
			  .options = target->options,
			  .first_time = PD_NO_TIME },
		.writer = writer,
		.is_for_perf = target->writer && target->writer->is_binary,
		.editor = { .form = &self->form },
		.held.job = job,
	};
	self->form.adds_identifiers = pipeline->options.resolver.itrace.spec;
	self->consumer.sample = self->form.adds_identifiers ? take_decoded_sample : NULL;
	struct pd_itrace_request *itrace = pd_resolver_itrace(pipeline->resolver);

	pipeline->copies_capture = itrace->is_copy = true;
	/* An exact comparison takes a trace as it is, which needs no warning. */
	itrace->options.is_off |= !target->writer && !itrace->options.spec;
	return pd_pipeline_add(pipeline, &self->consumer);
}
