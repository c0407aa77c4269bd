#include "writers/parquet/lists.h"

#include "writers/samples/members.h"

#define ITEMS_AT_ONCE 256

/* Items of any number of rows, so that each leaf takes many at once. */
struct waiting {
	const struct pd_field *field;
	struct pd_parquet_column *leaves;
	size_t count, run_count;
	struct pd_site sites[ITEMS_AT_ONCE];
	struct run {
		u16 repetition; /* 0 for the first item of a row, and else 1 */
		u16 length;
	} runs[ITEMS_AT_ONCE];
};

static const struct pd_member *members_of(const struct pd_field *field)
{
	return field->shape == PD_SHAPE_CALLCHAIN ? pd_frame_members : pd_branch_members;
}

static size_t count_members(const struct pd_field *field)
{
	size_t count = 0;

	while (members_of(field)[count].name)
		count++;
	return count;
}

void pd_parquet_define_items(struct pd_parquet *file, const struct pd_field_ref *ref)
{
	pd_parquet_define_list(file, ref->name->text, count_members(ref->field));
	for (const struct pd_member *member = members_of(ref->field); member->name; member++)
		pd_parquet_define_member(file, member->name, member->type);
}

static void flush(struct waiting *waiting)
{
	struct pd_parquet_column *leaf = waiting->leaves;
	struct pd_value values[ITEMS_AT_ONCE];

	for (const struct pd_member *member = members_of(waiting->field);
	     member->name && waiting->count; member++, leaf++) {
		for (size_t i = 0; i < waiting->run_count; i++)
			pd_levels_add(&leaf->page.repetitions, waiting->runs[i].repetition,
				      waiting->runs[i].length, leaf->job);
		member->get(waiting->sites, waiting->count, values);
		pd_parquet_add(leaf, values, waiting->count);
	}
	waiting->count = waiting->run_count = 0;
}

static inline void add_run(struct waiting *waiting, u16 repetition, size_t length)
{
	if (!waiting->run_count || waiting->runs[waiting->run_count - 1].repetition != repetition)
		waiting->runs[waiting->run_count++] = (struct run){ .repetition = repetition };
	waiting->runs[waiting->run_count - 1].length += (u16)length;
}

/* @count of the sample's items from @first on, for which there is room. */
static inline void add_items(struct waiting *waiting, const struct pd_sample *sample, size_t first,
			     size_t count)
{
	struct pd_site *site = waiting->sites + waiting->count;

	if (waiting->field->shape == PD_SHAPE_CALLCHAIN)
		for (size_t i = first; i < first + count; i++)
			*site++ = (struct pd_site){ sample, .frame = &pd_callchain(sample)[i] };
	else
		for (size_t i = first; i < first + count; i++)
			*site++ =
				(struct pd_site){ sample, .branch = &sample->details->branches[i] };
	waiting->count += count;
	add_run(waiting, first > 0, 1);
	if (count > 1)
		add_run(waiting, 1, count - 1);
}

static void add_row(struct waiting *waiting, const struct pd_sample *sample)
{
	const struct pd_field *field = waiting->field;
	size_t length =
		field->shape == PD_SHAPE_CALLCHAIN ? sample->depth : sample->details->branch_count;

	if (!length) {
		bool has_list = pd_field_is_recorded(field, sample->recorded);

		flush(waiting);
		pd_parquet_add_no_items(waiting->leaves, field,
					has_list ? PD_PARQUET_EMPTY : PD_PARQUET_NULL, 1);
	}
	for (size_t at = 0, step; at < length; at += step) {
		step = PD_MIN(length - at, ITEMS_AT_ONCE - waiting->count);
		add_items(waiting, sample, at, step);
		if (waiting->count == ITEMS_AT_ONCE)
			flush(waiting);
	}
}

void pd_parquet_add_items(struct pd_parquet_column *leaves, const struct pd_field *field,
			  const struct pd_sample *samples, size_t count)
{
	struct waiting waiting;

	waiting.field = field;
	waiting.leaves = leaves;
	waiting.count = waiting.run_count = 0;
	for (size_t i = 0; i < count; i++)
		add_row(&waiting, &samples[i]);
	flush(&waiting);
}

void pd_parquet_add_no_items(struct pd_parquet_column *leaves, const struct pd_field *field,
			     enum pd_parquet_level level, size_t count)
{
	for (const struct pd_member *member = members_of(field); member->name; member++)
		pd_parquet_add_blanks(leaves++, level, count);
}
