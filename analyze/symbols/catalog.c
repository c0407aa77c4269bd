#include "analyze/symbols/catalog.h"

#include "analyze/symbols/search.h"
#include "arch/arch.h"
#include "format/base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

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
	return check_option(catalog, "--symfs", options->symfs, true) &&
	       check_option(catalog, "--buildid-dir", options->buildid_dir, true) &&
	       check_option(catalog, "--kallsyms", options->kallsyms, false) &&
	       check_option(catalog, "--vmlinux", options->vmlinux, false);
}

void pd_catalog_free(struct pd_catalog *catalog)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&catalog->images, entry));) {
		struct pd_image *image = entry->pointer;

		pd_symtab_free(&image->symtab);
		pd_hash_free(&image->origins);
		free(image->segments.items);
	}
	for (struct pd_hash_entry *entry = NULL;
	     (entry = pd_hash_next(&catalog->module_symbols, entry));)
		pd_symtab_free(entry->pointer);
	pd_hash_free(&catalog->images);
	pd_hash_free(&catalog->instruction_sizes);
	pd_hash_free(&catalog->module_symbols);
}

/* Finds or adds the image that @object describes. One path can be several, told apart by @identity.
 */
static struct pd_image *image_for(struct pd_catalog *catalog, struct pd_object object, u64 identity)
{
	struct pd_capture *capture = catalog->capture;

	if (!object.name || !object.path)
		return NULL;
	u64 key = (u64)object.path->id << 8 | object.kind << 4 | object.cpumode;

	identity = pd_hash_words(identity, pd_hash_bytes((struct pd_span){ object.build_id.bytes,
									   PD_BUILD_ID_MAX }));
	struct pd_image *image = pd_hash_get(&catalog->images, key, identity);

	if (image)
		return image;
	image = pd_arena_new(&capture->arena, struct pd_image, capture->error);
	if (!image || !pd_push(&capture->objects, &image->object, capture->error))
		return NULL;
	image->object = object;
	return pd_hash_put(&catalog->images, key, identity, image, capture->error) ? image : NULL;
}

static const char *base_name(const struct pd_name *path)
{
	const char *slash = strrchr(path->text, '/');

	return slash && slash[1] ? slash + 1 : path->text;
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
			      ? pd_capture_intern(capture, pd_span_of(base_name(object.path)))
			      : object.path;
	if (object.kind == PD_OBJECT_JIT) {
		object.name = pd_capture_format(capture, "[JIT] tid %d", mmap->pid);
		object.path = pd_capture_format(capture, "/tmp/perf-%d.map", mmap->pid);
	}
	if (object.kind == PD_OBJECT_VDSO && is_compat_address(capture, mmap->start))
		object.path = pd_capture_format(capture, "[vdso32]");
	u64 identity = object.kind == PD_OBJECT_FILE ? mmap->inode.number : 0;
	struct pd_image *image = image_for(catalog, object, identity);

	/* perf gives no generation for what was mapped before it started. */
	if (image && image->inode.generation && mmap->inode.generation &&
	    image->inode.generation != mmap->inode.generation)
		image = image_for(catalog, object, pd_hash_words(identity, mmap->inode.generation));
	if (!image)
		return NULL;
	if (!image->inode.generation)
		image->inode = mmap->inode;
	if (executable) {
		image->code_offset = object.kind == PD_OBJECT_FILE ? mmap->pgoff : 0;
		image->code_length = mmap->length;
	}
	return &image->object;
}

