/* The records that perf and simpleperf write themselves. */
#include "format/layout/feature.h"
#include "format/layout/record.h"

#define AUXTRACE_INTEL_PT 1
/* Intel PT's numbers, the last of which is the length of a filter string that follows. */
#define INTEL_PT_WORDS 17

static void describe_attr(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_begin(walk, PD_ITEM_GROUP, "attr");
	pd_describe_attr(walk, &fields->attr, 0);
	pd_walk_end(walk);
	pd_walk_list_to_end(walk, "ids", 8) {
		u64 id = pd_walk_u64(walk, NULL, NULL);

		pd_walk_yield(walk, &id);
	}
}

static void describe_event_type(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_hex(walk, "config", &fields->event_type.id);
	pd_walk_span(walk, PD_ITEM_TEXT, "name", 8, &fields->event_type.name);
}

static void describe_tracing_data(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u32(walk, "size", &fields->tracing_data_size);
}

static void describe_build_id(struct pd_walk *walk, struct pd_record_fields *fields)
{
	fields->build_id.misc = fields->misc;
	pd_describe_build_id_body(walk, &fields->build_id);
}

static void describe_id_index(struct pd_walk *walk, struct pd_record_fields *fields)
{
	u64 count = pd_walk_length(walk, "entries", 8, 0);

	pd_walk_list(walk, "entries", count) {
		struct pd_id_index_entry entry = { 0 };

		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_u64(walk, "id", &entry.id);
		pd_walk_u64(walk, "idx", &entry.index);
		pd_walk_s64(walk, "cpu", &entry.cpu);
		pd_walk_s64(walk, "tid", &entry.tid);
		pd_walk_end(walk);
		pd_walk_yield(walk, &entry);
	}
	if (!count || !pd_walk_has(walk, "guests", count * 16))
		return;
	pd_walk_list(walk, "guests", count) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_s64(walk, "machine_pid", NULL);
		pd_walk_s64(walk, "vcpu", NULL);
		pd_walk_end(walk);
	}
}

static void describe_auxtrace_info(struct pd_walk *walk, struct pd_record_fields *fields)
{
	u32 kind = pd_walk_u32(walk, "kind", &fields->auxtrace_kind);
	u64 left = kind == AUXTRACE_INTEL_PT ? INTEL_PT_WORDS : UINT64_MAX;

	pd_walk_reserved(walk, 4);
	pd_walk_list_start(walk, "words", 0);
	while (pd_walk_list_continues(walk, left-- && walk->source && pd_walk_has(walk, NULL, 8))) {
		u64 word = pd_walk_hex(walk, NULL, NULL);

		pd_walk_yield(walk, &word);
	}
	if (kind != AUXTRACE_INTEL_PT || !pd_walk_has(walk, "filter", 8))
		return;
	pd_walk_span(walk, PD_ITEM_REST, "filter", 0, NULL);
}

static void describe_auxtrace(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "size", &fields->auxtrace.size);
	pd_walk_u64(walk, "offset", &fields->auxtrace.offset);
	pd_walk_hex(walk, "reference", &fields->auxtrace.reference);
	pd_walk_u32(walk, "idx", &fields->auxtrace.index);
	pd_walk_s32(walk, "tid", &fields->auxtrace.tid);
	pd_walk_s32(walk, "cpu", &fields->auxtrace.cpu);
	pd_walk_reserved(walk, 4);
}

static void describe_auxtrace_error(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u32(walk, "error_type", NULL);
	pd_walk_u32(walk, "code", NULL);
	pd_walk_s32(walk, "cpu", NULL);
	pd_walk_s32(walk, "pid", NULL);
	pd_walk_s32(walk, "tid", NULL);
	u32 version = pd_walk_u32(walk, "fmt", NULL);

	pd_walk_hex(walk, "ip", NULL);
	if (version >= 1)
		pd_walk_u64(walk, "time", NULL);
	if (version < 2) {
		pd_walk_span(walk, PD_ITEM_TEXT, "msg", 8, NULL);
		return;
	}
	pd_walk_span(walk, PD_ITEM_FIXED_TEXT, "msg", 64, NULL);
	pd_walk_s32(walk, "machine_pid", NULL);
	pd_walk_s32(walk, "vcpu", NULL);
}

