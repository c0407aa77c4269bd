#include "readers/source.h"

#include <regex.h>

#define TAR_MAGIC_AT 257
#define UNPACK_IT " archive; unpack it first"

static const struct {
	const char *magic, *description;
} signatures[] = {
	{ "version https://git-lfs",
	  "it is a Git LFS pointer; run 'git lfs pull' to get the capture" },
	{ "/annex/objects/", "it is a git-annex pointer; run 'git annex get' to get the capture" },
	{ "\177ELF", "it is an ELF program or library; pass the capture that 'perf record' wrote" },
	{ "PK\3\4", "it is a zip" UNPACK_IT },
	{ "BZh", "it is a bzip2" UNPACK_IT },
	{ "\3757zXZ", "it is an xz" UNPACK_IT },
	{ "\x1f\x8b", "it is compressed twice; unpack it once first" },
	{ "\x17\x08\x44tracing", "it is a trace-cmd recording" },
	{ "SIMPLEPERF", "it is a simpleperf report; pass the perf.data that it was made from" },
	{ "[ perf record", "it starts with perf's messages; record again without '2>&1'" },
	{ "\xff\xfeP", "it was re-encoded as UTF-16, as PowerShell's '>' does; copy it as binary" },
	{ "\xff\xfe{", "it is JSON saved as UTF-16; save it as UTF-8" },
	{ "{", "it looks like JSON; pass the perf.data that it was made from" },
	{ "<", "it looks like a web page or XML, perhaps from a failed download" },
	{ "# ",
	  "it looks like text from 'perf report' or 'perf script'; pass the perf.data itself" },
};

static bool is_text(struct pd_span bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i] < '\t')
			return false;
	return true;
}

/* perf script's lines have a thread id, perhaps a CPU, and a time that ends with a colon. */
static bool is_perf_script(struct pd_span bytes)
{
	char text[1024] = "";
	regex_t line;

	if (regcomp(&line, "[0-9] +(\\[[0-9]+\\] +)?([A-Z]+ +)?[0-9]+\\.[0-9]+:", REG_EXTENDED))
		return false;
	memcpy(text, bytes.data, PD_MIN(bytes.size, sizeof(text) - 1));
	bool matches = !regexec(&line, text, 0, NULL, 0);

	regfree(&line);
	return matches;
}

const char *pd_describe_unknown_format(struct pd_span first_bytes)
{
	if (!first_bytes.size)
		return "it is empty";
	for (size_t i = 0; i < PD_COUNT(signatures); i++)
		if (pd_span_starts_with(first_bytes, signatures[i].magic))
			return signatures[i].description;
	if (first_bytes.size > TAR_MAGIC_AT &&
	    pd_span_starts_with(pd_span_after(first_bytes, TAR_MAGIC_AT), "ustar"))
		return "it is a tar" UNPACK_IT;
	if (!is_text(first_bytes))
		return first_bytes.data[0]
			       ? "it is binary data that does not start with PERFILE2"
			       : "it starts with zeros, as if its header was never written";
	return is_perf_script(first_bytes)
		       ? "it looks like 'perf script' text; pass the perf.data itself"
		       : "it looks like plain text";
}
