#include "readers/perf/pieces.h"

#include "format/base/text.h"
#include "readers/perf/framing.h"

#include <fcntl.h>
#include <unistd.h>

#define OPTION "--switch-output"

struct pieces {
	struct pd_source source;
	struct pd_capture *capture;
	size_t next;
	struct pd_framer *framer;
};

/* perf 7.2 keeps nothing of its command line but its own name. */
static bool may_switch_output(struct pd_span command, enum pd_order order)
{
	return command.size >= sizeof(u32) &&
	       (pd_load_u32(command.data, order) == 1 ||
		memmem(command.data, command.size, OPTION, strlen(OPTION)));
}

/* The kernel never gives an event id twice in one boot. */
const struct pd_name *pd_identity_of_piece(const struct pd_capture *capture)
{
	const struct pd_header *header = &capture->header;
	const struct pd_feature *feature = pd_header_feature(header, PD_FEATURE_CMDLINE);
	struct pd_span command = feature ? pd_buffer_span(&feature->bytes) : pd_span_of("");
	PD_SCOPED(pd_buffer_free) struct pd_buffer identity = { 0 };

	if (strcmp(header->container, pd_file_reader.name) != 0 || !header->events_by_id.count ||
	    !may_switch_output(command, header->order))
		return NULL;
	pd_buffer_append(&identity, command, capture->job);
	if (header->hostname)
		pd_buffer_append(&identity, pd_name_span(header->hostname), capture->job);
	pd_for_each(event, &header->events)
		pd_buffer_append(&identity,
				 (struct pd_span){ (const u8 *)(*event)->ids.items,
						   (*event)->ids.count * sizeof(u64) },
				 capture->job);
	return pd_intern(capture->job, pd_buffer_span(&identity));
}

static bool open_piece(struct pieces *pieces, size_t index, enum pd_header_parts parts)
{
	struct pd_capture *capture = pieces->capture;
	const struct pd_capture_piece *piece = &capture->header.pieces.items[index];
	int fd = open(piece->path->text, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return pd_fail_errno(capture->job, "cannot open %s", piece->path->text);
	lseek(fd, (off_t)piece->offset, SEEK_SET);
	pd_framer_free(pieces->framer);
	pieces->framer = pd_framer_open_part(fd, pd_file_name(piece->name->text), capture,
					     (struct pd_progress){ 0 });
	return pieces->framer && pd_read_file_header(pieces->framer, parts);
}

static bool next_record(struct pd_source *source, struct pd_record *record)
{
	struct pieces *pieces = (struct pieces *)source;

	while (!pieces->framer || !pieces->framer->source.next(&pieces->framer->source, record)) {
		if (pd_failed(pieces->capture->job) ||
		    pieces->next == pieces->capture->header.pieces.count)
			return false;
		pd_header_will_change(&pieces->capture->header);
		if (!open_piece(pieces, pieces->next++, PD_HEADER_PLACES))
			return false;
	}
	return true;
}

static size_t next_samples(struct pd_source *source, struct pd_record *records)
{
	struct pd_framer *framer = ((struct pieces *)source)->framer;

	return framer ? framer->source.next_few(&framer->source, records) : 0;
}

static void close_pieces(struct pd_source *source)
{
	pd_framer_free(((struct pieces *)source)->framer);
	pd_free(source);
}

/* Each piece has the build ids of its own samples, and all are needed from the start. */
struct pd_source *pd_pieces_open(struct pd_capture *capture, const struct pd_capture_piece *list,
				 size_t count)
{
	struct pieces *pieces = pd_new(struct pieces, capture->job);

	if (!pieces)
		return NULL;
	*pieces =
		(struct pieces){ { next_record, close_pieces, next_samples }, capture, .next = 1 };
	capture->header.container = pd_file_reader.name;
	for (size_t i = 0; i < count; i++)
		(void)pd_push(&capture->header.pieces, list[i], capture->job);
	for (size_t i = count; i-- && !pd_failed(capture->job);)
		open_piece(pieces, i, i + 1 == count ? PD_HEADER_ALL : PD_HEADER_FEATURES);
	if (!pd_failed(capture->job))
		return &pieces->source;
	close_pieces(&pieces->source);
	return NULL;
}
