#include "convert/redact/paths.h"

#include <inttypes.h>

const char *pd_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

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

static const struct pd_name *make_short(struct pd_short_paths *paths, const char *path)
{
	const char *file = pd_file_name(path);
	int kind = length_of_kind(path);
	const struct pd_name *plain = pd_intern_format(paths->job, "%.*s/%s", kind, path, file);
	struct pd_hash_entry *namesakes =
		plain ? pd_hash_add(&paths->namesakes, plain->id, 0, paths->job) : NULL;

	if (!namesakes)
		return NULL;
	if (++namesakes->number == 1)
		return plain;
	return pd_intern_format(paths->job, "%.*s/%" PRIu64 "/%s", kind, path, namesakes->number,
				file);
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

void pd_short_paths_free(struct pd_short_paths *paths)
{
	pd_hash_free(&paths->by_path);
	pd_hash_free(&paths->namesakes);
}
