/* A columnar writer for extension.mk: each field's values on a line of their own. */
#include "writers/samples/selection.h"

struct columns {
	struct pd_consumer consumer;
	const struct pd_target *target;
	struct pd_selection selection;
	struct pd_buffer *lines;
};

static bool begin(struct pd_consumer *self)
{
	struct columns *columns = (struct columns *)self;

	if (!pd_select_fields(&columns->selection, columns->target, true))
		return false;
	self->parts = columns->selection.parts;
	columns->lines = pd_alloc(columns->selection.list.count, sizeof(*columns->lines),
				  columns->target->job);
	return columns->lines;
}

static bool take_samples(struct pd_consumer *self, const struct pd_sample *samples, size_t count)
{
	struct columns *columns = (struct columns *)self;
	struct pd_selection *selection = &columns->selection;
	struct pd_job *job = columns->target->job;

	for (size_t column = 0; column < selection->list.count; column++) {
		for (size_t i = 0; i < count; i++) {
			struct pd_value value = pd_cell_value(
				&selection->context, &selection->list.items[column], &samples[i]);

			pd_buffer_join(&columns->lines[column], " ", pd_span_of(""), job);
			pd_append_value(&columns->lines[column], value, '.', job);
		}
	}
	pd_target_warn(columns->target, "a writer may warn from any hook");
	return !pd_failed(job);
}

static bool finish(struct pd_consumer *self)
{
	struct columns *columns = (struct columns *)self;

	for (size_t column = 0; column < columns->selection.list.count; column++) {
		pd_output_write(columns->target->output, pd_buffer_span(&columns->lines[column]));
		pd_output_char(columns->target->output, '\n');
	}
	return true;
}

static void close_columns(struct pd_consumer *self)
{
	struct columns *columns = (struct columns *)self;

	for (size_t column = 0; columns->lines && column < columns->selection.list.count; column++)
		pd_buffer_free(&columns->lines[column]);
	pd_selection_free(&columns->selection);
	pd_free(columns->lines);
	pd_free(columns);
}

static struct pd_consumer *open_columns(const struct pd_target *target)
{
	struct columns *columns = pd_new(struct columns, target->job);

	if (!columns)
		return NULL;
	columns->consumer = (struct pd_consumer){
		.begin = begin, .samples = take_samples, .finish = finish, .close = close_columns
	};
	columns->target = target;
	return &columns->consumer;
}

const struct pd_writer pd_columns_writer = {
	.name = "columns",
	.extensions = { ".columns" },
	.summary = "one line a field",
	.open = open_columns,
};
