#include "readers/symbols/dsos.h"

#include "arch/arch.h"
#include "readers/symbols/debuginfod.h"
#include "readers/symbols/jit/jit.h"
#include "readers/symbols/paged_list.h"
#include "readers/symbols/paths.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* simpleperf's protection bit for JIT code, whose symbols are at the addresses where it ran. */
#define PROT_JIT_SYMFILE 0x4000

static bool check_option(struct pd_dsos *dsos, const char *option, const char *path, bool is_folder)
{
	struct pd_job *job = dsos->capture->job;
	struct stat status;

	if (!path)
		return true;
	if (stat(path, &status) || access(path, R_OK))
		return pd_fail_errno(job, "%s %s", option, path);
	return S_ISDIR(status.st_mode) == is_folder ||
	       pd_fail(job, PD_BAD_USAGE, "%s %s: it must be a %s", option, path,
		       is_folder ? "folder" : "file");
}

bool pd_dsos_init(struct pd_dsos *dsos, struct pd_capture *capture,
		  const struct pd_symbol_options *options)
{
	*dsos = (struct pd_dsos){ .capture = capture,
				  .options = *options,
				  .processes.capture = capture };
	uname(&dsos->host);
	return (!options->debuginfod || pd_debuginfod_check(capture->job)) &&
	       check_option(dsos, "--symfs", options->symfs, true) &&
	       check_option(dsos, "--buildid-dir", options->buildid_dir, true) &&
	       check_option(dsos, "--kallsyms", options->kallsyms, false) &&
	       check_option(dsos, "--vmlinux", options->vmlinux, false);
}

void pd_dsos_free(struct pd_dsos *dsos)
{
	pd_for_each(known, &dsos->known) {
		struct pd_dso_data *dso_data = known->dso_data;

		pd_symtab_free(&dso_data->symtab);
		pd_jitdump_free(dso_data->jitdump);
		pd_paged_list_close(dso_data->paged_list);
		pd_hash_free(&dso_data->locations);
		pd_hash_free(&dso_data->instruction_sizes);
		pd_free(dso_data->segments.items);
	}
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&dsos->module_symbols, entry));)
		pd_symtab_free(entry->pointer);
	pd_free(dsos->known.items);
	pd_free(dsos->by_identity.items);
	pd_hash_free(&dsos->source_lines);
	pd_hash_free(&dsos->symfs_files);
	pd_hash_free(&dsos->builds_by_path);
	pd_hash_free(&dsos->namesakes);
	pd_buffer_free(&dsos->recorded_kallsyms);
	pd_store_free(&dsos->store);
	pd_processes_free(&dsos->processes);
	pd_hash_free(&dsos->module_symbols);
	pd_free(dsos->listed_modules.items);
}

struct pd_dso_data *pd_dsos_find_or_add(struct pd_dsos *dsos, struct pd_dso dso, u64 instance,
					u64 generation)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_identity identity = { .path = dso.path,
					.instance = instance,
					.build_id = dso.build_id,
					.kind = (u8)dso.kind,
					.cpumode = (u8)dso.cpumode };
	struct pd_slots *slots = &dsos->by_identity;
	struct pd_slot *slot;

	if (!dso.name || !dso.path || !pd_slots_make_room(slots, capture->job))
		return NULL;
	struct pd_known_dso wanted = { .key = pd_hash_words(pd_identity_key(&identity),
							    generation) };
	u32 hash = (u32)wanted.key;

	pd_for_each_slot(slot, slots, hash) {
		const struct pd_known_dso *known = &dsos->known.items[slot->number - 1];

		if (known->key == wanted.key)
			return known->dso_data;
	}
	wanted.dso_data = pd_arena_new(&capture->arena, struct pd_dso_data, capture->job);
	if (!wanted.dso_data || !pd_push(&capture->dsos, &wanted.dso_data->dso, capture->job) ||
	    !pd_push(&dsos->known, wanted, capture->job))
		return NULL;
	wanted.dso_data->dso = dso;
	wanted.dso_data->identity = identity;
	wanted.dso_data->is_memfd = pd_is_memfd(pd_name_span(dso.path));
	pd_fill_slot(slots, slot, hash);
	return wanted.dso_data;
}

/* simpleperf maps each batch of ART's code as a piece of one file: "NAME_jit_app_cache:FROM-TO". */
static const char *name_of_file(const char *path)
{
	const char *name = pd_base_name(path);

	if (strstr(name, "_jit_app_cache:"))
		return "[JIT app cache]";
	return strstr(name, "_jit_zygote_cache:") ? "[JIT zygote cache]" : name;
}

