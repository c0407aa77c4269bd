#include "readers/live/host.h"

#include "format/base/clock.h"
#include "format/layout/binary.h"
#include "readers/live/procfs.h"
#include "readers/perf/features.h"

#include <sys/utsname.h>
#include <unistd.h>

/* Features are written one after another through the same walk. */
struct builder {
	struct pd_capture *capture;
	struct pd_buffer bytes;
	struct pd_binary_sink sink;
	struct pd_walk walk;
};

static void finish_feature(struct builder *builder, u32 id)
{
	pd_take_in_feature(builder->capture, id, &builder->bytes);
}

static void add_fields(struct builder *builder, u32 id, struct pd_feature_fields fields)
{
	pd_describe_feature(&builder->walk, id, &fields);
	finish_feature(builder, id);
}

static void add_text(struct builder *builder, u32 id, const char *text)
{
	if (text)
		add_fields(builder, id, (struct pd_feature_fields){ .text = pd_span_of(text) });
}

static void add_machine(struct builder *builder, const struct pd_cpus *cpus)
{
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file processors = pd_proc_open(builder->capture->job, "/proc/cpuinfo");
	long configured = sysconf(_SC_NPROCESSORS_CONF);
	struct utsname host = { 0 };

	uname(&host);
	add_text(builder, PD_FEATURE_HOSTNAME, host.nodename);
	add_text(builder, PD_FEATURE_OSRELEASE, host.release);
	add_text(builder, PD_FEATURE_ARCH, host.machine);
	add_text(builder, PD_FEATURE_CPUDESC, pd_proc_find(&processors, "model name"));
	add_fields(builder, PD_FEATURE_NRCPUS,
		   (struct pd_feature_fields){
			   .cpus_available = (u32)PD_MAX(configured, (long)cpus->available),
			   .cpus_online = cpus->online });
}

static void add_command_line(struct builder *builder, const struct pd_texts *words)
{
	pd_walk_length(&builder->walk, "cmdline", sizeof(u32), words->count);
	pd_for_each(word, words) {
		struct pd_span text = pd_span_of(*word);

		pd_walk_string(&builder->walk, NULL, &text);
	}
	finish_feature(builder, PD_FEATURE_CMDLINE);
}

/* 0 unless the request at @index leads others. */
static u32 group_size(const struct pd_requests *requests, size_t index)
{
	u32 size = 0;

	while (index + size < requests->count && requests->items[index + size].leader == index)
		size++;
	return size > 1 ? size : 0;
}

static void add_groups(struct builder *builder, const struct pd_requests *requests)
{
	u32 count = 0;

	for (size_t i = 0; i < requests->count; i++)
		count += group_size(requests, i) != 0;
	if (!count)
		return;
	pd_walk_length(&builder->walk, "groups", sizeof(count), count);
	for (u32 i = 0; i < requests->count; i++) {
		struct pd_group_desc group = { pd_span_of("{anon_group}"), i,
					       group_size(requests, i) };

		if (!group.members)
			continue;
		pd_walk_string(&builder->walk, "name", &group.name);
		pd_walk_u32(&builder->walk, "leader", &group.leader);
		pd_walk_u32(&builder->walk, "members", &group.members);
	}
	finish_feature(builder, PD_FEATURE_GROUP_DESC);
}

bool pd_describe_host(struct pd_capture *capture, const struct pd_live_options *options,
		      const struct pd_cpus *cpus, const struct pd_requests *requests)
{
	struct builder builder = { .capture = capture, .walk.sink = &builder.sink.end };

	capture->header.file_date = pd_now(CLOCK_REALTIME);
	builder.sink = pd_binary_sink(&builder.bytes, capture->header.order, capture->job);
	add_machine(&builder, cpus);
	add_text(&builder, PD_FEATURE_VERSION, options->version);
	add_command_line(&builder, &options->command_line);
	add_groups(&builder, requests);
	if (options->branches)
		finish_feature(&builder, PD_FEATURE_BRANCH_STACK);
	return !pd_failed(capture->job);
}
