#include "readers/symbols/symtab.h"

#include "format/base/radix.h"

#define MAX_TEXT_SIZE (1 << 28)
/* A longer gap after an unsized symbol is a hole between sections, not part of it. */
#define LONGEST_UNSIZED (16 << 20)
#define SMALLEST_PAGE 4096

bool pd_symtab_add(struct pd_symtab *symtab, struct pd_symtab_entry entry, struct pd_span name,
		   const char *suffix, struct pd_job *job)
{
	size_t suffix_size = strlen(suffix) + 1;

	if (symtab->text.count >= MAX_TEXT_SIZE)
		return pd_fail(job, PD_BAD_INPUT,
			       "a symbol table's names exceed the limit of 256 MiB");
	entry.name = symtab->text.count & (MAX_TEXT_SIZE - 1);
	u8 *room = pd_buffer_extend(&symtab->text, name.size + suffix_size, job);

	if (!room)
		return false;
	memcpy(mempcpy(room, name.data, name.size), suffix, suffix_size);
	return pd_push(&symtab->entries, entry, job);
}

/* By address, and then in the order of adding. */
static int compare_entries(const void *first_entry, const void *second_entry)
{
	const struct pd_symtab_entry *first = first_entry, *second = second_entry;

	return first->start != second->start ? PD_COMPARE(first->start, second->start)
					     : PD_COMPARE(first->name, second->name);
}

static void sort_entries(struct pd_symtab *symtab)
{
	struct pd_symtab_entry *entries = symtab->entries.items;
	size_t count = symtab->entries.count;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++)
		is_sorted &= entries[i - 1].start <= entries[i].start;
	if (is_sorted)
		return;
	/* Outside the budget, since it can do without. */
	struct pd_symtab_entry *spare = malloc(count * sizeof(*entries));

	if (!spare) {
		qsort(entries, count, sizeof(*entries), compare_entries);
		return;
	}
	pd_radix_sort(entries, spare, count, sizeof(*entries));
	free(spare);
}

/* perf's choice among aliases, so that names agree with it. */
static bool is_better_alias(const struct pd_symtab *symtab, const struct pd_symtab_entry *later,
			    const struct pd_symtab_entry *earlier)
{
	if (later->unsized || earlier->unsized)
		return earlier->unsized;
	if (later->binding != earlier->binding)
		return later->binding > earlier->binding;
	const char *later_name = pd_symtab_name(symtab, later),
		   *earlier_name = pd_symtab_name(symtab, earlier);
	int underscores = PD_COMPARE(strspn(later_name, "_"), strspn(earlier_name, "_"));

	return underscores ? underscores < 0 : strlen(later_name) > strlen(earlier_name);
}

void pd_symtab_seal(struct pd_symtab *symtab)
{
	struct pd_symtab_entry *entries = symtab->entries.items;
	size_t kept = 0;

	pd_free(symtab->slices.firsts);
	symtab->slices.firsts = NULL;
	sort_entries(symtab);
	pd_for_each(entry, &symtab->entries) {
		if (!kept || entries[kept - 1].start != entry->start)
			entries[kept++] = *entry;
		else if (is_better_alias(symtab, entry, &entries[kept - 1]))
			entries[kept - 1] = *entry;
	}
	symtab->entries.count = kept;
	for (size_t i = 0; i < kept; i++) {
		if (!entries[i].unsized)
			continue;
		u64 size =
			PD_MIN(i + 1 < kept ? entries[i + 1].start - entries[i].start : UINT64_MAX,
			       entries[i].size);

		entries[i].size = size > LONGEST_UNSIZED ? SMALLEST_PAGE : (u32)size;
	}
}

/* Divides the addresses into equal slices, about one a symbol, so that a search starts close. */
static bool index_entries(struct pd_symtab *symtab, struct pd_job *job)
{
	const struct pd_symtab_entry *entries = symtab->entries.items;
	size_t count = symtab->entries.count;
	u64 base = entries[0].start, span = entries[count - 1].start - base;
	unsigned shift = 0;

	while (span >> shift > count)
		shift++;
	symtab->slices.count = (u32)(span >> shift) + 1;
	symtab->slices.shift = shift;
	u32 *firsts = pd_alloc(symtab->slices.count + 1, sizeof(*firsts), job);

	if (!firsts)
		return false;
	for (size_t i = 0; i < count; i++)
		firsts[((entries[i].start - base) >> shift) + 1]++;
	for (size_t i = 0; i < symtab->slices.count; i++)
		firsts[i + 1] += firsts[i];
	symtab->slices.firsts = firsts;
	return true;
}

size_t pd_symtab_count_up_to(const struct pd_symtab *symtab, u64 address)
{
	const struct pd_symtab_entry *entries = symtab->entries.items;
	size_t after = 0, left = symtab->entries.count;

	if (symtab->slices.firsts && address >= entries[0].start) {
		u64 slice = PD_MIN((address - entries[0].start) >> symtab->slices.shift,
				   symtab->slices.count - 1);

		after = symtab->slices.firsts[slice];
		left = symtab->slices.firsts[slice + 1] - after;
	}
	for (; left > 1; left -= left / 2)
		after += entries[after + left / 2].start <= address ? left / 2 : 0;
	return after + (left && entries[after].start <= address);
}

const struct pd_symtab_entry *pd_symtab_entry_at(const struct pd_symtab *symtab, u64 address)
{
	const struct pd_symtab_entry *entries = symtab->entries.items;
	size_t after = pd_symtab_count_up_to(symtab, address);

	for (size_t back = 1; back <= PD_MIN(after, PD_MAX_NESTED_SYMBOLS); back++)
		if (address - entries[after - back].start < entries[after - back].size)
			return &entries[after - back];
	return NULL;
}

const struct pd_symbol *pd_symtab_find(struct pd_symtab *symtab, u64 address,
				       enum pd_name_style style, struct pd_capture *capture)
{
	if (symtab->entries.count && !symtab->slices.firsts && !index_entries(symtab, capture->job))
		return NULL;
	const struct pd_symtab_entry *entry = pd_symtab_entry_at(symtab, address);

	if (entry && !symtab->found)
		symtab->found =
			pd_alloc(symtab->entries.count, sizeof(*symtab->found), capture->job);
	if (!entry || !symtab->found)
		return NULL;
	struct pd_symbol **found = &symtab->found[entry - symtab->entries.items];

	if (*found)
		return *found;
	const char *text = pd_symtab_name(symtab, entry);
	const struct pd_name *name = pd_demangle(text, style, capture);

	*found = name ? pd_arena_new(&capture->arena, struct pd_symbol, capture->job) : NULL;
	if (*found)
		**found = (struct pd_symbol){ name, entry->start, entry->size, text };
	return *found;
}

void pd_symtab_free(struct pd_symtab *symtab)
{
	pd_free(symtab->entries.items);
	pd_free(symtab->found);
	pd_free(symtab->slices.firsts);
	pd_buffer_free(&symtab->text);
	*symtab = (struct pd_symtab){ 0 };
}
