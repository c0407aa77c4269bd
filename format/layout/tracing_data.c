#include "format/layout/tracing_data.h"

#include "format/base/list.h"

#define MAGIC "\x17\x08\x44tracing"

static struct pd_span take_file(struct pd_cursor *cursor)
{
	return pd_take_bytes(cursor, pd_take_u64(cursor));
}

bool pd_tracing_data_open(struct pd_tracing_data *data, struct pd_span bytes)
{
	struct pd_cursor *cursor = &data->cursor;

	*data = (struct pd_tracing_data){ .cursor = pd_cursor_over(bytes, PD_LITTLE) };
	if (!pd_span_is(pd_take_bytes(cursor, strlen(MAGIC)), MAGIC))
		return false;
	pd_take_text(cursor); /* the version */
	data->order = cursor->order = pd_take(cursor, 1) ? PD_BIG : PD_LITTLE;
	data->long_size = (unsigned)pd_take(cursor, 1);
	data->page_size = pd_take_u32(cursor);
	for (int ring_buffer_headers = 2; ring_buffer_headers--;) {
		pd_take_text(cursor);
		take_file(cursor);
	}
	data->system = pd_span_of("ftrace");
	data->formats_left = pd_take_u32(cursor);
	return !cursor->overrun;
}

/* Takes the line "@label VALUE" off the front of @text. */
static struct pd_span take_line(struct pd_span *text, const char *label)
{
	const u8 *end = memchr(text->data, '\n', text->size);

	if (!end || !pd_span_starts_with(*text, label))
		return pd_span_of("");
	struct pd_span line = { text->data, (size_t)(end - text->data) };

	*text = pd_span_after(*text, line.size + 1);
	return pd_span_after(line, strlen(label));
}

static void identify(struct pd_tracepoint_format *format)
{
	struct pd_span text = format->text;

	format->name = take_line(&text, "name: ");
	pd_parse_unsigned(take_line(&text, "ID: "), &format->id);
}

bool pd_tracing_data_next(struct pd_tracing_data *data, struct pd_tracepoint_format *format)
{
	struct pd_cursor *cursor = &data->cursor;

	while (!data->formats_left) {
		if (!data->in_systems)
			data->systems_left = pd_take_u32(cursor);
		data->in_systems = true;
		if (!data->systems_left || cursor->overrun)
			return false;
		data->systems_left--;
		data->system = pd_take_text(cursor);
		data->formats_left = pd_take_u32(cursor);
	}
	data->formats_left--;
	*format =
		(struct pd_tracepoint_format){ .system = data->system, .text = take_file(cursor) };
	identify(format);
	return !cursor->overrun;
}

struct pd_span pd_tracing_data_strings(struct pd_tracing_data *data)
{
	struct pd_cursor *cursor = &data->cursor;

	pd_take_bytes(cursor, pd_take_u32(cursor)); /* kallsyms, which perf leaves empty */
	struct pd_span strings = pd_take_bytes(cursor, pd_take_u32(cursor));

	return cursor->overrun ? pd_span_of("") : strings;
}
