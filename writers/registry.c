#include "writers/writer.h"

#include <strings.h>

extern const struct pd_writer pd_json_writer, pd_jsonl_writer, pd_csv_writer, pd_tsv_writer,
	pd_perf_writer, pd_records_writer, pd_text_writer, pd_markdown_writer, pd_xlsx_writer,
	pd_html_writer, pd_script_writer, pd_folded_writer, pd_pprof_writer, pd_trace_writer,
	pd_parquet_writer;

const struct pd_writer *const pd_writers[] = {
	&pd_json_writer,     &pd_jsonl_writer, &pd_csv_writer,	   &pd_tsv_writer,
	&pd_parquet_writer,  &pd_perf_writer,  &pd_records_writer, &pd_text_writer,
	&pd_markdown_writer, &pd_xlsx_writer,  &pd_html_writer,	   &pd_script_writer,
	&pd_folded_writer,   &pd_pprof_writer, &pd_trace_writer,   NULL,
};

const struct pd_writer *pd_writer_named(const char *name)
{
	for (const struct pd_writer *const *writer = pd_writers; *writer; writer++)
		if (!strcasecmp((*writer)->name, name))
			return *writer;
	return NULL;
}

/* The length of @extension if the first @length bytes of @path end with it, else 0. */
static size_t match_extension(const char *path, size_t length, const char *extension)
{
	size_t size = extension ? strlen(extension) : 0;

	return size && size <= length && !strncasecmp(path + length - size, extension, size) ? size
											     : 0;
}

static size_t match_writer(const char *path, size_t length, const struct pd_writer *writer)
{
	size_t longest = 0;

	for (size_t i = 0; i < PD_COUNT(writer->extensions); i++)
		longest = PD_MAX(longest, match_extension(path, length, writer->extensions[i]));
	return longest;
}

const struct pd_writer *pd_writer_for_path(const char *path)
{
	size_t length = strlen(path), longest = 0;
	size_t bare_length = length - match_extension(path, length, ".gz") -
			     match_extension(path, length, ".zst");
	const struct pd_writer *best = NULL;

	for (const struct pd_writer *const *writer = pd_writers; *writer; writer++) {
		size_t match = PD_MAX(match_writer(path, length, *writer),
				      match_writer(path, bare_length, *writer));

		if (match > longest) {
			longest = match;
			best = *writer;
		}
	}
	return best;
}

enum pd_compression pd_compression_for_path(const char *path)
{
	size_t length = path ? strlen(path) : 0;

	if (match_extension(path, length, ".gz"))
		return PD_GZIP;
	return match_extension(path, length, ".zst") ? PD_ZSTD : PD_UNCOMPRESSED;
}
