#include "readers/live/requests.h"

#include "arch/arch.h"
#include "format/base/files.h"
#include "readers/live/negotiate.h"
#include "readers/live/procfs.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <time.h>

#define SWITCHES "context-switches"
#define DEFAULT_FREQUENCY 4000
#define ATTR_SIZE 80 /* all but the clock, so that old kernels take it */
#define ATTR_SIZE_WITH_CLOCK 96
#define ATTR_SIZE_WITH_REGISTERS 96
#define HARDWARE_EVENTS 10
#define SOFTWARE_EVENTS 12
#define CACHES 7
#define CACHE_OPERATIONS 3
#define MOST_PRECISE 3

struct parser {
	struct pd_requests *requests;
	struct pd_capture *capture;
	const char *text, *next;
};

static struct pd_span usual_spelling(struct pd_span name)
{
	static const char *const aliases[][2] = {
		{ "cpu-cycles", "cycles" },
		{ "branch-instructions", "branches" },
		{ "idle-cycles-frontend", "stalled-cycles-frontend" },
		{ "idle-cycles-backend", "stalled-cycles-backend" },
		{ "faults", "page-faults" },
		{ "cs", "context-switches" },
		{ "migrations", "cpu-migrations" },
	};

	for (size_t i = 0; i < PD_COUNT(aliases); i++)
		if (pd_span_is(name, aliases[i][0]))
			return pd_span_of(aliases[i][1]);
	return name;
}

static bool try_config(struct pd_capture *capture, struct pd_request *request, u32 type, u64 config)
{
	request->attr = (struct pd_attr){ .type = type, .config = config };
	const struct pd_name *name = pd_name_of_config(&request->attr, capture->job);

	return name && pd_span_is(usual_spelling(request->name), name->text);
}

/* The names are those that readers give, so that there is one table of them. */
static bool find_config(struct pd_capture *capture, struct pd_request *request)
{
	for (u64 id = 0; id < HARDWARE_EVENTS; id++)
		if (try_config(capture, request, PD_TYPE_HARDWARE, id))
			return true;
	for (u64 id = 0; id < SOFTWARE_EVENTS; id++)
		if (try_config(capture, request, PD_TYPE_SOFTWARE, id))
			return true;
	for (u64 cache = 0; cache < CACHES; cache++)
		for (u64 kind = 0; kind < 2 * CACHE_OPERATIONS; kind++)
			if (try_config(capture, request, PD_TYPE_CACHE,
				       cache | kind / 2 << 8 | kind % 2 << 16))
				return true;
	return false;
}

static void count_level(struct pd_request *request, u64 exclusion)
{
	if (!request->levels_chosen)
		request->attr.flags |= PD_ATTR_EXCLUDE_ALL;
	request->levels_chosen = true;
	request->attr.flags &= ~exclusion;
}

static bool apply_modifier(struct pd_request *request, char modifier)
{
	if (modifier == 'u' || modifier == 'k' || modifier == 'h')
		count_level(request, modifier == 'u'   ? PD_ATTR_EXCLUDE_USER
				     : modifier == 'k' ? PD_ATTR_EXCLUDE_KERNEL
						       : PD_ATTR_EXCLUDE_HV);
	else if (modifier == 'p' && pd_attr_precise_ip(&request->attr) < MOST_PRECISE)
		request->attr.flags += PD_ATTR_PRECISE_ONE;
	else if (modifier == 'P')
		request->most_precise = true;
	else if (modifier == 'S')
		request->is_read = true;
	else
		return false;
	return true;
}

static bool accept(struct parser *parser, char wanted)
{
	parser->next += strspn(parser->next, " ");
	if (*parser->next != wanted)
		return false;
	parser->next++;
	return true;
}

static struct pd_span take_word(struct parser *parser)
{
	const char *start = parser->next;

	parser->next += strcspn(start, ":,{}");
	return pd_trim(start, parser->next);
}

