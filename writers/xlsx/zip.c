/* The records are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "writers/xlsx/zip.h"

#include "format/base/cursor.h"
#include "format/base/files.h"
#include "writers/helpers.h"

#define LOCAL_HEADER 0x04034b50
#define DIRECTORY_HEADER 0x02014b50
#define ZIP64_END 0x06064b50
#define ZIP64_LOCATOR 0x07064b50
#define END 0x06054b50
#define ZIP64_EXTRA 1
#define ZIP64_END_REST 44 /* the size of that record after its first two fields */
#define VERSION_DEFLATE 20
#define VERSION_ZIP64 45
#define METHOD_DEFLATE 8
#define FIRST_DAY_OF_1980 0x21
#define SEE_ZIP64 UINT32_MAX

struct member {
	struct pd_span name;
	struct pd_deflated bytes;
	u64 offset;
	bool is_zip64;
};

/* Wide enough for any record with a name of ours. */
struct record {
	u8 bytes[1024];
	size_t size;
};

bool pd_zip_open(struct pd_zip *zip, struct pd_output *archive)
{
	zip->archive = archive;
	zip->piece = pd_output_open(NULL, archive->job);
	if (!zip->piece)
		return false;
	zip->piece->name = "a temporary file (TMPDIR picks its folder)";
	zip->piece->fd = pd_open_scratch(archive->job);
	zip->piece->owns_fd = true;
	zip->piece->jobs = archive->jobs;
	/* The piece gets the archive's helpers, unless a compressor has them. */
	zip->piece->helpers_are_taken = !pd_take_helpers(archive);
	return zip->piece->fd >= 0 && pd_output_compress(zip->piece, PD_DEFLATE);
}

void pd_zip_free(struct pd_zip *zip)
{
	pd_output_close(zip->piece);
	pd_buffer_free(&zip->directory);
}

void pd_zip_print(struct pd_zip *zip, const char *format, ...)
{
	char *room = pd_output_room(zip->piece);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(room, PD_OUTPUT_ROOM, format, arguments);
	va_end(arguments);
	zip->piece->next = room + strlen(room);
}

struct pd_zip_piece pd_zip_cut(struct pd_zip *zip)
{
	pd_output_drain(zip->piece);
	struct pd_zip_piece piece = { .offset = zip->scratch_size,
				      .bytes = pd_deflater_end(zip->piece->deflater) };

	zip->scratch_size += piece.bytes.packed_size;
	return piece;
}

static void put(struct record *record, size_t width, u64 value)
{
	pd_store(record->bytes + record->size, width, value, PD_LITTLE);
	record->size += width;
}

static struct pd_span span_of(const struct record *record)
{
	return (struct pd_span){ record->bytes, record->size };
}

static void write_bytes(struct pd_zip *zip, struct pd_span bytes)
{
	pd_output_write(zip->archive, bytes);
	zip->archive_size += bytes.size;
}

/* A member's header, or with @is_in_directory the longer one. */
static void put_header(struct record *record, const struct member *member, bool is_in_directory)
{
	u64 version = member->is_zip64 ? VERSION_ZIP64 : VERSION_DEFLATE;
	u64 wide[] = { member->bytes.size, member->bytes.packed_size, member->offset };
	size_t wide_count = is_in_directory ? 3 : 2;

	put(record, 4, is_in_directory ? DIRECTORY_HEADER : LOCAL_HEADER);
	if (is_in_directory)
		put(record, 2, version); /* that made it */
	put(record, 2, version);
	put(record, 2, 0); /* flags */
	put(record, 2, METHOD_DEFLATE);
	put(record, 2, 0); /* midnight */
	put(record, 2, FIRST_DAY_OF_1980);
	put(record, 4, member->bytes.crc);
	put(record, 4, member->is_zip64 ? SEE_ZIP64 : member->bytes.packed_size);
	put(record, 4, member->is_zip64 ? SEE_ZIP64 : member->bytes.size);
	put(record, 2, member->name.size);
	put(record, 2, member->is_zip64 ? 4 + 8 * wide_count : 0);
	if (is_in_directory) {
		put(record, 6, 0); /* no comment, first disk, no attributes */
		put(record, 4, 0); /* nor those of a file system */
		put(record, 4, member->is_zip64 ? SEE_ZIP64 : member->offset);
	}
	memcpy(record->bytes + record->size, member->name.data, member->name.size);
	record->size += member->name.size;
	if (!member->is_zip64)
		return;
	put(record, 2, ZIP64_EXTRA);
	put(record, 2, 8 * wide_count);
	for (size_t i = 0; i < wide_count; i++)
		put(record, 8, wide[i]);
}

