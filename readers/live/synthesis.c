#include "readers/live/synthesis.h"

#include "format/base/elf_file.h"
#include "format/base/list.h"
#include "format/layout/binary.h"
#include "readers/live/procfs.h"

#include <sys/mman.h>
#include <sys/stat.h>

static bool append_record(struct pd_buffer *records, const struct pd_record *record,
			  struct pd_record_fields *fields, struct pd_job *job)
{
	struct pd_binary_sink sink = pd_binary_sink(records, PD_HOST_ORDER, job);
	struct pd_walk walk = { .sink = &sink.end };
	struct pd_item size = { .kind = PD_ITEM_SIZED, .name = "size" };
	size_t start = records->count;

	pd_walk_number(&walk, PD_ITEM_UNSIGNED, "type", sizeof(record->type), record->type);
	pd_walk_number(&walk, PD_ITEM_UNSIGNED, "misc", sizeof(record->misc), record->misc);
	pd_walk_item(&walk, &size);
	pd_describe_record(&walk, record, fields);
	size.kind = PD_ITEM_SIZED_END;
	pd_walk_item(&walk, &size);
	if (walk.misfit) /* a path longer than any record */
		records->count = start;
	return !pd_failed(job);
}

bool pd_synthesize_round(struct pd_buffer *records, struct pd_job *job)
{
	return append_record(records, &(struct pd_record){ .type = PD_RECORD_FINISHED_ROUND },
			     &(struct pd_record_fields){ 0 }, job);
}

bool pd_synthesize_loss(const struct pd_synthesis *synthesis, const struct pd_event *event, u64 id,
			u64 count)
{
	struct pd_record record = { PD_RECORD_LOST_SAMPLES, .event = event };
	struct pd_record_fields fields = { .lost.count = count, .sample_id.id = id };

	return append_record(synthesis->records, &record, &fields, synthesis->capture->job);
}

static bool add(const struct pd_synthesis *synthesis, u32 type, unsigned misc,
		struct pd_record_fields *fields)
{
	struct pd_capture *capture = synthesis->capture;
	struct pd_record record = { type, (u16)misc, .event = capture->header.events.items[0] };

	return append_record(synthesis->records, &record, fields, capture->job);
}

/* Takes a word and the blanks after it off the front of *@line. */
static const char *take_word(char **line)
{
	const char *word = strsep(line, " ");

	*line = *line ? *line + strspn(*line, " ") : NULL;
	return word ? word : "";
}

/* Likewise a number, and the character that ends it. */
static u64 take_number(char **line, int base)
{
	u64 number = *line ? strtoull(*line, line, base) : 0;

	if (*line && **line)
		*line += 1 + strspn(*line + 1, " ");
	return number;
}

static bool add_kernel_map(const struct pd_synthesis *synthesis, struct pd_mmap mmap,
			   const char *name, const char *notes_path)
{
	struct pd_build_id_entry entry = {
		PD_CPUMODE_KERNEL | PD_MISC_BUILD_ID_SIZE,
		-1,
		pd_build_id_of_notes(notes_path, synthesis->capture->job),
		pd_span_of(name),
	};

	mmap.pid = -1;
	return pd_header_add_build_id(&synthesis->capture->header, &entry) &&
	       add(synthesis, PD_RECORD_MMAP, PD_CPUMODE_KERNEL,
		   &(struct pd_record_fields){ .mmap = mmap });
}

/* Where addresses are hidden they read 0, and an empty map at 0 stands for all of them. */
static bool add_kernel_text(const struct pd_synthesis *synthesis)
{
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file symbols = pd_proc_open(synthesis->capture->job, "/proc/kallsyms");
	struct pd_mmap mmap = { .path = pd_span_of(PD_KERNEL_NAME "_text") };

	while (pd_proc_next_line(&symbols)) {
		char *rest = symbols.line;
		u64 address = take_number(&rest, 16);

		take_word(&rest);
		const char *name = take_word(&rest);
		bool is_stext = !strcmp(name, "_stext");

		if (!mmap.start && address && (is_stext || !strcmp(name, "_text"))) {
			mmap.start = mmap.pgoff = address;
			mmap.length = UINT64_MAX - address;
			if (is_stext)
				mmap.path = pd_span_of(PD_KERNEL_NAME "_stext");
		} else if (!strcmp(name, "_etext")) {
			mmap.length = mmap.start ? address - mmap.start : 0;
			break;
		}
	}
	return add_kernel_map(synthesis, mmap, PD_KERNEL_NAME, "/sys/kernel/notes");
}

struct module {
	const struct pd_name *name;
	u64 start, size;
};

/* @line is "name size users dependents state address". */
static struct module parse_module(char *line, struct pd_job *job)
{
	struct module module = { .name = pd_intern_text(job, take_word(&line)) };

	module.size = take_number(&line, 10);
	for (int skipped = 0; skipped < 3; skipped++)
		take_word(&line);
	module.start = take_number(&line, 16);
	return module;
}

static int compare_starts(const void *first, const void *second)
{
	return PD_COMPARE(((const struct module *)first)->start,
			  ((const struct module *)second)->start);
}

