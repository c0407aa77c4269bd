#include "format/layout/feature.h"

/* A 32-bit count, and as many groups. */
static void describe_groups(struct pd_walk *walk, const char *name,
			    void (*describe_one)(struct pd_walk *walk))
{
	pd_walk_list(walk, name, pd_walk_length(walk, name, 4, 0)) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		describe_one(walk);
		pd_walk_end(walk);
	}
}

static void describe_strings(struct pd_walk *walk, const char *name)
{
	pd_walk_list(walk, name, pd_walk_length(walk, name, 4, 0)) {
		struct pd_span text = { 0 };

		pd_walk_string(walk, NULL, &text);
		pd_walk_yield(walk, &text);
	}
}

#define DEFINE_STRING_FEATURE(function, key)                                                       \
	static void function(struct pd_walk *walk, struct pd_feature_fields *fields)               \
	{                                                                                          \
		pd_walk_string(walk, key, &fields->text);                                          \
	}

DEFINE_STRING_FEATURE(describe_hostname, "hostname")
DEFINE_STRING_FEATURE(describe_osrelease, "os-release")
DEFINE_STRING_FEATURE(describe_version, "perf-version")
DEFINE_STRING_FEATURE(describe_arch, "arch")
DEFINE_STRING_FEATURE(describe_cpudesc, "cpu-desc")
DEFINE_STRING_FEATURE(describe_cpuid, "cpuid")

static void describe_build_ids(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_list_to_end(walk, "build-ids", 1) {
		struct pd_build_id_entry entry = { 0 };

		pd_describe_build_id_entry(walk, &entry);
		pd_walk_yield(walk, &entry);
	}
}

static void describe_nrcpus(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u32(walk, "nrcpus-avail", &fields->cpus_available);
	pd_walk_u32(walk, "nrcpus-online", &fields->cpus_online);
}

static void describe_total_mem(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u64(walk, "total-memory-kb", NULL);
}

static void describe_cmdline(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_strings(walk, "cmdline");
}

static void describe_one_event(struct pd_walk *walk, u32 attr_size)
{
	struct pd_event_desc event = { 0 };
	struct pd_attr attr = { 0 };

	pd_walk_begin(walk, PD_ITEM_GROUP, "attr");
	pd_describe_attr(walk, &attr, attr_size);
	pd_walk_end(walk);
	u64 id_count = pd_walk_length(walk, "ids", 4, 0);

	pd_walk_string(walk, "name", &event.name);
	pd_walk_list(walk, "ids", id_count) {
		u64 id = pd_walk_u64(walk, NULL, NULL);

		if (!event.has_id)
			event.first_id = id;
		event.has_id = true;
	}
	pd_walk_yield(walk, &event);
}

static void describe_event_desc(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	u64 count = pd_walk_length(walk, "events", 4, 0);
	u32 attr_size = pd_walk_u32(walk, "attr_size", NULL);

	pd_walk_list(walk, "events", count) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		describe_one_event(walk, attr_size);
		pd_walk_end(walk);
	}
}

/* It grew twice, and only its size tells how far it goes. */
static void describe_cpu_topology(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	u32 cpus = fields->cpus_available;

	describe_strings(walk, "sibling-sockets");
	describe_strings(walk, "sibling-threads");
	if (!cpus || !pd_walk_has(walk, "cpu-topology", 8 * (size_t)cpus))
		return;
	pd_walk_list(walk, "cpu-topology", cpus) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_s32(walk, "core", NULL);
		pd_walk_s32(walk, "socket", NULL);
		pd_walk_end(walk);
	}
	if (!pd_walk_has(walk, "sibling-dies", 8 + 4 * (size_t)cpus))
		return;
	fields->has_dies = true;
	describe_strings(walk, "sibling-dies");
	pd_walk_numbers(walk, PD_ITEM_SIGNED, "cpu-dies", 4, cpus);
}

static void describe_numa_node(struct pd_walk *walk)
{
	pd_walk_u32(walk, "node", NULL);
	pd_walk_u64(walk, "total_kb", NULL);
	pd_walk_u64(walk, "free_kb", NULL);
	pd_walk_string(walk, "cpus", NULL);
}

static void describe_numa_topology(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_groups(walk, "numa-nodes", describe_numa_node);
}

static void describe_pmu_mapping(struct pd_walk *walk)
{
	struct pd_pmu_mapping pmu = { 0 };

	pd_walk_u32(walk, "type", &pmu.type);
	pd_walk_string(walk, "name", &pmu.name);
	pd_walk_yield(walk, &pmu);
}

static void describe_pmu_mappings(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_groups(walk, "pmu-mappings", describe_pmu_mapping);
}

static void describe_event_group(struct pd_walk *walk)
{
	struct pd_group_desc group = { 0 };

	pd_walk_string(walk, "name", &group.name);
	pd_walk_u32(walk, "leader", &group.leader);
	pd_walk_u32(walk, "members", &group.members);
	pd_walk_yield(walk, &group);
}

static void describe_group_desc(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_groups(walk, "groups", describe_event_group);
}

