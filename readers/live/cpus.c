#include "readers/live/cpus.h"

#include "format/base/hash.h"
#include "format/base/list.h"
#include "readers/live/procfs.h"

#define ONLINE_PATH "/sys/devices/system/cpu/online"

/* Goes through a list such as "0,2,4-7". It starts zeroed but for @rest. */
struct cpu_iterator {
	const char *rest;
	u64 next, end;
	bool is_malformed;
};

static bool start_range(struct cpu_iterator *iterator, struct pd_span range)
{
	u64 last = 0;

	iterator->is_malformed = !pd_parse_range(range, &iterator->next, &last) || last > INT32_MAX;
	iterator->end = iterator->is_malformed ? iterator->next : last + 1;
	return !iterator->is_malformed;
}

/* False at the end, or where the list is malformed. */
static bool next_cpu(struct cpu_iterator *iterator, int *cpu)
{
	struct pd_span range;

	if (iterator->next == iterator->end &&
	    (!pd_list_next(&iterator->rest, false, &range) || !start_range(iterator, range)))
		return false;
	*cpu = (int)iterator->next++;
	return true;
}

static int compare_cpus(const void *first, const void *second)
{
	return PD_COMPARE(*(const int *)first, *(const int *)second);
}

static bool keep_wanted(struct pd_cpus *cpus, const char *online, const char *wanted,
			struct pd_job *job)
{
	struct cpu_iterator iterator = { .rest = wanted };
	PD_SCOPED(pd_hash_free) struct pd_hash kept = { 0 };
	size_t count = 0;

	for (int cpu; next_cpu(&iterator, &cpu);) {
		if (!bsearch(&cpu, cpus->chosen.items, cpus->online, sizeof(cpu), compare_cpus))
			return pd_fail(job, PD_BAD_USAGE,
				       "-C %s: CPU %d is not online; these are: %s", wanted, cpu,
				       online);
		if (!pd_hash_add(&kept, (u64)cpu, 0, job))
			return false;
	}
	if (iterator.is_malformed || !kept.count)
		return pd_fail(job, PD_BAD_USAGE, "-C %s: expected CPUs, such as 0,4-7", wanted);
	pd_for_each(cpu, &cpus->chosen)
		if (pd_hash_find(&kept, (u64)*cpu, 0))
			cpus->chosen.items[count++] = *cpu;
	cpus->chosen.count = count;
	return true;
}

bool pd_choose_cpus(struct pd_cpus *cpus, const char *online_path, const char *wanted,
		    struct pd_job *job)
{
	const char *path = online_path ? online_path : ONLINE_PATH;
	PD_SCOPED(pd_proc_close) struct pd_proc_file online = pd_proc_open(job, "%s", path);

	if (!online.file)
		return pd_fail_errno(job, "cannot read the list of online CPUs, %s", path);
	struct cpu_iterator iterator = { .rest = pd_proc_next_line(&online) ? online.line : "" };

	for (int cpu; next_cpu(&iterator, &cpu);)
		if (!pd_push(&cpus->chosen, cpu, job))
			return false;
	if (iterator.is_malformed || !cpus->chosen.count)
		return pd_fail(job, PD_SYSTEM_FAILURE, "%s is not a list of CPUs", path);
	cpus->online = (u32)cpus->chosen.count;
	cpus->available = (u32)cpus->chosen.items[cpus->online - 1] + 1;
	return !wanted || keep_wanted(cpus, online.line, wanted, job);
}
