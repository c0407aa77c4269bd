/*
 * libFuzzer's entry point. PDCONV_FUZZ names the parser; each input is run through a whole
 * command, which its length picks, so that what parses is also analyzed and written. It runs in
 * the folder that tests/fuzz/run prepares.
 */
#include "convert/cli/session.h"
#include "format/base/compress.h"
#include "format/base/files.h"
#include "format/layout/binary.h"
#include "tests/fuzz/arm_frames.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define INPUT "INPUT"
#define SYMBOLS " --symfs testdata/s390x/symfs"
#define PIPE_HEADER_SIZE 16
#define CHUNK_SIZE 500
#define COSTLY_ONE_IN 8

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

extern const struct cli_command cli_info, cli_report, cli_diff, cli_check;

static const char *const capture_commands[] = {
	"convert INPUT -f json",
	"convert INPUT -f csv --inline --srcline",
	"convert INPUT -f perf --endian big",
	"convert INPUT -f records",
	"convert INPUT -f folded",
	"convert INPUT -f trace",
	"info INPUT",
	"check INPUT",
	"report INPUT --children -f json",
	"report INPUT --mem-mode",
	"report INPUT --ipc",
	"report INPUT --stat",
	"report INPUT --branches",
};

/* These read ELF files, compress, or read twice, and take several times as long. */
static const char *const costly_commands[] = {
	"convert INPUT -f json --inline --srcline" SYMBOLS,
	"convert INPUT -f perf -z --compat --embed-symbols --time 0.1," SYMBOLS,
	"convert INPUT -f pprof",
	"convert INPUT -f parquet --redact --pid 0-1000",
	"convert INPUT -f html",
	"convert INPUT -f xlsx",
	"report INPUT --ipc" SYMBOLS,
	"diff INPUT INPUT",
	"diff INPUT INPUT --exact",
};

static const char *const baseline_commands[] = {
	"diff INPUT INPUT -f json",
	"diff INPUT testdata/made/power8-mem-le.data",
	"diff testdata/made/power8-mem-le.data INPUT --mem-mode -f html",
	"diff INPUT INPUT --children --normalize",
	"diff INPUT INPUT --ipc",
};

static const char *const kallsyms_commands[] = {
	"convert kernel.data --kallsyms INPUT -f jsonl",
	"report kernel.data --kallsyms INPUT",
};

static const char *const trace_commands[] = {
	"report INPUT --symfs symfs --children",
	"report INPUT --symfs symfs --mem-mode",
	"report INPUT --symfs symfs --ipc",
	"report INPUT --symfs symfs --branches",
	"convert INPUT --symfs symfs -f trace",
	"convert INPUT --symfs symfs --itrace=i7ibg4l3 -f perf --endian big",
	"convert INPUT --symfs symfs --itrace=i50nscr -f csv",
};

static const char *choose_command(const char *parser, size_t size)
{
	/* Most sizes are multiples of 8. */
	u64 choice = pd_hash_words(size, 0);

	if (!strcmp(parser, "baseline"))
		return baseline_commands[choice % PD_COUNT(baseline_commands)];
	if (!strcmp(parser, "kallsyms"))
		return kallsyms_commands[choice % PD_COUNT(kallsyms_commands)];
	if (!strcmp(parser, "spe") || !strcmp(parser, "etm") || !strcmp(parser, "pt"))
		return trace_commands[choice % PD_COUNT(trace_commands)];
	if (choice % COSTLY_ONE_IN == 0)
		return costly_commands[choice / COSTLY_ONE_IN % PD_COUNT(costly_commands)];
	return capture_commands[choice % PD_COUNT(capture_commands)];
}

