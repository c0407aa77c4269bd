#include "convert/resolve/itrace/itrace.h"

#include "arch/coresight.h"
#include "convert/resolve/itrace/gaps.h"
#include "convert/resolve/itrace/merger.h"
#include "convert/resolve/itrace/sampler.h"

#define SOFTWARE_DUMMY 9

struct pd_itrace {
	struct pd_trace trace;
	struct pd_itrace_request request;
	const struct pd_demand *demand;
	u32 kind;
	bool decodes, has_events, has_started;

	struct pd_spool held;
	struct pd_spool_reader reader;
	struct pd_record record; /* the next of those, if @has_record */
	struct pd_words user_chain;
	bool has_record;
	u64 when; /* of that record */

	struct pd_merger merger;
	struct pd_gap_log gaps;
	struct pd_sampler sampler;
};

/* By the kind in AUXTRACE_INFO. */
static const struct pd_trace_decoder *const decoders[] = {
	[1] = &pd_pt_decoder,
	[3] = &pd_etm_decoder,
	[4] = &pd_spe_decoder,
};

static void add_info_word(void *context, const void *word)
{
	struct pd_trace *trace = context;

	(void)pd_push(&trace->info, *(const u64 *)word, trace->capture->job);
}

/* Finds the trace's event, and says whether all others are dummies. */
static bool is_all_that_was_sampled(struct pd_trace *trace)
{
	bool has_others = false;

	pd_for_each(item, &trace->capture->header.events) {
		const struct pd_event *event = *item;

		if (trace->decoder->is_trace_event(trace, event))
			trace->event = trace->event ? trace->event : event;
		else
			has_others |= event->attr.type != PD_TYPE_SOFTWARE ||
				      event->attr.config != SOFTWARE_DUMMY;
	}
	return !has_others;
}

static bool should_decode(struct pd_itrace *itrace)
{
	const struct pd_itrace_request *request = &itrace->request;
	const struct pd_trace_decoder *decoder = itrace->trace.decoder;

	if (!decoder || decoder->missing_package || request->options.is_off)
		return false;
	bool is_all = is_all_that_was_sampled(&itrace->trace);

	return request->options.spec || (is_all && !request->is_copy);
}

static void configure(struct pd_trace *trace)
{
	/* Records that are on another clock, by -k, cannot be lined up with the trace's. */
	if (trace->event && (trace->event->attr.flags & PD_ATTR_USE_CLOCKID))
		trace->time_conv.mult = 0;
	trace->store.is_sampled = trace->decoder->is_sampled;
	trace->decoder->configure(trace);
}

struct pd_itrace *pd_itrace_open(struct pd_resolver *resolver, struct pd_machine *machine,
				 const struct pd_demand *demand, const struct pd_record *record,
				 const struct pd_itrace_request *request)
{
	struct pd_capture *capture = machine->capture;
	struct pd_itrace *itrace = pd_new(struct pd_itrace, capture->job);
	struct pd_record_fields fields;

	if (!itrace)
		return NULL;
	struct pd_trace *trace = &itrace->trace;

	itrace->request = *request;
	itrace->demand = demand;
	itrace->held.job = capture->job;
	itrace->gaps.capture = trace->capture = capture;
	itrace->sampler.trace = trace;
	itrace->sampler.resolver = resolver;
	itrace->sampler.spec = request->spec;
	trace->store = pd_aux_store_of(capture);
	trace->time_conv = machine->dsos->time_conv;
	pd_record_decode_list(record, &fields, add_info_word, trace);
	itrace->kind = fields.auxtrace_kind;
	trace->decoder = itrace->kind < PD_COUNT(decoders) ? decoders[itrace->kind] : NULL;
	itrace->decodes = should_decode(itrace) && pd_sideband_init(&trace->sideband, machine);
	if (itrace->decodes)
		configure(trace);
	return itrace;
}

void pd_itrace_free(struct pd_itrace *itrace)
{
	if (!itrace)
		return;
	struct pd_trace *trace = &itrace->trace;

	pd_merger_free(&itrace->merger);
	pd_sampler_free(&itrace->sampler);
	pd_hash_free(&itrace->gaps.by_dso);
	pd_spool_close(&itrace->held);
	pd_buffer_free(&itrace->reader.bytes);
	pd_for_each(stream, &trace->streams)
		pd_stream_free(*stream);
	pd_free(trace->streams.items);
	pd_hash_free(&trace->streams_by_key);
	pd_sideband_free(&trace->sideband);
	pd_aux_store_free(&trace->store);
	pd_free(trace->info.items);
	pd_free(itrace);
}

bool pd_itrace_decodes(const struct pd_itrace *itrace)
{
	return itrace && itrace->decodes;
}

