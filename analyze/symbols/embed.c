#include "analyze/symbols/embed.h"

#include "analyze/symbols/stored/encoder.h"
#include "format/base/index.h"

struct embedder {
	struct pd_consumer consumer;
	struct pd_catalog *catalog;
	struct pd_hash images;	/* struct pd_touched_image, by object */
	struct pd_hash symbols; /* 1 + the index in its image's list, by object and start */
};

static struct pd_touched_image *touch_image(struct embedder *embedder, struct pd_object *object)
{
	struct pd_capture *capture = embedder->catalog->capture;
	struct pd_touched_image *touched =
		pd_find_or_alloc(&embedder->images, (uintptr_t)object, 0, &capture->arena,
				 sizeof(*touched), capture->error);

	if (touched)
		touched->image = pd_image_of(object);
	return touched;
}

/* NULL if the frame has no symbol of its own. */
static struct pd_touched_symbol *touch(struct embedder *embedder, const struct pd_frame *frame)
{
	struct pd_error *error = embedder->catalog->capture->error;
	struct pd_touched_image *touched =
		frame->object ? touch_image(embedder, frame->object) : NULL;

	if (!touched || !frame->symbol || frame->inlined)
		return NULL;
	struct pd_touched_symbol symbol = { frame->offset - frame->symbol_offset,
					    .symbol = frame->symbol };

	return pd_find_or_push(&touched->symbols, &embedder->symbols, (uintptr_t)frame->object,
			       symbol.start, symbol, error);
}

/* The IPC report counts the instructions between branches whose cycles were counted. */
static void touch_branch_end(struct embedder *embedder, const struct pd_frame *frame, bool is_timed)
{
	struct pd_touched_symbol *symbol = touch(embedder, frame);

	if (symbol && is_timed && !symbol->instruction_sizes.data)
		symbol->instruction_sizes = pd_catalog_instruction_sizes(embedder->catalog, frame);
}

static bool note_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct embedder *embedder = (struct embedder *)self;
	bool is_timed = false;

	touch(embedder, &sample->frame);
	touch(embedder, &sample->data);
	for (size_t i = 0; i < sample->depth; i++)
		touch(embedder, &sample->callchain[i]);
	for (size_t i = 0; i < sample->branch_count; i++)
		is_timed |= sample->branches[i].raw.cycles != 0;
	for (size_t i = 0; i < sample->branch_count; i++) {
		touch_branch_end(embedder, &sample->branches[i].from, is_timed);
		touch_branch_end(embedder, &sample->branches[i].to, is_timed);
	}
	return !pd_failed(sample->capture->error);
}

/* Code made at run time is named by its own record. */
static bool is_worth_storing(const struct pd_object *object)
{
	return object->status >= PD_SYMBOLS_STRIPPED && object->kind != PD_OBJECT_KERNEL_CODE;
}

static bool store_feature(struct pd_consumer *self)
{
	struct embedder *embedder = (struct embedder *)self;
	struct pd_capture *capture = embedder->catalog->capture;
	PD_AUTO_FREE struct pd_touched_image **images =
		pd_alloc(embedder->images.count + 1, sizeof(void *), capture->error);
	PD_SCOPED(pd_buffer_free) struct pd_buffer bytes = { 0 };
	size_t count = 0;

	if (!images)
		return false;
	pd_for_each(object, &capture->objects) {
		images[count] = pd_hash_get(&embedder->images, (uintptr_t)*object, 0);
		count += images[count] && is_worth_storing(*object);
	}
	return pd_encode_embedded(&bytes, images, count, capture->error) &&
	       pd_capture_set_feature(capture, PD_FEATURE_PDCONV_SYMBOLS, &bytes);
}

static void close_embedder(struct pd_consumer *self)
{
	struct embedder *embedder = (struct embedder *)self;

	for (struct pd_hash_entry *entry = NULL; (entry = pd_hash_next(&embedder->images, entry));)
		free(((struct pd_touched_image *)entry->pointer)->symbols.items);
	pd_hash_free(&embedder->images);
	pd_hash_free(&embedder->symbols);
	free(embedder);
}

struct pd_consumer *pd_embedder_open(struct pd_catalog *catalog)
{
	struct pd_error *error = catalog->capture->error;

	if (catalog->options.no_symbols) {
		pd_fail(error, PD_BAD_USAGE,
			"--no-symbols leaves --embed-symbols nothing to embed; drop one of them");
		return NULL;
	}
	struct embedder *embedder = pd_new(struct embedder, error);

	if (!embedder)
		return NULL;
	embedder->catalog = catalog;
	embedder->consumer =
		(struct pd_consumer){ PD_ALL_PARTS & ~PD_PART_MEMBERS, .sample = note_sample,
				      .finish = store_feature, .close = close_embedder };
	return &embedder->consumer;
}
