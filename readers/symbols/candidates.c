#include "readers/symbols/candidates.h"

#include "arch/arch.h"
#include "readers/symbols/elf_symbols.h"
#include "readers/symbols/host.h"

#include <unistd.h>
#include <zlib.h>

bool pd_fits_architecture(const struct pd_capture *capture, const struct pd_elf_file *file)
{
	const GElf_Ehdr *header = &file->header;
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	if (pd_elf_order(file) != capture->header.payload_order)
		return false;
	if (arch)
		return header->e_machine == arch->elf_machine ||
		       (header->e_machine && header->e_machine == arch->compat_elf_machine);
	/* An architecture that we do not know is none of those that we do. */
	return !capture->header.arch || !pd_arch_of_elf_machine(header->e_machine);
}

static u32 checksum_of(int fd)
{
	u8 chunk[16384];
	uLong checksum = 0;
	ssize_t size;

	for (off_t offset = 0; (size = pread(fd, chunk, sizeof(chunk), offset)) > 0; offset += size)
		checksum = crc32(checksum, chunk, (uInt)size);
	return (u32)checksum;
}

/* A 64-bit kernel has another vdso for 32-bit programs. */
static bool is_vdso_of_same_kind(const struct pd_dso_data *dso_data, const struct pd_elf_file *file,
				 const struct pd_capture *capture)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);
	bool is_narrow = !strcmp(dso_data->dso.path->text, "[vdso32]") ||
			 (arch && !arch->compat_elf_machine && sizeof(long) == 4);

	return arch && is_narrow == (file->header.e_ident[EI_CLASS] == ELFCLASS32);
}

/* PD_SYMBOLS_LOADED if it may be used. */
static enum pd_symbol_status judge(const struct pd_candidates *candidates,
				   const struct pd_elf_file *file, enum pd_trust trust)
{
	const struct pd_capture *capture = candidates->dsos->capture;
	const struct pd_dso_data *dso_data = candidates->dso_data;

	if (trust == PD_SAME_INODE && !pd_is_recorded_file(capture, dso_data, file->fd))
		return PD_SYMBOLS_UNVERIFIED;
	if (candidates->build_id.size)
		return pd_build_ids_match(&candidates->build_id, &file->build_id)
			       ? PD_SYMBOLS_LOADED
			       : PD_SYMBOLS_WRONG_BUILD;
	if (trust == PD_SAME_CHECKSUM)
		return checksum_of(file->fd) == candidates->debug_checksum ? PD_SYMBOLS_LOADED
									   : PD_SYMBOLS_WRONG_BUILD;
	if (trust == PD_GIVEN_BY_USER && !dso_data->is_ambiguous)
		return pd_fits_architecture(capture, file) ? PD_SYMBOLS_LOADED
							   : PD_SYMBOLS_WRONG_ARCH;
	bool is_verified =
		trust == PD_SAME_INODE || trust == PD_PINNED ||
		(trust == PD_SAME_KERNEL && is_vdso_of_same_kind(dso_data, file, capture));

	return is_verified ? PD_SYMBOLS_LOADED : PD_SYMBOLS_UNVERIFIED;
}

enum worth {
	HAS_NOTHING,
	HAS_ONLY_SYMBOLS,
	HAS_ALL_WANTED
};

static enum worth worth(const struct pd_candidates *candidates, const struct pd_elf_file *file)
{
	if (!pd_wants_debug_info(candidates->dsos))
		return pd_elf_has_symtab(file) ? HAS_ALL_WANTED : HAS_NOTHING;
	if (pd_elf_has_debug_info(file))
		return HAS_ALL_WANTED;
	return pd_elf_has_symtab(file) ? HAS_ONLY_SYMBOLS : HAS_NOTHING;
}

static enum worth best_worth(const struct pd_candidates *candidates)
{
	enum worth code = worth(candidates, &candidates->code);
	enum worth debug = worth(candidates, &candidates->debug);

	return PD_MAX(code, debug);
}

bool pd_candidates_complete(const struct pd_candidates *candidates)
{
	return (candidates->code.elf && best_worth(candidates) == HAS_ALL_WANTED) ||
	       pd_failed(candidates->dsos->capture->job);
}

static void keep(struct pd_candidates *candidates, struct pd_elf_file *file, const char *path)
{
	const struct pd_name *name = pd_intern_text(candidates->dsos->capture->job, path);

	if (!candidates->code.elf && pd_elf_has_code(file)) {
		candidates->code = *file;
		candidates->dso_data->code_file = name;
	} else if (worth(candidates, file) > best_worth(candidates)) {
		pd_elf_close(&candidates->debug);
		candidates->debug = *file;
		candidates->dso_data->debug_file = name;
	} else {
		pd_elf_close(file);
	}
}

void pd_candidates_try(struct pd_candidates *candidates, const char *path, enum pd_trust trust)
{
	struct pd_capture *capture = candidates->dsos->capture;
	struct pd_dso *dso = &candidates->dso_data->dso;
	bool is_from_host = trust == PD_SAME_INODE || trust == PD_SAME_PATH || trust == PD_PINNED ||
			    trust == PD_SAME_KERNEL;
	/* That this host has a file of the same name is no news if another one recorded. */
	bool is_other_host = is_from_host && !candidates->is_on_recording_host;
	bool needs_build_id = trust == PD_NEEDS_BUILD_ID || trust == PD_SAME_PATH || is_other_host;
	struct pd_elf_file file;

	if (!path || pd_candidates_complete(candidates) ||
	    (is_other_host && trust == PD_SAME_INODE) ||
	    (needs_build_id && !candidates->build_id.size))
		return;
	if (!pd_elf_open(&file, path, capture->job)) {
		if (pd_elf_lack(&file))
			pd_capture_warn(capture, "%s", pd_elf_lack(&file));
		return;
	}
	enum pd_symbol_status verdict = judge(candidates, &file, trust);

	if (verdict != PD_SYMBOLS_LOADED) {
		if (!is_other_host)
			pd_dso_report(candidates->dso_data, verdict, path, capture);
		pd_elf_close(&file);
		return;
	}
	if (!candidates->build_id.size && is_from_host) {
		dso->build_id = file.build_id;
		dso->build_id_from_host = file.build_id.size;
	}
	candidates->build_id = candidates->dso_data->file_build_id = file.build_id;
	keep(candidates, &file, path);
}

void pd_candidates_finish(struct pd_candidates *candidates)
{
	struct pd_capture *capture = candidates->dsos->capture;
	struct pd_dso_data *dso_data = candidates->dso_data;
	const struct pd_name *source =
		candidates->debug.elf ? dso_data->debug_file : dso_data->code_file;

	if (source)
		pd_dso_report(dso_data,
			      pd_load_elf_symbols(dso_data, &candidates->code, &candidates->debug,
						  candidates->dsos->options.shelf, capture),
			      source->text, capture);
	if (candidates->code.elf)
		pd_for_each(segment, &dso_data->segments)
			segment->offset += candidates->offset_in_apk;
	pd_elf_close(&candidates->code);
	pd_elf_close(&candidates->debug);
}
