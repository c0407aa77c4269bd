#include "format/layout/sample.h"

const struct pd_bitfield pd_branch_flags[] = {
	{ "mispred", 1 }, { "predicted", 1 }, { "in_tx", 1 },	 { "abort", 1 }, { "cycles", 16 },
	{ "type", 4 },	  { "spec", 2 },      { "new_type", 4 }, { "priv", 3 },	 { NULL, 0 },
};

static void describe_task_and_time(struct pd_walk *walk, u64 sample_type, struct pd_sample_id *id)
{
	if (sample_type & PD_SAMPLE_TID) {
		pd_walk_s32(walk, "pid", &id->pid);
		pd_walk_s32(walk, "tid", &id->tid);
	}
	if (sample_type & PD_SAMPLE_TIME)
		pd_walk_u64(walk, "time", &id->time);
}

static void describe_ids_and_cpu(struct pd_walk *walk, u64 sample_type, struct pd_sample_id *id)
{
	if (sample_type & PD_SAMPLE_ID)
		pd_walk_u64(walk, "id", &id->id);
	if (sample_type & PD_SAMPLE_STREAM_ID)
		pd_walk_u64(walk, "stream_id", &id->stream_id);
	if (sample_type & PD_SAMPLE_CPU) {
		pd_walk_s32(walk, "cpu", &id->cpu);
		pd_walk_reserved(walk, 4);
	}
}

void pd_describe_sample_id(struct pd_walk *walk, u64 sample_type, struct pd_sample_id *id)
{
	describe_task_and_time(walk, sample_type, id);
	describe_ids_and_cpu(walk, sample_type, id);
	if (sample_type & PD_SAMPLE_IDENTIFIER)
		pd_walk_u64(walk, "identifier", &id->id);
}

static void describe_counter_times(struct pd_walk *walk, u64 read_format)
{
	if (read_format & PD_READ_TIME_ENABLED)
		pd_walk_u64(walk, "time_enabled", NULL);
	if (read_format & PD_READ_TIME_RUNNING)
		pd_walk_u64(walk, "time_running", NULL);
}

static void describe_counter(struct pd_walk *walk, u64 read_format)
{
	pd_walk_u64(walk, "value", NULL);
	if (!(read_format & PD_READ_GROUP))
		describe_counter_times(walk, read_format);
	if (read_format & PD_READ_ID)
		pd_walk_u64(walk, "id", NULL);
	if (read_format & PD_READ_LOST)
		pd_walk_u64(walk, "lost", NULL);
}

void pd_describe_counters(struct pd_walk *walk, u64 read_format)
{
	pd_walk_begin(walk, PD_ITEM_GROUP, "read");
	if (read_format & PD_READ_GROUP) {
		u64 count = pd_walk_length(walk, "members", 8, 0);

		describe_counter_times(walk, read_format);
		pd_walk_list(walk, "members", count) {
			pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
			describe_counter(walk, read_format);
			pd_walk_end(walk);
		}
	} else {
		describe_counter(walk, read_format);
	}
	pd_walk_end(walk);
}

static u64 describe_sized_bytes(struct pd_walk *walk, const char *name, size_t length_size)
{
	u64 length = pd_walk_length(walk, name, length_size, 0);

	pd_walk_span(walk, PD_ITEM_BYTES, name, length, NULL);
	return length;
}

static void describe_branches(struct pd_walk *walk, struct pd_sample_layout layout, bool hw_index)
{
	u64 count = pd_walk_length(walk, "branches", 8, 0);

	if (hw_index && (count || pd_walk_has(walk, "hw_idx", 8)))
		pd_walk_s64(walk, "hw_idx", NULL);
	pd_walk_list(walk, "branches", count) {
		pd_walk_begin(walk, PD_ITEM_GROUP, NULL);
		pd_walk_hex(walk, "from", NULL);
		pd_walk_hex(walk, "to", NULL);
		pd_walk_bitfields(walk, "flags", 8, pd_branch_flags, 0);
		pd_walk_end(walk);
	}
	if (layout.branch_counters)
		pd_walk_numbers(walk, PD_ITEM_HEX, "branch_counters", 8, count);
}

