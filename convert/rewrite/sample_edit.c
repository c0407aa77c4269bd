#include "convert/rewrite/sample_edit.h"

#include "format/base/varint.h"
#include "format/layout/container.h"

#define WORD sizeof(u64)
#define BEFORE_CPU ((PD_SAMPLE_ID_FIELDS | PD_SAMPLE_IP | PD_SAMPLE_ADDR) & ~PD_SAMPLE_CPU)

struct extent {
	size_t start, end;
};

/* Where the fields lie in a body, or would lie. */
struct map {
	struct extent callchain, branch_counters, user_stack;
	size_t counters, data_src;
};

void pd_sample_editor_free(struct pd_sample_editor *editor)
{
	pd_hash_free(&editor->totals);
	pd_buffer_free(&editor->body);
	pd_buffer_free(&editor->chain);
}

static bool needs_rebasing(const struct pd_sample_editor *editor, const struct pd_event *event)
{
	return editor->form->capture->is_filtered && pd_event_samples_counters(event);
}

static struct extent extent_of(struct pd_words words, struct pd_span body)
{
	size_t start = (size_t)(words.bytes - body.data);

	return (struct extent){ start, start + words.count * WORD };
}

static struct map map_sample(const struct pd_raw_sample *raw, const struct pd_record *record)
{
	u64 type = raw->attr->sample_type;
	size_t at = pd_sample_words_size(type & (BEFORE_CPU | PD_SAMPLE_CPU | PD_SAMPLE_PERIOD));
	struct map map = { 0 };

	if (type & PD_SAMPLE_READ) {
		map.counters = extent_of(raw->counters.words, record->body).start;
		at = extent_of(raw->counters.words, record->body).end;
	}
	map.callchain.start = at;
	if (type & PD_SAMPLE_CALLCHAIN)
		at = extent_of(raw->callchain, record->body).end;
	map.callchain.end = at;
	if (type & PD_SAMPLE_RAW)
		at += sizeof(u32) + raw->raw.size;
	map.branch_counters = type & PD_SAMPLE_BRANCH_STACK
				      ? extent_of(raw->branch_counters, record->body)
				      : (struct extent){ at, at };
	at = type & PD_SAMPLE_REGS_USER ? extent_of(raw->regs_user.values, record->body).end
					: map.branch_counters.end;
	map.user_stack.start = at;
	if (type & PD_SAMPLE_STACK_USER) {
		size_t size = (size_t)pd_load_u64(record->body.data + at, record->order);

		at += WORD + (size ? size + WORD : 0);
	}
	map.user_stack.end = at;
	map.data_src = at + (type & PD_SAMPLE_ANY_WEIGHT ? WORD : 0);
	return map;
}

/* Each counter becomes the sum of the rises that were kept, so that they read back the same. */
static bool rebase(struct pd_sample_editor *editor, const struct pd_raw_sample *raw, u8 *values,
		   const struct pd_sample *samples, const struct pd_sample *end)
{
	struct pd_words words = raw->counters.words;
	u32 tid = pd_counting_thread(raw);

	for (size_t i = 0; i < raw->counters.count; i++) {
		struct pd_hash_entry *total = pd_hash_add(&editor->totals, pd_counter_at(raw, i).id,
							  tid, editor->form->capture->job);

		if (!total)
			return false;
		if (samples < end && samples->details->counter_index == i)
			total->number += samples++->period;
		pd_store(values + i * (words.count / raw->counters.count) * WORD, WORD,
			 total->number, words.order);
	}
	return true;
}

static u64 context_marker(enum pd_cpumode cpumode)
{
	static const u64 markers[PD_CPUMODE_COUNT] = {
		[PD_CPUMODE_UNKNOWN] = PD_CONTEXT_GUEST,
		[PD_CPUMODE_KERNEL] = PD_CONTEXT_KERNEL,
		[PD_CPUMODE_USER] = PD_CONTEXT_USER,
		[PD_CPUMODE_HYPERVISOR] = PD_CONTEXT_HYPERVISOR,
		[PD_CPUMODE_GUEST_KERNEL] = PD_CONTEXT_GUEST_KERNEL,
		[PD_CPUMODE_GUEST_USER] = PD_CONTEXT_GUEST_USER,
	};

	return markers[cpumode];
}

bool pd_append_callchain(struct pd_buffer *body, const struct pd_sample *sample, size_t room,
			 enum pd_order order, const struct pd_capture *capture)
{
	struct pd_job *job = capture->job;
	const struct pd_frame *previous = NULL;
	size_t start = body->count;

	pd_append_number(body, WORD, 0, order, job);
	for (size_t i = 0; sample && i < sample->depth && body->count - start + 3 * WORD <= room;
	     i++) {
		const struct pd_frame *frame = &pd_callchain(sample)[i];

		if (frame->inlined)
			continue;
		if (!previous || frame->cpumode != previous->cpumode || frame->is_exact)
			pd_append_number(body, WORD, context_marker(frame->cpumode), order, job);
		pd_append_number(body, WORD, frame->ip, order, job);
		previous = frame;
	}
	/* A marker with nothing after it says that the link register has been seen to. */
	if (previous && !sample->event->is_decoded && pd_may_mend_links(capture))
		pd_append_number(body, WORD, PD_CONTEXT_USER, order, job);
	if (pd_failed(job))
		return false;
	pd_store(body->items + start, WORD, (body->count - start) / WORD - 1, order);
	return true;
}

