/* The places where a dso's ELF files may be, the cheapest first. */
#include "readers/symbols/candidates.h"
#include "readers/symbols/debuginfod.h"
#include "readers/symbols/host.h"
#include "readers/symbols/running.h"
#include "readers/symbols/search.h"

#define DEBUG_FOLDER "/usr/lib/debug"
/* A host has few containers at a time, but a recording may outlast thousands. */
#define MAX_OTHER_ROOTS 64

static void try_and_free(struct pd_candidates *candidates, char *path, enum pd_trust trust)
{
	pd_candidates_try(candidates, path, trust);
	pd_free(path);
}

/* Under --symfs, then on this host, and there under the root of the process. */
static void try_all_roots(struct pd_candidates *candidates, const char *path,
			  enum pd_trust in_symfs, enum pd_trust on_host)
{
	bool has_build_id = candidates->build_id.size;

	if (!path || *path != '/' || pd_candidates_complete(candidates))
		return;
	try_and_free(candidates, pd_symfs_path(candidates->dsos, path, has_build_id), in_symfs);
	pd_candidates_try(candidates, path, on_host);
	try_and_free(candidates, pd_path_in_root(candidates->dsos, candidates->process, path),
		     on_host);
}

PD_PRINTF(3)
static void try_place(struct pd_candidates *candidates, enum pd_trust trust, const char *format,
		      ...)
{
	va_list arguments;

	va_start(arguments, format);
	PD_AUTO_FREE char *path = pd_vformat(candidates->dsos->capture->job, format, arguments);

	va_end(arguments);
	try_all_roots(candidates, path, trust,
		      trust == PD_GIVEN_BY_USER ? PD_NEEDS_BUILD_ID : trust);
}

static void try_vmlinux_places(struct pd_candidates *candidates, const char *release)
{
	try_place(candidates, PD_GIVEN_BY_USER, "/boot/vmlinux-%s", release);
	try_place(candidates, PD_GIVEN_BY_USER, DEBUG_FOLDER "/boot/vmlinux-%s", release);
	try_place(candidates, PD_GIVEN_BY_USER, "/lib/modules/%s/build/vmlinux", release);
	try_place(candidates, PD_GIVEN_BY_USER, DEBUG_FOLDER "/lib/modules/%s/vmlinux", release);
}

static void try_vdso_places(struct pd_candidates *candidates, const char *release)
{
	static const char *const widths[] = { "64", "", "32" };

	for (size_t i = 0; i < PD_COUNT(widths); i++)
		try_place(candidates, PD_NEEDS_BUILD_ID, "/lib/modules/%s/vdso/vdso%s.so", release,
			  widths[i]);
}

/* A module may have been compressed, or unpacked, since. */
static void try_module_places(struct pd_candidates *candidates, const char *path)
{
	static const char *const extensions[] = { "", ".xz", ".zst", ".gz" };
	const char *extension = *path == '/' ? strstr(strrchr(path, '/'), ".ko") : NULL;

	if (!extension)
		return;
	int length = (int)(extension - path);

	for (size_t i = 0; i < PD_COUNT(extensions) && !candidates->code.elf; i++)
		try_place(candidates, PD_GIVEN_BY_USER, "%.*s.ko%s", length, path, extensions[i]);
	try_place(candidates, PD_NEEDS_BUILD_ID, DEBUG_FOLDER "%.*s.ko", length, path);
	try_place(candidates, PD_NEEDS_BUILD_ID, DEBUG_FOLDER "%.*s.ko.debug", length, path);
}

static void try_recorded_place(struct pd_candidates *candidates)
{
	struct pd_dsos *dsos = candidates->dsos;
	const struct pd_dso *dso = &candidates->dso_data->dso;
	const struct pd_name *release = dsos->capture->header.os_release;

	if (candidates->dso_data == dsos->kernel) {
		pd_candidates_try(candidates, dsos->options.vmlinux, PD_GIVEN_BY_USER);
		if (release)
			try_vmlinux_places(candidates, release->text);
	} else if (dso->kind == PD_DSO_VDSO) {
		pd_candidates_try(candidates, PD_OWN_VDSO, PD_SAME_KERNEL);
		if (release)
			try_vdso_places(candidates, release->text);
	}
	if (candidates->path != dso->path->text)
		try_all_roots(candidates, dso->path->text, PD_GIVEN_BY_USER, PD_SAME_INODE);
	try_all_roots(candidates, candidates->path, PD_GIVEN_BY_USER, PD_SAME_INODE);
	if (dso->kind == PD_DSO_MODULE)
		try_module_places(candidates, dso->path->text);
}

static enum pd_trust trust_in_host(const struct pd_candidates *candidates)
{
	return candidates->build_id.size ? PD_SAME_PATH : PD_SAME_INODE;
}

static void try_pinned_file(struct pd_candidates *candidates)
{
	const struct pd_pin *pin = candidates->dso_data->pin;

	if (pin && pd_is_unchanged(pin))
		pd_candidates_try(candidates, pin->path->text, PD_PINNED);
}

/* A process may end before the recorder can look at it, while its container goes on. */
static void try_running_processes(struct pd_candidates *candidates)
{
	struct pd_dsos *dsos = candidates->dsos;
	size_t count = dsos->processes.pinned_roots.count;

	if (!candidates->code.elf && *candidates->path == '/')
		try_and_free(candidates,
			     pd_link_to_mapped(dsos, candidates->process, candidates->path),
			     trust_in_host(candidates));
	for (size_t i = count - PD_MIN(count, MAX_OTHER_ROOTS); i < count && !candidates->code.elf;
	     i++)
		try_and_free(candidates,
			     pd_format(dsos->capture->job, "%s/%s",
				       dsos->processes.pinned_roots.items[i]->text,
				       candidates->path),
			     trust_in_host(candidates));
}

