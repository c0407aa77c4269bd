#include "convert/rewrite/count_cutter.h"

#include "format/layout/binary.h"

static bool passes(struct pd_count_cutter *cutter, const struct pd_count *count)
{
	struct pd_sample_details details;
	struct pd_sample sample = pd_count_as_sample(&cutter->counts, count, &details);

	return sample.event && pd_filter_passes(&cutter->filter, &sample) &&
	       pd_filter_passes_event(&cutter->filter, sample.event);
}

static struct pd_stat *add_to_total(struct pd_count_cutter *cutter, const struct pd_stat *rise)
{
	struct pd_stat *total = pd_stat_of_counter(&cutter->totals, rise, &cutter->counts);

	if (!total)
		return NULL;
	struct pd_stat sum = *rise;

	sum.value += total->value;
	sum.enabled += total->enabled;
	sum.running += total->running;
	*total = sum;
	return total;
}

static bool pass_on(struct pd_count_cutter *cutter, const struct pd_stat *rise)
{
	struct pd_capture *capture = cutter->counts.capture;
	struct pd_binary_sink sink =
		pd_binary_sink(&cutter->body, capture->header.order, capture->job);
	struct pd_record record = { PD_RECORD_STAT, .order = (u8)capture->header.order,
				    .time = PD_NO_TIME };
	const struct pd_stat *total = add_to_total(cutter, rise);

	if (!total)
		return false;
	cutter->body.count = 0;
	pd_describe_record(&(struct pd_walk){ .sink = &sink.end }, &record,
			   &(struct pd_record_fields){ .stat = *total });
	record.body = pd_buffer_span(&cutter->body);
	return !pd_failed(capture->job) && cutter->pass_on(cutter->context, &record);
}

/* True if any count of the round was kept. */
static bool end_round(struct pd_count_cutter *cutter)
{
	struct pd_counts *counts = &cutter->counts;
	bool has_kept = false;

	if (counts->all.count && !cutter->filter.capture &&
	    !(pd_filter_init(&cutter->filter, counts->capture, cutter->options) &&
	      pd_filter_match_events(&cutter->filter)))
		return false;
	pd_for_each(count, &counts->all)
		if (passes(cutter, count))
			has_kept = pass_on(cutter, &count->rise);
	counts->all.count = counts->first_of_round = 0;
	return has_kept;
}

bool pd_cut_counts(struct pd_count_cutter *cutter, const struct pd_record *record)
{
	if (!pd_counts_take(&cutter->counts, record))
		return false;
	bool is_held_back =
		!record->opaque && (record->type == PD_RECORD_STAT ||
				    (record->type == PD_RECORD_STAT_ROUND && !end_round(cutter)));

	return is_held_back ? !pd_failed(cutter->counts.capture->job)
			    : cutter->pass_on(cutter->context, record);
}

bool pd_cut_last_counts(struct pd_count_cutter *cutter)
{
	end_round(cutter);
	return !pd_failed(cutter->counts.capture->job);
}

void pd_count_cutter_free(struct pd_count_cutter *cutter)
{
	pd_counts_free(&cutter->counts);
	pd_filter_free(&cutter->filter);
	pd_hash_free(&cutter->totals);
	pd_buffer_free(&cutter->body);
}
