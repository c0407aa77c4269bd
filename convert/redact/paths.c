#include "convert/redact/paths.h"

#include "format/base/list.h"
#include "readers/lines/location.h"
#include "readers/symbols/dso_data.h"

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

static const struct pd_name *make_short(struct pd_short_paths *paths, const char *path)
{
	const char *file = pd_file_name(path);
	int kind = length_of_kind(path);
	const struct pd_name *plain = pd_intern_format(paths->job, "%.*s/%s", kind, path, file);
	u64 number = count_namesake(paths, plain);

	if (number <= 1)
		return plain;
	return pd_intern_format(paths->job, "%.*s/%" PRIu64 "/%s", kind, path, number, file);
}

const struct pd_name *pd_shorten_path(struct pd_short_paths *paths, const struct pd_name *path)
{
	if (!path || is_well_known(path->text))
		return path;
	struct pd_hash_entry *known = pd_hash_add(&paths->by_path, path->id, 0, paths->job);

	if (known && !known->pointer)
		known->pointer = (void *)make_short(paths, path->text);
	return known ? known->pointer : NULL;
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

struct pd_filter_options pd_shorten_filters(struct pd_filter_options filters, struct pd_job *job)
{
	PD_SCOPED(pd_short_paths_free) struct pd_short_paths paths = { .job = job };
	PD_SCOPED(pd_buffer_free) struct pd_buffer shortened = { 0 };
	const char *list = filters.lists[PD_FILTER_DSO];
	const struct pd_name *name;

	if (!list)
		return filters;
	for (struct pd_span item; pd_list_next(&list, false, &item);)
		if ((name = pd_shorten_path(&paths, pd_intern(job, item))))
			pd_buffer_join(&shortened, ",", pd_name_span(name), job);
	name = pd_intern(job, pd_buffer_span(&shortened));
	filters.lists[PD_FILTER_DSO] = name ? name->text : NULL;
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