static void try_build_id_places(struct pd_candidates *candidates)
{
	/* In old caches the link is the file itself. */
	static const char *const cached[] = { "/elf", "/vdso", "/debug", "", ".debug" };
	const char *path = candidates->path;
	struct pd_build_id id = candidates->build_id;
	char digits[PD_BUILD_ID_TEXT_SIZE];

	if (!id.size)
		return;
	for (unsigned cache = 0; cache < PD_CACHE_COUNT; cache++)
		for (size_t i = 0; i < PD_COUNT(cached); i++)
			try_and_free(candidates,
				     pd_cache_path(candidates->dsos, cache, &id, cached[i]),
				     PD_NEEDS_BUILD_ID);
	pd_build_id_text(&candidates->build_id, digits);
	try_place(candidates, PD_NEEDS_BUILD_ID, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", digits,
		  digits + 2);
	if (*path == '/') {
		try_place(candidates, PD_NEEDS_BUILD_ID, DEBUG_FOLDER "%s.debug", path);
		try_place(candidates, PD_NEEDS_BUILD_ID, DEBUG_FOLDER "%s", path);
	}
}

/* It goes after the cache: some linkers give the same build id when only a name has changed. */
static void try_replaced_file(struct pd_candidates *candidates)
{
	const char *path = candidates->path;

	if (*path == '/')
		pd_candidates_try(candidates, path, PD_SAME_PATH);
	try_and_free(candidates, pd_path_in_root(candidates->dsos, candidates->process, path),
		     PD_SAME_PATH);
}

/* The link is a file's bare name, padding to four bytes, and that file's CRC-32. */
static void try_debug_link(struct pd_candidates *candidates)
{
	struct pd_cursor link =
		pd_cursor_over(pd_elf_section_bytes(&candidates->code, ".gnu_debuglink"),
			       pd_elf_order(&candidates->code));
	struct pd_span name = pd_take_text(&link);
	const char *path = candidates->path, *file = (const char *)name.data;

	pd_take_bytes(&link, -(name.size + 1) % 4);
	candidates->debug_checksum = pd_take_u32(&link);
	if (link.overrun || strchr(file, '/') || *path != '/')
		return;
	int folder = (int)(strrchr(path, '/') - path);

	try_place(candidates, PD_SAME_CHECKSUM, "%.*s/%s", folder, path, file);
	try_place(candidates, PD_SAME_CHECKSUM, "%.*s/.debug/%s", folder, path, file);
	try_place(candidates, PD_SAME_CHECKSUM, DEBUG_FOLDER "%.*s/%s", folder, path, file);
}

static void try_rest_of_symfs(struct pd_candidates *candidates)
{
	struct pd_dsos *dsos = candidates->dsos;
	const struct pd_dso *dso = &candidates->dso_data->dso;
	const char *path;

	if (!candidates->build_id.size)
		return;
	/* A root file system takes seconds, too long for mere hopes of a debug file or a vdso. */
	pd_symfs_index(dsos, !candidates->code.elf &&
				     (dso->kind == PD_DSO_FILE || dso->kind == PD_DSO_MODULE));
	for (unsigned rank = 0; !pd_candidates_complete(candidates) &&
				(path = pd_symfs_file_with(dsos, &candidates->build_id, rank));
	     rank++)
		pd_candidates_try(candidates, path, PD_NEEDS_BUILD_ID);
	if (dso->kind != PD_DSO_MODULE)
		return;
	for (unsigned rank = 0;
	     !candidates->code.elf && (path = pd_symfs_packed_module(dsos, dso->name, rank));
	     rank++)
		pd_candidates_try(candidates, path, PD_NEEDS_BUILD_ID);
}

static void try_debuginfod(struct pd_candidates *candidates)
{
	struct pd_capture *capture = candidates->dsos->capture;

	if (!candidates->dsos->options.debuginfod || !candidates->build_id.size)
		return;
	if (!candidates->code.elf)
		try_and_free(
			candidates,
			pd_debuginfod_fetch(&candidates->build_id, PD_DEBUGINFOD_CODE, capture),
			PD_NEEDS_BUILD_ID);
	if (!pd_candidates_complete(candidates))
		try_and_free(
			candidates,
			pd_debuginfod_fetch(&candidates->build_id, PD_DEBUGINFOD_DEBUG, capture),
			PD_NEEDS_BUILD_ID);
}

void pd_search_elf_files(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	static void (*const steps[])(struct pd_candidates *) = {
		try_pinned_file,   try_recorded_place,	  pd_try_apks,	  try_build_id_places,
		try_replaced_file, try_running_processes, try_debug_link, try_rest_of_symfs,
		pd_try_by_name,	   try_debuginfod,
	};
	struct pd_candidates candidates = {
		dsos,
		dso_data,
		.path = pd_plain_path(dsos, &dso_data->dso),
		.is_on_recording_host = pd_is_recording_host(dsos),
		.process = dso_data->dso.kind == PD_DSO_FILE
				   ? pd_examine_process(dsos, dso_data->pid)
				   : NULL,
		.build_id = dso_data->dso.build_id.size ? dso_data->dso.build_id
							: dso_data->file_build_id
	};

	for (size_t i = 0; i < PD_COUNT(steps) && !pd_candidates_complete(&candidates); i++)
		steps[i](&candidates);
	pd_candidates_finish(&candidates);
}