/* Each is a dso of its own, known by its place in the APK. */
static bool is_library_in_apk(const struct pd_mmap *mmap, const char *path)
{
	return pd_ends_with(path, ".apk") && mmap->pgoff &&
	       (!mmap->prot || (mmap->prot & PROT_EXEC));
}

bool pd_is_anonymous_path(const char *path)
{
	static const char *const anonymous[] = { "//anon", "/dev/zero", "/anon_hugepage", "[heap]",
						 "[stack", "/SYSV",	"[anon" };

	for (size_t i = 0; i < PD_COUNT(anonymous); i++)
		if (pd_starts_with(path, anonymous[i]))
			return true;
	return false;
}

static enum pd_dso_kind kind_of_user_path(const char *path, bool executable)
{
	if (pd_is_anonymous_path(path))
		return executable ? PD_DSO_JIT : PD_DSO_MEMORY;
	if (pd_starts_with(path, "[vdso"))
		return PD_DSO_VDSO;
	return *path == '[' || !*path ? PD_DSO_MEMORY : PD_DSO_FILE;
}

/* Whether a vdso there belongs to a 32-bit process on a 64-bit kernel, which has one of its own. */
static bool is_compat_address(const struct pd_capture *capture, u64 address)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	return arch && arch->compat_elf_machine && address <= UINT32_MAX;
}

/* Old kernels make the heap and stack executable; they keep their names. Returns which it is. */
static u64 describe_jit_code(struct pd_capture *capture, struct pd_dso *dso, s32 pid)
{
	enum {
		ANONYMOUS,
		HEAP,
		STACK
	};
	const char *path = dso->path->text;
	u64 instance = pd_starts_with(path, "[heap]")	? HEAP
		       : pd_starts_with(path, "[stack") ? STACK
							: ANONYMOUS;

	if (instance == ANONYMOUS)
		dso->name = pd_intern_format(capture->job, PD_JIT_NAME, pid);
	dso->path = pd_intern_format(capture->job, PD_PERF_MAP_PATH, pid);
	return instance;
}

struct pd_dso *pd_dsos_find_user(struct pd_dsos *dsos, const struct pd_mmap *mmap, bool executable)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_dso dso = { .path = pd_intern(capture->job, mmap->path),
			      .cpumode = PD_CPUMODE_USER,
			      .build_id = mmap->build_id };

	if (!dso.path)
		return NULL;
	dso.kind = kind_of_user_path(dso.path->text, executable);
	dso.name = dso.kind == PD_DSO_FILE
			   ? pd_intern_text(capture->job, name_of_file(dso.path->text))
			   : dso.path;
	struct pd_inode inode = dso.kind == PD_DSO_FILE ? mmap->inode : (struct pd_inode){ 0 };

	if (dso.kind == PD_DSO_JIT)
		inode.number = describe_jit_code(capture, &dso, mmap->pid);
	if (dso.kind == PD_DSO_VDSO && is_compat_address(capture, mmap->start))
		dso.path = pd_intern_format(capture->job, "[vdso32]");
	bool is_in_apk =
		executable && dso.kind == PD_DSO_FILE && is_library_in_apk(mmap, dso.path->text);
	u64 instance = is_in_apk ? mmap->pgoff : inode.number;
	struct pd_dso_data *dso_data = pd_dsos_find_or_add(dsos, dso, instance, 0);

	/* perf gives no generation for what was mapped before it started. */
	if (dso_data && dso_data->inode.generation && inode.generation &&
	    dso_data->inode.generation != inode.generation)
		dso_data = pd_dsos_find_or_add(dsos, dso, instance, inode.generation);
	if (!dso_data)
		return NULL;
	if (!dso_data->inode.generation)
		dso_data->inode = inode;
	dso_data->pid = mmap->pid;
	dso_data->is_in_apk = is_in_apk;
	dso_data->is_injected = S_ISREG(mmap->prot); /* perf inject puts the file's mode there */
	dso_data->is_absolute |= dso.kind >= PD_DSO_JIT || (mmap->prot & PROT_JIT_SYMFILE);
	/* simpleperf marks no mapping as data, and its older ones do not say which are code. */
	if (executable &&
	    (mmap->prot ? mmap->prot & PROT_EXEC : mmap->length > dso_data->code_length)) {
		dso_data->code_offset = dso.kind == PD_DSO_FILE ? mmap->pgoff : 0;
		dso_data->code_length = mmap->length;
	}
	return &dso_data->dso;
}

