/* The normal form of a capture's header features. */
#include "arch/arch.h"
#include "convert/rewrite/form.h"
#include "format/layout/binary.h"
#include "format/layout/bpf.h"

/* A feature of the normal form while it is being written. */
struct draft {
	struct pd_normal_form *form;
	struct pd_buffer bytes;
	struct pd_binary_sink sink;
	struct pd_walk walk;
};

static bool keep(struct draft *draft, u32 id)
{
	draft->walk.misfit = NULL;
	return pd_header_set_feature(draft->form->normal, id, &draft->bytes);
}

static bool encode(struct draft *draft, u32 id, struct pd_feature_fields fields)
{
	pd_describe_feature(&draft->walk, id, &fields);
	return keep(draft, id);
}

static bool is_rebuilt(u32 id)
{
	return id == PD_FEATURE_BUILD_ID || id == PD_FEATURE_EVENT_DESC ||
	       id == PD_FEATURE_SAMPLE_TIME || id == PD_FEATURE_PDCONV_ORIGIN ||
	       id == PD_FEATURE_AUXTRACE || id == PD_FEATURE_COMPRESSED ||
	       id == PD_FEATURE_DIR_FORMAT;
}

/* These say their own byte order, or stay in the one that the origin names. */
static bool is_read_in_any_order(u32 id)
{
	return id == PD_FEATURE_TRACING_DATA ||
	       (id >= PD_FEATURE_SIMPLEPERF_FILE && pd_feature_layout(id));
}

/* Version 1 has the content of version 2, and only lay elsewhere in the file. */
static void upgrade_embedded_symbols(struct pd_buffer *bytes)
{
	if (bytes->count && bytes->items[0] == 1)
		bytes->items[0] = 2;
}

static bool carry_bytes(struct draft *draft, const struct pd_feature *feature)
{
	struct pd_normal_form *form = draft->form;
	struct pd_span bytes = pd_buffer_span(&feature->bytes);
	bool is_misfit = feature->opaque && pd_feature_layout(feature->id);
	/* In a pipe it is padded. */
	size_t padding = feature->id == PD_FEATURE_TRACING_DATA ? -bytes.size % 8 : 0;

	if (is_misfit && !bytes.size)
		return true;
	if (is_misfit && form->options->compat)
		return ++form->losses[PD_LOSS_COMPAT].features;
	if (pd_changes_order(form) && !is_read_in_any_order(feature->id) && !pd_is_blank(bytes))
		return ++form->losses[PD_LOSS_ORDER].features;
	if (!pd_buffer_append(&draft->bytes, bytes, form->capture->job) ||
	    !pd_buffer_append_zeros(&draft->bytes, padding, form->capture->job))
		return false;
	if (feature->id == PD_FEATURE_PDCONV_SYMBOLS)
		upgrade_embedded_symbols(&draft->bytes);
	if (!keep(draft, feature->id))
		return false;
	pd_header_feature(form->normal, feature->id)->opaque = feature->opaque;
	return true;
}

static bool carry_bpf(struct draft *draft, const struct pd_feature *feature)
{
	struct pd_binary_source source = pd_binary_source(pd_buffer_span(&feature->bytes),
							  draft->form->capture->header.order);
	struct pd_walk walk = { .source = &source.end, .sink = draft->walk.sink };

	if (feature->id == PD_FEATURE_BPF_BTF)
		pd_describe_bpf_btfs(&walk);
	else
		pd_describe_bpf_programs(&walk);
	if (!walk.misfit && pd_is_blank(pd_cursor_rest(&source.cursor)))
		return keep(draft, feature->id);
	draft->bytes.count = 0;
	return carry_bytes(draft, feature);
}

