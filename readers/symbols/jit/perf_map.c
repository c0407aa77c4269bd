/* Finding a process's perf map, and settling which of its lines names each address. */
#include "format/base/files.h"
#include "readers/symbols/host.h"
#include "readers/symbols/jit/history.h"
#include "readers/symbols/jit/jit.h"
#include "readers/symbols/paths.h"
#include "readers/symbols/running.h"
#include "readers/symbols/symbol_lists.h"

#include <dirent.h>

/* Each is read for every process whose inner pid is not known. */
#define MAX_MAPS_COMPARED 64

static bool is_in_order(const struct pd_symtab *lines)
{
	const struct pd_symtab_entry *entries = lines->entries.items;

	for (size_t i = 1; i < lines->entries.count; i++)
		if (entries[i].start < entries[i - 1].start ||
		    entries[i].start - entries[i - 1].start < entries[i - 1].size)
			return false;
	return true;
}

/* Whether another name has taken the start of a line, or cuts it short. */
static bool is_contested(const struct pd_symtab *symtab, struct pd_code_history *history,
			 const struct pd_placement *line)
{
	const struct pd_placement *winner = pd_history_find(history, line->start, 0).placement;
	const struct pd_symtab_entry *piece = pd_symtab_entry_at(symtab, line->start);
	const char *names = (const char *)symtab->text.items;

	return strcmp(names + winner->offset, names + line->offset) != 0 ||
	       (piece->size < line->size &&
		strcmp(names + line->offset, pd_symtab_name(symtab, piece + 1)) != 0);
}

/* Makes a symbol of each run of addresses that one line is the last to cover. */
static bool keep_last_lines(struct pd_symtab *symtab, struct pd_code_history *history,
			    struct pd_job *job)
{
	const struct pd_placement *previous = NULL;

	symtab->entries.count = 0;
	for (size_t i = 0; i + 1 < history->bounds.count; i++) {
		u64 start = history->bounds.items[i], size = history->bounds.items[i + 1] - start;
		const struct pd_placement *line = pd_history_find(history, start, 0).placement;
		struct pd_symtab_entry piece = { start, .name = line ? (u32)line->offset : 0 };

		if (line && line != previous && !pd_push(&symtab->entries, piece, job))
			return false;
		if (line)
			symtab->entries.items[symtab->entries.count - 1].size += (u32)size;
		previous = line;
	}
	return true;
}

/* Sorts a table that is in the file's order. Returns whether lines with different names overlap. */
static bool settle(struct pd_symtab *symtab, struct pd_job *job)
{
	PD_SCOPED(pd_history_free) struct pd_code_history history = { 0 };

	if (is_in_order(symtab))
		return false;
	pd_for_each(line, &symtab->entries)
		if (!pd_history_add(&history,
				    (struct pd_placement){ .start = line->start,
							   .offset = line->name,
							   .size = line->size },
				    job))
			return false;
	if (!pd_history_seal(&history, job) || !keep_last_lines(symtab, &history, job))
		return false;
	pd_for_each(line, &history.placements)
		if (is_contested(symtab, &history, line))
			return true;
	return false;
}

void pd_warn_of_overlap(struct pd_dsos *dsos, const struct pd_dso_data *dso_data)
{
	if (!dsos->has_warned_of_overlap)
		pd_capture_warn(
			dsos->capture,
			"%s has lines that overlap: addresses were reused, and get the last "
			"name, which may be wrong; a jitdump has the times (node "
			"--perf-prof, python -X perf_jit)",
			dso_data->dso.path->text);
	dsos->has_warned_of_overlap = true;
}

/* Addresses are random, so another process's map has no line inside this one's JIT memory. */
static bool fits(const struct pd_symtab *lines, const struct pd_process *process)
{
	pd_for_each(line, &lines->entries)
		pd_for_each(range, &process->jit_memory)
			if (line->start >= range->start && line->start < range->end)
				return true;
	return false;
}

static bool read_map(const char *path, struct pd_symtab *lines, bool *is_cut, struct pd_job *job)
{
	int fd = path ? pd_open_regular(path, job) : -1;

	return fd >= 0 && pd_read_jit_map(fd, lines, is_cut, job);
}

