#include "convert/resolve/itrace/spec.h"

#include <ctype.h>

/* perf's. */
#define USUAL_PERIOD 100000
#define USUAL_DEPTH 16
#define USUAL_LAST_BRANCHES 64

static u64 take_number(const char **text, u64 otherwise)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return otherwise;
	u64 number = strtoull(*text, &end, 10);

	*text = end;
	return number;
}

/* As in perf, a period without a unit is in microseconds. */
static bool take_period(const char **text, struct pd_itrace_spec *spec)
{
	static const struct {
		const char *name;
		u64 nanoseconds;
	} units[] = { { "i", 0 }, { "ns", 1 }, { "us", 1000 }, { "ms", 1000000 }, { "", 1000 } };
	size_t unit = 0;

	spec->period = USUAL_PERIOD;
	spec->period_is_time = true;
	if (!isdigit((unsigned char)**text))
		return true;
	u64 count = take_number(text, 0);

	if (**text == 't')
		return false;
	while (!pd_starts_with(*text, units[unit].name))
		unit++;
	*text += strlen(units[unit].name);
	spec->period_is_time = count && units[unit].nanoseconds;
	spec->period = spec->period_is_time ? count * units[unit].nanoseconds : PD_MAX(count, 1);
	return count < PD_BIT(40);
}

static bool take_depth(const char **text, unsigned usual, unsigned *depth)
{
	u64 number = take_number(text, usual);

	*depth = (unsigned)number;
	return number && number <= PD_MAX_TRACE_DEPTH;
}

static unsigned events_of(char letter)
{
	static const struct {
		char letter;
		unsigned events;
	} letters[] = {
		{ 'i', PD_DECODED_BIT(INSTRUCTIONS) },
		{ 'y', PD_DECODED_BIT(CYCLES) },
		{ 'b', PD_DECODED_BIT(BRANCHES) },
		{ 'c', PD_DECODED_BIT(BRANCHES) },
		{ 'r', PD_DECODED_BIT(BRANCHES) },
		{ 'M', PD_DECODED_BIT(MEMORY) },
		{ 'f', PD_DECODED_BIT(L1D_ACCESS) | PD_DECODED_BIT(L1D_MISS) },
		{ 't', PD_DECODED_BIT(TLB_ACCESS) | PD_DECODED_BIT(TLB_MISS) },
		{ 'm', PD_DECODED_BIT(LLC_ACCESS) | PD_DECODED_BIT(LLC_MISS) },
		{ 'a', PD_DECODED_BIT(REMOTE_ACCESS) },
	};

	for (size_t i = 0; i < PD_COUNT(letters); i++)
		if (letters[i].letter == letter)
			return letters[i].events;
	return 0;
}

/* Returns NULL, or what was expected. */
static const char *take_letter(const char **text, struct pd_itrace_spec *spec)
{
	char letter = *(*text)++;

	spec->events |= events_of(letter);
	spec->all_branches |= letter == 'b';
	spec->calls |= letter == 'c';
	spec->returns |= letter == 'r';
	if (letter == 'i' && !take_period(text, spec))
		return "a period such as i1000i, i500ns, i10us or i1ms";
	if ((letter == 'g' && !take_depth(text, USUAL_DEPTH, &spec->callchain_depth)) ||
	    (letter == 'l' && !take_depth(text, USUAL_LAST_BRANCHES, &spec->last_branches)))
		return "a size from 1 to 1024 after g and l";
	/* 'e' asks for errors, which are always reported. */
	if (!events_of(letter) && !strchr("gle, ", letter))
		return "the letters i, b, c, r, y, g and l, or for Arm SPE also M, f, m, t and a";
	return NULL;
}

bool pd_itrace_parse(const struct pd_itrace_options *options, struct pd_itrace_spec *spec,
		     struct pd_job *job)
{
	*spec = (struct pd_itrace_spec){ 0 };
	if (options->spec && options->is_off)
		return pd_fail(job, PD_BAD_USAGE, "choose one of --itrace and --no-itrace");
	for (const char *text = options->spec; text && *text;) {
		const char *expected = take_letter(&text, spec);

		if (expected)
			return pd_fail(job, PD_BAD_USAGE, "--itrace=%s: expected %s", options->spec,
				       expected);
	}
	if (!spec->events && !spec->callchain_depth)
		spec->callchain_depth = PD_MAX_TRACE_DEPTH;
	return true;
}
