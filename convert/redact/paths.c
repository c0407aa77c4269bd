#include "convert/redact/paths.h"

#include "format/base/list.h"
#include "readers/lines/location.h"
#include "readers/symbols/dso_data.h"
#include "readers/symbols/stored/stored.h"

#include <inttypes.h>

/* Readers know these by their whole text, which is the same on every machine. */
static bool is_well_known(const char *path)
{
	static const char *const starts[] = { "//anon", "/dev/zero", "/tmp/perf-" };

	for (size_t i = 0; i < PD_COUNT(starts); i++)
		if (pd_starts_with(path, starts[i]) && !strchr(path + strlen(starts[i]), '/'))
			return true;
	return !strchr(path, '/');
}

/* The length of what comes before the directories: "[anon:dalvik-" has a path after it. */
static int length_of_kind(const char *path)
{
	if (pd_starts_with(path, "/memfd:"))
		return strchr(path + 1, '/') ? (int)strlen("/memfd:") : 0;
	return *path == '[' ? (int)strcspn(path, "/") : 0;
}

/* Its number among those of that name, from 1. */
static u64 count_namesake(struct pd_short_paths *paths, const struct pd_name *name)
{
	struct pd_hash_entry *namesakes =
		name ? pd_hash_add(&paths->namesakes, name->id, 0, paths->job) : NULL;

	return namesakes ? ++namesakes->number : 0;
}

/* The first @kind bytes are no part of the directories. */
static const struct pd_name *make_short(struct pd_short_paths *paths, const char *path, int kind)
{
	const char *file = pd_file_name(path);
	const struct pd_name *plain = pd_intern_format(paths->job, "%.*s/%s", kind, path, file);
	u64 number = count_namesake(paths, plain);

	if (number <= 1)
		return plain;
	return pd_intern_format(paths->job, "%.*s/%" PRIu64 "/%s", kind, path, number, file);
}

static const struct pd_name *shorten(struct pd_short_paths *paths, const struct pd_name *path,
				     int kind)
{
	struct pd_hash_entry *known = pd_hash_add(&paths->by_path, path->id, 0, paths->job);

	if (known && !known->pointer)
		known->pointer = (void *)make_short(paths, path->text, kind);
	return known ? known->pointer : NULL;
}

const struct pd_name *pd_shorten_path(struct pd_short_paths *paths, const struct pd_name *path)
{
	if (!path || is_well_known(path->text))
		return path;
	return shorten(paths, path, length_of_kind(path->text));
}

struct pd_span pd_input_file_name(const char *path)
{
	const char *name = pd_last_part(path);

	return (struct pd_span){ (const u8 *)name, strcspn(name, "/") };
}

const struct pd_name *pd_shorten_input(struct pd_short_paths *paths, const struct pd_name *path)
{
	struct pd_hash_entry *known = pd_hash_add(&paths->by_path, path->id, 0, paths->job);
	const struct pd_name *file = pd_intern(paths->job, pd_input_file_name(path->text));

	if (!known || known->pointer || !file)
		return known ? known->pointer : NULL;
	u64 number = count_namesake(paths, file);

	if (number > 1)
		file = pd_intern_format(paths->job, "%" PRIu64 "/%s", number, file->text);
	known->pointer = (void *)file;
	return file;
}

/* Node and Python name a function as in "work /srv/app.js:1". A class or a package has no root. */
static const char *path_in_symbol(const char *name)
{
	const char *slash = name;

	while ((slash = strchr(slash, '/')) && slash > name && !strchr(" :@$(=", slash[-1]))
		slash++;
	return slash && strchr(slash + 1, '/') ? slash : NULL;
}

static const struct pd_name *shorten_symbol(struct pd_short_paths *paths,
					    const struct pd_name *name)
{
	const char *path = name ? path_in_symbol(name->text) : NULL;

	return path ? shorten(paths, name, (int)(path - name->text)) : name;
}

static void shorten_symbols(struct pd_short_paths *paths, const struct pd_symtab *symtab)
{
	for (size_t i = 0; symtab->found && i < symtab->entries.count; i++) {
		struct pd_symbol *symbol = symtab->found[i];

		if (!symbol || !path_in_symbol(symbol->linked_name))
			continue;
		const struct pd_name *name =
			shorten_symbol(paths, pd_intern_text(paths->job, symbol->linked_name));

		symbol->linked_name = name ? name->text : "";
	}
}

static void shorten_filter(struct pd_filter_options *filters, enum pd_filter_kind kind,
			   struct pd_job *job)
{
	PD_SCOPED(pd_short_paths_free) struct pd_short_paths paths = { .job = job };
	PD_SCOPED(pd_buffer_free) struct pd_buffer shortened = { 0 };
	const char *list = filters->lists[kind];
	const struct pd_name *name;

	if (!list || !strchr(list, '/'))
		return;
	for (struct pd_span item; pd_list_next(&list, false, &item);) {
		name = pd_intern(job, item);
		name = kind == PD_FILTER_DSO ? pd_shorten_path(&paths, name)
					     : shorten_symbol(&paths, name);
		if (name)
			pd_buffer_join(&shortened, ",", pd_name_span(name), job);
	}
	name = pd_intern(job, pd_buffer_span(&shortened));
	filters->lists[kind] = name ? name->text : NULL;
}

struct pd_filter_options pd_shorten_filters(struct pd_filter_options filters, struct pd_job *job)
{
	shorten_filter(&filters, PD_FILTER_DSO, job);
	shorten_filter(&filters, PD_FILTER_SYMBOL, job);
	return filters;
}

static const struct pd_name *without_directories(const struct pd_name *path, struct pd_job *job)
{
	return path ? pd_intern_text(job, pd_file_name(path->text)) : NULL;
}

bool pd_shorten_dsos(struct pd_capture *capture, struct pd_short_paths *paths)
{
	pd_for_each(dso, &capture->dsos) {
		struct pd_dso_data *data = pd_dso_data_of(*dso);
		bool is_named_by_path = (*dso)->name == data->identity.path;

		data->identity.path = pd_shorten_path(paths, data->identity.path);
		(*dso)->name = is_named_by_path ? data->identity.path
						: without_directories((*dso)->name, paths->job);
		shorten_symbols(paths, &data->symtab);
		if (data->stored)
			shorten_symbols(paths, &data->stored->symtab);
		for (struct pd_hash_entry *entry = NULL;
		     (entry = pd_hash_next(&data->locations, entry));) {
			struct pd_location *location = entry->pointer;

			for (u32 i = 0; location && i < location->depth; i++)
				location->levels[i].source.file = without_directories(
					location->levels[i].source.file, paths->job);
		}
	}
	return !pd_failed(paths->job);
}

void pd_short_paths_free(struct pd_short_paths *paths)
{
	pd_hash_free(&paths->by_path);
	pd_hash_free(&paths->namesakes);
}
