#include "readers/perf/damage.h"

#include "readers/perf/intake.h"
#include "readers/perf/magic.h"
#include "readers/perf/plausible.h"

#include <inttypes.h>

/* After damage, this many sound records in a row show where reading can go on. */
#define RECORDS_TO_RESUME 3
/* Binary data has this many line feeds, each after a carriage return, once in 16 million files. */
#define LINE_ENDS_TO_TELL 3
#define SECTOR_SIZE 512

static const struct pd_capture *capture_of(const struct pd_framer *framer)
{
	return framer->input->capture;
}

static bool peek_extent(struct pd_framer *framer, u64 at, struct pd_extent *extent)
{
	const u8 *bytes = pd_framer_peek(framer, at + PD_RECORD_HEADER_SIZE);

	if (bytes)
		*extent = pd_read_extent(bytes + at, capture_of(framer)->header.order);
	return bytes;
}

/* It lasts until the next peek, and has no body if the records do not hold all of it. */
static struct pd_record peek_record(struct pd_framer *framer, u64 at, struct pd_extent extent)
{
	const u8 *bytes = pd_framer_peek(framer, at + extent.size);
	struct pd_record record = { 0 };

	if (bytes && extent.size >= PD_RECORD_HEADER_SIZE)
		pd_frame_record(&record, extent, bytes + at, capture_of(framer)->header.order, 0);
	return record;
}

static bool is_known_header(struct pd_extent extent)
{
	return extent.size >= PD_RECORD_HEADER_SIZE && extent.size <= UINT16_MAX &&
	       pd_record_layout(extent.type);
}

/* Whether @count records of known types, or fewer and then the end, start @at bytes ahead. */
static bool records_follow(struct pd_framer *framer, u64 at, int count)
{
	for (struct pd_extent extent; count--; at += extent.size) {
		if (!peek_extent(framer, at, &extent))
			return at && pd_framer_peek(framer, at) && !pd_framer_peek(framer, at + 1);
		if (!is_known_header(extent))
			return false;
		if (extent.type == PD_RECORD_AUXTRACE && at)
			return true;
	}
	return true;
}

static bool is_sound(struct pd_framer *framer, u64 at, struct pd_extent extent)
{
	return pd_is_likely_header(extent) || (extent.size >= PD_RECORD_HEADER_SIZE &&
					       records_follow(framer, at + extent.size, 1));
}

bool pd_check_line_ends(struct pd_capture *capture, struct pd_span bytes)
{
	size_t count = 0;

	for (size_t i = 1; bytes.data && i < bytes.size; i++) {
		if (bytes.data[i] == '\n' && bytes.data[i - 1] != '\r')
			return true;
		count += bytes.data[i] == '\n';
	}
	return count < LINE_ENDS_TO_TELL ||
	       pd_capture_refuse(capture,
				 "its line feeds were changed to CRLF, as by FTP's text mode, "
				 "Git's autocrlf or a terminal; copy it again as binary");
}

bool pd_meets_second_capture(struct pd_input *input)
{
	struct pd_magic magic;

	if (!pd_read_magic(pd_input_peek(input, PD_PIPE_HEADER_SIZE), &magic) ||
	    !magic.header_size || magic.header_size > UINT8_MAX)
		return false;
	pd_note_second_capture(input);
	return true;
}

bool pd_meets_joined_input(struct pd_input *input)
{
	struct pd_span bytes = pd_input_peek(input, PD_BYTES_TO_RECOGNIZE);

	if (!pd_compression_of(bytes) && !pd_records_reader.recognizes(bytes))
		return pd_meets_second_capture(input);
	pd_note_second_capture(input);
	return true;
}

/* Moves on to where records resume, and says whether they do. */
static bool skip_damage(struct pd_framer *framer)
{
	while (pd_framer_peek(framer, 1)) {
		pd_input_skip(framer->input, 1);
		if (pd_meets_second_capture(framer->input))
			return false;
		if (records_follow(framer, 0, RECORDS_TO_RESUME))
			return true;
	}
	return false;
}

