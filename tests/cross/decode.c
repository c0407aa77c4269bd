/* Prints every field of a pipe-mode capture on standard input, using nothing but libc. */
#include "format/base/digits.h"
#include "format/layout/binary.h"
#include "format/layout/feature.h"
#include "format/layout/record.h"
#include "format/model/data_src.h"
#include "format/model/event.h"

#include <inttypes.h>
#include <stdio.h>

#define LARGEST_INPUT (4 << 20)

static void print_item(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	char number[PD_NUMBER_ROOM];

	*pd_put_unsigned(number, item->number) = 0;
	printf(" %s=%s", item->name ? item->name : "", number);
	for (size_t i = 0; item->kind < PD_ITEM_PRESENT && i < item->bytes.size; i++)
		printf("%02x", item->bytes.data[i]);
}

/* What the hand-tuned decoder makes of a sample. */
static void print_sample(const struct pd_record *record, struct pd_job *job)
{
	struct pd_raw_sample sample = { 0 };
	struct pd_memory_access access;

	if (!pd_sample_decode(record->event->layout, record->body, record->order, &sample) ||
	    !pd_data_src_decode(sample.data_src, &access, job))
		return;
	printf(" | %" PRId32 " %" PRIu64 " %" PRIx64 " %" PRIu64 " %s", sample.id.tid,
	       sample.id.time, sample.ip, sample.period, access.labels[PD_ACCESS_MEM]->text);
	for (size_t i = 0; i < pd_branch_count(&sample); i++)
		printf(" %d/%d", pd_branch_at(&sample, i).mispredicted,
		       pd_branch_at(&sample, i).cycles);
}

/* Every record is read as the first event's, which is the same mistake on any host. */
static void print_record(struct pd_cursor *input, struct pd_event *event, struct pd_job *job)
{
	struct pd_record record = { .type = pd_take_u32(input), .order = (u8)input->order };
	struct pd_record_fields fields = { 0 };
	struct pd_walk_end printer = { print_item };

	record.misc = (u16)pd_take(input, 2);
	record.body = pd_take_bytes(input, pd_take(input, 2) - PD_RECORD_HEADER_SIZE);
	record.event = record.type < PD_RECORD_FIRST_USER && event->layout.attr ? event : NULL;
	struct pd_binary_source source = pd_binary_source(record.body, input->order);

	printf("%" PRIu32 ":", record.type);
	pd_describe_record(&(struct pd_walk){ .source = &source.end, .sink = &printer }, &record,
			   &fields);
	if (record.type == PD_RECORD_ATTR && !event->layout.attr) {
		event->attr = fields.attr;
		pd_event_plan(event);
	} else if (record.type == PD_RECORD_FEATURE) {
		source = pd_binary_source(fields.extra, input->order);
		pd_describe_feature(&(struct pd_walk){ .source = &source.end, .sink = &printer },
				    (u32)fields.feature_id, &(struct pd_feature_fields){ 0 });
	} else if (record.type == PD_RECORD_TRACING_DATA) {
		pd_take_bytes(input, fields.tracing_data_size);
	} else if (record.type == PD_RECORD_SAMPLE && record.event) {
		print_sample(&record, job);
	}
	printf("\n");
}

int main(void)
{
	static u8 bytes[LARGEST_INPUT];
	struct pd_span capture = { bytes, fread(bytes, 1, LARGEST_INPUT, stdin) };
	struct pd_cursor input =
		pd_cursor_over(capture, pd_span_starts_with(capture, "P") ? PD_LITTLE : PD_BIG);
	struct pd_event event = { 0 };
	struct pd_job job = { 0 };

	pd_take_bytes(&input, 16);
	while (pd_cursor_left(&input))
		print_record(&input, &event, &job);
	pd_job_free(&job);
	return input.overrun;
}