static bool carry(struct draft *draft, const struct pd_feature *feature)
{
	struct pd_normal_form *form = draft->form;
	struct pd_feature_fields fields;

	if (feature->id == PD_FEATURE_BPF_PROG_INFO || feature->id == PD_FEATURE_BPF_BTF)
		return carry_bpf(draft, feature);
	if (feature->opaque || !pd_feature_layout(feature->id)->describe)
		return carry_bytes(draft, feature);
	/* A topology can fit until the number of CPUs arrives. */
	if (!pd_header_walk_feature(&form->capture->header, feature, &draft->walk, &fields)) {
		draft->walk.misfit = NULL;
		draft->bytes.count = 0;
		return ++form->losses[PD_LOSS_MISREAD].features;
	}
	bool is_padding = pd_is_blank(fields.extra);

	if (is_padding || pd_changes_order(form))
		draft->bytes.count -= fields.extra.size;
	form->losses[PD_LOSS_ORDER].features += !is_padding && pd_changes_order(form);
	return keep(draft, feature->id);
}

static bool describe_events(struct draft *draft)
{
	const struct pd_header *normal = draft->form->normal;
	struct pd_walk *walk = &draft->walk;

	pd_walk_length(walk, "events", 4, normal->events.count);
	pd_walk_u32(walk, "attr_size", &(u32){ pd_header_attr_size(normal) });
	pd_for_each(item, &normal->events) {
		struct pd_event *event = *item;
		struct pd_span name = pd_name_span(event->name);

		pd_describe_attr(walk, &event->attr, 0);
		pd_walk_length(walk, "ids", 4, event->ids.count);
		pd_walk_string(walk, "name", &name);
		pd_for_each(id, &event->ids)
			pd_walk_u64(walk, NULL, id);
	}
	return keep(draft, PD_FEATURE_EVENT_DESC);
}

static void list_build_id(struct draft *draft, struct pd_recorded_build_id recorded)
{
	struct pd_build_id_entry entry = { (u16)(recorded.cpumode | PD_MISC_BUILD_ID_SIZE),
					   recorded.pid, recorded.id, pd_name_span(recorded.path) };
	size_t before = draft->bytes.count;

	pd_describe_build_id_entry(&draft->walk, &entry);
	if (draft->walk.misfit) { /* a path of nearly 64 KiB */
		draft->walk.misfit = NULL;
		draft->bytes.count = before;
		draft->form->losses[PD_LOSS_MISREAD].records++;
	}
}

/* The table goes by path, so an id may join it only if every object at that path has it. */
static void list_host_build_ids(struct draft *draft)
{
	struct pd_capture *capture = draft->form->capture;
	PD_SCOPED(pd_hash_free) struct pd_hash by_path = { 0 };

	pd_for_each(dso, &capture->dsos)
		if ((*dso)->build_id_from_host)
			pd_hash_put(&by_path, (*dso)->path->id, 0, *dso, capture->job);
	pd_for_each(dso, &capture->dsos) {
		const struct pd_dso *verified = pd_hash_get(&by_path, (*dso)->path->id, 0);

		if (verified && !pd_build_ids_match(&verified->build_id, &(*dso)->build_id))
			pd_hash_find(&by_path, (*dso)->path->id, 0)->pointer = NULL;
	}
	pd_for_each(item, &capture->dsos) {
		const struct pd_dso *dso = *item;

		if (pd_hash_get(&by_path, dso->path->id, 0) == dso &&
		    !pd_header_build_id(&capture->header, dso->path, false))
			list_build_id(draft, (struct pd_recorded_build_id){
						     dso->path, dso->build_id, dso->cpumode, -1 });
	}
}

static const struct pd_name *kernel_path(const struct pd_capture *capture)
{
	pd_for_each(dso, &capture->dsos)
		if ((*dso)->kind == PD_DSO_KERNEL && (*dso)->cpumode == PD_CPUMODE_KERNEL)
			return (*dso)->path;
	return NULL;
}

static bool names_vmlinux(const struct pd_recorded_build_id *recorded)
{
	const char *slash = strrchr(recorded->path->text, '/');

	return recorded->cpumode == PD_CPUMODE_KERNEL && slash && strstr(slash, "vmlinux");
}

static bool list_build_ids(struct draft *draft)
{
	const struct pd_name *kernel = kernel_path(draft->form->capture);

	pd_for_each(recorded, &draft->form->capture->header.build_ids) {
		struct pd_recorded_build_id entry = *recorded;

		/* In a pipe it came too late to rename the kernel, and it must not do so now. */
		if (kernel && *kernel->text == '[' && names_vmlinux(recorded))
			entry.path = kernel;
		list_build_id(draft, entry);
	}
	list_host_build_ids(draft);
	return !draft->bytes.count || keep(draft, PD_FEATURE_BUILD_ID);
}