/* They apply to the requests from @first on. */
static bool parse_modifiers(struct parser *parser, size_t first)
{
	struct pd_span modifiers = accept(parser, ':') ? take_word(parser) : pd_span_of("");

	for (size_t i = first; i < parser->requests->count; i++)
		for (size_t at = 0; at < modifiers.size; at++)
			if (!apply_modifier(&parser->requests->items[i], (char)modifiers.data[at]))
				return pd_fail(parser->capture->job, PD_BAD_USAGE,
					       "-e %s: ':%.*s' is not made of the modifiers u, k, "
					       "h, p, P and S",
					       parser->text, PD_SPAN_ARGUMENTS(modifiers));
	return true;
}

static bool parse_event(struct parser *parser, size_t leader)
{
	struct pd_request request = { .name = take_word(parser), .leader = leader };

	if (!find_config(parser->capture, &request))
		return pd_fail(parser->capture->job, PD_BAD_USAGE,
			       "-e %s: '%.*s' is not a generic event such as cycles, instructions, "
			       "cpu-clock or page-faults; use perf record for the others",
			       parser->text, PD_SPAN_ARGUMENTS(request.name));
	return pd_push(parser->requests, request, parser->capture->job) &&
	       parse_modifiers(parser, parser->requests->count - 1);
}

static bool refuse_syntax(const struct parser *parser)
{
	return pd_fail(parser->capture->job, PD_BAD_USAGE,
		       "-e %s: expected events and groups, such as cycles,{cycles,instructions}:S",
		       parser->text);
}

static bool parse_event_or_group(struct parser *parser)
{
	size_t leader = parser->requests->count;

	if (!accept(parser, '{'))
		return parse_event(parser, leader);
	do {
		if (!parse_event(parser, leader))
			return false;
	} while (accept(parser, ','));
	return accept(parser, '}') ? parse_modifiers(parser, leader) : refuse_syntax(parser);
}

static bool parse_events(struct parser *parser)
{
	do {
		if (!parse_event_or_group(parser))
			return false;
	} while (accept(parser, ','));
	return !*parser->next || refuse_syntax(parser);
}

static bool parse_rate(char option, const char *text, u64 *rate, struct pd_job *job)
{
	return (pd_parse_unsigned(pd_span_of(text), rate) && *rate && *rate <= INT64_MAX) ||
	       pd_fail(job, PD_BAD_USAGE, "-%c %s: expected a whole number above 0", option, text);
}

/* A period or a frequency. */
static bool choose_rate(const struct pd_live_options *options, u64 *rate,
			struct pd_capture *capture)
{
	if (options->period)
		return parse_rate('c', options->period, rate, capture->job);
	u64 most = (u64)pd_kernel_setting("perf_event_max_sample_rate", INT32_MAX, capture->job);

	*rate = options->frequency ? most : DEFAULT_FREQUENCY;
	if (options->frequency && strcmp(options->frequency, "max") != 0 &&
	    !parse_rate('F', options->frequency, rate, capture->job))
		return false;
	if (*rate > most)
		pd_capture_warn(capture,
				"sampled at %" PRIu64 " Hz, not %" PRIu64
				": kernel.perf_event_max_sample_rate allows no more",
				most, *rate);
	*rate = PD_MIN(*rate, most);
	return true;
}

/* With a fixed period in the sample too, the kernel would sample every software event. */
static u64 choose_sample_type(const struct pd_live_options *options, size_t event_count)
{
	return PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_CPU |
	       (options->period ? 0 : PD_SAMPLE_PERIOD) |
	       (event_count > 1 ? PD_SAMPLE_IDENTIFIER : 0) |
	       (options->callchains || options->off_cpu ? PD_SAMPLE_CALLCHAIN : 0) |
	       (options->data_addresses ? PD_SAMPLE_ADDR | PD_SAMPLE_DATA_SRC : 0) |
	       (options->weights ? PD_SAMPLE_WEIGHT : 0);
}

/* AArch64's kernel leaves a leaf's caller out of the chain. It is in the link register. */
static void ask_for_link_register(struct pd_attr *attr)
{
	struct utsname host;
	const struct pd_arch *arch = uname(&host) ? NULL : pd_arch_of_uname(host.machine);

	if (!pd_records_link_register(arch) ||
	    arch->unwinding->recorded_link != PD_LINK_BESIDE_CHAIN)
		return;
	attr->size = ATTR_SIZE_WITH_REGISTERS;
	attr->sample_type |= PD_SAMPLE_REGS_USER;
	attr->sample_regs_user = PD_BIT(arch->unwinding->link);
}

