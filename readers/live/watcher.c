#include "readers/live/watcher.h"

#include "format/layout/spool.h"
#include "readers/symbols/jit/jit.h"
#include "readers/symbols/running.h"

struct watcher {
	struct pd_source source;
	struct pd_source *input;
	struct pd_dsos *dsos;
	bool may_wait, has_jit_code;
	struct pd_spool waiting;
	struct pd_spool_reader reader;
};

static bool watch(struct watcher *watcher, const struct pd_record *record)
{
	struct pd_record_fields fields;

	if ((record->type != PD_RECORD_MMAP && record->type != PD_RECORD_MMAP2) ||
	    pd_cpumode_of(record->misc) != PD_CPUMODE_USER || (record->misc & PD_MISC_MMAP_DATA) ||
	    pd_record_decode(record, &fields))
		return true;
	const struct pd_dso *dso = pd_pin_mapping(watcher->dsos, &fields.mmap);

	watcher->has_jit_code |= dso && (pd_span_starts_with(pd_name_span(dso->name), "[JIT]") ||
					 pd_is_memfd(fields.mmap.path));
	return dso;
}

static bool next_record(struct pd_source *source, struct pd_record *record)
{
	struct watcher *watcher = (struct watcher *)source;

	while (watcher->dsos->is_recording && watcher->input->next(watcher->input, record)) {
		if (!watch(watcher, record))
			return false;
		if (!watcher->may_wait || !watcher->has_jit_code)
			return true;
		if (!pd_spool_put_record(&watcher->waiting, record))
			return false;
	}
	watcher->dsos->is_recording = false;
	return pd_spool_next_record(&watcher->waiting, &watcher->reader, record);
}

static void close_watcher(struct pd_source *source)
{
	struct watcher *watcher = (struct watcher *)source;

	pd_source_close(watcher->input);
	pd_spool_close(&watcher->waiting);
	pd_buffer_free(&watcher->reader.bytes);
	pd_free(watcher);
}

struct pd_source *pd_watcher_open(struct pd_source *input, struct pd_dsos *dsos, bool may_wait)
{
	struct pd_job *job = dsos->capture->job;
	struct watcher *watcher = input ? pd_new(struct watcher, job) : NULL;

	if (!watcher) {
		pd_source_close(input);
		return NULL;
	}
	*watcher = (struct watcher){ .source = { next_record, .close = close_watcher },
				     .input = input,
				     .dsos = dsos,
				     .may_wait = may_wait,
				     .waiting.job = job };
	dsos->is_recording = true;
	return &watcher->source;
}