static void describe_auxtrace_index(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_list(walk, "auxtrace-index", pd_walk_length(walk, "auxtrace-index", 8, 0)) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_u64(walk, "offset", NULL);
		pd_walk_u64(walk, "size", NULL);
		pd_walk_end(walk);
	}
}

static void describe_one_cache(struct pd_walk *walk)
{
	pd_walk_u32(walk, "level", NULL);
	pd_walk_u32(walk, "line_size", NULL);
	pd_walk_u32(walk, "sets", NULL);
	pd_walk_u32(walk, "ways", NULL);
	pd_walk_string(walk, "type", NULL);
	pd_walk_string(walk, "size", NULL);
	pd_walk_string(walk, "cpus", NULL);
}

static void describe_cache(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u32(walk, "caches-version", NULL);
	describe_groups(walk, "caches", describe_one_cache);
}

static void describe_sample_time(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u64(walk, "first-sample-time", &fields->first_sample_time);
	pd_walk_u64(walk, "last-sample-time", &fields->last_sample_time);
}

static void describe_mem_topology(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u64(walk, "memory-nodes-version", NULL);
	pd_walk_u64(walk, "memory-block-size", NULL);
	pd_walk_list(walk, "memory-nodes", pd_walk_length(walk, "memory-nodes", 8, 0)) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_u64(walk, "node", NULL);
		pd_walk_u64(walk, "size", NULL);
		u64 bits = pd_walk_u64(walk, "bits", NULL);

		pd_walk_numbers(walk, PD_ITEM_BITMAP_WORD, "blocks", 8,
				bits / 64 + (bits % 64 != 0));
		pd_walk_end(walk);
	}
}

static void describe_clockid(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u64(walk, "clock-resolution-ns", NULL);
}

static void describe_dir_format(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u64(walk, "directory-version", &fields->directory_version);
}

static void describe_compressed(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_begin(walk, PD_ITEM_GROUP, "record-compression");
	pd_walk_u32(walk, "version", NULL);
	pd_walk_u32(walk, "type", NULL);
	pd_walk_u32(walk, "level", NULL);
	pd_walk_u32(walk, "ratio", NULL);
	pd_walk_u32(walk, "mmap_len", NULL);
	pd_walk_end(walk);
}

static void describe_capability(struct pd_walk *walk)
{
	pd_walk_string(walk, "name", NULL);
	pd_walk_string(walk, "value", NULL);
}

static void describe_cpu_pmu_caps(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_groups(walk, "cpu-pmu-caps", describe_capability);
}

static void describe_clock_data(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u32(walk, "clock-data-version", NULL);
	pd_walk_u32(walk, "clockid", NULL);
	pd_walk_u64(walk, "real-time", &fields->wall_time);
	pd_walk_u64(walk, "clock-time", &fields->clock_time);
}

static void describe_hybrid_pmu(struct pd_walk *walk)
{
	pd_walk_string(walk, "pmu", NULL);
	pd_walk_string(walk, "cpus", NULL);
}

static void describe_hybrid_topology(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_groups(walk, "hybrid-topology", describe_hybrid_pmu);
}

static void describe_caps_of_pmu(struct pd_walk *walk)
{
	describe_groups(walk, "caps", describe_capability);
	pd_walk_string(walk, "pmu", NULL);
}

static void describe_pmu_caps(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	describe_groups(walk, "pmu-caps", describe_caps_of_pmu);
}

static void describe_e_machine(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u32(walk, "elf-machine", &fields->elf_machine);
	pd_walk_u32(walk, "elf-flags", NULL);
}

static void describe_cln_size(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_u32(walk, "cacheline-size", NULL);
}

static void describe_meta_info(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	pd_walk_list_to_end(walk, "simpleperf-info", 2) {
		struct pd_text_pair pair = { 0 };

		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_span(walk, PD_ITEM_TEXT, "name", 1, &pair.key);
		pd_walk_span(walk, PD_ITEM_TEXT, "value", 1, &pair.value);
		pd_walk_end(walk);
		pd_walk_yield(walk, &pair);
	}
}

static void describe_repaired_registers(struct pd_walk *walk, const struct pd_origin_fields *origin)
{
	size_t next = 0;

	pd_walk_list(walk, "trcconfigr",
		     pd_walk_length(walk, "trcconfigr", 4, origin->repaired_count)) {
		struct pd_repaired_register repaired = { 0 };

		if (next < origin->repaired_count)
			repaired = origin->repaired[next++];
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_u64(walk, "cpu", &repaired.cpu);
		pd_walk_hex(walk, "recorded", &repaired.recorded);
		pd_walk_end(walk);
		pd_walk_yield(walk, &repaired);
	}
}

static void describe_origin(struct pd_walk *walk, struct pd_feature_fields *fields)
{
	struct pd_origin_fields *origin = &fields->origin;

	pd_walk_begin(walk, PD_ITEM_GROUP, "origin");
	if (pd_is_known_origin_version(pd_walk_u32(walk, "version", &origin->version))) {
		pd_walk_string(walk, "byte_order", &origin->byte_order);
		pd_walk_u64(walk, "date_ns", &origin->date);
		pd_walk_u64(walk, "first_sample_time", &origin->first_sample_time);
		pd_walk_string(walk, "damage", &origin->damage);
		describe_repaired_registers(walk, origin);
	}
	pd_walk_end(walk);
}