struct pd_dso *pd_dsos_find_jit_code(struct pd_dsos *dsos, s32 pid)
{
	return pd_dsos_find_user(dsos, &(struct pd_mmap){ pid, .path = pd_span_of("//anon") },
				 true);
}

const struct pd_name *pd_module_name(struct pd_capture *capture, const char *path)
{
	const char *base = pd_base_name(path), *extension = strstr(base, ".ko");

	if (*path == '[' || !extension)
		return pd_intern_text(capture->job, base);
	PD_AUTO_FREE char *name = pd_format(capture->job, "[%.*s]", (int)(extension - base), base);

	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name ? pd_intern_text(capture->job, name) : NULL;
}

/* In the build id table the kernel goes by the vmlinux file that perf found, if it found one. */
static const struct pd_name *kernel_path(struct pd_dsos *dsos, const struct pd_name *map_name,
					 enum pd_cpumode cpumode)
{
	pd_for_each(entry, &dsos->capture->header.build_ids)
		if (entry->cpumode == cpumode && *entry->path->text != '[' &&
		    strstr(pd_base_name(entry->path->text), "vmlinux"))
			return entry->path;
	return map_name;
}

static struct pd_dso *kernel_dso(struct pd_dsos *dsos, struct pd_dso dso,
				 const struct pd_mmap *mmap)
{
	struct pd_capture *capture = dsos->capture;
	const char *name = dso.path->text, *bracket = strchr(name, ']');
	const char *reference = bracket ? bracket + 1 : "";
	bool is_host = dso.cpumode == PD_CPUMODE_KERNEL;

	dso.kind = PD_DSO_KERNEL;
	dso.name = is_host ? pd_intern_format(capture->job, PD_KERNEL_NAME)
			   : pd_intern_format(capture->job, "%.*s]", (int)strcspn(name, "]"), name);
	dso.path = dso.name;
	struct pd_dso_data *dso_data = pd_dsos_find_or_add(dsos, dso, mmap->pgoff, 0);

	if (!dso_data)
		return NULL;
	const struct pd_stored *stored = pd_store_find(&dsos->store, dso_data, capture);

	dso_data->dso.path = kernel_path(dsos, dso.name, dso.cpumode);
	if (stored && stored->name)
		dso_data->dso.name = stored->name;
	else if (is_host && (dso_data->dso.path != dso.name || dsos->options.vmlinux))
		dso_data->dso.name = pd_intern_format(capture->job, "[kernel.vmlinux]");
	dso_data->dso.reference = pd_intern_text(capture->job, reference);
	dso_data->dso.reference_address = dso_data->load_address = mmap->pgoff;
	dso_data->code_length = mmap->start == mmap->pgoff ? mmap->length : 0;
	if (is_host)
		dsos->kernel = dso_data;
	return pd_failed(capture->job) ? NULL : &dso_data->dso;
}

struct pd_dso *pd_dsos_find_kernel(struct pd_dsos *dsos, const struct pd_mmap *mmap,
				   enum pd_cpumode cpumode)
{
	struct pd_dso dso = { .path = pd_intern(dsos->capture->job, mmap->path),
			      .kind = PD_DSO_MODULE,
			      .cpumode = cpumode,
			      .build_id = mmap->build_id };

	if (!dso.path)
		return NULL;
	const char *path = dso.path->text;

	if (pd_starts_with(path, "[kernel.") || pd_starts_with(path, "[guest.kernel."))
		return kernel_dso(dsos, dso, mmap);
	if (*path != '/' && *path != '[')
		return NULL;
	dso.name = pd_module_name(dsos->capture, path);
	struct pd_dso_data *dso_data = pd_dsos_find_or_add(dsos, dso, mmap->start, 0);

	if (!dso_data)
		return NULL;
	dso_data->load_address = mmap->start;
	return &dso_data->dso;
}

struct pd_dso *pd_dsos_find_kernel_code(struct pd_dsos *dsos, const struct pd_ksymbol *symbol)
{
	const struct pd_name *name = pd_intern(dsos->capture->job, symbol->name);
	struct pd_dso dso = { name, name, PD_DSO_KERNEL_CODE, .cpumode = PD_CPUMODE_KERNEL };
	struct pd_dso_data *dso_data = pd_dsos_find_or_add(dsos, dso, symbol->length, 0);

	if (!dso_data)
		return NULL;
	dso_data->code_length = symbol->length;
	return &dso_data->dso;
}
