#include "convert/resolve/itrace/cycle_shares.h"

#include "convert/resolve/itrace/stream.h"
#include "format/base/index.h"

struct pd_cycle_rate {
	u64 cycles, instructions;
};

/* One count, and the blocks that it covers. */
struct interval {
	u64 cycles;
	size_t count;
	struct pd_step *blocks[PD_MOST_WAITING_STEPS];
	struct pd_cycle_rate *rates[PD_MOST_WAITING_STEPS];
	double expected_so_far[PD_MOST_WAITING_STEPS];
	bool is_mixed;
	u64 instructions;
};

static struct pd_cycle_rate *rate_of(struct pd_cycle_rates *rates, const struct pd_symbol *symbol,
				     struct pd_capture *capture)
{
	if (!rates->last || rates->last_symbol != symbol)
		rates->last = pd_find_or_alloc(&rates->by_symbol, (uintptr_t)symbol, 0,
					       &capture->arena, sizeof(*rates->last), capture->job);
	rates->last_symbol = symbol;
	return rates->last;
}

static double expected_cycles(const struct interval *interval, size_t i, double unknown_rate)
{
	const struct pd_cycle_rate *rate = interval->rates[i];

	return interval->blocks[i]->block.count *
	       (rate->cycles ? (double)rate->cycles / (double)rate->instructions : unknown_rate);
}

/* Functions that have no rate yet get what the others leave, or else the mean. */
static double rate_of_the_rest(const struct interval *interval)
{
	double left = (double)interval->cycles, instructions = 0;

	for (size_t i = 0; i < interval->count; i++) {
		left -= expected_cycles(interval, i, 0);
		instructions += interval->rates[i]->cycles ? 0 : interval->blocks[i]->block.count;
	}
	if (left > 0 && instructions > 0)
		return left / instructions;
	return (double)interval->cycles / (double)interval->instructions;
}

/* Rounding the running sum keeps the total exact. */
static void share_out(struct interval *interval)
{
	double unknown_rate = interval->is_mixed ? rate_of_the_rest(interval) : 0, all = 0;
	u64 given = 0;

	for (size_t i = 0; i < interval->count; i++) {
		all += interval->is_mixed ? expected_cycles(interval, i, unknown_rate)
					  : interval->blocks[i]->block.count;
		interval->expected_so_far[i] = all;
	}
	for (size_t i = 0; i < interval->count; i++) {
		double sum = (double)interval->cycles * interval->expected_so_far[i] / all + 0.5;
		u64 due = i + 1 < interval->count && sum < (double)interval->cycles
				  ? (u64)sum
				  : interval->cycles;

		interval->blocks[i]->block.cycles += due - given;
		given = due;
	}
}

void pd_share_cycles(struct pd_cycle_rates *rates, struct pd_address_cache *addresses,
		     const struct pd_thread *thread, struct pd_step *first)
{
	const struct pd_cached_range *range = NULL;
	struct pd_cycle_rate *rate = NULL;
	struct interval interval;

	interval.cycles = first->block.cycles;
	interval.count = interval.instructions = 0;
	interval.is_mixed = false;
	for (struct pd_step *step = first; step < first + first->block.counted_steps; step++) {
		if (step->kind != PD_STEP_BLOCK)
			continue;
		/* Most blocks lie in the same range as the one before. */
		if (!range || step->ip - range->first.ip >= range->size ||
		    step->cpumode != range->first.cpumode) {
			range = pd_range_at(addresses, thread, step->cpumode, step->ip);
			rate = rate_of(rates, range->first.symbol, addresses->machine->capture);
		}
		if (!rate)
			return;
		interval.blocks[interval.count] = step;
		interval.rates[interval.count++] = rate;
		interval.instructions += step->block.count;
		interval.is_mixed |= rate != interval.rates[0];
	}
	first->block.counted_steps = 0;
	if (interval.count && !interval.is_mixed) {
		pd_add_capped(&interval.rates[0]->cycles, interval.cycles);
		interval.rates[0]->instructions += interval.instructions;
	}
	if (interval.count > 1) {
		first->block.cycles = 0;
		share_out(&interval);
	}
}
