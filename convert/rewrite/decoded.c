#include "convert/rewrite/decoded.h"

#include "convert/rewrite/sample_edit.h"
#include "format/base/varint.h"
#include "format/layout/container.h"

/* The kernel numbers events from 1, one after the other. */
#define FIRST_MADE_UP_ID PD_BIT(40)

u64 pd_identifier_of(struct pd_normal_form *form, const struct pd_event *event)
{
	const struct pd_header *header = &form->capture->header;
	u64 id = FIRST_MADE_UP_ID + event->index;

	if (event->ids.count && pd_header_event(header, event->ids.items[0]) == event)
		return event->ids.items[0];
	while (pd_header_event(header, id))
		id += PD_MAX_EVENTS;
	return id;
}

/* It is a sample's first word, and the last of any other record. */
bool pd_add_identifier(struct pd_normal_form *form, struct pd_record *record,
		       const struct pd_event *event, struct pd_buffer *body)
{
	struct pd_job *job = form->capture->job;
	bool is_sample = record->type == PD_RECORD_SAMPLE;

	if ((event->attr.sample_type & PD_SAMPLE_IDENTIFIER) ||
	    (!is_sample && !(event->attr.flags & PD_ATTR_SAMPLE_ID_ALL)))
		return true;
	u64 id = pd_identifier_of(form, event);

	body->count = 0;
	if (is_sample)
		pd_append_number(body, sizeof(id), id, record->order, job);
	pd_buffer_append(body, record->body, job);
	if (!is_sample)
		pd_append_number(body, sizeof(id), id, record->order, job);
	record->body = pd_buffer_span(body);
	return !pd_failed(job);
}

struct encoder {
	struct pd_buffer *body;
	struct pd_job *job;
	u64 sample_type;
};

static void put(const struct encoder *encoder, u64 field, u64 word)
{
	if (encoder->sample_type & field)
		pd_append_number(encoder->body, sizeof(word), word, PD_LITTLE, encoder->job);
}

static void put_branches(const struct encoder *encoder, const struct pd_sample_details *details)
{
	put(encoder, PD_SAMPLE_BRANCH_STACK, details->branch_count);
	for (size_t i = 0; i < details->branch_count; i++) {
		const struct pd_raw_branch *branch = &details->branches[i].raw;

		put(encoder, PD_SAMPLE_BRANCH_STACK, branch->from);
		put(encoder, PD_SAMPLE_BRANCH_STACK, branch->to);
		put(encoder, PD_SAMPLE_BRANCH_STACK,
		    (u64)branch->type << 20 | (u64)branch->predicted << 1 | branch->mispredicted);
	}
}

bool pd_encode_decoded_sample(struct pd_normal_form *form, const struct pd_sample *sample,
			      struct pd_record *record, struct pd_buffer *body)
{
	const struct pd_sample_details *details = sample->details;
	const struct encoder encoder = { .body = body,
					 .job = form->capture->job,
					 .sample_type = sample->event->attr.sample_type |
							PD_SAMPLE_IDENTIFIER };

	body->count = 0;
	put(&encoder, PD_SAMPLE_IDENTIFIER, pd_identifier_of(form, sample->event));
	put(&encoder, PD_SAMPLE_IP, sample->frame.ip);
	put(&encoder, PD_SAMPLE_TID, (u32)sample->id.pid | (u64)(u32)sample->id.tid << 32);
	put(&encoder, PD_SAMPLE_TIME, sample->id.time);
	put(&encoder, PD_SAMPLE_ADDR, details->addr);
	put(&encoder, PD_SAMPLE_CPU, (u32)sample->id.cpu);
	put(&encoder, PD_SAMPLE_PERIOD, sample->period);
	if (encoder.sample_type & PD_SAMPLE_CALLCHAIN)
		pd_append_callchain(body, sample, PD_MAX_BODY_SIZE, PD_LITTLE, form->capture);
	put_branches(&encoder, details);
	put(&encoder, PD_SAMPLE_WEIGHT_STRUCT,
	    details->weight | (u64)details->ins_lat << 32 | (u64)details->weight3 << 48);
	put(&encoder, PD_SAMPLE_DATA_SRC, details->recorded_data_src);
	put(&encoder, PD_SAMPLE_PHYS_ADDR, details->phys_addr);
	*record = (struct pd_record){
		.type = PD_RECORD_SAMPLE,
		.misc = sample->frame.cpumode,
		.order = PD_LITTLE,
		.body = pd_buffer_span(body),
		.time = encoder.sample_type & PD_SAMPLE_TIME ? sample->id.time : PD_NO_TIME,
		.offset = PD_NO_OFFSET,
	};
	return !pd_failed(encoder.job);
}
