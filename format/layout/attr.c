#include "format/layout/attr.h"

static const struct pd_bitfield attr_flags[] = {
	{ "disabled", 1 },
	{ "inherit", 1 },
	{ "pinned", 1 },
	{ "exclusive", 1 },
	{ "exclude_user", 1 },
	{ "exclude_kernel", 1 },
	{ "exclude_hv", 1 },
	{ "exclude_idle", 1 },
	{ "mmap", 1 },
	{ "comm", 1 },
	{ "freq", 1 },
	{ "inherit_stat", 1 },
	{ "enable_on_exec", 1 },
	{ "task", 1 },
	{ "watermark", 1 },
	{ "precise_ip", 2 },
	{ "mmap_data", 1 },
	{ "sample_id_all", 1 },
	{ "exclude_host", 1 },
	{ "exclude_guest", 1 },
	{ "exclude_callchain_kernel", 1 },
	{ "exclude_callchain_user", 1 },
	{ "mmap2", 1 },
	{ "comm_exec", 1 },
	{ "use_clockid", 1 },
	{ "context_switch", 1 },
	{ "write_backward", 1 },
	{ "namespaces", 1 },
	{ "ksymbol", 1 },
	{ "bpf_event", 1 },
	{ "aux_output", 1 },
	{ "cgroup", 1 },
	{ "text_poke", 1 },
	{ "build_id", 1 },
	{ "inherit_thread", 1 },
	{ "remove_on_exec", 1 },
	{ "sigtrap", 1 },
	{ "defer_callchain", 1 },
	{ "defer_output", 1 },
	{ NULL, 0 },
};

static const struct pd_bitfield aux_actions[] = {
	{ "aux_start_paused", 1 },
	{ "aux_pause", 1 },
	{ "aux_resume", 1 },
	{ NULL, 0 },
};

static void describe_first_version(struct pd_walk *walk, struct pd_attr *attr)
{
	pd_walk_u32(walk, "type", &attr->type);
	pd_walk_u32(walk, "size", &attr->size);
	pd_walk_hex(walk, "config", &attr->config);
	pd_walk_u64(walk, "sample_period", &attr->sample_period);
	pd_walk_hex(walk, "sample_type", &attr->sample_type);
	pd_walk_hex(walk, "read_format", &attr->read_format);
	attr->flags = pd_walk_bitfields(walk, "flags", 8, attr_flags, attr->flags);
	pd_walk_u32(walk, "wakeup_events", &attr->wakeup_events);
	pd_walk_u32(walk, "bp_type", &attr->bp_type);
	pd_walk_hex(walk, "config1", &attr->config1);
}

/* Walks the whole words that fit in @size bytes. */
static void describe_later_versions(struct pd_walk *walk, struct pd_attr *attr, u32 size)
{
	if (size >= 72)
		pd_walk_hex(walk, "config2", &attr->config2);
	if (size >= 80)
		pd_walk_hex(walk, "branch_sample_type", &attr->branch_sample_type);
	if (size >= 88)
		pd_walk_hex(walk, "sample_regs_user", &attr->sample_regs_user);
	if (size >= 96) {
		pd_walk_u32(walk, "sample_stack_user", &attr->sample_stack_user);
		pd_walk_s32(walk, "clockid", &attr->clockid);
	}
	if (size >= 104)
		pd_walk_hex(walk, "sample_regs_intr", &attr->sample_regs_intr);
	if (size >= 112) {
		pd_walk_u32(walk, "aux_watermark", &attr->aux_watermark);
		pd_walk_u16(walk, "sample_max_stack", &attr->sample_max_stack);
		pd_walk_reserved(walk, 2);
	}
	if (size >= 120) {
		pd_walk_u32(walk, "aux_sample_size", &attr->aux_sample_size);
		attr->aux_action = (u32)pd_walk_bitfields(walk, "aux_action", 4, aux_actions,
							  attr->aux_action);
	}
	if (size >= 128)
		pd_walk_hex(walk, "sig_data", &attr->sig_data);
	if (size >= 136)
		pd_walk_hex(walk, "config3", &attr->config3);
	if (size >= 144)
		pd_walk_hex(walk, "config4", &attr->config4);
}

void pd_describe_attr(struct pd_walk *walk, struct pd_attr *attr, u32 stored_size)
{
	describe_first_version(walk, attr);
	u32 size = stored_size ? stored_size : attr->size ? attr->size : PD_ATTR_SIZE_FIRST;

	if (size < PD_ATTR_SIZE_FIRST)
		pd_walk_misfit(walk, "size");
	describe_later_versions(walk, attr, size);
	if (size > PD_ATTR_SIZE_KNOWN)
		pd_walk_span(walk, PD_ITEM_BYTES, "newer_fields", size - PD_ATTR_SIZE_KNOWN,
			     &attr->newer_fields);
	else
		pd_walk_reserved(walk, size % 8);
}

u32 pd_attr_smallest_size(const struct pd_attr *attr)
{
	const struct {
		u32 size;
		bool is_needed;
	} versions[] = {
		{ 144, attr->config4 },
		{ 136, attr->config3 },
		{ 128, attr->sig_data },
		{ 120, attr->aux_sample_size || attr->aux_action },
		{ 112, attr->aux_watermark || attr->sample_max_stack },
		{ 104, attr->sample_regs_intr },
		{ 96, attr->sample_regs_user || attr->sample_stack_user || attr->clockid },
		{ 80, attr->branch_sample_type },
		{ 72, attr->config2 },
	};

	for (size_t used = attr->newer_fields.size; used; used--)
		if (attr->newer_fields.data[used - 1])
			return PD_ATTR_SIZE_KNOWN + (u32)pd_round_up(used, sizeof(u64));
	for (size_t i = 0; i < PD_COUNT(versions); i++)
		if (versions[i].is_needed)
			return versions[i].size;
	return PD_ATTR_SIZE_FIRST;
}

const char *pd_sample_type_name(unsigned bit)
{
	static const char *const names[] = {
		"ip",
		"tid",
		"time",
		"addr",
		"read",
		"callchain",
		"id",
		"cpu",
		"period",
		"stream_id",
		"raw",
		"branch_stack",
		"regs_user",
		"stack_user",
		"weight",
		"data_src",
		"identifier",
		"transaction",
		"regs_intr",
		"phys_addr",
		"aux",
		"cgroup",
		"data_page_size",
		"code_page_size",
		"weight_struct",
	};

	return bit < PD_COUNT(names) ? names[bit] : NULL;
}