/* "/x/a-b.ko.xz" is "[a_b]", as the kernel has it. */
static const struct pd_name *module_name(struct pd_capture *capture, const struct pd_name *path)
{
	const char *base = base_name(path), *extension = strstr(base, ".ko");

	if (*path->text == '[' || !extension)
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
		    strstr(base_name(entry->path), "vmlinux"))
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
	object.name = is_host ? pd_capture_format(capture, "[kernel.kallsyms]")
			      : pd_capture_format(capture, "%.*s]", (int)strcspn(name, "]"), name);
	object.path = kernel_path(catalog, object.name, object.cpumode);
	if (is_host && (object.path != object.name || catalog->options.vmlinux))
		object.name = pd_capture_format(capture, "[kernel.vmlinux]");
	struct pd_image *image = image_for(catalog, object, mmap->pgoff);

	if (!image)
		return NULL;
	image->reference = pd_capture_intern(capture, pd_span_of(reference));
	image->load_address = mmap->pgoff;
	if (is_host)
		catalog->kernel = image;
	return &image->object;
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
	object.name = module_name(catalog->capture, object.path);
	struct pd_image *image = image_for(catalog, object, mmap->start);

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
	struct pd_image *image = image_for(catalog, object, symbol->length);

	if (!image)
		return NULL;
	image->code_length = symbol->length;
	return &image->object;
}

static void adopt_recorded_build_id(struct pd_catalog *catalog, struct pd_image *image)
{
	struct pd_object *object = &image->object;
	const struct pd_recorded_build_id *recorded = pd_capture_build_id(
		catalog->capture, object->path, object->cpumode == PD_CPUMODE_GUEST_KERNEL);

	if (recorded && !object->build_id.size)
		object->build_id = recorded->id;
}

void pd_catalog_load(struct pd_catalog *catalog, struct pd_object *object)
{
	struct pd_image *image = pd_image_of(object);

	if (image->searched || object->kind == PD_OBJECT_MEMORY)
		return;
	image->searched = true;
	adopt_recorded_build_id(catalog, image);
	object->status = catalog->options.no_symbols ? PD_SYMBOLS_DISABLED : PD_SYMBOLS_NOT_FOUND;
	if (!catalog->options.no_symbols)
		pd_search_symbols(catalog, image);
}

void pd_catalog_name_frame(struct pd_catalog *catalog, struct pd_frame *frame)
{
	struct pd_image *image = pd_image_of(frame->object);
	u64 address;

	pd_catalog_load(catalog, frame->object);
	if (!pd_image_address(image, frame->offset, &address))
		return;
	frame->symbol = pd_symtab_find(&image->symtab, address, !catalog->options.no_demangle,
				       catalog->capture);
	frame->symbol_offset = frame->symbol ? (u32)(address - frame->symbol->start) : 0;
}

static bool lacks_symbols(const struct pd_object *object)
{
	return object->samples && object->status > PD_SYMBOLS_DISABLED &&
	       object->status != PD_SYMBOLS_LOADED;
}

static void warn_of_missing_symbols(struct pd_capture *capture)
{
	const struct pd_object *hottest = NULL;
	bool for_kernel = false, for_files = false;
	size_t count = 0;
	u64 samples = 0;

	pd_for_each(object, &capture->objects) {
		if (!lacks_symbols(*object))
			continue;
		count++;
		samples += (*object)->samples;
		*((*object)->cpumode == PD_CPUMODE_USER ? &for_files : &for_kernel) = true;
		if (!hottest || (*object)->samples > hottest->samples)
			hottest = *object;
	}
	/* A stray sample in the vdso is not worth a warning. */
	if (!hottest || samples < capture->totals.samples / 100)
		return;
	pd_capture_warn(capture,
			"no symbols for %zu object%s with %u%% of the samples, chiefly %s; pass "
			"%s%s%s from the recording machine ('pdconv info' has the details)",
			count, pd_plural(count),
			(unsigned)(100.0 * (double)samples / (double)capture->totals.samples),
			hottest->name->text, for_files ? "--symfs DIR" : "",
			for_files && for_kernel ? " and " : "",
			for_kernel ? "--kallsyms FILE" : "");
}

void pd_catalog_finish(struct pd_catalog *catalog)
{
	pd_for_each(object, &catalog->capture->objects)
		adopt_recorded_build_id(catalog, pd_image_of(*object));
	warn_of_missing_symbols(catalog->capture);
}
