#include "readers/symbols/advice.h"

#include "format/base/apk.h"
#include "format/base/text.h"
#include "readers/symbols/host.h"
#include "readers/symbols/paths.h"
#include "readers/symbols/stored/stored.h"

#include <unistd.h>

#define HANDFUL 10

/* A stray sample in the vdso is not worth a warning. */
static bool matters(const struct pd_capture *capture, u64 samples)
{
	return samples && samples * 100 >= capture->totals.samples;
}

static unsigned percent_of_all(const struct pd_capture *capture, u64 samples)
{
	return (unsigned)(100.0 * (double)samples / (double)capture->totals.samples);
}

static char *advise_on_kernel(const struct pd_dsos *dsos, const struct pd_dso *dso)
{
	struct pd_job *job = dsos->capture->job;
	const char *name = dso->name->text;

	if (dso->cpumode != PD_CPUMODE_KERNEL)
		return pd_format(
			job, "a guest's %s is found by its build id, so put its file under --symfs",
			name);
	if (dsos->options.kallsyms)
		return pd_format(
			job,
			"%s does not list %s as it was loaded, so copy it in the boot that records",
			dsos->options.kallsyms, name);
	if (pd_is_recording_host(dsos))
		return pd_format(
			job,
			"record and read as root in one boot, or set kernel.kptr_restrict to 0");
	return pd_format(job, "pass --kallsyms FILE from the recording machine");
}

/* A file that counts as not found may be there, and of no use. NULL if it is not. */
static char *explain_unusable_file(const struct pd_dsos *dsos, const struct pd_dso *dso)
{
	struct pd_job *job = dsos->capture->job;
	PD_AUTO_FREE char *in_symfs = pd_symfs_path(dsos, dso->path->text, dso->build_id.size);
	const char *places[] = { in_symfs, pd_is_recording_host(dsos) ? dso->path->text : NULL };

	for (size_t i = 0; i < PD_COUNT(places); i++)
		if (places[i] && !access(places[i], F_OK))
			return pd_format(job, "%s %s", places[i],
					 access(places[i], R_OK)
						 ? "cannot be read, so run as a user who may"
						 : "is not an ELF file");
	return NULL;
}

/* The jitdump of the process that has this JIT code, or NULL. */
static const struct pd_dso *jitdump_of(const struct pd_capture *capture, const struct pd_dso *code)
{
	pd_for_each(dso, &capture->dsos)
		if ((*dso)->name == code->name && pd_dso_data_of(*dso)->jitdump)
			return *dso;
	return NULL;
}

static char *advise_on_jit_code(const struct pd_dsos *dsos, const struct pd_dso *dso)
{
	struct pd_job *job = dsos->capture->job;
	const struct pd_dso *jitdump = jitdump_of(dsos->capture, dso);

	if (jitdump && jitdump->status < PD_SYMBOLS_STRIPPED)
		return pd_format(job, "put the recorded %s in %s", jitdump->path->text,
				 dsos->options.symfs ? dsos->options.symfs : "a --symfs folder");
	if (jitdump || dso->status == PD_SYMBOLS_LOADED)
		return pd_format(job,
				 "%s lacks that code, so use the one that this run had written by "
				 "the time it exited",
				 (jitdump ? jitdump : dso)->path->text);
	return pd_format(
		job, "have the runtime write its names to %s, as pdconv-symbols(7) shows%s",
		dso->path->text, dsos->options.symfs ? ", and copy that under --symfs" : "");
}

/* A library inside an APK can only be copied with the APK. */
static int length_of_file_path(const char *path)
{
	const char *member = strstr(path, PD_IN_APK);

	return (int)(member ? (size_t)(member - path) : strlen(path));
}

static char *advise_on_file(const struct pd_dsos *dsos, const struct pd_dso *dso)
{
	struct pd_job *job = dsos->capture->job;
	bool has_file = dso->source && strcmp(dso->source->text, PD_EMBEDDED_SOURCE) != 0;
	const char *path = dso->path->text, *found = has_file ? dso->source->text : path;
	int length = length_of_file_path(path);

	if (dso->kind == PD_DSO_VDSO)
		return pd_format(job,
				 "the vdso has no file, so use --embed-symbols where you record");
	if (dso->kind == PD_DSO_JIT &&
	    (dso->source || dsos->options.symfs || pd_is_recording_host(dsos)))
		return advise_on_jit_code(dsos, dso);
	if (dso->status == PD_SYMBOLS_STRIPPED)
		return pd_format(job,
				 "%s is stripped, so install its debug symbols or add its "
				 "unstripped build to %s",
				 found,
				 dsos->options.symfs ? dsos->options.symfs : "a --symfs folder");
	char *explanation =
		dso->status == PD_SYMBOLS_NOT_FOUND ? explain_unusable_file(dsos, dso) : NULL;

	if (explanation)
		return explanation;
	if (dsos->options.symfs && dso->status == PD_SYMBOLS_NOT_FOUND)
		return pd_format(job, "copy %.*s from the recording machine into %s", length, path,
				 dsos->options.symfs);
	if (dsos->options.symfs)
		return pd_format(job, "%s is %s, so copy the recorded %.*s into %s", found,
				 pd_symbol_status_text(dso->status), length, path,
				 dsos->options.symfs);
	if (pd_is_recording_host(dsos))
		return pd_format(job,
				 "%s has %s since it was recorded, so record again, or put the old "
				 "file in a --symfs folder",
				 path, dso->status == PD_SYMBOLS_NOT_FOUND ? "gone" : "changed");
	return pd_format(job, "pass --symfs DIR from the recording machine");
}