/* Skips and notes damage. @what it is, or NULL if the record seems cut. Always false. */
static bool recover(struct pd_framer *framer, const char *what)
{
	struct pd_input *input = framer->input;
	u64 start = input->offset;
	bool is_message = pd_span_starts_with(pd_input_peek(input, 8), "[ perf ");

	/* A copy made as text breaks before its first sample. Later, CRLF is what a stack held. */
	if (!input->capture->read.sample_records &&
	    !pd_check_line_ends(input->capture, pd_input_peek(input, UINT16_MAX)))
		return false;
	framer->finished = !skip_damage(framer);
	if (!what && framer->finished && input->offset != framer->end)
		pd_capture_damage(
			input->capture, start,
			"the capture is cut short inside this record%s; all before it was saved",
			framer->part);
	else
		pd_capture_damage(input->capture, start, "skipped %" PRIu64 " bytes%s that are %s",
				  input->offset - start, framer->part,
				  is_message ? "perf's own messages; record without '2>&1'"
				  : what     ? what
					     : "not records");
	if (!is_message && !framer->finished && input->offset - start > PD_RECORD_HEADER_SIZE)
		pd_inner_miss_chunks(&framer->inner, start);
	return false;
}

static bool is_one_bit_from(u32 type, u32 other)
{
	return pd_count_bits(type ^ other) == 1;
}

/* With a bit of its type flipped, a sample would be passed over as a record of another kind. */
static void mend_type(struct pd_framer *framer, struct pd_extent *extent)
{
	/* The wrong type may be one whose size reaches into misc. */
	struct pd_extent as_sample = { PD_RECORD_SAMPLE, extent->misc | (u16)(extent->size >> 16),
				       (u16)extent->size, 0 };
	struct pd_record record = peek_record(framer, 0, as_sample);

	if (!pd_is_whole_sample(capture_of(framer), record, framer->last_time))
		return;
	record.type = extent->type;
	if (pd_fits_its_type(capture_of(framer), record, framer->last_time))
		return;
	pd_capture_damage(framer->input->capture, framer->input->offset,
			  "a sample%s has the wrong type, %" PRIu32 ", and was read all the same",
			  framer->part, extent->type);
	*extent = as_sample;
}

/* Compressed records have no fields to know them by, so see whether the stated type fits. */
static bool is_mistyped_chunk(struct pd_framer *framer, struct pd_extent extent)
{
	const struct pd_capture *capture = capture_of(framer);

	if (pd_is_compressed_type(extent.type) ||
	    !(is_one_bit_from(extent.type, PD_RECORD_COMPRESSED) ||
	      is_one_bit_from(extent.type, PD_RECORD_COMPRESSED2)) ||
	    !pd_header_feature(&capture->header, PD_FEATURE_COMPRESSED))
		return false;
	struct pd_record record = peek_record(framer, 0, extent);

	if (extent.type == PD_RECORD_FEATURE)
		return !pd_explained_size(capture, record);
	return !pd_fits_its_type(capture, record, 0);
}

/* What these hold may well look like records. */
static bool may_hold_records(u32 type)
{
	return pd_is_compressed_type(type) || type == PD_RECORD_SIMPLEPERF_SPLIT ||
	       type == PD_RECORD_SIMPLEPERF_UNWINDING_RESULT;
}

/* Where the fields of @outer end, any records count. Further on, it takes a sample to be sure. */
static bool hides_records(struct pd_framer *framer, struct pd_extent outer, u64 fields_end, u64 at)
{
	struct pd_extent inner;

	if (at < fields_end || !peek_extent(framer, at, &inner))
		return false;
	bool ends_here = at == fields_end && outer.type != PD_RECORD_FEATURE &&
			 (at > PD_RECORD_HEADER_SIZE || outer.type == PD_RECORD_FINISHED_ROUND);

	if (!ends_here && !(inner.type == PD_RECORD_SAMPLE &&
			    pd_is_whole_sample(capture_of(framer), peek_record(framer, at, inner),
					       framer->last_time)))
		return false;
	return records_follow(framer, at, RECORDS_TO_RESUME);
}

