#include "convert/resolve/itrace/gaps.h"

#include "format/base/text.h"

#include <inttypes.h>

void pd_log_gap(struct pd_gap_log *log, const struct pd_step *step)
{
	if (step->gap.is_counted)
		return;
	log->capture->trace.gaps[step->gap.cause]++;
	if (step->gap.cause != PD_GAP_NO_CODE)
		return;
	struct pd_hash_entry *entry =
		pd_hash_add(&log->by_dso, (uintptr_t)step->gap.dso, 0, log->capture->job);

	if (entry)
		entry->number++;
}

static u64 gaps_in(const struct pd_gap_log *log, const struct pd_dso *dso)
{
	const struct pd_hash_entry *entry = pd_hash_find(&log->by_dso, (uintptr_t)dso, 0);

	return entry ? entry->number : 0;
}

static const char *advice_for(const struct pd_dso *dso)
{
	if (!dso)
		return "no mapping covers it, so record the process from its start";
	if (dso->status == PD_SYMBOLS_DISABLED)
		return "leave out --no-symbols";
	if (dso->kind == PD_DSO_KERNEL)
		return "pass --vmlinux FILE, or record with 'perf record --kcore'";
	if (dso->cpumode != PD_CPUMODE_USER)
		return "record with 'perf record --kcore'";
	if (dso->kind != PD_DSO_FILE && dso->kind != PD_DSO_VDSO)
		return "code that was made at run time is in no file";
	return "pass --symfs DIR or --buildid-dir DIR with the files that ran";
}

static const struct pd_name *describe_missing_code(const struct pd_gap_log *log)
{
	struct pd_capture *capture = log->capture;
	u64 count = capture->trace.gaps[PD_GAP_NO_CODE];
	const struct pd_dso *chief = NULL;

	pd_for_each(dso, &capture->dsos)
		if (gaps_in(log, *dso) > gaps_in(log, chief))
			chief = *dso;
	return pd_intern_format(
		capture->job,
		"its %s trace has %" PRIu64 " gap%s where the code is missing%s%s%s; %s",
		capture->trace.title, count, pd_plural(count),
		chief ? log->by_dso.count > 1 ? ", chiefly that of " : ": that of " : "",
		chief ? chief->path->text : "",
		chief && chief->status == PD_SYMBOLS_WRONG_BUILD
			? " (the file that was found is another build)"
			: "",
		advice_for(chief));
}

void pd_warn_of_trace_gaps(const struct pd_gap_log *log, bool is_empty)
{
	static const char *const causes[PD_GAP_CAUSES] = {
		[PD_GAP_OVERFLOW] = "the trace unit overflowed; fewer timing packets or an address "
				    "filter avoid that",
		[PD_GAP_TRUNCATED] =
			"the kernel's buffer was full; a larger one avoids that, as with "
			"'perf record -m,64M'",
		[PD_GAP_UNSAVED] = "the kernel announced trace data that the capture does not hold",
		[PD_GAP_COLLISION] =
			"operations were dropped while an earlier one was being sampled; "
			"a longer period (-c) avoids that",
		[PD_GAP_NO_THREAD] = "it does not say which thread ran; record with "
				     "'perf record --switch-events'",
		[PD_GAP_UNDECODABLE] = "it is damaged, or does not fit the code in the files",
	};
	struct pd_capture *capture = log->capture;

	for (enum pd_gap cause = 0; cause < PD_GAP_CAUSES; cause++) {
		u64 count = capture->trace.gaps[cause];

		if (!count)
			continue;
		const struct pd_name *text =
			cause == PD_GAP_NO_CODE
				? describe_missing_code(log)
				: pd_intern_format(capture->job,
						   "its %s trace has %" PRIu64 " gap%s where %s",
						   capture->trace.title, count, pd_plural(count),
						   causes[cause]);

		if (!text)
			return;
		pd_capture_warn(capture, "%s", text->text);
		if (is_empty && (cause == PD_GAP_NO_CODE || !capture->trace.why_undecoded))
			capture->trace.why_undecoded = text->text;
	}
}
