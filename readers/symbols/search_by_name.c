/* Files that only their name leads to: in an APK, and anywhere in a --symfs folder. */
#include "format/base/apk.h"
#include "readers/symbols/candidates.h"
#include "readers/symbols/elf_symbols.h"
#include "readers/symbols/paths.h"

#include <unistd.h>

#define SEVERAL_PATHS UINT64_MAX

/* A mapping of the APK itself becomes that of its library, as simpleperf would have recorded it. */
static const char *adopt_member(struct pd_candidates *candidates, const char *apk)
{
	struct pd_capture *capture = candidates->dsos->capture;
	struct pd_dso *dso = &candidates->dso_data->dso;
	u64 start;
	const struct pd_name *member =
		pd_apk_member_at(apk, candidates->dso_data->code_offset, &start, capture->job);
	const struct pd_name *path = member ? pd_intern_format(capture->job, "%s" PD_IN_APK "%s",
							       candidates->path, member->text)
					    : NULL;
	const struct pd_name *name =
		path ? pd_intern_text(capture->job, pd_base_name(path->text)) : NULL;

	if (!name)
		return NULL;
	const struct pd_recorded_build_id *recorded =
		pd_header_build_id(&capture->header, path, false);

	if (!candidates->dso_data->stored) /* or else consumers may have seen its name already */
		dso->name = name;
	if (recorded)
		dso->build_id = candidates->build_id = recorded->id;
	candidates->offset_in_apk = start;
	return member->text;
}

static void try_apk(struct pd_candidates *candidates, const char *recorded, const char *member)
{
	PD_AUTO_FREE char *apk =
		pd_symfs_path(candidates->dsos, recorded, candidates->build_id.size);

	if (!apk || access(apk, F_OK))
		return;
#ifndef PD_HAVE_MINIZIP
	pd_capture_warn(candidates->dsos->capture,
			"libraries inside an APK need a pdconv built with libminizip-dev");
#endif
	member = member ? member : adopt_member(candidates, apk);
	PD_AUTO_FREE char *path =
		member ? pd_format(candidates->dsos->capture->job, "%s" PD_IN_APK "%s", apk, member)
		       : NULL;

	pd_candidates_try(candidates, path, PD_GIVEN_BY_USER);
}

void pd_try_apks(struct pd_candidates *candidates)
{
	const char *path = candidates->path, *mark = strstr(path, PD_IN_APK);

	if (*path != '/' || (!mark && !candidates->dso_data->is_in_apk))
		return;
	PD_AUTO_FREE char *apk =
		pd_format(candidates->dsos->capture->job, "%.*s",
			  (int)(mark ? (size_t)(mark - path) : strlen(path)), path);
	const char *member = mark ? mark + strlen(PD_IN_APK) : NULL;

	if (apk)
		try_apk(candidates, apk, member);
	/* Nearly all are called base.apk, so one in another place must have the build id. */
	if (apk && member && candidates->build_id.size)
		try_apk(candidates, strrchr(apk, '/'), member);
}

/* A loader maps a segment by itself, or first the whole image, with its first segment's rights. */
static bool fits_mapping(const struct pd_elf_file *file, const struct pd_dso_data *dso_data,
			 u64 page)
{
	u64 first = UINT64_MAX, end = 0;
	bool starts_there = false;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		u64 lead = header.p_vaddr % page;
		bool is_it =
			(header.p_flags & PF_X) && header.p_offset - lead == dso_data->code_offset;

		if (is_it && pd_round_up(lead + header.p_filesz, page) == dso_data->code_length)
			return true;
		starts_there |= is_it;
		first = PD_MIN(first, header.p_vaddr - lead);
		end = PD_MAX(end, header.p_vaddr + header.p_memsz);
	}
	return starts_there && pd_round_up(end - first, page) == dso_data->code_length;
}

static bool fits(const struct pd_candidates *candidates, const char *path)
{
	struct pd_capture *capture = candidates->dsos->capture;
	PD_SCOPED(pd_elf_close) struct pd_elf_file file = { 0 };

	if (!pd_elf_open(&file, path, capture->job) || !pd_elf_has_code(&file) ||
	    !pd_fits_architecture(capture, &file))
		return false;
	for (u64 page = 4096; page <= 65536; page *= 4)
		if (fits_mapping(&file, candidates->dso_data, page))
			return true;
	return false;
}

/* Whether a file of the same name, from another path, has a mapping just like this one. */
static bool has_namesake(struct pd_dsos *dsos, const struct pd_dso_data *dso_data)
{
	struct pd_capture *capture = dsos->capture;

	while (dsos->namesakes_seen < capture->dsos.count) {
		const struct pd_dso_data *other =
			pd_dso_data_of(capture->dsos.items[dsos->namesakes_seen++]);
		struct pd_hash_entry *entry = pd_hash_add(&dsos->namesakes, other->dso.name->id,
							  other->code_length, capture->job);
		u64 path = (u64)other->dso.path->id + 1;

		if (entry)
			entry->number =
				!entry->number || entry->number == path ? path : SEVERAL_PATHS;
	}
	const struct pd_hash_entry *entry =
		pd_hash_find(&dsos->namesakes, dso_data->dso.name->id, dso_data->code_length);

	return entry && entry->number == SEVERAL_PATHS;
}

void pd_try_by_name(struct pd_candidates *candidates)
{
	struct pd_dsos *dsos = candidates->dsos;
	struct pd_dso_data *dso_data = candidates->dso_data;
	const char *path, *found = NULL;
	unsigned fitting = 0, rank = 0;

	if (candidates->build_id.size || candidates->code.elf || candidates->debug.elf ||
	    dso_data->dso.kind != PD_DSO_FILE)
		return;
	pd_symfs_index(dsos, false);
	for (; (path = pd_symfs_file_named(dsos, pd_base_name(candidates->path), rank)); rank++) {
		if (fits(candidates, path)) {
			found = path;
			fitting++;
		}
		pd_dso_report(dso_data, PD_SYMBOLS_UNVERIFIED, path, dsos->capture);
	}
	if (fitting == 1 && rank < PD_MAX_SYMFS_RANK && !has_namesake(dsos, dso_data))
		pd_candidates_try(candidates, found, PD_GIVEN_BY_USER);
}
