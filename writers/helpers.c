#include "writers/helpers.h"

/* A helper needs some 4 MiB. Under a limit on memory, the job's own work comes first. */
#define LIMIT_PER_HELPER (64 << 20)
/* Compressing takes three to ten times as long as formatting. */
#define HELPERS_PER_DRAFTER 6

/* With --jobs 2 the first thread drafts, or a compressor replaces the consumers' thread. */
static size_t count_helpers(const struct pd_output *output)
{
	unsigned jobs = output->jobs;
	u64 allowed = jobs > 2 ? jobs - 2 : pd_count_cores(jobs) - 1;

	return (size_t)PD_MIN(allowed, pd_memory_allowed(output->job) / LIMIT_PER_HELPER);
}

/* Those that have a core to themselves. */
static size_t count_spare(const struct pd_output *output)
{
	size_t cores = pd_count_cores(output->jobs);

	return cores > 2 ? PD_MIN(count_helpers(output), cores - 2) : 0;
}

size_t pd_take_helpers(struct pd_output *output)
{
	if (output->helpers_are_taken)
		return 0;
	output->helpers_are_taken = true;
	return count_helpers(output) - (output->compression ? pd_drafting_helpers(output) : 0);
}

size_t pd_drafting_helpers(const struct pd_output *output)
{
	if (output->compression)
		return count_spare(output) / HELPERS_PER_DRAFTER;
	return count_spare(output) - pd_may_write_behind(output);
}

/* A compressor makes better use of the first thread's idle time. */
bool pd_may_draft(const struct pd_output *output)
{
	return output->compression ? pd_drafting_helpers(output) : count_helpers(output);
}

bool pd_may_write_behind(const struct pd_output *output)
{
	return output->file.path && !output->helpers_are_taken && count_spare(output);
}