static void list_damage(const struct pd_capture *capture, struct pd_buffer *lines)
{
	if (capture->header.origin.damage)
		pd_buffer_append(lines, pd_name_span(capture->header.origin.damage), capture->job);
	pd_for_each(note, &capture->notes)
		if (note->is_damage)
			pd_buffer_join(lines, "\n", pd_name_span(note->text), capture->job);
}

static bool describe_origin(struct draft *draft)
{
	const struct pd_capture *capture = draft->form->capture;
	const struct pd_feature *earlier =
		pd_header_feature(&capture->header, PD_FEATURE_PDCONV_ORIGIN);
	PD_SCOPED(pd_buffer_free) struct pd_buffer damage = { 0 };
	PD_AUTO_FREE struct pd_repaired_register *repaired =
		pd_alloc(capture->header.coresight.units.count, sizeof(*repaired), capture->job);
	struct pd_feature_fields fields = { 0 };
	u64 first_time = capture->totals.first_time;

	if (!repaired)
		return false;
	if (earlier) /* for the fields that a later pdconv has appended */
		pd_header_walk_feature(&capture->header, earlier, &(struct pd_walk){ 0 }, &fields);
	list_damage(capture, &damage);
	fields.origin = (struct pd_origin_fields){
		.version = PD_ORIGIN_VERSION,
		.byte_order = pd_span_of(pd_order_name(capture->header.payload_order)),
		.date = pd_header_date_ns(&capture->header),
		.first_sample_time = first_time < draft->form->first_time ? first_time : 0,
		.damage = pd_buffer_span(&damage),
		.repaired = repaired,
	};
	pd_for_each(unit, &capture->header.coresight.units)
		if (unit->verdict == PD_ETM_FAULTY || unit->verdict == PD_ETM_REPAIRED)
			repaired[fields.origin.repaired_count++] =
				(struct pd_repaired_register){ unit->cpu, unit->recorded_config };
	return encode(draft, PD_FEATURE_PDCONV_ORIGIN, fields);
}

/* So that no later reader, perf included, needs --arch again. */
static bool name_arch(struct draft *draft)
{
	const struct pd_capture *capture = draft->form->capture;

	if (!capture->given_elf_machine)
		return true;
	struct pd_feature_fields fields = { .text = pd_span_of(pd_arch_of_capture(capture)->name) };

	return encode(draft, PD_FEATURE_ARCH, fields);
}

static bool rebuild(struct draft *draft)
{
	const struct pd_normal_form *form = draft->form;
	struct pd_feature_fields times = { .first_sample_time = form->first_time,
					   .last_sample_time = form->last_time };

	/* It carries the annex, and perf finds a foreign file's word size by it. */
	if (!pd_header_feature(form->normal, PD_FEATURE_HOSTNAME) &&
	    !encode(draft, PD_FEATURE_HOSTNAME, (struct pd_feature_fields){ 0 }))
		return false;
	return (form->first_time == PD_NO_TIME || encode(draft, PD_FEATURE_SAMPLE_TIME, times)) &&
	       (!form->has_counts || keep(draft, PD_FEATURE_STAT)) && name_arch(draft) &&
	       describe_events(draft) && list_build_ids(draft) && describe_origin(draft);
}

bool pd_normalize_features(struct pd_normal_form *form)
{
	struct pd_job *job = form->capture->job;
	struct draft draft = { .form = form };

	draft.sink = pd_binary_sink(&draft.bytes, form->normal->order, job);
	draft.walk.sink = &draft.sink.end;
	form->normal->cpus_available = form->capture->header.cpus_available;
	pd_for_each(feature, &form->capture->header.features)
		if (!is_rebuilt(feature->id) && !carry(&draft, feature))
			break;
	bool rebuilt = !pd_failed(job) && rebuild(&draft);

	pd_buffer_free(&draft.bytes);
	return rebuilt && !pd_failed(job);
}