/* A mutated zstd stream rarely decodes, so this mutates a pipe's records and compresses after. */
static void write_compressed(int fd, struct pd_span bytes)
{
	enum pd_order order = *bytes.data == 'P' ? PD_LITTLE : PD_BIG;
	struct pd_job job = { 0 };
	struct pd_compressor *compressor = pd_compressor_new(1, &job);

	pd_write_all(fd, (struct pd_span){ bytes.data, PIPE_HEADER_SIZE });
	for (size_t at = PIPE_HEADER_SIZE; compressor && at < bytes.size; at += CHUNK_SIZE) {
		struct pd_span plain = { bytes.data + at, PD_MIN(CHUNK_SIZE, bytes.size - at) };
		struct pd_span chunk = pd_compress(compressor, plain, PD_FLUSH_BLOCK);
		u8 header[PD_RECORD_HEADER_SIZE] = { 0 };

		pd_store(header, 4, PD_RECORD_COMPRESSED, order);
		pd_store(header + 6, 2, sizeof(header) + chunk.size, order);
		pd_write_all(fd, (struct pd_span){ header, sizeof(header) });
		pd_write_all(fd, chunk);
	}
	pd_compressor_free(compressor);
}

static void run(const char *command_line, char *input_path)
{
	const struct cli_command *const commands[] = { &cli_convert, &cli_info, &cli_report,
						       &cli_diff, &cli_check };
	char line[256], *argv[32], *rest = line;
	sigset_t signals;
	int argc = 0;

	snprintf(line, sizeof(line), "%s -q -j 1 -o /dev/null", command_line);
	for (char *word; (word = strsep(&rest, " "));)
		argv[argc++] = strcmp(word, INPUT) ? word : input_path;
	argv[argc] = NULL;
	sigprocmask(SIG_BLOCK, NULL, &signals);
	optind = 0;
	for (size_t i = 0; i < PD_COUNT(commands); i++)
		if (!strcmp(commands[i]->name, line))
			cli_run(commands[i], argc, argv);
	sigprocmask(SIG_SETMASK, &signals, NULL);
}

/* An ELF file takes the place of the program that a capture is unwound by. */
static void fuzz_exidx(struct pd_span bytes)
{
	if (!pd_span_starts_with(bytes, ELFMAG)) {
		fuzz_arm_frames(bytes);
		return;
	}
	PD_AUTO_CLOSE int fd = open("opt/demo/frames-exidx", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	pd_write_all(fd, bytes);
	run("convert stacks.data --symfs . -f folded", NULL);
}

/* False if @parser is not one whose input is a file that capture.data leads to. */
static bool fuzz_symbol_file(const char *parser, struct pd_span bytes)
{
	static const char *const paths[][2] = {
		{ "jitdump", "tmp/jit-77.dump" },
		{ "apk", "tmp/a.apk" },
		{ "go", "tmp/go" },
	};

	for (size_t i = 0; i < PD_COUNT(paths); i++) {
		if (strcmp(parser, paths[i][0]) != 0)
			continue;
		PD_AUTO_CLOSE int fd = open(paths[i][1], O_WRONLY | O_CREAT | O_TRUNC, 0600);

		pd_write_all(fd, bytes);
		run(bytes.size % 4
			    ? "convert capture.data --symfs . --srcline -f jsonl"
			    : "convert capture.data --symfs . --srcline --embed-symbols -f perf",
		    NULL);
		return true;
	}
	return false;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *chosen = getenv("PDCONV_FUZZ"), *parser = chosen ? chosen : "file";

	if (!strcmp(parser, "exidx")) {
		fuzz_exidx((struct pd_span){ data, size });
		return 0;
	}
	if (fuzz_symbol_file(parser, (struct pd_span){ data, size }))
		return 0;
	PD_AUTO_CLOSE int fd = memfd_create("input", 0);
	char path[32];

	if (!strcmp(parser, "compressed") && size % 2 && size > PIPE_HEADER_SIZE)
		write_compressed(fd, (struct pd_span){ data, size });
	else
		pd_write_all(fd, (struct pd_span){ data, size });
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	run(choose_command(parser, size), path);
	return 0;
}
