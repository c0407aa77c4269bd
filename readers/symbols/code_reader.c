#include "readers/symbols/code_reader.h"

#include "format/base/index.h"
#include "readers/symbols/elf_symbols.h"

#include <unistd.h>

/* Memory follows the code that ran, and not the size of its files. */
#define CHUNK_SIZE 16384

struct code_file {
	const struct pd_name *name;
	PD_VECTOR(struct pd_segment) segments; /* those with code */
};

static const struct code_file *file_named(struct pd_code_reader *reader, const struct pd_name *name)
{
	struct pd_job *job = reader->dsos->capture->job;
	struct code_file *file =
		pd_find_or_alloc(&reader->files, name->id, 0, &reader->storage, sizeof(*file), job);
	struct pd_elf_file elf;
	GElf_Phdr header;

	if (!file || file->name)
		return file;
	file->name = name;
	if (!pd_elf_open(&elf, name->text, job))
		return file;
	for (int i = 0; gelf_getphdr(elf.elf, i, &header); i++) {
		struct pd_segment segment = { .offset = header.p_offset,
					      .address = header.p_vaddr,
					      .file_size = header.p_filesz };

		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			(void)pd_push(&file->segments, segment, job);
	}
	pd_elf_close(&elf);
	return file;
}

/* NULL if the file no longer has those bytes. */
static u8 *load_chunk(struct pd_code_reader *reader, const struct code_file *file, u64 offset,
		      size_t size)
{
	struct pd_job *job = reader->dsos->capture->job;
	struct pd_elf_file elf;

	if (!pd_elf_open(&elf, file->name->text, job))
		return NULL;
	Elf_Data *data = elf_getdata_rawchunk(elf.elf, (s64)offset, size, ELF_T_BYTE);
	u8 *copy = data ? pd_arena_alloc(&reader->storage, size, job) : NULL;

	if (copy)
		memcpy(copy, data->d_buf, size);
	pd_elfutils_had_memory(job);
	pd_elf_close(&elf);
	return copy;
}

static struct pd_span read_segment(struct pd_code_reader *reader, const struct code_file *file,
				   const struct pd_segment *segment, u64 within)
{
	u64 start = within - within % CHUNK_SIZE;
	size_t size = (size_t)PD_MIN(CHUNK_SIZE, segment->file_size - start);
	size_t known = reader->chunks.count;
	struct pd_hash_entry *chunk =
		pd_hash_add(&reader->chunks, (uintptr_t)segment, start, reader->dsos->capture->job);

	if (chunk && reader->chunks.count > known)
		chunk->pointer = load_chunk(reader, file, segment->offset + start, size);
	if (!chunk || !chunk->pointer)
		return pd_span_of("");
	return pd_span_after((struct pd_span){ chunk->pointer, size }, (size_t)(within - start));
}

static struct pd_span read_file(struct pd_code_reader *reader, const struct pd_name *name,
				u64 address)
{
	const struct code_file *file = name ? file_named(reader, name) : NULL;

	if (!file)
		return pd_span_of("");
	pd_for_each(segment, &file->segments)
		if (address - segment->address < segment->file_size)
			return read_segment(reader, file, segment, address - segment->address);
	return pd_span_of("");
}

struct pd_span pd_read_code(struct pd_code_reader *reader, struct pd_dso *dso, u64 offset)
{
	const struct pd_dso_data *dso_data = pd_dso_data_of(dso);
	u64 address;

	if (dso->kind != PD_DSO_FILE && dso->kind != PD_DSO_VDSO)
		return pd_span_of("");
	pd_dsos_load(reader->dsos, dso);
	if (!pd_dso_address(dso_data, offset, &address))
		return pd_span_of("");
	return read_file(reader, dso_data->code_file, address);
}

/* 'perf record --kcore' copies the code as it ran, modules included, to its own addresses. */
static bool use_kcore(struct pd_code_reader *reader)
{
	struct pd_capture *capture = reader->dsos->capture;
	const struct pd_name *folder = capture->header.kcore_dir;
	const struct pd_name *path =
		folder ? pd_intern_format(capture->job, "%s/kcore", folder->text) : NULL;

	if (path && !access(path->text, R_OK))
		reader->kernel_file = path;
	return reader->kernel_file;
}

/* With --kallsyms beside it, the search for symbols does not get as far as --vmlinux. */
static void use_given_vmlinux(struct pd_code_reader *reader, const struct pd_dso_data *kernel)
{
	struct pd_job *job = reader->dsos->capture->job;
	const char *path = reader->dsos->options.vmlinux;
	struct pd_dso_data stand_in = { .dso = kernel->dso, .load_address = kernel->load_address };
	struct pd_elf_file file, no_debug_file = { 0 };

	if (!pd_elf_open(&file, path, job))
		return;
	if ((!kernel->dso.build_id.size ||
	     pd_build_ids_match(&file.build_id, &kernel->dso.build_id)) &&
	    pd_load_elf_symbols(&stand_in, &file, &no_debug_file, NULL, reader->dsos->capture) ==
		    PD_SYMBOLS_LOADED) {
		reader->kernel_file = pd_intern_text(job, path);
		reader->kernel_bias = stand_in.bias;
	}
	pd_symtab_free(&stand_in.symtab);
	pd_elf_close(&file);
}

static void seek_kernel(struct pd_code_reader *reader)
{
	struct pd_dsos *dsos = reader->dsos;
	struct pd_dso_data *kernel = dsos->kernel;

	reader->sought_kernel = true;
	if (dsos->options.no_symbols || use_kcore(reader) || !kernel)
		return;
	pd_dsos_load(dsos, &kernel->dso);
	if (kernel->code_file && kernel->symtab.entries.count) {
		reader->kernel_file = kernel->code_file;
		reader->kernel_bias = kernel->bias;
	} else if (dsos->options.vmlinux && dsos->options.kallsyms) {
		use_given_vmlinux(reader, kernel);
	}
	reader->kernel_is_as_built = reader->kernel_file;
}

/* A module's own file is of no use: the targets of its calls are filled in when it is loaded. */
struct pd_span pd_read_kernel_code(struct pd_code_reader *reader, u64 address)
{
	if (!reader->sought_kernel)
		seek_kernel(reader);
	return read_file(reader, reader->kernel_file, address + reader->kernel_bias);
}

void pd_code_reader_free(struct pd_code_reader *reader)
{
	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&reader->files, entry));)
		pd_free(((struct code_file *)entry->pointer)->segments.items);
	pd_hash_free(&reader->files);
	pd_hash_free(&reader->chunks);
	pd_arena_free(&reader->storage);
}
