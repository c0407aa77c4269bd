#include "analyze/report/counts.h"

#include "format/base/index.h"

enum {
	SETTING_AGGREGATION,
	SETTING_INTERVAL,
	SETTING_SCALE
};
enum {
	AGGREGATE_NONE
};
enum {
	ROUND_INTERVAL
};

static void take_setting(void *context, const void *element)
{
	struct pd_counts *counts = context;
	const struct pd_pair *setting = element;

	if (setting->key == SETTING_AGGREGATION && setting->value == AGGREGATE_NONE)
		counts->recorded_keys = "cpu";
	if (setting->key == SETTING_SCALE)
		counts->is_unscaled = !setting->value;
}

static void take_thread(void *context, const void *element)
{
	struct pd_counts *counts = context;
	const struct pd_named_id *named = element;
	struct pd_span name = pd_span_before_nul(named->name);
	struct pd_counted_thread thread = { (s32)named->id,
					    name.size ? pd_intern(counts->capture->job, name)
						      : NULL };

	(void)pd_push(&counts->threads, thread, counts->capture->job);
}

static const struct pd_counted_thread *thread_of(const struct pd_counts *counts,
						 const struct pd_stat *stat)
{
	return stat->thread < counts->threads.count && counts->threads.items[stat->thread].tid >= 0
		       ? &counts->threads.items[stat->thread]
		       : NULL;
}

struct pd_stat *pd_stat_of_counter(struct pd_hash *stats, const struct pd_stat *like,
				   struct pd_counts *counts)
{
	return pd_find_or_alloc(stats, like->id, (u64)(u32)like->cpu << 32 | like->thread,
				&counts->arena, sizeof(struct pd_stat), counts->capture->job);
}

/* Readings only ever add up, so a fall means that the counter started again. */
static bool take_reading(struct pd_counts *counts, const struct pd_stat *stat)
{
	struct pd_stat *last = pd_stat_of_counter(&counts->readings, stat, counts);

	if (!last)
		return false;
	struct pd_count count = { *stat, PD_NO_TIME };

	if (stat->value >= last->value && stat->enabled >= last->enabled &&
	    stat->running >= last->running) {
		count.rise.value -= last->value;
		count.rise.enabled -= last->enabled;
		count.rise.running -= last->running;
	}
	*last = *stat;
	counts->recorded |= (stat->cpu >= 0 ? PD_SAMPLE_CPU : 0) |
			    (thread_of(counts, stat) ? PD_SAMPLE_TID : 0);
	return pd_push(&counts->all, count, counts->capture->job);
}

static void end_round(struct pd_counts *counts, u64 kind, u64 elapsed)
{
	while (counts->first_of_round < counts->all.count)
		counts->all.items[counts->first_of_round++].elapsed = elapsed;
	counts->recorded |= kind == ROUND_INTERVAL ? PD_SAMPLE_TIME : 0;
	counts->elapsed = elapsed;
}

bool pd_counts_take(struct pd_counts *counts, const struct pd_record *record)
{
	struct pd_record_fields fields;

	if (record->opaque)
		return true;
	if (record->type == PD_RECORD_STAT_CONFIG)
		pd_record_decode_list(record, &fields, take_setting, counts);
	else if (record->type == PD_RECORD_THREAD_MAP && !counts->threads.count)
		pd_record_decode_list(record, &fields, take_thread, counts);
	else if (record->type == PD_RECORD_STAT && !pd_record_decode(record, &fields))
		take_reading(counts, &fields.stat);
	else if (record->type == PD_RECORD_STAT_ROUND && !pd_record_decode(record, &fields))
		end_round(counts, fields.stat_round.kind, fields.stat_round.time);
	return !pd_failed(counts->capture->job);
}

void pd_counts_free(struct pd_counts *counts)
{
	pd_free(counts->all.items);
	pd_free(counts->threads.items);
	pd_hash_free(&counts->readings);
	pd_arena_free(&counts->arena);
}

/* A counter that had to take turns is taken to have kept its pace meanwhile. */
static u64 scaled(const struct pd_counts *counts, const struct pd_stat *rise)
{
	if (counts->is_unscaled || rise->running >= rise->enabled)
		return rise->value;
	if (!rise->running)
		return 0;
	double estimate = (double)rise->value * (double)rise->enabled / (double)rise->running;

	return estimate < 0x1p64 ? (u64)estimate : UINT64_MAX;
}

struct pd_sample pd_count_as_sample(const struct pd_counts *counts, const struct pd_count *count,
				    struct pd_sample_details *details)
{
	const struct pd_stat *rise = &count->rise;
	const struct pd_counted_thread *thread = thread_of(counts, rise);
	s32 tid = thread ? thread->tid : -1;
	struct pd_event *event = pd_header_event(&counts->capture->header, rise->id);

	*details = (struct pd_sample_details){ .count = rise->value,
					       .time_enabled = rise->enabled,
					       .time_running = rise->running };
	return (struct pd_sample){
		.id = { .pid = tid, .tid = tid, .cpu = rise->cpu, .time = count->elapsed },
		.elapsed = count->elapsed,
		.sampled_event = event,
		.recorded = PD_SAMPLE_PERIOD | (rise->cpu >= 0 ? PD_SAMPLE_CPU : 0) |
			    (thread ? PD_SAMPLE_TID : 0) |
			    (count->elapsed != PD_NO_TIME ? PD_SAMPLE_TIME : 0),
		.event = event,
		.period = scaled(counts, rise),
		.details = details,
		.comm = thread ? thread->comm : NULL,
	};
}

/* After the last interval perf reads the counters once more, but does not show that. */
static bool is_afterthought(const struct pd_counts *counts, const struct pd_count *count)
{
	return count->elapsed == PD_NO_TIME && counts->first_of_round &&
	       (!pd_capture_is_partial(counts->capture) || !count->rise.enabled);
}

bool pd_counts_replay(struct pd_counts *counts, const struct pd_filter_options *options,
		      struct pd_consumer *consumer)
{
	struct pd_capture *capture = counts->capture;
	PD_SCOPED(pd_filter_free) struct pd_filter filter = { 0 };
	bool has_passed = false;

	if (!pd_filter_init(&filter, capture, options) || !pd_filter_match_events(&filter))
		return false;
	pd_for_each(count, &counts->all) {
		struct pd_sample_details details;
		struct pd_sample sample = pd_count_as_sample(counts, count, &details);

		if (!sample.event) {
			pd_capture_damage(capture, PD_NO_OFFSET,
					  "skipped counts whose id belongs to no event");
		} else if (!is_afterthought(counts, count) && pd_filter_passes(&filter, &sample) &&
			   pd_filter_passes_event(&filter, sample.event)) {
			has_passed = true;
			if (!consumer->samples(consumer, &sample, 1))
				return false;
		}
	}
	if (filter.count && !has_passed)
		pd_capture_warn(capture, "none of its counts passed the filters");
	return !pd_failed(capture->job);
}
