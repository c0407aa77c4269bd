#include "readers/symbols/paged_list.h"

#include "format/base/files.h"
#include "readers/symbols/symbol_lists.h"

#include <sys/stat.h>
#include <unistd.h>

#define PAGE_BYTES 2048
#define LONGEST_LINE 640 /* the kernel's names have at most 512 bytes */
#define LARGEST_FILE (256 << 20)
#define PAGES_BEFORE_REFERENCE 128 /* per-CPU variables come first */
#define PAST_THE_KERNEL UINT64_MAX

/* The lines that start in one page, and the line after them, where the last symbol ends. */
struct page {
	u64 first_address;
	bool is_probed;
	struct pd_symtab *table; /* NULL until it is read */
};

struct pd_paged_list {
	int fd;
	struct pd_job *job;
	struct pd_symtab no_symbols;
	char text[1 + PAGE_BYTES + 2 * LONGEST_LINE + 1];
	size_t count;
	struct page pages[];
};

/* Reads some of the page into list->text, and returns where its first line starts. */
static char *read_text(struct pd_paged_list *list, size_t index, size_t size)
{
	/* The byte before the page says whether a line starts with it. */
	ssize_t got = pread(list->fd, list->text + !index, size - 1 - !index,
			    (off_t)(index ? index * PAGE_BYTES - 1 : 0));

	if (got < 0)
		pd_set_failure_errno(list->job, "cannot read the cached kallsyms");
	if (!index)
		list->text[0] = '\n';
	list->text[PD_MAX(got, 0) + !index] = 0;
	char *end = strchrnul(list->text, '\n');

	return end + (*end != 0);
}

static u64 first_address(struct pd_paged_list *list, size_t index)
{
	struct page *page = &list->pages[index];

	if (!page->is_probed) {
		const char *line = read_text(list, index, (size_t)2 * LONGEST_LINE);
		bool is_kernels = line[strcspn(line, "[\n")] == '\n';

		page->first_address = is_kernels ? strtoull(line, NULL, 16) : PAST_THE_KERNEL;
		page->is_probed = true;
	}
	return page->first_address;
}

static void read_page(struct pd_paged_list *list, size_t index, struct pd_kallsyms *into)
{
	char *line = read_text(list, index, sizeof(list->text));

	for (char *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = 0;
		pd_add_kallsyms_line(into, line, list->job);
		if (line > list->text + PAGE_BYTES)
			break;
	}
	pd_symtab_seal(into->kernel);
}

struct pd_symtab *pd_paged_list_table(struct pd_paged_list *list, u64 address)
{
	size_t index = 0;

	for (size_t after = list->count; after - index > 1;) {
		size_t middle = index + (after - index) / 2;

		if (first_address(list, middle) <= address)
			index = middle;
		else
			after = middle;
	}
	struct page *page = &list->pages[index];

	if (!page->table && (page->table = pd_new(struct pd_symtab, list->job)))
		read_page(list, index,
			  &(struct pd_kallsyms){ .kernel = page->table, .reference = "" });
	return page->table ? page->table : &list->no_symbols;
}

static u64 find_reference(struct pd_paged_list *list, const char *reference)
{
	struct pd_symtab scratch = { 0 };
	struct pd_kallsyms search = { .kernel = &scratch, .reference = reference };

	for (size_t i = 0;
	     i < PD_MIN(list->count, PAGES_BEFORE_REFERENCE) && !search.reference_address; i++) {
		read_page(list, i, &search);
		pd_symtab_free(&scratch);
	}
	return search.reference_address;
}

struct pd_paged_list *pd_paged_list_open(const char *path, const char *reference,
					 u64 *reference_address, struct pd_job *job)
{
	struct stat status;

	if (stat(path, &status) || status.st_size > LARGEST_FILE)
		return NULL;
	size_t count = (size_t)status.st_size / PAGE_BYTES + 1;
	struct pd_paged_list *list = pd_alloc(1, sizeof(*list) + count * sizeof(struct page), job);

	if (!list)
		return NULL;
	list->fd = pd_open_regular(path, job);
	list->job = job;
	list->count = list->fd < 0 ? 0 : count;
	*reference_address = find_reference(list, reference);
	if (*reference_address)
		return list;
	pd_paged_list_close(list);
	return NULL;
}

void pd_paged_list_close(struct pd_paged_list *list)
{
	if (!list)
		return;
	for (size_t i = 0; i < list->count; i++) {
		if (list->pages[i].table)
			pd_symtab_free(list->pages[i].table);
		pd_free(list->pages[i].table);
	}
	pd_close(&list->fd);
	pd_free(list);
}
