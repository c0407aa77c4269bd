/* Pipe mode: nothing but records, the first of which stand in for the header. */
#include "readers/perf/framing.h"
#include "readers/perf/magic.h"

static struct pd_source *open_pipe(struct pd_input *input)
{
	struct pd_capture *capture = input->capture;
	struct pd_magic magic;

	pd_read_magic(pd_input_peek(input, PD_PIPE_HEADER_SIZE), &magic);
	pd_input_skip(input, PD_PIPE_HEADER_SIZE);
	capture->header.version = magic.version;
	capture->header.order = capture->header.payload_order = magic.order;
	struct pd_framer *framer = pd_framer_new(input);

	return framer ? &framer->source : NULL;
}

static bool is_pipe(struct pd_span first_bytes)
{
	struct pd_magic magic;

	return pd_read_magic(first_bytes, &magic) && magic.header_size == PD_PIPE_HEADER_SIZE;
}

const struct pd_reader pd_pipe_reader = { "pipe", is_pipe, open_pipe };
