#include "convert/resolve/dynamic_fields.h"

#include "arch/arch.h"

static bool name_registers(struct pd_capture *capture, struct pd_event *event,
			   enum pd_dynamic_group group, u64 mask)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	for (unsigned number = 0; number < 64; number++) {
		if (!(mask & PD_BIT(number)))
			continue;
		struct pd_span known = pd_register_name(arch, number);
		const struct pd_name *name =
			known.size ? pd_intern(capture->job, known)
				   : pd_intern_format(capture->job, "reg%u", number);

		if (!name || !pd_push(&event->dynamic_names[group], name, capture->job))
			return false;
	}
	return true;
}

bool pd_name_dynamic_fields(struct pd_dynamic_fields *dynamic, struct pd_event *event)
{
	const struct pd_attr *attr = &event->attr;

	return pd_tracepoints_add_event(&dynamic->tracepoints, event, dynamic->capture) &&
	       name_registers(dynamic->capture, event, PD_USER_REGISTERS,
			      attr->sample_type & PD_SAMPLE_REGS_USER ? attr->sample_regs_user
								      : 0) &&
	       name_registers(dynamic->capture, event, PD_INTERRUPT_REGISTERS,
			      attr->sample_type & PD_SAMPLE_REGS_INTR ? attr->sample_regs_intr : 0);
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

void pd_resolve_dynamic_fields(struct pd_dynamic_fields *dynamic, const struct pd_resolving *work,
			       struct pd_sample_details *details)
{
	const struct pd_value **values = details->dynamic_values;

	values[PD_TRACEPOINT_FIELDS] =
		pd_tracepoints_decode(&dynamic->tracepoints, work->sample->sampled_event,
				      details->raw, work->batch, dynamic->capture);
	values[PD_USER_REGISTERS] = register_values(&work->raw->regs_user, work->batch);
	values[PD_INTERRUPT_REGISTERS] = register_values(&work->raw->regs_intr, work->batch);
}

void pd_dynamic_fields_free(struct pd_dynamic_fields *dynamic)
{
	pd_tracepoints_free(&dynamic->tracepoints);
}