static void describe_thread_map(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_list(walk, "threads", pd_walk_length(walk, "threads", 8, 0)) {
		struct pd_named_id thread = { 0 };

		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		thread.id = (u64)pd_walk_s64(walk, "pid", NULL);
		pd_walk_span(walk, PD_ITEM_FIXED_TEXT, "comm", 16, &thread.name);
		pd_walk_end(walk);
		pd_walk_yield(walk, &thread);
	}
}

static void describe_cpu_mask(struct pd_walk *walk)
{
	u64 count = pd_walk_length(walk, "mask", 2, 0);
	u16 word_size = pd_walk_u16(walk, "long_size", NULL);

	if (word_size != 4 && word_size != 8) {
		pd_walk_misfit(walk, "long_size");
		return;
	}
	pd_walk_reserved(walk, word_size - 4U);
	pd_walk_numbers(walk, PD_ITEM_HEX, "mask", word_size, count);
}

static void describe_cpu_map(struct pd_walk *walk, struct pd_record_fields *fields)
{
	enum {
		LIST,
		MASK,
		RANGE
	};

	switch (pd_walk_u16(walk, "map_kind", NULL)) {
	case LIST:
		pd_walk_numbers(walk, PD_ITEM_SIGNED, "cpus", 2,
				pd_walk_length(walk, "cpus", 2, 0));
		break;
	case MASK:
		describe_cpu_mask(walk);
		break;
	case RANGE:
		pd_walk_u8(walk, "any_cpu", NULL);
		pd_walk_reserved(walk, 1);
		pd_walk_u16(walk, "first_cpu", NULL);
		pd_walk_u16(walk, "last_cpu", NULL);
		break;
	default:
		pd_walk_misfit(walk, "map_kind");
	}
}

static void describe_pairs(struct pd_walk *walk, const char *list, const char *key,
			   const char *value)
{
	pd_walk_list(walk, list, pd_walk_length(walk, list, 8, 0)) {
		struct pd_pair pair = { 0 };

		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_u64(walk, key, &pair.key);
		pd_walk_u64(walk, value, &pair.value);
		pd_walk_end(walk);
		pd_walk_yield(walk, &pair);
	}
}

static void describe_stat_config(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_pairs(walk, "settings", "tag", "value");
}

static void describe_stat(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "id", &fields->stat.id);
	pd_walk_s32(walk, "cpu", &fields->stat.cpu);
	pd_walk_u32(walk, "thread", &fields->stat.thread);
	pd_walk_u64(walk, "val", &fields->stat.value);
	pd_walk_u64(walk, "ena", &fields->stat.enabled);
	pd_walk_u64(walk, "run", &fields->stat.running);
}

static void describe_stat_round(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "kind", &fields->stat_round.kind);
	pd_walk_u64(walk, "time", &fields->stat_round.time);
}

static void describe_scale(struct pd_walk *walk, double *scale)
{
	u64 bits;

	memcpy(&bits, scale, sizeof(bits));
	bits = pd_walk_number(walk, PD_ITEM_DOUBLE, "scale", sizeof(bits), bits);
	memcpy(scale, &bits, sizeof(bits));
}

static void describe_event_update(struct pd_walk *walk, struct pd_record_fields *fields)
{
	struct pd_event_update *update = &fields->event_update;

	pd_walk_u64(walk, "kind", &update->kind);
	pd_walk_u64(walk, "id", &update->id);
	if (update->kind == PD_UPDATE_UNIT || update->kind == PD_UPDATE_NAME)
		pd_walk_span(walk, PD_ITEM_TEXT, update->kind == PD_UPDATE_UNIT ? "unit" : "name",
			     8, &update->text);
	else if (update->kind == PD_UPDATE_SCALE)
		describe_scale(walk, &update->scale);
	else if (update->kind == PD_UPDATE_CPUS)
		describe_cpu_map(walk, fields);
	else
		pd_walk_misfit(walk, "kind");
}

static void describe_time_conv(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "time_shift", &fields->time_conv.shift);
	pd_walk_u64(walk, "time_mult", &fields->time_conv.mult);
	pd_walk_u64(walk, "time_zero", &fields->time_conv.zero);
	if (!pd_walk_has(walk, "time_cycles", 24))
		return;
	pd_walk_u64(walk, "time_cycles", &fields->time_conv.cycles);
	pd_walk_hex(walk, "time_mask", &fields->time_conv.mask);
	pd_walk_u8(walk, "cap_user_time_zero", NULL);
	pd_walk_u8(walk, "cap_user_time_short", &fields->time_conv.is_short);
	pd_walk_reserved(walk, 6);
}