static const char *fate_in_copy(const struct pd_itrace *itrace)
{
	if (itrace->request.is_redacted)
		return "left out";
	return itrace->trace.capture->is_filtered ? "kept whole, as filters take only samples"
						  : "kept as it is";
}

static const char *why_undecoded(const struct pd_itrace *itrace, const char *title)
{
	struct pd_job *job = itrace->trace.capture->job;
	const struct pd_trace_decoder *decoder = itrace->trace.decoder;
	const struct pd_name *text;

	if (!decoder)
		text = pd_intern_format(
			job,
			"its %s trace is not decoded: pdconv knows only Arm SPE, "
			"CoreSight and Intel PT ('pdconv info --extract-aux DIR' saves it)",
			title);
	else if (decoder->missing_package)
		text = pd_intern_format(job, "decoding its %s trace needs a pdconv built with %s",
					title, decoder->missing_package);
	else if (itrace->request.options.is_off)
		text = pd_intern_format(job, "its %s trace is not decoded; leave out --no-itrace",
					title);
	else if (itrace->request.is_copy)
		text = pd_intern_format(
			job, "its %s trace is %s; --itrace puts its samples in its place", title,
			fate_in_copy(itrace));
	else
		text = pd_intern_format(job,
					"its %s trace is not decoded, since it sampled other "
					"events too; pass --itrace",
					title);
	return text ? text->text : "";
}

static void take_buffer(struct pd_itrace *itrace, const struct pd_record *record)
{
	struct pd_trace *trace = &itrace->trace;
	struct pd_trace_counts *counts = &trace->capture->trace;
	struct pd_record_fields fields;

	if (!record->payload.size || pd_record_decode(record, &fields))
		return;
	counts->title =
		trace->decoder ? trace->decoder->title : pd_auxtrace_kind_name(itrace->kind);
	counts->bytes += record->payload.size;
	if (itrace->decodes)
		pd_aux_store_add_buffer(&trace->store, &fields.auxtrace, record->payload);
	else if (!counts->why_undecoded)
		counts->why_undecoded = why_undecoded(itrace, counts->title);
}

/* A sample has no payload, so its separate callchain waits there. */
static void put_record(struct pd_itrace *itrace, const struct pd_record *record)
{
	struct pd_record copy = *record;

	if (record->user_chain)
		copy.payload = (struct pd_span){ record->user_chain->bytes,
						 record->user_chain->count * sizeof(u64) };
	pd_spool_append(&itrace->held, &itrace->trace.sideband.now, sizeof(u64));
	pd_spool_put_record(&itrace->held, &copy);
}

static bool take_record(struct pd_itrace *itrace)
{
	struct pd_record *record = &itrace->record;
	const u8 *when = pd_spool_peek(&itrace->held, &itrace->reader, sizeof(u64));

	if (!when)
		return false;
	memcpy(&itrace->when, when, sizeof(u64));
	itrace->reader.next += sizeof(u64);
	if (!pd_spool_next_record(&itrace->held, &itrace->reader, record))
		return false;
	if (record->type == PD_RECORD_SAMPLE && record->payload.size) {
		itrace->user_chain = (struct pd_words){ .bytes = record->payload.data,
							.count = record->payload.size / sizeof(u64),
							.order = record->order };
		record->user_chain = &itrace->user_chain;
		record->payload.size = 0;
	}
	return true;
}

bool pd_itrace_hold(struct pd_itrace *itrace, const struct pd_record *record)
{
	struct pd_trace *trace = &itrace->trace;
	struct pd_record_fields fields;

	if (record->type == PD_RECORD_AUXTRACE && !record->opaque) {
		take_buffer(itrace, record);
		return false;
	}
	if (!itrace->decodes || itrace->has_started)
		return false;
	pd_sideband_add(&trace->sideband, record);
	if (record->type == PD_RECORD_AUX && !pd_record_decode(record, &fields))
		pd_aux_store_add_run(&trace->store, record, &fields, trace->sideband.now);
	put_record(itrace, record);
	return true;
}

bool pd_itrace_replaces(const struct pd_itrace *itrace, const struct pd_record *record)
{
	return pd_itrace_decodes(itrace) && itrace->request.is_copy &&
	       (record->type == PD_RECORD_AUXTRACE_INFO || record->type == PD_RECORD_AUXTRACE ||
		record->type == PD_RECORD_AUX || record->type == PD_RECORD_ITRACE_START ||
		record->type == PD_RECORD_AUX_OUTPUT_HW_ID);
}

bool pd_itrace_add_events(struct pd_itrace *itrace)
{
	if (!pd_itrace_decodes(itrace) || itrace->has_events || !itrace->trace.capture->has_samples)
		return true;
	itrace->has_events = itrace->trace.capture->trace.is_decoded = true;
	return pd_add_decoded_events(&itrace->sampler.events, &itrace->trace, &itrace->sampler.spec,
				     itrace->request.options.for_branches);
}