static bool replace(struct pd_sample_editor *editor, struct extent extent, struct pd_span bytes)
{
	struct pd_buffer *body = &editor->body;
	size_t rest = body->count - extent.end;

	if (!pd_buffer_extend(body, bytes.size, editor->form->capture->job))
		return false;
	memmove(body->items + extent.start + bytes.size, body->items + extent.end, rest);
	memcpy(body->items + extent.start, bytes.data, bytes.size);
	body->count = extent.start + bytes.size + rest;
	return true;
}

/* From the back, so that the map stays true for what is still to do. */
static bool reshape(struct pd_sample_editor *editor, const struct pd_sample *sample, struct map map,
		    const struct pd_attr *attr)
{
	const struct pd_write_options *options = editor->form->options;
	const struct pd_span nothing = pd_span_of("");

	if ((options->embed_symbols && !replace(editor, map.user_stack, nothing)) ||
	    (options->compat && !replace(editor, map.branch_counters, nothing)))
		return false;
	if (!pd_rewrites_callchains(editor->form, attr))
		return true;
	const struct pd_capture *capture = editor->form->capture;
	size_t others = editor->body.count - (map.callchain.end - map.callchain.start);

	editor->chain.count = 0;
	return pd_append_callchain(&editor->chain, sample, PD_MAX_BODY_SIZE - others,
				   capture->header.order, capture) &&
	       replace(editor, map.callchain, pd_buffer_span(&editor->chain));
}

/* The half word after the CPU, which a change of byte order would clear; NULL if it is clear. */
static const u8 *stray_padding(const struct pd_record *record)
{
	u64 type = record->event->attr.sample_type;

	if (!(type & PD_SAMPLE_CPU))
		return NULL;
	const u8 *padding =
		record->body.data + pd_sample_words_size(type & BEFORE_CPU) + sizeof(u32);

	return pd_load_u32(padding, PD_LITTLE) ? padding : NULL;
}

static bool has_mirrored_data_src(const struct pd_sample *sample)
{
	return sample && sample->details->access &&
	       sample->details->access->raw != sample->details->recorded_data_src;
}

static bool edit(struct pd_sample_editor *editor, const struct pd_record *record,
		 const struct pd_sample *samples, size_t count)
{
	const struct pd_sample *sample = count ? samples : NULL;
	struct pd_raw_sample raw = { 0 };

	editor->body.count = 0;
	if (!pd_buffer_append(&editor->body, record->body, editor->form->capture->job))
		return false;
	pd_sample_decode(record->event->layout, record->body, record->order, &raw);
	struct map map = map_sample(&raw, record);
	u8 *body = editor->body.items;

	if (stray_padding(record))
		memset(body + (stray_padding(record) - record->body.data), 0, sizeof(u32));
	if (has_mirrored_data_src(sample))
		pd_store(body + map.data_src, WORD, sample->details->access->raw, record->order);
	return (!needs_rebasing(editor, record->event) ||
		rebase(editor, &raw, body + map.counters, samples, samples + count)) &&
	       reshape(editor, sample, map, raw.attr);
}

bool pd_edit_sample(struct pd_sample_editor *editor, struct pd_record *record,
		    const struct pd_event *normal, const struct pd_sample *samples, size_t count)
{
	const struct pd_sample *sample = count ? samples : NULL;
	const struct pd_event *event = record->event;

	if (!pd_rewrites_callchains(editor->form, &event->attr) &&
	    event->layout.branch_counters == normal->layout.branch_counters &&
	    !needs_rebasing(editor, event) && !has_mirrored_data_src(sample) &&
	    !stray_padding(record))
		return true;
	if (!edit(editor, record, samples, count))
		return false;
	record->body = pd_buffer_span(&editor->body);
	return true;
}

bool pd_is_all_words(const struct pd_record *record)
{
	const u64 others = PD_SAMPLE_RAW | PD_SAMPLE_BRANCH_STACK | PD_SAMPLE_STACK_USER |
			   PD_SAMPLE_AUX | ~(u64)PD_SAMPLE_KNOWN;

	return !(record->event->attr.sample_type & others) && record->body.size % WORD == 0;
}

static void exchange_halves(u8 *word)
{
	u64 value = pd_load_u64(word, PD_HOST_ORDER);

	pd_store(word, WORD, value << 32 | value >> 32, PD_HOST_ORDER);
}

bool pd_swap_sample_words(struct pd_record *record, struct pd_buffer *swapped, struct pd_job *job)
{
	u64 type = record->event->attr.sample_type;

	swapped->count = 0;
	u8 *words = pd_buffer_extend(swapped, record->body.size, job);

	if (!words)
		return false;
	for (size_t at = 0; at < record->body.size; at += WORD)
		pd_store(words + at, WORD, pd_load_u64(record->body.data + at, PD_BIG), PD_LITTLE);
	if (type & PD_SAMPLE_TID)
		exchange_halves(words +
				pd_sample_words_size(type & (PD_SAMPLE_IDENTIFIER | PD_SAMPLE_IP)));
	if (type & PD_SAMPLE_CPU)
		exchange_halves(words + pd_sample_words_size(type & BEFORE_CPU));
	record->body.data = words;
	record->order = record->order == PD_BIG ? PD_LITTLE : PD_BIG;
	return true;
}