static void describe_feature(struct pd_walk *walk, struct pd_record_fields *fields)
{
	if (pd_walk_u64(walk, "id", &fields->feature_id) >= PD_FEATURE_LIMIT)
		pd_walk_misfit(walk, "id");
}

static void describe_bpf_metadata(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_span(walk, PD_ITEM_FIXED_TEXT, "prog_name", 512, NULL);
	pd_walk_list(walk, "entries", pd_walk_length(walk, "entries", 8, 0)) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_span(walk, PD_ITEM_FIXED_TEXT, "key", 64, NULL);
		pd_walk_span(walk, PD_ITEM_FIXED_TEXT, "value", 256, NULL);
		pd_walk_end(walk);
	}
}

/* The counters that follow differ by version, and stay as extra bytes. */
static void describe_schedstat(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_u64(walk, "time", NULL);
	pd_walk_u32(walk, "cpu", NULL);
	pd_walk_u16(walk, "version", NULL);
	pd_walk_u16(walk, "domain", NULL);
}

static void describe_simpleperf_blob(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_span(walk, PD_ITEM_BYTES, "data",
		     pd_walk_length(walk, "data", 4, fields->text.size), &fields->text);
}

static void describe_simpleperf_event_id(struct pd_walk *walk, struct pd_record_fields *fields)
{
	describe_pairs(walk, "ids", "attr_index", "id");
}

static void describe_simpleperf_callchain(struct pd_walk *walk, struct pd_record_fields *fields)
{
	pd_walk_s32(walk, "pid", &fields->simpleperf_callchain.pid);
	pd_walk_s32(walk, "tid", &fields->simpleperf_callchain.tid);
	pd_walk_u64(walk, "chain_type", &fields->simpleperf_callchain.kind);
	pd_walk_u64(walk, "time", &fields->simpleperf_callchain.time);
	u64 count = pd_walk_length(walk, "ips", 8, 0);

	pd_walk_numbers(walk, PD_ITEM_HEX, "ips", 8, count);
	pd_walk_numbers(walk, PD_ITEM_HEX, "sps", 8, count);
}

/* Types without a description are empty, or bytes that no one but their writer reads. */
const struct pd_record_layout *pd_user_record_layout(u32 type)
{
	static const struct pd_record_layout perf[] = {
		{ "attr", describe_attr },
		{ "event_type", describe_event_type },
		{ "tracing_data", describe_tracing_data },
		{ "build_id", describe_build_id },
		{ "finished_round", NULL },
		{ "id_index", describe_id_index },
		{ "auxtrace_info", describe_auxtrace_info },
		{ "auxtrace", describe_auxtrace },
		{ "auxtrace_error", describe_auxtrace_error },
		{ "thread_map", describe_thread_map },
		{ "cpu_map", describe_cpu_map },
		{ "stat_config", describe_stat_config },
		{ "stat", describe_stat },
		{ "stat_round", describe_stat_round },
		{ "event_update", describe_event_update },
		{ "time_conv", describe_time_conv },
		{ "feature", describe_feature },
		{ "compressed", NULL },
		{ "finished_init", NULL },
		{ "compressed2", NULL },
		{ "bpf_metadata", describe_bpf_metadata },
		{ "schedstat_cpu", describe_schedstat },
		{ "schedstat_domain", describe_schedstat },
	};
	static const struct pd_record_layout simpleperf[] = {
		{ "simpleperf_kernel_symbol", describe_simpleperf_blob },
		{ "simpleperf_dso", NULL },
		{ "simpleperf_symbol", NULL },
		{ "simpleperf_split", NULL },
		{ "simpleperf_split_end", NULL },
		{ "simpleperf_event_id", describe_simpleperf_event_id },
		{ "simpleperf_callchain", describe_simpleperf_callchain },
		{ "simpleperf_unwinding_result", NULL },
		{ "simpleperf_tracing_data", describe_simpleperf_blob },
		{ "simpleperf_debug", NULL },
	};

	if (pd_is_simpleperf_type(type))
		return &simpleperf[type - PD_RECORD_FIRST_SIMPLEPERF];
	return type - PD_RECORD_FIRST_USER < PD_COUNT(perf) ? &perf[type - PD_RECORD_FIRST_USER]
							    : NULL;
}
