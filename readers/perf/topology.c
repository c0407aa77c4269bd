#include "readers/perf/features.h"

#include "arch/arch.h"

#define USUAL_LINE_SIZE 64

struct finder {
	struct pd_walk_end sink;
	const char *name;
	struct pd_numbers *found;
	struct pd_job *job;
};

static void visit(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct finder *finder = (struct finder *)self;

	if (item->name && !strcmp(item->name, finder->name))
		(void)pd_push(finder->found, item->number, finder->job);
}

/* Appends every field of that name. */
static void find_in_feature(const struct pd_capture *capture, u32 id, const char *name,
			    struct pd_numbers *found)
{
	const struct pd_feature *feature = pd_header_feature(&capture->header, id);
	struct finder finder = {
		.sink = { visit }, .name = name, .found = found, .job = capture->job
	};
	struct pd_feature_fields fields;

	if (feature && !feature->opaque)
		pd_header_walk_feature(&capture->header, feature,
				       &(struct pd_walk){ .sink = &finder.sink }, &fields);
}

static u64 line_size_of(const struct pd_capture *capture)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);
	struct pd_numbers sizes = { 0 };
	u64 size = 0;

	find_in_feature(capture, PD_FEATURE_CLN_SIZE, "cacheline-size", &sizes);
	find_in_feature(capture, PD_FEATURE_CACHE, "line_size", &sizes);
	for (size_t i = 0; i < sizes.count && !size; i++)
		size = pd_count_bits(sizes.items[i]) == 1 ? sizes.items[i] : 0;
	pd_free(sizes.items);
	if (!size && arch)
		size = arch->cache_line_size;
	return size ? size : USUAL_LINE_SIZE;
}

void pd_take_in_topology(struct pd_capture *capture)
{
	capture->header.cache_line_size = line_size_of(capture);
	find_in_feature(capture, PD_FEATURE_CPU_TOPOLOGY, "socket", &capture->header.sockets);
}
