#include "analyze/report/cache_line.h"

#include "arch/arch.h"

struct finder {
	struct pd_walk_end sink;
	const char *name;
	u64 number;
};

static void visit(struct pd_walk_end *self, struct pd_walk *walk, struct pd_item *item)
{
	struct finder *finder = (struct finder *)self;

	if (!finder->number && item->name && !strcmp(item->name, finder->name))
		finder->number = item->number;
}

/* The first field of that name if it is a power of two, else 0. */
static u64 size_in_feature(const struct pd_capture *capture, u32 id, const char *name)
{
	const struct pd_feature *feature = pd_capture_feature(capture, id);
	struct finder finder = { { visit }, name, 0 };
	struct pd_feature_fields fields;

	if (feature && !feature->opaque)
		pd_capture_walk_feature(capture, feature, &(struct pd_walk){ .sink = &finder.sink },
					&fields);
	return pd_count_bits(finder.number) == 1 ? finder.number : 0;
}

u64 pd_cache_line_size(const struct pd_capture *capture)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);
	u64 size = size_in_feature(capture, PD_FEATURE_CLN_SIZE, "cacheline-size");

	if (!size)
		size = size_in_feature(capture, PD_FEATURE_CACHE, "line_size");
	return size ? size : arch == &pd_arch_s390 ? 256 : arch == &pd_arch_ppc64 ? 128 : 64;
}
