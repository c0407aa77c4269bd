/* Finding a jitdump, putting its times on the samples' clock, and naming frames from it. */
#include "format/base/files.h"
#include "readers/symbols/host.h"
#include "readers/symbols/jit/jit.h"
#include "readers/symbols/paths.h"
#include "readers/symbols/running.h"

#include <time.h>

bool pd_is_jitdump_marker(const struct pd_mmap *mmap)
{
	const u8 *slash = memrchr(mmap->path.data, '/', mmap->path.size);

	struct pd_span name =
		pd_span_after(mmap->path, slash ? (size_t)(slash + 1 - mmap->path.data) : 0);
	const u8 *extension =
		pd_span_starts_with(name, "jit-") ? memrchr(name.data, '.', name.size) : NULL;

	if (!extension)
		return false;
	name = pd_span_after(name, (size_t)(extension - name.data));
	return pd_span_is(name, ".dump") || pd_span_is(name, ".dump" PD_DELETED);
}

struct pd_dso *pd_dsos_find_jitdump(struct pd_dsos *dsos, const struct pd_mmap *marker)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_dso dso = { pd_intern_format(capture->job, PD_JIT_NAME, marker->pid),
			      pd_intern(capture->job, marker->path), PD_DSO_JIT,
			      .cpumode = PD_CPUMODE_USER };
	struct pd_dso_data *dso_data = pd_dsos_find_or_add(dsos, dso, (u32)marker->pid, 0);
	struct pd_process *process = pd_process_of(&dsos->processes, marker->pid);

	if (!dso_data || !process)
		return NULL;
	if (!dso_data->jitdump)
		dso_data->jitdump = pd_arena_new(&capture->arena, struct pd_jitdump, capture->job);
	dso_data->pid = marker->pid;
	dso_data->inode = marker->inode;
	long named_pid = strtol(pd_base_name(dso.path->text) + strlen("jit-"), NULL, 10);

	if (named_pid > 0 && named_pid <= INT32_MAX && named_pid != marker->pid) {
		process->is_contained = true;
		process->inner_pid = (s32)named_pid;
	}
	return dso_data->jitdump ? &dso_data->dso : NULL;
}

/* A jitdump has CLOCK_MONOTONIC or the cycle counter, of which perf's own clock is made. */
static bool shares_clock(const struct pd_dsos *dsos, const struct pd_jitdump *dump)
{
	const struct pd_header *header = &dsos->capture->header;

	if (!(pd_header_sample_types(header) & PD_SAMPLE_TIME))
		return false;
	const struct pd_attr *attr = &header->events.items[0]->attr;

	if (attr->flags & PD_ATTR_USE_CLOCKID)
		return !dump->has_cycle_times && attr->clockid == CLOCK_MONOTONIC;
	return dump->has_cycle_times && dsos->time_conv.mult;
}

/* Clocks drift apart. Where they visibly have, the first code is taken to follow the marker. */
static u64 estimate_shift(const struct pd_jitdump *dump)
{
	const struct pd_placement *first = dump->history.placements.items;

	if (!first || !dump->marker_time || first->time - dump->marker_time < PD_NS_PER_SECOND)
		return 0;
	return dump->marker_time - first->time;
}

static void set_clock(const struct pd_dsos *dsos, struct pd_jitdump *dump)
{
	if (dump->has_cycle_times && dsos->time_conv.mult)
		pd_for_each(placement, &dump->history.placements)
			placement->time = pd_time_of_cycles(&dsos->time_conv, placement->time);
	dump->history.is_approximate = !shares_clock(dsos, dump);
	u64 shift = dump->history.is_approximate ? estimate_shift(dump) : 0;

	pd_for_each(placement, &dump->history.placements)
		placement->time += shift;
}

/* Takes over @fd. */
static void load(struct pd_dsos *dsos, struct pd_dso_data *dso_data, int fd, const char *path)
{
	struct pd_capture *capture = dsos->capture;
	struct pd_jitdump *dump = dso_data->jitdump;
	bool has_stack_dumps = pd_header_sample_types(&capture->header) & PD_SAMPLE_STACK_USER;
	unsigned parts = (dsos->options.source_lines ? PD_JITDUMP_LINES : 0) |
			 (has_stack_dumps ? PD_JITDUMP_UNWINDING : 0);
	const char *shown = dso_data->pin ? dso_data->dso.path->text : path;

	if (pd_read_jitdump(fd, shown, parts, dump, &dso_data->symtab, capture)) {
		set_clock(dsos, dump);
		pd_history_seal(&dump->history, capture->job);
	}
	pd_dso_report(dso_data,
		      dso_data->symtab.entries.count ? PD_SYMBOLS_LOADED : PD_SYMBOLS_STRIPPED,
		      path, capture);
}

/* Takes over @path. A jitdump goes on growing, so only its inode can show that it is the one. */
static bool try_path(struct pd_dsos *dsos, struct pd_dso_data *dso_data, char *path,
		     bool is_from_host)
{
	PD_AUTO_FREE char *owned = path;
	int fd = path ? pd_open_regular(owned, dsos->capture->job) : -1;

	if (fd >= 0 && is_from_host && !pd_is_mapped_inode(&dso_data->inode, fd)) {
		pd_dso_report(dso_data, PD_SYMBOLS_UNVERIFIED, path, dsos->capture);
		pd_close(&fd);
	}
	if (fd >= 0)
		load(dsos, dso_data, fd, path);
	return fd >= 0;
}

static bool try_host(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	struct pd_job *job = dsos->capture->job;
	struct pd_process *process = pd_examine_process(dsos, dso_data->pid);
	const struct pd_name *path = dso_data->dso.path,
			     *first = dso_data->pin ? dso_data->pin->path : path;

	return try_path(dsos, dso_data, pd_format(job, "%s", first->text), true) ||
	       try_path(dsos, dso_data, pd_path_in_root(dsos, process, path->text), true) ||
	       try_path(dsos, dso_data, pd_link_to_mapped(dsos, process, path->text), true);
}

void pd_search_jitdump(struct pd_dsos *dsos, struct pd_dso_data *dso_data)
{
	const char *path = pd_plain_path(dsos, &dso_data->dso);

	if (*path != '/' || try_path(dsos, dso_data, pd_symfs_path(dsos, path, false), false) ||
	    try_path(dsos, dso_data, pd_symfs_path(dsos, strrchr(path, '/'), false), false))
		return;
	if (pd_is_recording_host(dsos))
		try_host(dsos, dso_data);
}

static void warn_of_clock(struct pd_dsos *dsos)
{
	pd_capture_warn(dsos->capture,
			"JIT code reused addresses, and its jitdump has another clock than the "
			"samples, so some names may be wrong; record with 'perf record -k mono'");
	dsos->has_warned_of_clock = true;
}

bool pd_name_from_jitdump(struct pd_dsos *dsos, struct pd_dso *dso, struct pd_frame *frame)
{
	if (!pd_dsos_prepare(dsos, dso))
		return true;
	if (!pd_dso_data_of(dso)->stored)
		pd_dsos_load(dsos, dso);
	struct pd_code_history *history = pd_code_history_of(pd_dso_data_of(dso));
	struct pd_code_at code =
		pd_history_find(history, frame->ip, dsos->capture->totals.last_time);

	if (code.is_reused && history->is_approximate && !dsos->has_warned_of_clock)
		warn_of_clock(dsos);
	if (code.placement) {
		frame->dso = dso;
		frame->offset = code.placement->offset + frame->ip - code.placement->start;
		pd_dsos_name_frame(dsos, frame);
	}
	return !code.may_change;
}