/* Its size counts its data too, which since Linux 6.4 lies elsewhere; so it must stop at @limit. */
static bool add_module(const struct pd_synthesis *synthesis, const struct module *module, u64 limit)
{
	struct pd_job *job = synthesis->capture->job;
	PD_AUTO_FREE char *name = pd_format(job, "[%s]", module->name->text);
	PD_AUTO_FREE char *notes =
		pd_format(job, "/sys/module/%s/notes/.note.gnu.build-id", module->name->text);

	if (!name || !notes)
		return false;
	struct pd_mmap mmap = { .start = module->start,
				.length = PD_MIN(module->size, limit - module->start),
				.path = pd_span_of(name) };

	return add_kernel_map(synthesis, mmap, name, notes);
}

bool pd_synthesize_kernel(const struct pd_synthesis *synthesis)
{
	struct pd_job *job = synthesis->capture->job;
	PD_SCOPED(pd_proc_close) struct pd_proc_file lines = pd_proc_open(job, "/proc/modules");
	PD_VECTOR(struct module) modules = { 0 };

	add_kernel_text(synthesis);
	while (!pd_failed(job) && pd_proc_next_line(&lines)) {
		struct module module = parse_module(lines.line, job);

		if (module.start)
			(void)pd_push(&modules, module, job);
	}
	if (modules.count)
		qsort(modules.items, modules.count, sizeof(struct module), compare_starts);
	for (size_t i = 0; i < modules.count && !pd_failed(job); i++)
		add_module(synthesis, &modules.items[i],
			   i + 1 < modules.count ? modules.items[i + 1].start : UINT64_MAX);
	pd_free(modules.items);
	return !pd_failed(job);
}

static bool add_thread(const struct pd_synthesis *synthesis, pid_t pid, pid_t tid)
{
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file name =
		pd_proc_open(synthesis->capture->job, "/proc/%d/task/%d/comm", pid, tid);

	return !pd_proc_next_line(&name) ||
	       add(synthesis, PD_RECORD_COMM, 0,
		   &(struct pd_record_fields){ .comm = { pid, tid, pd_span_of(name.line) } });
}

bool pd_synthesize_threads(const struct pd_synthesis *synthesis, pid_t pid)
{
	PD_SCOPED(pd_tasks_free) struct pd_tasks threads = { 0 };

	pd_list_tasks(pid, &threads, synthesis->capture->job);
	pd_for_each(tid, &threads)
		if (!add_thread(synthesis, pid, *tid))
			return false;
	return !pd_failed(synthesis->capture->job);
}

/* The path is seen from the process's own root, and may have been given to another file since. */
static struct pd_build_id build_id_of_mapped(const struct pd_mmap *mmap, struct pd_job *job)
{
	PD_AUTO_FREE char *path =
		pd_format(job, "/proc/%d/root%.*s", mmap->pid, PD_SPAN_ARGUMENTS(mmap->path));
	PD_SCOPED(pd_elf_close) struct pd_elf_file file = { 0 };
	struct stat status;

	if (path && pd_elf_open(&file, path, job) && !fstat(file.fd, &status) &&
	    status.st_ino == mmap->inode.number)
		return file.build_id;
	return (struct pd_build_id){ 0 };
}

/* @line is "start-end rwxp offset major:minor inode path". */
static struct pd_mmap parse_map(pid_t pid, char *line)
{
	struct pd_mmap mmap = { pid, pid, .start = take_number(&line, 16) };

	mmap.length = take_number(&line, 16) - mmap.start;
	const char *rights = take_word(&line);

	mmap.prot = (strchr(rights, 'r') ? PROT_READ : 0) | (strchr(rights, 'w') ? PROT_WRITE : 0) |
		    (strchr(rights, 'x') ? PROT_EXEC : 0);
	mmap.flags = strchr(rights, 's') ? MAP_SHARED : MAP_PRIVATE;
	mmap.pgoff = take_number(&line, 16);
	mmap.inode.major = (u32)take_number(&line, 16);
	mmap.inode.minor = (u32)take_number(&line, 16);
	mmap.inode.number = take_number(&line, 10);
	mmap.path = pd_span_of(line && *line ? line : "//anon");
	return mmap;
}

static bool add_map(const struct pd_synthesis *synthesis, struct pd_mmap mmap)
{
	bool is_code = mmap.prot & PROT_EXEC;

	if (!is_code && !synthesis->with_data_maps)
		return true;
	if (is_code && mmap.inode.number)
		mmap.build_id = build_id_of_mapped(&mmap, synthesis->capture->job);
	return add(synthesis, PD_RECORD_MMAP2,
		   PD_CPUMODE_USER | (is_code ? 0 : PD_MISC_MMAP_DATA) |
			   (mmap.build_id.size ? PD_MISC_MMAP_BUILD_ID : 0),
		   &(struct pd_record_fields){ .mmap = mmap });
}

bool pd_synthesize_maps(const struct pd_synthesis *synthesis, pid_t pid)
{
	struct pd_job *job = synthesis->capture->job;
	PD_SCOPED(pd_proc_close)
	struct pd_proc_file maps = pd_proc_open(job, "/proc/%d/maps", pid);

	while (!pd_failed(job) && pd_proc_next_line(&maps))
		add_map(synthesis, parse_map(pid, maps.line));
	return !pd_failed(job);
}
