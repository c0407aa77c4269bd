#include "convert/resolve/details.h"

#include "arch/arch.h"

static bool name_registers(struct pd_capture *capture, struct pd_event *event,
			   enum pd_dynamic_group group, u64 mask)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	for (unsigned number = 0; number < 64; number++) {
		if (!(mask & PD_BIT(number)))
			continue;
		struct pd_span known = pd_register_name(arch, number);
		const struct pd_name *numbered = pd_intern_format(capture->job, "reg%u", number);
		const struct pd_name *name = known.size ? pd_intern(capture->job, known) : numbered;

		if (!name || !numbered ||
		    !pd_push(&event->dynamic_names[group], name, capture->job) ||
		    !pd_push(&event->numbered_names[group], numbered, capture->job))
			return false;
	}
	return true;
}

bool pd_name_dynamic_fields(struct pd_detail_resolver *resolver, struct pd_event *event)
{
	const struct pd_attr *attr = &event->attr;

	pd_tracepoints_add_event(&resolver->tracepoints, event, resolver->capture);
	if (attr->sample_type & PD_SAMPLE_REGS_USER)
		name_registers(resolver->capture, event, PD_USER_REGISTERS, attr->sample_regs_user);
	if (attr->sample_type & PD_SAMPLE_REGS_INTR)
		name_registers(resolver->capture, event, PD_INTERRUPT_REGISTERS,
			       attr->sample_regs_intr);
	return !pd_failed(resolver->capture->job);
}

static const struct pd_value *register_values(const struct pd_registers *registers,
					      struct pd_batch *batch)
{
	size_t count = registers->values.count;
	struct pd_value *values = count ? pd_batch_alloc(batch, count * sizeof(*values)) : NULL;

	for (size_t i = 0; values && i < count; i++)
		values[i] = pd_hex(pd_word(registers->values, i));
	return values;
}

static void resolve_dynamic_fields(struct pd_detail_resolver *resolver,
				   const struct pd_resolving *work,
				   struct pd_sample_details *details)
{
	const struct pd_value **values = details->dynamic_values;

	values[PD_TRACEPOINT_FIELDS] =
		pd_tracepoints_decode(&resolver->tracepoints, work->sample->sampled_event,
				      details->raw, work->batch, resolver->capture);
	values[PD_USER_REGISTERS] = register_values(&work->raw->regs_user, work->batch);
	values[PD_INTERRUPT_REGISTERS] = register_values(&work->raw->regs_intr, work->batch);
	details->register_abis[PD_USER_REGISTERS] = (u8)work->raw->regs_user.abi;
	details->register_abis[PD_INTERRUPT_REGISTERS] = (u8)work->raw->regs_intr.abi;
}

static const struct pd_memory_access *decode_access(struct pd_detail_resolver *resolver,
						    u64 recorded)
{
	struct pd_capture *capture = resolver->capture;
	struct pd_memory_access *access = pd_hash_get(&resolver->accesses, recorded, 0);

	if (access)
		return access;
	bool is_mirrored = pd_data_src_is_mirrored(recorded, resolver->data_src_layout);

	if (is_mirrored && resolver->data_src_layout == PD_DATA_SRC_DETECT)
		pd_capture_warn(capture,
				"data_src was in the mirrored layout of old big-endian kernels, "
				"and has been normalized (--data-src-layout overrides this)");
	access = pd_arena_new(&capture->arena, struct pd_memory_access, capture->job);
	if (!access || !pd_data_src_decode(is_mirrored ? pd_data_src_unmirror(recorded) : recorded,
					   access, capture->job))
		return NULL;
	return pd_hash_put(&resolver->accesses, recorded, 0, access, capture->job) ? access : NULL;
}

static void copy_recorded(struct pd_sample_details *details, const struct pd_raw_sample *raw,
			  struct pd_batch *batch)
{
	bool is_struct = raw->attr->sample_type & PD_SAMPLE_WEIGHT_STRUCT;

	*details = (struct pd_sample_details){
		.addr = raw->addr,
		.phys_addr = raw->phys_addr,
		.data_page_size = raw->data_page_size,
		.code_page_size = raw->code_page_size,
		.transaction = raw->transaction,
		.weight = is_struct ? (u32)raw->weight : raw->weight,
		.ins_lat = is_struct ? (u16)(raw->weight >> 32) : 0,
		.weight3 = is_struct ? (u16)(raw->weight >> 48) : 0,
		.recorded_data_src = raw->data_src,
		.cgroup_id = raw->cgroup,
		.has_counter = raw->counters.count,
		.count = raw->counters.count ? pd_counter_at(raw, 0).value : 0,
		.read_format = (u8)raw->attr->read_format,
		.time_enabled = raw->counters.time_enabled,
		.time_running = raw->counters.time_running,
		.has_branch_counters = raw->branch_counters.count,
		.has_hw_index = raw->has_branch_hw_index,
		.hw_index = raw->branch_hw_index,
		.raw = pd_batch_keep(batch, raw->raw),
		.aux = pd_batch_keep(batch, raw->aux),
	};
}

void pd_resolve_details(struct pd_detail_resolver *resolver, const struct pd_resolving *work,
			unsigned parts)
{
	struct pd_sample_details *details = pd_batch_alloc(work->batch, sizeof(*details));
	struct pd_address_cache *addresses = resolver->stacks->addresses;
	u64 type = work->sample->recorded;

	if (!details)
		return;
	work->sample->details = details;
	copy_recorded(details, work->raw, work->batch);
	if (parts & PD_PART_STACK_DUMP)
		details->user_stack = pd_batch_keep(work->batch, work->raw->user_stack);
	if ((parts & PD_PART_BRANCHES) && (type & PD_SAMPLE_BRANCH_STACK))
		pd_resolve_branches(resolver->stacks, work, parts, details);
	if ((parts & PD_PART_DATA_ADDRESS) && (type & PD_SAMPLE_ADDR))
		pd_locate_data(addresses, work->thread, work->sample->frame.cpumode, details->addr,
			       &details->data);
	if (parts & PD_PART_DYNAMIC_FIELDS)
		resolve_dynamic_fields(resolver, work, details);
	if ((parts & PD_PART_TRACE_TEXT) && details->dynamic_values[PD_TRACEPOINT_FIELDS])
		pd_tracepoints_print(&resolver->tracepoints, work, addresses, details);
	if (type & PD_SAMPLE_DATA_SRC)
		details->access = decode_access(resolver, details->recorded_data_src);
	if (type & PD_SAMPLE_CGROUP)
		details->cgroup = pd_hash_get(&addresses->machine->cgroups, details->cgroup_id, 0);
}

void pd_detail_resolver_free(struct pd_detail_resolver *resolver)
{
	pd_tracepoints_free(&resolver->tracepoints);
	pd_hash_free(&resolver->accesses);
}
