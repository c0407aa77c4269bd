#include "readers/lines/lazy_section.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* Each chunk costs 40 KB of zlib's state. */
#define CHUNK_SIZE (1 << 20)
/* How far from a page that is read the kernel may map others. */
#define MAPPED_AROUND (2 << 20)

struct chunk {
	z_stream start; /* zlib points back at it, so it must not move */
	bool is_loaded;
};

struct pd_lazy_section {
	struct pd_job *job;
	struct pd_span map; /* of the file; it ends with the stream */
	u8 *plain;	    /* whole chunks, and untouched until they are loaded */
	size_t size;
	size_t count, reached; /* of the chunks, and of those whose start is known */
	bool is_damaged;
	struct chunk chunks[];
};

struct pd_lazy_section *pd_lazy_open(int fd, u64 offset, size_t packed_size, size_t size,
				     struct pd_job *job)
{
	size_t count = (size + CHUNK_SIZE - 1) / CHUNK_SIZE;
	size_t lead = (size_t)(offset % (u64)sysconf(_SC_PAGESIZE));
	struct pd_lazy_section *section =
		pd_alloc(1, sizeof(*section) + count * sizeof(struct chunk), job);

	if (!section)
		return NULL;
	section->job = job;
	section->size = size;
	section->count = count;
	/* The budget is charged for all of it, since all of it may come to be loaded. */
	section->plain = pd_alloc(count * CHUNK_SIZE + 1, 1, job);
	u8 *map =
		mmap(NULL, lead + packed_size, PROT_READ, MAP_PRIVATE, fd, (off_t)(offset - lead));

	if (map != MAP_FAILED)
		section->map = (struct pd_span){ map, lead + packed_size };
	if (map == MAP_FAILED || !section->plain ||
	    inflateInit(&section->chunks[0].start) != Z_OK) {
		pd_no_memory(job);
		pd_lazy_close(section);
		return NULL;
	}
	section->chunks[0].start.next_in = map + lead;
	section->reached = 1;
	return section;
}

void pd_lazy_close(struct pd_lazy_section *section)
{
	if (!section)
		return;
	for (size_t i = 0; i < section->reached; i++)
		inflateEnd(&section->chunks[i].start);
	if (section->map.data)
		munmap((void *)section->map.data, section->map.size);
	pd_free(section->plain);
	pd_free(section);
}

struct pd_span pd_lazy_bytes(const struct pd_lazy_section *section)
{
	return (struct pd_span){ section->plain, section->size };
}

/* Only the pages that lie wholly between the two. */
static void drop_pages(const u8 *start, const u8 *end)
{
	uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

	start += -(uintptr_t)start % page;
	end -= (uintptr_t)end % page;
	if (start < end)
		madvise((void *)start, (size_t)(end - start), MADV_DONTNEED);
}

/* Gives back the file's pages between the two, and those that the kernel mapped along with them. */
static void drop_input(const struct pd_lazy_section *section, const u8 *start, const u8 *end)
{
	size_t before = (size_t)(start - section->map.data);
	size_t after = section->map.size - (size_t)(end - section->map.data);

	drop_pages(start - PD_MIN(before, MAPPED_AROUND), end + PD_MIN(after, MAPPED_AROUND));
}

/* Also notes where the next chunk starts, if that is not known yet. Returns zlib's status. */
static int inflate_chunk(struct pd_lazy_section *section, size_t index, u8 *out)
{
	const u8 *packed_end = section->map.data + section->map.size;
	bool is_last = index + 1 == section->count;
	z_stream stream;
	int status = inflateCopy(&stream, &section->chunks[index].start);

	if (status != Z_OK)
		return status;
	stream.avail_in = (uInt)PD_MIN((size_t)(packed_end - stream.next_in), UINT_MAX);
	stream.next_out = out;
	stream.avail_out = (uInt)(is_last ? section->size - index * CHUNK_SIZE : CHUNK_SIZE);
	status = inflate(&stream, Z_NO_FLUSH);
	bool is_whole = !stream.avail_out && status == (is_last ? Z_STREAM_END : Z_OK);

	if (status != Z_MEM_ERROR)
		status = is_whole ? Z_OK : Z_DATA_ERROR;
	if (status == Z_OK && !is_last && index + 1 == section->reached) {
		status = inflateCopy(&section->chunks[index + 1].start, &stream);
		section->reached += status == Z_OK;
	}
	inflateEnd(&stream);
	drop_input(section, section->chunks[index].start.next_in, stream.next_in);
	return status;
}

static void load_chunk(struct pd_lazy_section *section, size_t index)
{
	u8 *place = section->plain + index * CHUNK_SIZE;
	int status = Z_OK;

	if (section->chunks[index].is_loaded || section->is_damaged)
		return;
	/* The chunks before it are inflated into its place, only to learn where it starts. */
	while (status == Z_OK && section->reached <= index)
		status = inflate_chunk(section, section->reached - 1, place);
	if (status == Z_OK)
		status = inflate_chunk(section, index, place);
	if (status == Z_MEM_ERROR)
		pd_no_memory(section->job);
	section->plain[section->size] = 0; /* so that the last string ends, whatever lay there */
	section->chunks[index].is_loaded = status == Z_OK;
	section->is_damaged = status != Z_OK;
}

/* False if @place lies outside. */
static bool offset_of(const struct pd_lazy_section *section, const void *place, size_t *offset)
{
	*offset = section ? (uintptr_t)place - (uintptr_t)section->plain : 0;
	return section && *offset < section->size;
}

void pd_lazy_load(struct pd_lazy_section *section, struct pd_span bytes)
{
	size_t start;

	if (!offset_of(section, bytes.data, &start))
		return;
	size_t end = start + PD_MIN(bytes.size, section->size - start);

	for (size_t index = start / CHUNK_SIZE; index * CHUNK_SIZE < end; index++)
		load_chunk(section, index);
}

void pd_lazy_load_text(struct pd_lazy_section *section, const char *text)
{
	for (size_t at; offset_of(section, text, &at);) {
		size_t rest = CHUNK_SIZE - at % CHUNK_SIZE;

		load_chunk(section, at / CHUNK_SIZE);
		if (memchr(text, 0, rest))
			return;
		text += rest;
	}
}

void pd_lazy_unload(struct pd_lazy_section *section, struct pd_span bytes)
{
	size_t start;

	if (!offset_of(section, bytes.data, &start))
		return;
	size_t end = start + PD_MIN(bytes.size, section->size - start);

	for (size_t index = start / CHUNK_SIZE; index < end / CHUNK_SIZE; index++) {
		const u8 *place = section->plain + index * CHUNK_SIZE;

		section->chunks[index].is_loaded = false;
		drop_pages(place, place + CHUNK_SIZE);
	}
}

bool pd_lazy_is_sound(struct pd_lazy_section *section)
{
	if (section)
		load_chunk(section, section->count - 1);
	return !section || !section->is_damaged;
}
