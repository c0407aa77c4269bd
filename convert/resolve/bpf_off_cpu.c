#include "convert/resolve/bpf_off_cpu.h"

bool pd_unpack_off_cpu(struct pd_raw_sample *sample, enum pd_order order)
{
	struct pd_cursor cursor = pd_cursor_over(sample->raw, order);

	sample->id.pid = (s32)pd_take_u32(&cursor);
	sample->id.tid = (s32)pd_take_u32(&cursor);
	sample->period = pd_take_u64(&cursor);
	sample->callchain = pd_take_words(&cursor, pd_take_u64(&cursor));
	sample->cgroup = pd_cursor_left(&cursor) >= sizeof(u64) ? pd_take_u64(&cursor) : 0;
	/* The first entry marks user mode. */
	sample->ip = sample->callchain.count > 1 ? pd_word(sample->callchain, 1) : 0;
	sample->raw = (struct pd_span){ 0 };
	return !cursor.overrun;
}