static bool distribute(void *context, const struct pd_piece *piece)
{
	struct pd_trace *trace = context;

	if (trace->decoder->distribute)
		return trace->decoder->distribute(trace, piece);
	return pd_stream_add_piece(trace, piece->queue, piece);
}

static void start(struct pd_itrace *itrace, struct pd_address_cache *addresses)
{
	struct pd_trace *trace = &itrace->trace;
	struct pd_sampler *sampler = &itrace->sampler;

	itrace->has_started = true;
	sampler->addresses = addresses;
	sampler->follows_calls =
		sampler->spec.callchain_depth && (itrace->demand->parts & PD_PART_CALLCHAIN);
	if (pd_aux_store_cut(&trace->store, trace->sideband.now, distribute, trace) &&
	    itrace->has_events)
		pd_merger_start(&itrace->merger, trace, itrace->request.jobs);
}

/* False if the batch filled up first. */
static bool sample_before(struct pd_itrace *itrace, bool is_bounded, u64 when,
			  struct pd_batch *batch)
{
	for (struct pd_stream *stream; (stream = pd_merger_top(&itrace->merger));) {
		if (pd_batch_is_full(batch) || pd_failed(batch->job))
			return false;
		struct pd_step *step = pd_next_step(stream);

		if (is_bounded && step->when >= when)
			break;
		if (step->kind == PD_STEP_GAP)
			pd_log_gap(&itrace->gaps, step);
		if (step->kind == PD_STEP_OPERATION)
			pd_sample_operation(&itrace->sampler, stream, step, batch);
		else if (!pd_sample_flow(&itrace->sampler, stream, step, batch))
			return false;
		pd_merger_advance(&itrace->merger);
	}
	return !pd_batch_is_full(batch);
}

static void follow_thread_record(struct pd_itrace *itrace, const struct pd_record *record)
{
	bool is_exec = record->type == PD_RECORD_COMM && (record->misc & PD_MISC_COMM_EXEC);
	struct pd_record_fields fields;

	if ((is_exec || record->type == PD_RECORD_EXIT) && !pd_record_decode(record, &fields))
		pd_sampler_forget_thread(&itrace->sampler,
					 is_exec ? fields.comm.tid : fields.task.tid);
}

const struct pd_record *pd_itrace_next(struct pd_itrace *itrace, struct pd_address_cache *addresses,
				       struct pd_batch *batch)
{
	if (!pd_itrace_decodes(itrace))
		return NULL;
	if (!itrace->has_started)
		start(itrace, addresses);
	if (!itrace->has_record)
		itrace->has_record = take_record(itrace);
	if (pd_failed(batch->job) ||
	    !sample_before(itrace, itrace->has_record, itrace->when, batch) || !itrace->has_record)
		return NULL;
	itrace->has_record = false;
	follow_thread_record(itrace, &itrace->record);
	return &itrace->record;
}

static void warn_of_no_bytes(struct pd_capture *capture, bool is_empty)
{
	const char *text = pd_header_sample_types(&capture->header) & PD_SAMPLE_AUX
				   ? "its traces are inside samples (--aux-sample), and are not "
				     "decoded; 'pdconv info --extract-aux DIR' saves them"
				   : "it holds no trace data; check any address filter, and for a "
				     "snapshot send perf SIGUSR2, or record with 'perf record -Se'";

	pd_capture_warn(capture, "%s", text);
	if (is_empty)
		capture->trace.why_undecoded = text;
}

void pd_itrace_finish(struct pd_itrace *itrace)
{
	struct pd_capture *capture = itrace->trace.capture;

	if (capture->trace.why_undecoded && !itrace->request.options.is_off)
		pd_capture_warn(capture, "%s", capture->trace.why_undecoded);
	if (!itrace->has_events)
		return;
	bool is_empty = !capture->totals.samples && !itrace->sampler.has_sampled;
	bool has_gaps = pd_trace_gaps(&capture->trace);

	if (!capture->trace.bytes && !has_gaps) {
		warn_of_no_bytes(capture, is_empty);
		return;
	}
	capture->trace.title = itrace->trace.decoder->title;
	pd_warn_of_trace_gaps(&itrace->gaps, is_empty);
	if (itrace->trace.sideband.code.kernel_is_as_built)
		pd_capture_warn(
			capture,
			"its kernel trace was followed through vmlinux, but a kernel patches "
			"its own code; 'perf record --kcore' keeps the code that ran");
	if (is_empty && !has_gaps)
		pd_capture_warn(capture,
				"its %s trace gave no samples of the events that were asked for",
				capture->trace.title);
}
