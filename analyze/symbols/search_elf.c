/* Finding the ELF files of an object, and deciding whether each is the one that was recorded. */
#include "analyze/symbols/elf_symbols.h"
#include "analyze/symbols/host.h"
#include "analyze/symbols/search.h"
#include "arch/arch.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* What makes a file acceptable when the capture has no build id to hold it against. */
enum trust {
	NEEDS_BUILD_ID,
	GIVEN_BY_USER,
	SAME_INODE,
};

struct search {
	struct pd_catalog *catalog;
	struct pd_image *image;
	struct pd_build_id build_id; /* the capture's, or else that of the first accepted file */
	struct pd_elf_file code;     /* the one that ran */
	struct pd_elf_file debug;    /* one with a full symbol table, if that one has none */
};

static bool fits_architecture(const struct pd_capture *capture, const GElf_Ehdr *header)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	if ((header->e_ident[EI_DATA] == ELFDATA2MSB) != (capture->payload_order == PD_BIG))
		return false;
	if (arch)
		return header->e_machine == arch->elf_machine ||
		       (header->e_machine && header->e_machine == arch->compat_elf_machine);
	/* An architecture that we do not know is none of those that we do. */
	return !capture->arch || !pd_arch_of_elf_machine(header->e_machine);
}

/* PD_SYMBOLS_LOADED if it may be used. */
static enum pd_symbol_status judge(const struct search *search, const struct pd_elf_file *file,
				   enum trust trust)
{
	const struct pd_capture *capture = search->catalog->capture;

	if (search->build_id.size)
		return pd_build_ids_match(&search->build_id, &file->build_id)
			       ? PD_SYMBOLS_LOADED
			       : PD_SYMBOLS_WRONG_BUILD;
	if (trust == GIVEN_BY_USER)
		return fits_architecture(capture, &file->header) ? PD_SYMBOLS_LOADED
								 : PD_SYMBOLS_WRONG_ARCH;
	if (trust == SAME_INODE && pd_is_recording_host(capture) &&
	    pd_is_recorded_file(capture, &search->image->inode, file->fd))
		return PD_SYMBOLS_LOADED;
	return PD_SYMBOLS_UNVERIFIED;
}

static bool is_complete(const struct search *search)
{
	return search->code.elf && (search->debug.elf || pd_elf_has_symtab(&search->code));
}

static void keep(struct search *search, struct pd_elf_file *file, const char *path)
{
	bool has_code = pd_elf_has_code(file);
	struct pd_elf_file *place = has_code && !search->code.elf ? &search->code : &search->debug;

	if (place == &search->debug && (search->debug.elf || !pd_elf_has_symtab(file))) {
		pd_elf_close(file);
		return;
	}
	*place = *file;
	*(place == &search->code ? &search->image->code_file : &search->image->debug_file) =
		pd_capture_intern(search->catalog->capture, pd_span_of(path));
}

static void try_file(struct search *search, const char *path, enum trust trust)
{
	struct pd_object *object = &search->image->object;
	struct pd_elf_file file;

	if (!path || is_complete(search) || (trust == NEEDS_BUILD_ID && !search->build_id.size) ||
	    !pd_elf_open(&file, path, search->catalog->capture->error))
		return;
	enum pd_symbol_status verdict = judge(search, &file, trust);

	if (verdict != PD_SYMBOLS_LOADED) {
		/* That this host has a file of the same name is no news if another one recorded. */
		if (trust != SAME_INODE || pd_is_recording_host(search->catalog->capture))
			pd_image_report(search->image, verdict, path, search->catalog->capture);
		pd_elf_close(&file);
		return;
	}
	if (!search->build_id.size && trust == SAME_INODE) {
		object->build_id = file.build_id;
		object->build_id_from_host = file.build_id.size;
	}
	search->build_id = file.build_id;
	keep(search, &file, path);
}

static void try_and_free(struct search *search, char *path, enum trust trust)
{
	try_file(search, path, trust);
	free(path);
}

/* Under --symfs, and then on this host. */
static void try_both_roots(struct search *search, const char *path, enum trust in_symfs,
			   enum trust on_host)
{
	if (!path || *path != '/' || is_complete(search))
		return;
	try_and_free(search, pd_symfs_path(search->catalog, path, search->build_id.size), in_symfs);
	if (!search->code.elf || search->build_id.size)
		try_file(search, path, on_host);
}

static void try_build_id_places(struct search *search)
{
	/* In old caches the link is the file itself. */
	static const char *const cached[] = { "/elf", "/vdso", "/debug", "" };
	char id[PD_BUILD_ID_TEXT_SIZE];

	if (!search->build_id.size)
		return;
	for (size_t i = 0; i < PD_COUNT(cached); i++)
		try_and_free(search, pd_cache_path(search->catalog, search->image, cached[i]),
			     NEEDS_BUILD_ID);
	pd_build_id_text(&search->build_id, id);
	PD_AUTO_FREE char *path =
		pd_format(search->catalog->capture->error,
			  SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);

	try_both_roots(search, path, NEEDS_BUILD_ID, NEEDS_BUILD_ID);
}

static void try_vmlinux_places(struct search *search)
{
	static const char *const places[][2] = {
		{ "/boot/vmlinux-", "" },
		{ SYSTEM_DEBUG_FOLDER "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ SYSTEM_DEBUG_FOLDER "/lib/modules/", "/vmlinux" },
	};
	struct pd_capture *capture = search->catalog->capture;

	try_file(search, search->catalog->options.vmlinux, GIVEN_BY_USER);
	for (size_t i = 0; capture->os_release && i < PD_COUNT(places); i++) {
		PD_AUTO_FREE char *path = pd_format(capture->error, "%s%s%s", places[i][0],
						    capture->os_release->text, places[i][1]);

		try_both_roots(search, path, GIVEN_BY_USER, NEEDS_BUILD_ID);
	}
}

void pd_search_elf_files(struct pd_catalog *catalog, struct pd_image *image)
{
	struct search search = { catalog, image, .build_id = image->object.build_id };

	if (image == catalog->kernel)
		try_vmlinux_places(&search);
	try_both_roots(&search, image->object.path->text, GIVEN_BY_USER, SAME_INODE);
	try_build_id_places(&search);
	if (search.code.elf || search.debug.elf) {
		enum pd_symbol_status status = pd_load_elf_symbols(
			image, &search.code, &search.debug, catalog->capture->error);
		const struct pd_name *source =
			search.debug.elf ? image->debug_file : image->code_file;

		pd_image_report(image, status, source ? source->text : NULL, catalog->capture);
	}
	pd_elf_close(&search.code);
	pd_elf_close(&search.debug);
}