static void describe_simd_registers(struct pd_walk *walk)
{
	u64 vectors = pd_walk_u64(walk, "nr_vectors", NULL);
	u64 vector_words = pd_walk_u64(walk, "vector_qwords", NULL);
	u64 predicates = pd_walk_u64(walk, "nr_pred", NULL);
	u64 predicate_words = pd_walk_u64(walk, "pred_qwords", NULL);

	pd_walk_numbers(walk, PD_ITEM_HEX, "vectors", 8, pd_simd_words(vectors, vector_words));
	pd_walk_numbers(walk, PD_ITEM_HEX, "predicates", 8,
			pd_simd_words(predicates, predicate_words));
}

static void describe_registers(struct pd_walk *walk, const char *name, u64 mask)
{
	pd_walk_begin(walk, PD_ITEM_GROUP, name);
	u64 abi = pd_walk_u64(walk, "abi", NULL);

	if (abi)
		pd_walk_numbers(walk, PD_ITEM_HEX, "values", 8, pd_count_bits(mask));
	if (abi & PD_REGS_ABI_SIMD)
		describe_simd_registers(walk);
	pd_walk_end(walk);
}

static void describe_word_if(struct pd_walk *walk, u64 recorded, enum pd_item_kind kind,
			     const char *name)
{
	if (recorded)
		pd_walk_number(walk, kind, name, 8, 0);
}

static void describe_arrays(struct pd_walk *walk, struct pd_sample_layout layout)
{
	const struct pd_attr *attr = layout.attr;

	if (attr->sample_type & PD_SAMPLE_READ)
		pd_describe_counters(walk, attr->read_format);
	if (attr->sample_type & PD_SAMPLE_CALLCHAIN)
		pd_walk_numbers(walk, PD_ITEM_HEX, "callchain", 8,
				pd_walk_length(walk, "callchain", 8, 0));
	if (attr->sample_type & PD_SAMPLE_RAW)
		describe_sized_bytes(walk, "raw", 4);
	if (attr->sample_type & PD_SAMPLE_BRANCH_STACK)
		describe_branches(walk, layout,
				  (attr->branch_sample_type & PD_BRANCH_HW_INDEX) &&
					  !layout.no_hw_index);
	if (attr->sample_type & PD_SAMPLE_REGS_USER)
		describe_registers(walk, "regs_user", attr->sample_regs_user);
	if ((attr->sample_type & PD_SAMPLE_STACK_USER) && describe_sized_bytes(walk, "stack", 8))
		pd_walk_u64(walk, "stack_used", NULL);
}

void pd_describe_sample(struct pd_walk *walk, struct pd_sample_layout layout)
{
	u64 type = layout.attr->sample_type;
	struct pd_sample_id id = { 0 };

	describe_word_if(walk, type & PD_SAMPLE_IDENTIFIER, PD_ITEM_UNSIGNED, "identifier");
	describe_word_if(walk, type & PD_SAMPLE_IP, PD_ITEM_HEX, "ip");
	describe_task_and_time(walk, type, &id);
	describe_word_if(walk, type & PD_SAMPLE_ADDR, PD_ITEM_HEX, "addr");
	describe_ids_and_cpu(walk, type, &id);
	describe_word_if(walk, type & PD_SAMPLE_PERIOD, PD_ITEM_UNSIGNED, "period");
	describe_arrays(walk, layout);
	describe_word_if(walk, type & PD_SAMPLE_ANY_WEIGHT, PD_ITEM_UNSIGNED, "weight");
	describe_word_if(walk, type & PD_SAMPLE_DATA_SRC, PD_ITEM_HEX, "data_src");
	describe_word_if(walk, type & PD_SAMPLE_TRANSACTION, PD_ITEM_HEX, "transaction");
	if (type & PD_SAMPLE_REGS_INTR)
		describe_registers(walk, "regs_intr", layout.attr->sample_regs_intr);
	describe_word_if(walk, type & PD_SAMPLE_PHYS_ADDR, PD_ITEM_HEX, "phys_addr");
	describe_word_if(walk, type & PD_SAMPLE_CGROUP, PD_ITEM_UNSIGNED, "cgroup");
	describe_word_if(walk, type & PD_SAMPLE_DATA_PAGE_SIZE, PD_ITEM_UNSIGNED, "data_page_size");
	describe_word_if(walk, type & PD_SAMPLE_CODE_PAGE_SIZE, PD_ITEM_UNSIGNED, "code_page_size");
	if (type & PD_SAMPLE_AUX)
		describe_sized_bytes(walk, "aux", 8);
}
