#include "convert/redact/redactor.h"

#include "convert/redact/fields.h"
#include "convert/redact/tracing.h"
#include "convert/resolve/bpf_off_cpu.h"
#include "format/layout/container.h"
#include "readers/symbols/jit/jit.h"

#define MEMORY_AND_REGISTERS                                                                       \
	(PD_SAMPLE_STACK_USER | PD_SAMPLE_REGS_USER | PD_SAMPLE_REGS_INTR | PD_SAMPLE_AUX)

struct redactor {
	struct pd_record_writer writer;
	struct pd_record_writer *next;
	struct pd_capture *capture;
	const struct pd_needs *needs;
	struct pd_short_paths *paths;
	bool has_new_symbols;

	struct pd_tracepoints tracepoints;
	const struct pd_event *event; /* of the sample at hand */
	struct pd_buffer bytes, raw;
	size_t kept_bytes; /* of the build id table so far */
};

static bool is_off_cpu(const struct redactor *self, const struct pd_event *event)
{
	return pd_event_is_off_cpu(self->capture->header.events.items[event->index]);
}

static bool add_event(struct redactor *self, const struct pd_event *normal)
{
	struct pd_attr attr = normal->attr;

	attr.sample_type &= PD_SAMPLE_KNOWN & ~(u64)MEMORY_AND_REGISTERS;
	attr.sample_regs_user = attr.sample_regs_intr = 0;
	attr.sample_stack_user = attr.aux_sample_size = 0;
	attr.newer_fields.size = 0;
	struct pd_event *event = pd_header_add_event(&self->next->normal, &attr);

	if (!event)
		return false;
	event->name = self->capture->header.events.items[event->index]->name;
	if (!pd_tracepoints_add_event(&self->tracepoints, event, self->capture))
		return false;
	/* BPF's samples of waits have only numbers there. Anything else could be anything. */
	if (!self->tracepoints.plans.items[event->index].fields.count && !is_off_cpu(self, event))
		event->attr.sample_type &= ~(u64)PD_SAMPLE_RAW;
	return true;
}

static bool add_new_events(struct redactor *self)
{
	const struct pd_header *normal = &self->writer.normal;

	while (self->next->normal.events.count < normal->events.count)
		if (!add_event(self, normal->events.items[self->next->normal.events.count]))
			return false;
	return true;
}

static struct pd_span redact_raw(void *context, struct pd_span raw)
{
	struct redactor *self = context;

	if (is_off_cpu(self, self->event))
		return raw;
	pd_redact_tracepoint(&self->raw, raw, &self->tracepoints.plans.items[self->event->index],
			     self->tracepoints.order, self->capture->job);
	return pd_buffer_span(&self->raw);
}

static struct pd_field_redactor start_fields(struct redactor *self, const char *subject)
{
	struct pd_field_redactor fields = {
		.needs = self->needs, .paths = self->paths, .subject = subject, .context = self
	};

	self->bytes.count = 0;
	pd_field_redactor_start(&fields, &self->bytes, self->writer.normal.order);
	return fields;
}

/* These mean nothing once their text or their bytes are gone. */
static bool is_removed_whole(const struct pd_record *record)
{
	const struct pd_record_layout *layout = pd_record_layout(record->type);

	switch (record->type) {
	case PD_RECORD_CGROUP:
	case PD_RECORD_AUX:
	case PD_RECORD_AUXTRACE_INFO:
	case PD_RECORD_AUXTRACE:
	case PD_RECORD_AUXTRACE_ERROR:
	case PD_RECORD_BPF_METADATA:
	case PD_RECORD_SCHEDSTAT_CPU:
	case PD_RECORD_SCHEDSTAT_DOMAIN:
		return true;
	default:
		return record->opaque || !layout ||
		       (record->type >= PD_RECORD_FIRST_USER && !layout->describe &&
			record->body.size);
	}
}

/* JIT code and zero-filled data lie there, and go by other names than their map's. */
static bool is_anonymous(const char *path)
{
	return *path == '[' || pd_is_anonymous_path(path) || pd_is_memfd(pd_span_of(path));
}

static bool is_map_needed(const struct redactor *self, const struct pd_mmap *mmap, u16 misc)
{
	const struct pd_name *path = pd_intern(self->capture->job, mmap->path);

	if (!path || mmap->pid <= 0 || pd_cpumode_of(misc) == PD_CPUMODE_GUEST_KERNEL)
		return path;
	if (pd_needs(self->needs, PD_NEEDS_FILE, path->id) || !strcmp(path->text, "//anon"))
		return pd_needs(self->needs, PD_NEEDS_ANCESTOR, (u32)mmap->pid);
	return is_anonymous(path->text) && pd_needs(self->needs, PD_NEEDS_PROCESS, (u32)mmap->pid);
}

