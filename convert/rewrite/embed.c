#include "convert/rewrite/embed.h"

#include "format/base/index.h"
#include "readers/symbols/stored/encoder.h"

struct embedder {
	struct pd_consumer consumer;
	struct pd_capture *capture;
	struct pd_arena arena;
	struct pd_hash touched; /* struct pd_touched_dso, by dso */
	struct pd_hash symbols; /* 1 + the index in its dso's list, by dso and start */
};

static struct pd_touched_dso *touch_dso(struct embedder *embedder, struct pd_dso *dso)
{
	struct pd_capture *capture = embedder->capture;
	struct pd_touched_dso *touched =
		pd_find_or_alloc(&embedder->touched, (uintptr_t)dso, 0, &embedder->arena,
				 sizeof(*touched), capture->job);

	if (touched)
		touched->dso_data = pd_dso_data_of(dso);
	return touched;
}

static void touch(void *context, const struct pd_frame *frame, const struct pd_name *code)
{
	struct embedder *embedder = context;
	struct pd_job *job = embedder->capture->job;
	struct pd_touched_dso *touched = frame->dso ? touch_dso(embedder, frame->dso) : NULL;

	if (!touched || !frame->symbol || frame->inlined)
		return;
	struct pd_touched_symbol fresh = { .start = frame->offset - frame->symbol_offset,
					   .symbol = frame->symbol };
	struct pd_touched_symbol *symbol =
		pd_find_or_push(&touched->symbols, &embedder->symbols, (uintptr_t)frame->dso,
				fresh.start, fresh, job);

	/* The IPC report counts the instructions between branches whose cycles were counted. */
	if (symbol && code)
		symbol->instruction_sizes = pd_name_span(code);
}

static bool note_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct embedder *embedder = (struct embedder *)self;

	pd_visit_frames(sample, touch, embedder);
	return !pd_failed(embedder->capture->job);
}

/* Code made at run time is named by its own record. */
static bool is_worth_storing(const struct pd_dso *dso)
{
	return dso->status >= PD_SYMBOLS_STRIPPED && dso->kind != PD_DSO_KERNEL_CODE;
}

static bool store_feature(struct pd_consumer *self)
{
	struct embedder *embedder = (struct embedder *)self;
	struct pd_capture *capture = embedder->capture;
	PD_AUTO_FREE struct pd_touched_dso **touched_dsos =
		pd_alloc(embedder->touched.count + 1, sizeof(void *), capture->job);
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };
	size_t count = 0;

	if (!touched_dsos)
		return false;
	pd_for_each(dso, &capture->dsos) {
		touched_dsos[count] = pd_hash_get(&embedder->touched, (uintptr_t)*dso, 0);
		count += touched_dsos[count] && is_worth_storing(*dso);
	}
	return pd_encode_embedded(&bytes, touched_dsos, count, capture->job) &&
	       pd_header_set_feature(&capture->header, PD_FEATURE_PDCONV_SYMBOLS, &bytes);
}

static void close_embedder(struct pd_consumer *self)
{
	struct embedder *embedder = (struct embedder *)self;

	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&embedder->touched, entry));)
		pd_free(((struct pd_touched_dso *)entry->pointer)->symbols.items);
	pd_hash_free(&embedder->touched);
	pd_hash_free(&embedder->symbols);
	pd_arena_free(&embedder->arena);
	pd_free(embedder);
}

struct pd_consumer *pd_embedder_open(struct pd_dsos *dsos)
{
	struct pd_job *job = dsos->capture->job;

	if (dsos->options.no_symbols) {
		pd_fail(job, PD_BAD_USAGE,
			"--no-symbols leaves --embed-symbols nothing to embed; drop one of them");
		return NULL;
	}
	struct embedder *embedder = pd_new(struct embedder, job);

	if (!embedder)
		return NULL;
	embedder->capture = dsos->capture;
	embedder->consumer =
		(struct pd_consumer){ .parts = PD_USUAL_PARTS | PD_PART_TRACE_TEXT | PD_PART_CODE,
				      .sample = note_sample,
				      .finish = store_feature,
				      .close = close_embedder };
	return &embedder->consumer;
}