/* A size that is too large swallows the records that follow, and may well end where one does. */
static void mend_size(struct pd_framer *framer, struct pd_extent *extent)
{
	bool is_aligned = extent->type < PD_RECORD_FIRST_USER && pd_record_layout(extent->type);
	u64 step = is_aligned ? sizeof(u64) : 1, fields_end = 0;
	struct pd_extent inner;

	for (u64 at = PD_RECORD_HEADER_SIZE; at < extent->size; at += step) {
		/* On a live pipe a look past the record means a wait. */
		if ((!is_aligned && at + PD_RECORD_HEADER_SIZE > extent->size) ||
		    !peek_extent(framer, at, &inner) || !is_known_header(inner))
			continue;
		if (!fields_end)
			fields_end = PD_RECORD_HEADER_SIZE +
				     pd_explained_size(capture_of(framer),
						       peek_record(framer, 0, *extent));
		if (!hides_records(framer, *extent, fields_end, at))
			continue;
		pd_capture_damage(framer->input->capture, framer->input->offset,
				  "a record%s has the wrong size, %" PRIu64
				  "; those that it covers were saved",
				  framer->part, extent->size);
		extent->size = at;
		return;
	}
}

/* A zeroed length, as of a stack dump, leaves most of a sample unexplained. */
static bool is_overlong_sample(const struct pd_capture *capture, struct pd_record record)
{
	size_t explained = pd_explained_size(capture, record);

	if (!explained || explained == record.body.size)
		return false;
	bool has_newer_fields =
		pd_event_of_sample(capture, &record)->attr.sample_type & ~(u64)PD_SAMPLE_KNOWN;

	return !pd_reads_as_sample(capture, record, 0) ||
	       (!has_newer_fields && record.body.size - explained >= SECTOR_SIZE);
}

static bool ends_with_zeros(struct pd_span body)
{
	return body.size >= sizeof(u64) &&
	       pd_is_blank(pd_span_after(body, body.size - sizeof(u64)));
}

/*
 * What is wrong with one of the kernel's records, or NULL. Damage seldom starts just where a record
 * does, so it has probably spoiled the one before.
 */
static const char *spoilage(struct pd_framer *framer, struct pd_extent extent)
{
	const struct pd_capture *capture = capture_of(framer);
	struct pd_record record = peek_record(framer, 0, extent);
	bool is_sample = extent.type == PD_RECORD_SAMPLE;
	bool is_unlikely = is_sample && !pd_reads_as_sample(capture, record, framer->last_time);
	struct pd_extent next;

	if (is_sample && is_overlong_sample(capture, record))
		return "a sample whose fields do not fill it";
	/* On a live pipe a look at the next record means a wait. */
	if (!(is_unlikely || ends_with_zeros(record.body)) ||
	    !peek_extent(framer, extent.size, &next))
		return NULL;
	if (!next.type && !next.size)
		return "zeros, or a record that they cut into";
	return is_unlikely && !is_sound(framer, extent.size, next) ? "not records" : NULL;
}

bool pd_find_extent(struct pd_framer *framer, struct pd_extent *extent)
{
	if (!peek_extent(framer, 0, extent))
		return recover(framer, NULL);
	if (is_one_bit_from(extent->type, PD_RECORD_SAMPLE))
		mend_type(framer, extent);
	if (!pd_is_likely_header(*extent) &&
	    (framer->finished = pd_meets_joined_input(framer->input)))
		return false;
	if (!is_sound(framer, 0, *extent))
		return recover(framer, "not records");
	if (!pd_framer_peek(framer, extent->size))
		return recover(framer, NULL);
	if (is_mistyped_chunk(framer, *extent))
		return recover(framer, "compressed records with a wrong type");
	if (!may_hold_records(extent->type))
		mend_size(framer, extent);
	const char *spoiled =
		extent->type < PD_RECORD_FIRST_USER ? spoilage(framer, *extent) : NULL;

	if (spoiled)
		return recover(framer, spoiled);
	extent->payload_size = pd_payload_size(*extent, pd_framer_peek(framer, extent->size),
					       capture_of(framer)->header.order);
	return pd_framer_peek(framer, extent->size + extent->payload_size) || recover(framer, NULL);
}