/* A perf map that names few of its samples is of another run, or was copied too early. */
static bool lacks_symbols(const struct pd_dso *dso)
{
	if (dso->status == PD_SYMBOLS_LOADED)
		return dso->kind == PD_DSO_JIT && dso->unnamed_samples > dso->samples / 2;
	return dso->samples && dso->status > PD_SYMBOLS_DISABLED;
}

static const struct pd_dso *hotter(const struct pd_dso *first, const struct pd_dso *second)
{
	return !first || (second && second->samples > first->samples) ? second : first;
}

/* The advice is for the hottest file, and the hottest part of the kernel. */
static void warn_of_missing_symbols(struct pd_dsos *dsos)
{
	struct pd_capture *capture = dsos->capture;
	const struct pd_dso *file = NULL, *kernel = NULL;
	size_t count = 0;
	u64 samples = 0;

	pd_for_each(dso, &capture->dsos) {
		if (!lacks_symbols(*dso))
			continue;
		const struct pd_dso **hottest =
			(*dso)->cpumode == PD_CPUMODE_USER ? &file : &kernel;

		count++;
		samples += (*dso)->unnamed_samples;
		*hottest = hotter(*hottest, *dso);
	}
	if (!matters(capture, samples))
		return;
	PD_AUTO_FREE char *on_file = file ? advise_on_file(dsos, file) : NULL;
	PD_AUTO_FREE char *on_kernel = kernel ? advise_on_kernel(dsos, kernel) : NULL;

	pd_capture_warn(capture,
			"no symbols for %zu object%s with %u%% of the samples, chiefly %s; %s%s%s "
			"('pdconv info' has the details)",
			count, pd_plural(count), percent_of_all(capture, samples),
			hotter(file, kernel)->name->text, on_file ? on_file : "",
			on_file && on_kernel ? "; " : "", on_kernel ? on_kernel : "");
}

/* A recorder always asks for maps, so a few samples with none were put together by hand. */
static bool is_made_by_hand(const struct pd_capture *capture)
{
	pd_for_each(event, &capture->header.events)
		if ((*event)->attr.flags & (PD_ATTR_MMAP | PD_ATTR_MMAP2))
			return false;
	return !capture->dsos.count && capture->totals.samples <= HANDFUL;
}

static bool was_recorded_with(const struct pd_capture *capture, const char *option)
{
	const struct pd_feature *command = pd_header_feature(&capture->header, PD_FEATURE_CMDLINE);
	struct pd_span text = command ? pd_buffer_span(&command->bytes) : pd_span_of("");

	return memmem(text.data, text.size, option, strlen(option));
}

static const char *advise_on_maps(const struct pd_dsos *dsos, bool of_kernel)
{
	const struct pd_capture *capture = dsos->capture;

	if (of_kernel && !(dsos->kernel && dsos->kernel->load_address))
		return "record as root, or with kernel.kptr_restrict at 0";
	if (of_kernel)
		return "the kernel made or loaded that code without a record, as it does BPF "
		       "programs under --no-bpf-event and modules that come during the recording";
	if (capture->read.lost_records)
		return "the maps may be among the lost records";
	pd_for_each(event, &capture->header.events)
		if ((*event)->attr.flags & PD_ATTR_WRITE_BACKWARD)
			return "--overwrite loses those of processes that have ended, unless the "
			       "buffer (-m) holds their whole run";
	if (was_recorded_with(capture, "--synth"))
		return "record without --synth, which can leave out the maps of running processes";
	/* In such pieces, perf 7.2 gives its command as no more than "perf". */
	if (was_recorded_with(capture, "--switch-output") || !was_recorded_with(capture, "record"))
		return "if it is a later piece of 'perf record --switch-output', pass the pieces "
		       "together";
	return "the recorder missed their processes' maps, as when one starts or ends just as it "
	       "attaches";
}

static void warn_of_missing_maps(const struct pd_dsos *dsos)
{
	struct pd_capture *capture = dsos->capture;
	u64 user = capture->totals.unmapped[PD_CPUMODE_USER],
	    kernel = capture->totals.unmapped[PD_CPUMODE_KERNEL];

	if (!matters(capture, user + kernel) || is_made_by_hand(capture))
		return;
	pd_capture_warn(capture,
			"%u%% of the samples are at addresses that it has no map for, so they have "
			"no names; %s",
			percent_of_all(capture, user + kernel),
			advise_on_maps(dsos, user < kernel));
}

void pd_warn_of_unnamed_samples(struct pd_dsos *dsos)
{
	warn_of_missing_symbols(dsos);
	if (!dsos->options.no_symbols)
		warn_of_missing_maps(dsos);
}