static void copy_piece(struct pd_zip *zip, const struct pd_zip_piece *piece)
{
	struct pd_output *archive = zip->archive;

	for (u64 done = 0; done < piece->bytes.packed_size && !pd_failed(archive->job);) {
		char *room = pd_output_room(archive);
		size_t size = (size_t)PD_MIN((size_t)(archive->limit - room),
					     piece->bytes.packed_size - done);

		if (!pd_read_all_at(zip->piece->fd, room, size, piece->offset + done))
			pd_scratch_failed("read", archive->job);
		archive->next += size;
		done += size;
	}
	zip->archive_size += piece->bytes.packed_size;
}

void pd_zip_add_pieces(struct pd_zip *zip, const struct pd_zip_piece *pieces, size_t count,
		       const char *name, ...)
{
	PD_FORMAT_ARGUMENTS(text, name);
	struct member member = { .name = pd_span_of(text), .offset = zip->archive_size };
	struct record header = { 0 }, entry = { 0 };

	for (size_t i = 0; i < count; i++)
		pd_deflated_extend(&member.bytes, pieces[i].bytes);
	member.bytes.packed_size += PD_DEFLATE_END.size;
	member.is_zip64 = member.bytes.size >= SEE_ZIP64 || member.bytes.packed_size >= SEE_ZIP64 ||
			  member.offset >= SEE_ZIP64;
	put_header(&header, &member, false);
	write_bytes(zip, span_of(&header));
	for (size_t i = 0; i < count; i++)
		copy_piece(zip, &pieces[i]);
	write_bytes(zip, PD_DEFLATE_END);
	put_header(&entry, &member, true);
	pd_buffer_append(&zip->directory, span_of(&entry), zip->archive->job);
	zip->members++;
}

static void put_zip64_end(struct record *record, const struct pd_zip *zip, u64 directory_offset)
{
	put(record, 4, ZIP64_END);
	put(record, 8, ZIP64_END_REST);
	put(record, 2, VERSION_ZIP64);
	put(record, 2, VERSION_ZIP64);
	put(record, 8, 0);	      /* two numbers of disks */
	put(record, 8, zip->members); /* on this disk */
	put(record, 8, zip->members);
	put(record, 8, zip->directory.count);
	put(record, 8, directory_offset);

	put(record, 4, ZIP64_LOCATOR);
	put(record, 4, 0); /* the disk */
	put(record, 8, directory_offset + zip->directory.count);
	put(record, 4, 1); /* disks */
}

bool pd_zip_finish(struct pd_zip *zip)
{
	u64 directory_offset = zip->archive_size;
	struct record end = { 0 };

	if (directory_offset >= SEE_ZIP64 || zip->members >= UINT16_MAX)
		put_zip64_end(&end, zip, directory_offset);
	put(&end, 4, END);
	put(&end, 4, 0);				/* two numbers of disks */
	put(&end, 2, PD_MIN(zip->members, UINT16_MAX)); /* on this disk */
	put(&end, 2, PD_MIN(zip->members, UINT16_MAX));
	put(&end, 4, zip->directory.count);
	put(&end, 4, PD_MIN(directory_offset, SEE_ZIP64));
	put(&end, 2, 0); /* no comment */
	write_bytes(zip, pd_buffer_span(&zip->directory));
	write_bytes(zip, span_of(&end));
	return !pd_failed(zip->archive->job);
}
