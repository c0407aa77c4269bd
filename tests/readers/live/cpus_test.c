/* The recorder on lists of online CPUs that this machine does not have. */
#include "format/base/files.h"
#include "readers/live/cpus.h"
#include "readers/live/live.h"

#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#define PAGES 50
#define GONE_CPU 100000

struct injected {
	int fd;
	char path[32];
};

static struct injected inject(const char *list)
{
	struct injected file = { .fd = memfd_create("online", 0) };

	assert_true(pd_write_all(file.fd, pd_span_of(list)));
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static void expect_choice(const char *wanted, const int *expected, size_t count)
{
	struct injected online = inject("0,2,4,6,4094-4095\n");
	struct pd_job job = { 0 };
	struct pd_cpus cpus = { 0 };

	assert_int_equal(pd_choose_cpus(&cpus, online.path, wanted, &job), expected != NULL);
	if (expected) {
		assert_int_equal(cpus.chosen.count, count);
		assert_memory_equal(cpus.chosen.items, expected, count * sizeof(int));
		assert_int_equal(cpus.online, 6);
		assert_int_equal(cpus.available, 4096);
	}
	pd_free(cpus.chosen.items);
	close(online.fd);
}

static void sparse_cpus_are_chosen_by_number(void **state)
{
	expect_choice(NULL, (int[]){ 0, 2, 4, 6, 4094, 4095 }, 6);
	expect_choice("4095, 6,2,6", (int[]){ 2, 6, 4095 }, 3);
	expect_choice("0-2", NULL, 0);
	expect_choice("6-4", NULL, 0);
	expect_choice("2,x", NULL, 0);
}

static bool is_over(void *over)
{
	return __atomic_load_n((int *)over, __ATOMIC_ACQUIRE);
}

static void fault_pages(u8 *pages, size_t page_size)
{
	madvise(pages, PAGES * page_size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++)
		((volatile u8 *)pages)[i * page_size] = 1;
}

static size_t count_faults(struct pd_source *source, int cpu, const u8 *pages, size_t size)
{
	struct pd_raw_sample sample = { 0 };
	size_t count = 0;

	for (struct pd_record record; source->next(source, &record);)
		count += record.type == PD_RECORD_SAMPLE &&
			 pd_sample_decode(record.event->layout, record.body, record.order,
					  &sample) &&
			 sample.id.cpu == cpu && sample.addr - (uintptr_t)pages < size;
	return count;
}

static int stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	assert_int_equal(sched_setaffinity(0, sizeof(only), &only), 0);
	return cpu;
}

static void expect_all_faults(struct pd_source *source, int cpu, int *over, u8 *pages)
{
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE), size = PAGES * page_size;

	fault_pages(pages, page_size);
	__atomic_store_n(over, 1, __ATOMIC_RELEASE);
	assert_int_equal(count_faults(source, cpu, pages, size), PAGES);
	munmap(pages, size);
}

static void a_cpu_that_has_gone_is_passed_over(void **state)
{
	struct pd_job job = { 0 };
	int cpu = stay_on_this_cpu(), over = 0;
	char list[64], pid[16];
	/* Before recording starts, or musl's malloc() might have used these addresses. */
	u8 *pages = mmap(NULL, PAGES * (size_t)sysconf(_SC_PAGESIZE), PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	snprintf(list, sizeof(list), "%d,%d,%d\n", cpu, GONE_CPU, GONE_CPU + 2);
	snprintf(pid, sizeof(pid), "%d", getpid());
	struct injected online = inject(list);
	struct pd_live_options options = { "page-faults:u", .period = "1", .data_addresses = true,
					   .pids = pid, .online_cpus_path = online.path };
	struct pd_capture *capture = pd_capture_new("test", &job);
	struct pd_source *source =
		pd_live_open(capture, &options, (struct pd_live_ending){ -1, is_over, &over });

	if (source) {
		expect_all_faults(source, cpu, &over, pages);
		assert_int_equal(capture->notes.count, 2);
		assert_non_null(strstr(capture->notes.items[0].text->text, "CPU 100000 was left"));
		assert_int_equal(capture->header.cpus_available, GONE_CPU + 3);
	}
	pd_source_close(source);
	pd_capture_free(capture);
	pd_job_free(&job);
	close(online.fd);
	if (strstr(job.message, "forbid") || strstr(job.message, "CONFIG_PERF_EVENTS")) {
		print_message("%s\n", job.message);
		skip();
	}
	assert_string_equal(job.message, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sparse_cpus_are_chosen_by_number),
		cmocka_unit_test(a_cpu_that_has_gone_is_passed_over),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