static void configure(struct pd_requests *requests, size_t index,
		      const struct pd_live_options *options, u64 rate)
{
	struct pd_request *request = &requests->items[index];
	struct pd_attr *attr = &request->attr;
	bool leads = request->leader == index, is_read = requests->items[request->leader].is_read;

	attr->size = ATTR_SIZE;
	attr->sample_type = choose_sample_type(options, requests->count);
	attr->flags |= PD_ATTR_SAMPLE_ID_ALL | PD_ATTR_INHERIT | PD_ATTR_EXCLUDE_GUEST;
	attr->read_format = PD_READ_ID | PD_READ_LOST | (is_read ? PD_READ_GROUP : 0);
	if (request->most_precise)
		attr->flags |= MOST_PRECISE * PD_ATTR_PRECISE_ONE;
	if (is_read)
		attr->sample_type |= PD_SAMPLE_READ;
	if (leads)
		attr->flags |= PD_ATTR_DISABLED |
			       (pd_records_only_command(options) ? PD_ATTR_ENABLE_ON_EXEC : 0);
	if (!leads && is_read)
		return;
	if (options->callchains)
		ask_for_link_register(attr);
	attr->sample_period = rate;
	attr->flags |= options->period ? 0 : PD_ATTR_FREQ;
	attr->sample_type |= options->branches ? PD_SAMPLE_BRANCH_STACK : 0;
	attr->branch_sample_type = options->branches ? PD_BRANCH_ANY : 0;
}

/* JIT runtimes time their jitdumps by this clock. Linux offers it from 4.1 on. */
static void use_monotonic_clock(struct pd_requests *requests, struct pd_job *job)
{
	struct pd_attr probe = { .type = PD_TYPE_SOFTWARE,
				 .size = ATTR_SIZE_WITH_CLOCK,
				 .flags = PD_ATTR_DISABLED | PD_ATTR_EXCLUDE_KERNEL |
					  PD_ATTR_USE_CLOCKID,
				 .clockid = CLOCK_MONOTONIC };
	PD_AUTO_CLOSE int fd = pd_open_event(&probe, PD_OWN_PLACE, -1, job);

	if (fd < 0)
		return;
	for (size_t i = 0; i < requests->count; i++) {
		struct pd_attr *attr = &requests->items[i].attr;

		attr->size = probe.size;
		attr->flags |= PD_ATTR_USE_CLOCKID;
		attr->clockid = probe.clockid;
	}
}

/* Its samples have the stacks, and the switch records the times. */
static void sample_every_switch(struct pd_attr *attr)
{
	attr->sample_period = 1;
	attr->sample_type &= ~(u64)PD_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = 0;
	attr->flags = (attr->flags & ~(u64)PD_ATTR_FREQ) | PD_ATTR_CONTEXT_SWITCH;
}

bool pd_make_requests(struct pd_requests *requests, const struct pd_live_options *options,
		      struct pd_capture *capture)
{
	/* Data addresses come only with precise samples. */
	const char *fallback = options->data_addresses || options->weights ? "cycles:P" : "cycles";
	const char *text = options->events ? options->events : fallback;
	u64 rate;

	if (options->frequency && options->period)
		return pd_fail(capture->job, PD_BAD_USAGE,
			       "-F and -c both set the rate; pass one of them");
	if (!parse_events(&(struct parser){ requests, capture, text, text }) ||
	    (options->off_cpu &&
	     !parse_events(&(struct parser){ requests, capture, SWITCHES, SWITCHES })) ||
	    !choose_rate(options, &rate, capture))
		return false;
	for (size_t i = 0; i < requests->count; i++)
		configure(requests, i, options, rate);
	if (options->off_cpu)
		sample_every_switch(&requests->items[requests->count - 1].attr);
	use_monotonic_clock(requests, capture->job);
	/* One event reports the maps and threads for all. */
	requests->items[0].attr.flags |= PD_ATTR_MMAP | PD_ATTR_MMAP2 | PD_ATTR_BUILD_ID |
					 PD_ATTR_COMM | PD_ATTR_COMM_EXEC | PD_ATTR_TASK |
					 (options->data_addresses ? PD_ATTR_MMAP_DATA : 0);
	return !pd_failed(capture->job);
}
