#include "format/layout/binary.h"
#include "format/layout/leading_fields.h"
#include "format/layout/sample.h"

static u64 take_word_if(struct pd_cursor *cursor, u64 recorded)
{
	return recorded ? pd_take_u64(cursor) : 0;
}

/* Takes @count items of @width words. */
static struct pd_words take_word_groups(struct pd_cursor *cursor, u64 count, size_t width)
{
	return pd_take_words(cursor, PD_MIN(count, UINT32_MAX) * width);
}

/* A lone counter has its times between its value and its id; a group has them up front. */
static size_t words_per_counter(u64 format)
{
	u64 times = format & PD_READ_GROUP ? 0 : PD_READ_TIME_ENABLED | PD_READ_TIME_RUNNING;

	return 1 + pd_count_bits(format & (times | PD_READ_ID | PD_READ_LOST));
}

static void decode_counters(struct pd_cursor *cursor, u64 format, struct pd_counters *counters)
{
	struct pd_cursor start = *cursor;
	u64 first_word = pd_take_u64(cursor);

	counters->time_enabled = take_word_if(cursor, format & PD_READ_TIME_ENABLED);
	counters->time_running = take_word_if(cursor, format & PD_READ_TIME_RUNNING);
	if (!(format & PD_READ_GROUP))
		*cursor = start;
	counters->words = take_word_groups(cursor, format & PD_READ_GROUP ? first_word : 1,
					   words_per_counter(format));
	counters->count = counters->words.count / words_per_counter(format);
}

struct pd_counter pd_counter_at(const struct pd_raw_sample *sample, size_t index)
{
	u64 format = sample->attr->read_format;
	struct pd_words words = sample->counters.words;
	size_t start = index * words_per_counter(format), end = start + words_per_counter(format);
	struct pd_counter counter = { .value = pd_word(words, start) };

	if (format & PD_READ_LOST)
		counter.lost = pd_word(words, --end);
	if (format & PD_READ_ID)
		counter.id = pd_word(words, --end);
	return counter;
}

static void decode_branches(struct pd_cursor *cursor, struct pd_sample_layout layout,
			    struct pd_raw_sample *sample)
{
	u64 count = pd_take_u64(cursor);

	sample->has_branch_hw_index = (layout.attr->branch_sample_type & PD_BRANCH_HW_INDEX) &&
				      (count || !layout.no_hw_index);
	sample->branch_hw_index = take_word_if(cursor, sample->has_branch_hw_index);
	sample->branches = take_word_groups(cursor, count, 3);
	sample->branch_counters = pd_take_words(cursor, layout.branch_counters ? count : 0);
}

struct pd_raw_branch pd_branch_at(const struct pd_raw_sample *sample, size_t index)
{
	u64 flags = pd_word(sample->branches, 3 * index + 2);

	if (sample->branches.order == PD_BIG)
		flags = pd_bitfields_from_big(flags, sizeof(flags), pd_branch_flags);
	return (struct pd_raw_branch){
		.from = pd_word(sample->branches, 3 * index),
		.to = pd_word(sample->branches, 3 * index + 1),
		.mispredicted = pd_bits(flags, 0, 1),
		.predicted = pd_bits(flags, 1, 1),
		.in_transaction = pd_bits(flags, 2, 1),
		.aborted = pd_bits(flags, 3, 1),
		.cycles = (u16)pd_bits(flags, 4, 16),
		.type = (u8)pd_bits(flags, 20, 4),
		.speculation = (u8)pd_bits(flags, 24, 2),
		.new_type = (u8)pd_bits(flags, 26, 4),
		.privilege = (u8)pd_bits(flags, 30, 3),
	};
}

static void skip_simd_registers(struct pd_cursor *cursor)
{
	u64 vectors = pd_take_u64(cursor), vector_words = pd_take_u64(cursor);
	u64 predicates = pd_take_u64(cursor), predicate_words = pd_take_u64(cursor);

	pd_take_words(cursor, pd_simd_words(vectors, vector_words));
	pd_take_words(cursor, pd_simd_words(predicates, predicate_words));
}

static struct pd_registers decode_registers(struct pd_cursor *cursor, u64 mask)
{
	u64 abi = pd_take_u64(cursor);
	struct pd_registers registers = { abi & ~(u64)PD_REGS_ABI_SIMD,
					  pd_take_words(cursor, abi ? pd_count_bits(mask) : 0) };

	if (abi & PD_REGS_ABI_SIMD)
		skip_simd_registers(cursor);
	/* A later abi may append data of a size that we cannot know. */
	cursor->overrun |= registers.abi > 2;
	return registers;
}