const struct pd_feature_layout *pd_feature_layout(u32 id)
{
	static const struct pd_feature_layout layouts[] = {
		[PD_FEATURE_TRACING_DATA] = { "tracing_data", NULL },
		[PD_FEATURE_BUILD_ID] = { "build_id", describe_build_ids },
		[PD_FEATURE_HOSTNAME] = { "hostname", describe_hostname },
		[PD_FEATURE_OSRELEASE] = { "osrelease", describe_osrelease },
		[PD_FEATURE_VERSION] = { "version", describe_version },
		[PD_FEATURE_ARCH] = { "arch", describe_arch },
		[PD_FEATURE_NRCPUS] = { "nrcpus", describe_nrcpus },
		[PD_FEATURE_CPUDESC] = { "cpudesc", describe_cpudesc },
		[PD_FEATURE_CPUID] = { "cpuid", describe_cpuid },
		[PD_FEATURE_TOTAL_MEM] = { "total_mem", describe_total_mem },
		[PD_FEATURE_CMDLINE] = { "cmdline", describe_cmdline },
		[PD_FEATURE_EVENT_DESC] = { "event_desc", describe_event_desc },
		[PD_FEATURE_CPU_TOPOLOGY] = { "cpu_topology", describe_cpu_topology },
		[PD_FEATURE_NUMA_TOPOLOGY] = { "numa_topology", describe_numa_topology },
		[PD_FEATURE_BRANCH_STACK] = { "branch_stack", NULL },
		[PD_FEATURE_PMU_MAPPINGS] = { "pmu_mappings", describe_pmu_mappings },
		[PD_FEATURE_GROUP_DESC] = { "group_desc", describe_group_desc },
		[PD_FEATURE_AUXTRACE] = { "auxtrace", describe_auxtrace_index },
		[PD_FEATURE_STAT] = { "stat", NULL },
		[PD_FEATURE_CACHE] = { "cache", describe_cache },
		[PD_FEATURE_SAMPLE_TIME] = { "sample_time", describe_sample_time },
		[PD_FEATURE_MEM_TOPOLOGY] = { "mem_topology", describe_mem_topology },
		[PD_FEATURE_CLOCKID] = { "clockid", describe_clockid },
		[PD_FEATURE_DIR_FORMAT] = { "dir_format", describe_dir_format },
		[PD_FEATURE_BPF_PROG_INFO] = { "bpf_prog_info", NULL },
		[PD_FEATURE_BPF_BTF] = { "bpf_btf", NULL },
		[PD_FEATURE_COMPRESSED] = { "compressed", describe_compressed },
		[PD_FEATURE_CPU_PMU_CAPS] = { "cpu_pmu_caps", describe_cpu_pmu_caps },
		[PD_FEATURE_CLOCK_DATA] = { "clock_data", describe_clock_data },
		[PD_FEATURE_HYBRID_TOPOLOGY] = { "hybrid_topology", describe_hybrid_topology },
		[PD_FEATURE_PMU_CAPS] = { "pmu_caps", describe_pmu_caps },
		[PD_FEATURE_CPU_DOMAIN_INFO] = { "cpu_domain_info", NULL },
		[PD_FEATURE_E_MACHINE] = { "e_machine", describe_e_machine },
		[PD_FEATURE_CLN_SIZE] = { "cln_size", describe_cln_size },
		[PD_FEATURE_MEMORY_RANGES] = { "memory_ranges", NULL },
		[PD_FEATURE_BOOT_ID] = { "boot_id", NULL },
		[PD_FEATURE_SIMPLEPERF_FILE] = { "simpleperf_file", NULL },
		[PD_FEATURE_SIMPLEPERF_META_INFO] = { "simpleperf_meta_info", describe_meta_info },
		[PD_FEATURE_SIMPLEPERF_DEBUG_UNWIND] = { "simpleperf_debug_unwind", NULL },
		[PD_FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILE] = { "simpleperf_debug_unwind_file",
							      NULL },
		[PD_FEATURE_SIMPLEPERF_FILE2] = { "simpleperf_file2", NULL },
		[PD_FEATURE_SIMPLEPERF_ETM_BRANCH_LIST] = { "simpleperf_etm_branch_list", NULL },
		[PD_FEATURE_SIMPLEPERF_INIT_MAP] = { "simpleperf_init_map", NULL },
		[PD_FEATURE_PDCONV_ORIGIN] = { "pdconv_origin", describe_origin },
		[PD_FEATURE_PDCONV_SYMBOLS] = { "pdconv_symbols", NULL },
	};

	return id < PD_COUNT(layouts) && layouts[id].name ? &layouts[id] : NULL;
}

void pd_describe_feature(struct pd_walk *walk, u32 id, struct pd_feature_fields *fields)
{
	const struct pd_feature_layout *layout = pd_feature_layout(id);

	if (layout && layout->describe)
		layout->describe(walk, fields);
	pd_walk_span(walk, PD_ITEM_REST, "extra", 0, &fields->extra);
}
