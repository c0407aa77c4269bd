#include "analyze/symbols/catalog.h"

#include "analyze/symbols/debuginfod.h"
#include "analyze/symbols/paged_list.h"
#include "analyze/symbols/search.h"
#include "arch/arch.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* simpleperf's protection bit for JIT code, whose symbols are at the addresses where it ran. */
#define PROT_JIT_SYMFILE 0x4000

static bool check_option(struct pd_catalog *catalog, const char *option, const char *path,
			 bool is_folder)
{
	struct pd_error *error = catalog->capture->error;
	struct stat status;

	if (!path)
		return true;
	if (stat(path, &status) || access(path, R_OK))
		return pd_fail_errno(error, "%s %s", option, path);
	return S_ISDIR(status.st_mode) == is_folder ||
	       pd_fail(error, PD_BAD_USAGE, "%s %s: it must be a %s", option, path,
		       is_folder ? "folder" : "file");
}

bool pd_catalog_init(struct pd_catalog *catalog, struct pd_capture *capture,
		     const struct pd_symbol_options *options)
{
	*catalog = (struct pd_catalog){ .capture = capture, .options = *options };
	return (!options->debuginfod || pd_debuginfod_check(capture->error)) &&
	       check_option(catalog, "--symfs", options->symfs, true) &&
	       check_option(catalog, "--buildid-dir", options->buildid_dir, true) &&
	       check_option(catalog, "--kallsyms", options->kallsyms, false) &&
	       check_option(catalog, "--vmlinux", options->vmlinux, false);
}

void pd_catalog_free(struct pd_catalog *catalog)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&catalog->images, entry));) {
		struct pd_image *image = entry->pointer;

		pd_symtab_free(&image->symtab);
		pd_paged_list_close(image->paged_list);
		pd_hash_free(&image->origins);
		pd_hash_free(&image->instruction_sizes);
		free(image->segments.items);
	}
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&catalog->module_symbols, entry));)
		pd_symtab_free(entry->pointer);
	pd_hash_free(&catalog->images);
	pd_hash_free(&catalog->symfs_files);
	pd_hash_free(&catalog->builds_by_path);
	pd_buffer_free(&catalog->recorded_kallsyms);
	pd_store_free(&catalog->store);
	pd_hash_free(&catalog->module_symbols);
}

/* Finds or adds an image. One path can be several, told apart by @instance and @generation. */
static struct pd_image *image_for(struct pd_catalog *catalog, struct pd_object object, u64 instance,
				  u64 generation)
{
	struct pd_capture *capture = catalog->capture;
	struct pd_identity identity = { object.path, (u8)object.kind, (u8)object.cpumode, instance,
					object.build_id };

	if (!object.name || !object.path)
		return NULL;
	u64 key = pd_identity_key(&identity);
	struct pd_image *image = pd_hash_get(&catalog->images, key, generation);

	if (image)
		return image;
	image = pd_arena_new(&capture->arena, struct pd_image, capture->error);
	if (!image || !pd_push(&capture->objects, &image->object, capture->error))
		return NULL;
	image->object = object;
	image->identity = identity;
	return pd_hash_put(&catalog->images, key, generation, image, capture->error) ? image : NULL;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

static enum pd_object_kind kind_of_user_path(const char *path, bool executable)
{
	static const char *const anonymous[] = { "//anon", "/dev/zero", "/anon_hugepage", "[heap]",
						 "[stack", "/SYSV",	"[anon" };

	for (size_t i = 0; i < PD_COUNT(anonymous); i++)
		if (pd_starts_with(path, anonymous[i]))
			return executable ? PD_OBJECT_JIT : PD_OBJECT_MEMORY;
	if (pd_starts_with(path, "[vdso"))
		return PD_OBJECT_VDSO;
	return *path == '[' || !*path ? PD_OBJECT_MEMORY : PD_OBJECT_FILE;
}

/* Whether a vdso there belongs to a 32-bit process on a 64-bit kernel, which has one of its own. */
static bool is_compat_address(const struct pd_capture *capture, u64 address)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	return arch && arch->compat_elf_machine && address <= UINT32_MAX;
}

/* Old kernels make the heap and stack executable; they keep their names. Returns which it is. */
static u64 describe_jit_code(struct pd_capture *capture, struct pd_object *object, s32 pid)
{
	enum {
		ANONYMOUS,
		HEAP,
		STACK
	};
	const char *path = object->path->text;
	u64 instance = pd_starts_with(path, "[heap]")	? HEAP
		       : pd_starts_with(path, "[stack") ? STACK
							: ANONYMOUS;

	if (instance == ANONYMOUS)
		object->name = pd_capture_format(capture, "[JIT] tid %d", pid);
	object->path = pd_capture_format(capture, "/tmp/perf-%d.map", pid);
	return instance;
}