static void decode_user_stack(struct pd_cursor *cursor, struct pd_raw_sample *sample)
{
	struct pd_span stack = pd_take_bytes(cursor, pd_take_u64(cursor));
	u64 used = take_word_if(cursor, stack.size);

	sample->user_stack = (struct pd_span){ stack.data, (size_t)PD_MIN(stack.size, used) };
	sample->user_stack_room = stack.size;
}

static void decode_later_fields(struct pd_cursor *cursor, struct pd_sample_layout layout,
				struct pd_raw_sample *sample)
{
	u64 type = layout.attr->sample_type;

	if (type & PD_SAMPLE_READ)
		decode_counters(cursor, layout.attr->read_format, &sample->counters);
	if (type & PD_SAMPLE_CALLCHAIN)
		sample->callchain = pd_take_words(cursor, pd_take_u64(cursor));
	if (!(type & ~(u64)(PD_SAMPLE_LEADING_FIELDS | PD_SAMPLE_READ | PD_SAMPLE_CALLCHAIN)))
		return;
	if (type & PD_SAMPLE_RAW)
		sample->raw = pd_take_bytes(cursor, pd_take_u32(cursor));
	if (type & PD_SAMPLE_BRANCH_STACK)
		decode_branches(cursor, layout, sample);
	if (type & PD_SAMPLE_REGS_USER)
		sample->regs_user = decode_registers(cursor, layout.attr->sample_regs_user);
	if (type & PD_SAMPLE_STACK_USER)
		decode_user_stack(cursor, sample);
	sample->weight = take_word_if(cursor, type & PD_SAMPLE_ANY_WEIGHT);
	sample->data_src = take_word_if(cursor, type & PD_SAMPLE_DATA_SRC);
	sample->transaction = take_word_if(cursor, type & PD_SAMPLE_TRANSACTION);
	if (type & PD_SAMPLE_REGS_INTR)
		sample->regs_intr = decode_registers(cursor, layout.attr->sample_regs_intr);
	sample->phys_addr = take_word_if(cursor, type & PD_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_word_if(cursor, type & PD_SAMPLE_CGROUP);
	sample->data_page_size = take_word_if(cursor, type & PD_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take_word_if(cursor, type & PD_SAMPLE_CODE_PAGE_SIZE);
	if (type & PD_SAMPLE_AUX)
		sample->aux = pd_take_bytes(cursor, pd_take_u64(cursor));
}

static PD_RARE bool decode_rest(struct pd_sample_layout layout, struct pd_span rest,
				enum pd_order order, struct pd_raw_sample *sample)
{
	struct pd_cursor cursor = pd_cursor_over(rest, order);

	decode_later_fields(&cursor, layout, sample);
	if (cursor.overrun && sample->has_branch_hw_index && !sample->branches.count) {
		/* With no branch stack at all, the kernel leaves out the index too. */
		layout.no_hw_index = true;
		cursor = pd_cursor_over(rest, order);
		decode_later_fields(&cursor, layout, sample);
	}
	sample->later_size = rest.size - pd_cursor_left(&cursor);
	return !cursor.overrun;
}

static PD_RARE bool decode_first_of_event(struct pd_sample_layout layout, struct pd_span body,
					  enum pd_order order, struct pd_raw_sample *sample)
{
	*sample = (struct pd_raw_sample){ layout.attr, .leading_size = pd_sample_words_size(
							       layout.attr->sample_type &
							       PD_SAMPLE_LEADING_FIELDS) };
	return pd_sample_decode(layout, body, order, sample);
}

bool pd_sample_decode(struct pd_sample_layout layout, struct pd_span body, enum pd_order order,
		      struct pd_raw_sample *sample)
{
	u64 type = layout.attr->sample_type;

	if (sample->attr != layout.attr)
		return decode_first_of_event(layout, body, order, sample);
	if (body.size < sample->leading_size)
		return false;
	pd_decode_leading_fields(body.data, order, type, sample);
	return !(type & ~(u64)PD_SAMPLE_LEADING_FIELDS) ||
	       decode_rest(layout, pd_span_after(body, sample->leading_size), order, sample);
}

size_t pd_sample_size(struct pd_sample_layout layout, struct pd_span body, enum pd_order order)
{
	struct pd_raw_sample sample;

	return decode_first_of_event(layout, body, order, &sample)
		       ? sample.leading_size + sample.later_size
		       : SIZE_MAX;
}