/* A record that is about no process in particular stays, and loses the ids of the others. */
static bool is_needed(const struct redactor *self, const struct pd_record *record)
{
	struct pd_record_fields fields;

	if (record->type == PD_RECORD_SAMPLE || !self->needs->is_selective ||
	    pd_record_decode(record, &fields))
		return true;
	switch (record->type) {
	case PD_RECORD_MMAP:
	case PD_RECORD_MMAP2:
		return is_map_needed(self, &fields.mmap, record->misc);
	case PD_RECORD_COMM:
		return pd_needs(self->needs, PD_NEEDS_ANCESTOR, (u32)fields.comm.pid);
	case PD_RECORD_FORK:
		return pd_needs(self->needs, PD_NEEDS_ANCESTOR, (u32)fields.task.pid);
	case PD_RECORD_EXIT:
		return pd_needs(self->needs, PD_NEEDS_PROCESS, (u32)fields.task.pid);
	case PD_RECORD_NAMESPACES:
	case PD_RECORD_ITRACE_START:
		return pd_needs(self->needs, PD_NEEDS_PROCESS, (u32)fields.other_task.pid);
	case PD_RECORD_SIMPLEPERF_CALLCHAIN:
		return pd_needs(self->needs, PD_NEEDS_PROCESS,
				(u32)fields.simpleperf_callchain.pid);
	case PD_RECORD_SWITCH:
	case PD_RECORD_SWITCH_CPU_WIDE:
	case PD_RECORD_READ:
	case PD_RECORD_CALLCHAIN_DEFERRED:
		return pd_needs(self->needs, PD_NEEDS_PROCESS, (u32)fields.sample_id.pid);
	default:
		return true;
	}
}

static bool take_record(struct pd_record_writer *writer, const struct pd_record *original)
{
	struct redactor *self = (struct redactor *)writer;
	struct pd_record record = *original;

	if (!add_new_events(self) || is_removed_whole(&record) || !is_needed(self, &record))
		return !pd_failed(self->capture->job);
	struct pd_field_redactor fields = start_fields(self, pd_record_layout(record.type)->name);
	struct pd_binary_source source = pd_binary_source(record.body, record.order);
	struct pd_walk walk = { .source = &source.end, .sink = &fields.end };

	if (record.event) {
		self->event = record.event = self->next->normal.events.items[record.event->index];
		fields.redact_raw =
			self->event->attr.sample_type & PD_SAMPLE_RAW ? redact_raw : NULL;
	}
	pd_describe_record(&walk, original, &(struct pd_record_fields){ 0 });
	if (walk.misfit || fields.is_unknown || self->bytes.count > PD_MAX_BODY_SIZE)
		return !pd_failed(self->capture->job);
	record.body = pd_buffer_span(&self->bytes);
	record.payload = pd_span_of("");
	return self->next->record(self->next, &record);
}

static void keep_build_id_if_needed(void *context, const void *entry)
{
	struct pd_field_redactor *fields = context;
	struct redactor *self = fields->context;

	if (fields->has_unneeded_name)
		self->bytes.count = self->kept_bytes;
	self->kept_bytes = self->bytes.count;
}

/* Leaves what may stay of it in @bytes, or is false if none may. */
static bool redact_feature(struct redactor *self, const struct pd_feature *feature)
{
	const struct pd_feature_layout *layout = pd_feature_layout(feature->id);
	struct pd_span bytes = pd_buffer_span(&feature->bytes);

	if (feature->opaque || !layout || feature->id == PD_FEATURE_CMDLINE ||
	    pd_is_simpleperf_feature(feature->id))
		return false;
	struct pd_field_redactor fields = start_fields(self, layout->name);
	struct pd_walk walk = { .sink = &fields.end, .context = &fields };

	if (feature->id == PD_FEATURE_TRACING_DATA)
		return pd_redact_tracing_data(&self->bytes, bytes, self->capture->job);
	if (feature->id == PD_FEATURE_PDCONV_SYMBOLS)
		return self->has_new_symbols &&
		       pd_buffer_append(&self->bytes, bytes, self->capture->job);
	if (!layout->describe)
		return !bytes.size;
	if (feature->id == PD_FEATURE_BUILD_ID)
		walk.on_element = keep_build_id_if_needed;
	return pd_header_walk_feature(&self->writer.normal, feature, &walk,
				      &(struct pd_feature_fields){ 0 }) &&
	       !fields.is_unknown;
}

static bool take_head(struct pd_record_writer *writer, const struct pd_header *normal)
{
	struct redactor *self = (struct redactor *)writer;
	struct pd_header *redacted = &self->next->normal;

	if (!add_new_events(self))
		return false;
	u32 attr_size = pd_header_attr_size(redacted);

	pd_for_each(event, &redacted->events) {
		const struct pd_event *original = normal->events.items[(*event)->index];

		(*event)->attr.size = attr_size;
		pd_for_each(id, &original->ids)
			pd_header_add_event_id(redacted, *event, *id);
	}
	redacted->cpus_available = normal->cpus_available;
	pd_for_each(feature, &normal->features)
		if (redact_feature(self, feature))
			pd_header_set_feature(redacted, feature->id, &self->bytes);
	return !pd_failed(redacted->job);
}

static void close_redactor(struct pd_record_writer *writer)
{
	struct redactor *self = (struct redactor *)writer;

	pd_tracepoints_free(&self->tracepoints);
	pd_buffer_free(&self->bytes);
	pd_buffer_free(&self->raw);
	pd_free(self);
}

struct pd_record_writer *pd_redactor_open(struct pd_record_writer *next,
					  const struct pd_needs *needs,
					  struct pd_short_paths *paths, bool has_new_symbols)
{
	struct redactor *self = pd_new(struct redactor, paths->job);

	if (!self)
		return NULL;
	*self = (struct redactor){
		/* Whether a record is needed is known only after the last sample. */
		.writer = { .wants_head_first = needs->capture->is_filtered,
			    .head = take_head,
			    .record = take_record,
			    .close = close_redactor },
		.next = next,
		.capture = needs->capture,
		.needs = needs,
		.paths = paths,
		.has_new_symbols = has_new_symbols,
	};
	return &self->writer;
}