struct pd_object *pd_catalog_user_object(struct pd_catalog *catalog, const struct pd_mmap *mmap,
					 bool executable)
{
	struct pd_capture *capture = catalog->capture;
	struct pd_object object = { .path = pd_capture_intern(capture, mmap->path),
				    .cpumode = PD_CPUMODE_USER,
				    .build_id = mmap->build_id };

	if (!object.path)
		return NULL;
	object.kind = kind_of_user_path(object.path->text, executable);
	object.name = object.kind == PD_OBJECT_FILE
			      ? pd_capture_intern(capture, pd_span_of(base_name(object.path->text)))
			      : object.path;
	struct pd_inode inode =
		object.kind == PD_OBJECT_FILE ? mmap->inode : (struct pd_inode){ 0 };

	if (object.kind == PD_OBJECT_JIT)
		inode.number = describe_jit_code(capture, &object, mmap->pid);
	if (object.kind == PD_OBJECT_VDSO && is_compat_address(capture, mmap->start))
		object.path = pd_capture_format(capture, "[vdso32]");
	struct pd_image *image = image_for(catalog, object, inode.number, 0);

	/* perf gives no generation for what was mapped before it started. */
	if (image && image->inode.generation && inode.generation &&
	    image->inode.generation != inode.generation)
		image = image_for(catalog, object, inode.number, inode.generation);
	if (!image)
		return NULL;
	if (!image->inode.generation)
		image->inode = inode;
	image->is_absolute |= object.kind >= PD_OBJECT_JIT || (mmap->prot & PROT_JIT_SYMFILE);
	/* simpleperf marks no mapping as data, and its older ones do not say which are code. */
	if (executable &&
	    (mmap->prot ? mmap->prot & PROT_EXEC : mmap->length > image->code_length)) {
		image->code_offset = object.kind == PD_OBJECT_FILE ? mmap->pgoff : 0;
		image->code_length = mmap->length;
	}
	return &image->object;
}

const struct pd_name *pd_module_name(struct pd_capture *capture, const char *path)
{
	const char *base = base_name(path), *extension = strstr(base, ".ko");

	if (*path == '[' || !extension)
		return pd_capture_intern(capture, pd_span_of(base));
	PD_AUTO_FREE char *name =
		pd_format(capture->error, "[%.*s]", (int)(extension - base), base);

	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name ? pd_capture_intern(capture, pd_span_of(name)) : NULL;
}

/* In the build id table the kernel goes by the vmlinux file that perf found, if it found one. */
static const struct pd_name *kernel_path(struct pd_catalog *catalog, const struct pd_name *map_name,
					 enum pd_cpumode cpumode)
{
	pd_for_each(entry, &catalog->capture->build_ids)
		if (entry->cpumode == cpumode && *entry->path->text != '[' &&
		    strstr(base_name(entry->path->text), "vmlinux"))
			return entry->path;
	return map_name;
}

static struct pd_object *kernel_image(struct pd_catalog *catalog, struct pd_object object,
				      const struct pd_mmap *mmap)
{
	struct pd_capture *capture = catalog->capture;
	const char *name = object.path->text, *bracket = strchr(name, ']');
	const char *reference = bracket ? bracket + 1 : "";
	bool is_host = object.cpumode == PD_CPUMODE_KERNEL;

	object.kind = PD_OBJECT_KERNEL;
	object.name = is_host ? pd_capture_format(capture, PD_KERNEL_NAME)
			      : pd_capture_format(capture, "%.*s]", (int)strcspn(name, "]"), name);
	object.path = object.name;
	struct pd_image *image = image_for(catalog, object, mmap->pgoff, 0);

	if (!image)
		return NULL;
	const struct pd_stored *stored = pd_store_find(&catalog->store, image, capture);

	image->object.path = kernel_path(catalog, object.name, object.cpumode);
	if (stored && stored->name)
		image->object.name = stored->name;
	else if (is_host && (image->object.path != object.name || catalog->options.vmlinux))
		image->object.name = pd_capture_format(capture, "[kernel.vmlinux]");
	image->reference = pd_capture_intern(capture, pd_span_of(reference));
	image->load_address = mmap->pgoff;
	if (is_host)
		catalog->kernel = image;
	return pd_failed(capture->error) ? NULL : &image->object;
}

struct pd_object *pd_catalog_kernel_object(struct pd_catalog *catalog, const struct pd_mmap *mmap,
					   enum pd_cpumode cpumode)
{
	struct pd_object object = { .path = pd_capture_intern(catalog->capture, mmap->path),
				    .kind = PD_OBJECT_MODULE,
				    .cpumode = cpumode,
				    .build_id = mmap->build_id };

	if (!object.path)
		return NULL;
	const char *path = object.path->text;

	if (pd_starts_with(path, "[kernel.") || pd_starts_with(path, "[guest.kernel."))
		return kernel_image(catalog, object, mmap);
	if (*path != '/' && *path != '[')
		return NULL;
	object.name = pd_module_name(catalog->capture, path);
	struct pd_image *image = image_for(catalog, object, mmap->start, 0);

	if (!image)
		return NULL;
	image->load_address = mmap->start;
	return &image->object;
}

struct pd_object *pd_catalog_kernel_code(struct pd_catalog *catalog,
					 const struct pd_ksymbol *symbol)
{
	const struct pd_name *name = pd_capture_intern(catalog->capture, symbol->name);
	struct pd_object object = { name, name, PD_OBJECT_KERNEL_CODE,
				    .cpumode = PD_CPUMODE_KERNEL };
	struct pd_image *image = image_for(catalog, object, symbol->length, 0);

	if (!image)
		return NULL;
	image->code_length = symbol->length;
	return &image->object;
}