/* Takes over @path. With @process, the map may be another's, and must fit. */
static bool try_path(struct pd_dsos *dsos, struct pd_dso_data *dso_data, char *path,
		     const struct pd_process *process)
{
	PD_AUTO_FREE char *owned = path;
	struct pd_symtab *symtab = &dso_data->symtab;
	bool is_cut;

	if (!read_map(owned, symtab, &is_cut, dsos->capture->job))
		return false;
	if (process && (process->has_lookalike || !fits(symtab, process))) {
		pd_symtab_free(symtab);
		pd_dso_report(dso_data, PD_SYMBOLS_UNVERIFIED, path, dsos->capture);
		return false;
	}
	if (is_cut)
		pd_capture_warn(dsos->capture,
				"%s ends in the middle of a line, so its last name may be cut "
				"short, and later JIT code may have none; copy it once the runtime "
				"has exited",
				dso_data->pin ? dso_data->dso.path->text : path);
	dso_data->has_overlap |= settle(symtab, dsos->capture->job);
	if (dso_data->has_overlap)
		pd_warn_of_overlap(dsos, dso_data);
	pd_dso_report(dso_data, symtab->entries.count ? PD_SYMBOLS_LOADED : PD_SYMBOLS_STRIPPED,
		      path, dsos->capture);
	return true;
}

/* Under --symfs, and then on the recording host. */
static bool try_pid(struct pd_dsos *dsos, struct pd_dso_data *dso_data, s32 pid,
		    const struct pd_process *must_fit)
{
	char path[32];

	snprintf(path, sizeof(path), PD_PERF_MAP_PATH, pid);
	return try_path(dsos, dso_data, pd_symfs_path(dsos, path, false), must_fit) ||
	       try_path(dsos, dso_data, pd_symfs_path(dsos, strrchr(path, '/'), false), must_fit) ||
	       (pd_is_recording_host(dsos) &&
		try_path(dsos, dso_data, pd_format(dsos->capture->job, "%s", path), must_fit));
}

static int is_map_name(const struct dirent *entry)
{
	return pd_starts_with(entry->d_name, "perf-") && pd_ends_with(entry->d_name, ".map");
}

/* For the caller to free, or NULL. */
static char *path_if_it_fits(struct pd_dsos *dsos, const struct pd_process *process,
			     const char *name)
{
	PD_AUTO_FREE char *recorded = pd_format(dsos->capture->job, "/tmp/%s", name);
	PD_SCOPED(pd_symtab_free) struct pd_symtab lines = { 0 };
	char *path = recorded ? pd_symfs_path(dsos, recorded, false) : NULL;
	bool is_cut;

	if (read_map(path, &lines, &is_cut, dsos->capture->job) && fits(&lines, process))
		return path;
	pd_free(path);
	return NULL;
}

static void try_only_fit(struct pd_dsos *dsos, struct pd_dso_data *dso_data,
			 const struct pd_process *process)
{
	PD_AUTO_FREE char *folder = pd_symfs_path(dsos, "/tmp", false);
	struct dirent **maps = NULL;
	int count = folder ? scandir(folder, &maps, is_map_name, NULL) : 0, fitting = 0;
	char *found = NULL;

	for (int i = 0; i < count; i++) {
		char *path = count <= MAX_MAPS_COMPARED
				     ? path_if_it_fits(dsos, process, maps[i]->d_name)
				     : NULL;

		fitting += path != NULL;
		if (found)
			pd_free(path);
		else
			found = path;
		free(maps[i]);
	}
	free(maps);
	if (fitting == 1) {
		try_path(dsos, dso_data, found, process);
		return;
	}
	if (fitting)
		pd_dso_report(dso_data, PD_SYMBOLS_UNVERIFIED, folder, dsos->capture);
	pd_free(found);
}

void pd_search_perf_map(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	const struct pd_process *process = pd_examine_process(dsos, dso_data->pid);
	const struct pd_pin *pin = dso_data->pin;

	if (!process || try_path(dsos, dso_data,
				 pin ? pd_format(dsos->capture->job, "%s", pin->path->text)
				     : pd_path_of_own_map(dsos, process),
				 NULL))
		return;
	/* People copy a container's map to the name that its process has outside. */
	if (try_pid(dsos, dso_data, process->pid, NULL) || !process->is_contained)
		return;
	if (!process->inner_pid || !try_pid(dsos, dso_data, process->inner_pid, process))
		try_only_fit(dsos, dso_data, process);
}
