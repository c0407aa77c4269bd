#include "analyze/check/check.h"

#include "format/base/text.h"

#include <inttypes.h>

#define NORMALIZE "'pdconv INPUT -o new.data'"
#define MOST_OBJECTS_LISTED 10

struct check {
	const struct pd_capture *capture;
	const struct pd_record_faults *found;
	struct pd_findings *findings;
};

static void warn(const struct check *check, const char *kind, u64 offset, const char *remedy,
		 const char *format, ...) PD_PRINTF(5);

static void warn(const struct check *check, const char *kind, u64 offset, const char *remedy,
		 const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	PD_AUTO_FREE char *text = pd_vformat(check->capture->job, format, arguments);
	va_end(arguments);
	if (text)
		pd_findings_add(check->findings,
				(struct pd_finding){ PD_WARNING, kind, offset, text, remedy });
}

static void list_damage(const struct check *check)
{
	pd_for_each(note, &check->capture->notes) {
		const char *text = note->text->text;

		if (note->is_damage)
			pd_findings_add(
				check->findings,
				(struct pd_finding){
					PD_DAMAGE, "structure", note->offset,
					pd_starts_with(text, "at byte ") ? strchr(text, ':') + 2
									 : text,
					NORMALIZE
					" saves all that can be read, as a whole capture" });
	}
	if (check->capture->header.origin.damage)
		warn(check, "repaired", PD_NO_OFFSET, "record again if you need all of it",
		     "it was made from a damaged capture, and may lack samples");
}

static void list_reader_warnings(const struct check *check, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct pd_note *note = &check->capture->notes.items[i];

		/* That one has a finding of its own. */
		if (!note->is_damage && !strstr(note->text->text, "TRCCONFIGR"))
			warn(check, "content", note->offset,
			     "none is needed to read the rest; 'pdconv info' shows what it holds",
			     "%s", note->text->text);
	}
}

static void check_events(const struct check *check)
{
	pd_for_each(event, &check->capture->header.events) {
		pd_for_each(id, &(*event)->ids) {
			const struct pd_event *owner =
				pd_header_event(&check->capture->header, *id);

			if (!*id || owner == *event)
				continue;
			warn(check, "shared-id", PD_NO_OFFSET,
			     "correct the ids in a dump (-f records), or record again",
			     "the id %" PRIu64 " belongs to both %s and %s, which gets its samples",
			     *id, (*event)->name->text, owner->name->text);
			return;
		}
	}
	const struct pd_fault_count *stray = &check->found->faults[PD_FAULT_STRAY_ID];

	if (stray->count)
		warn(check, "stray-id", stray->offset,
		     "correct the ids in a dump (-f records), or record again",
		     "the id %" PRIu64 " belongs to no event (%" PRIu64 " such record%s)",
		     stray->detail, stray->count, pd_plural(stray->count));
}

static void check_samples(const struct check *check)
{
	const struct pd_fault_count *backwards = &check->found->faults[PD_FAULT_BACKWARDS],
				    *late = &check->found->faults[PD_FAULT_LATE],
				    *surplus = &check->found->faults[PD_FAULT_SURPLUS];

	if (backwards->count)
		warn(check, "time-backwards", backwards->offset,
		     "pdconv sorts the samples; if the steps are large, record with -k monotonic",
		     "time runs backwards by %" PRIu64 " ns within one thread on one CPU (%" PRIu64
		     " such sample%s)",
		     backwards->detail, backwards->count, pd_plural(backwards->count));
	if (late->count)
		warn(check, "time-order", late->offset,
		     "sort the output by timestamp if the order matters",
		     "time runs backwards by %" PRIu64 " ns across round markers (%" PRIu64
		     " such sample%s)",
		     late->detail, late->count, pd_plural(late->count));
	if (surplus->count)
		warn(check, "sample-size", surplus->offset,
		     "see the \"extra\" bytes in a dump (-f records); the attr may be wrong",
		     "a sample is longer than its event's fields (%" PRIu64 " such sample%s)",
		     surplus->count, pd_plural(surplus->count));
}

static void check_losses(const struct check *check)
{
	const struct pd_fault_count *faults = check->found->faults;
	u64 throttles = faults[PD_FAULT_THROTTLED].count, gaps = faults[PD_FAULT_TRACE_GAP].count;
	char losses[PD_LOSSES_SIZE];

	if (pd_capture_losses(check->capture, losses))
		warn(check, "lost", faults[PD_FAULT_LOST].offset,
		     "record with a lower rate (-F) or a larger buffer (-m)", "%s", losses);
	if (throttles)
		warn(check, "throttled", faults[PD_FAULT_THROTTLED].offset,
		     "record with a lower rate (-F), or raise kernel.perf_event_max_sample_rate",
		     "the kernel throttled sampling %" PRIu64 " time%s", throttles,
		     pd_plural(throttles));
	if (gaps)
		warn(check, "trace-gap", faults[PD_FAULT_TRACE_GAP].offset,
		     "record with a larger trace buffer (-m,SIZE) or a narrower filter",
		     "the hardware trace lost data %" PRIu64 " time%s", gaps, pd_plural(gaps));
}

static void check_novelties(const struct check *check)
{
	const char *remedy = "a newer pdconv may know them; --compat leaves them out for perf";
	const struct pd_fault_count *unknown = &check->found->faults[PD_FAULT_UNKNOWN];

	if (unknown->count)
		warn(check, "unknown-record", unknown->offset, remedy,
		     "a record of type %" PRIu64 " has no known layout (%" PRIu64 " such record%s)",
		     unknown->detail, unknown->count, pd_plural(unknown->count));
	pd_for_each(feature, &check->capture->header.features)
		if (!pd_feature_layout(feature->id))
			warn(check, "unknown-feature", PD_NO_OFFSET, remedy,
			     "the header feature %" PRIu32 " is unknown", feature->id);
}

static void check_coresight(const struct check *check)
{
	const struct pd_coresight *coresight = &check->capture->header.coresight;

	pd_for_each(unit, &coresight->units) {
		if (unit->verdict == PD_ETM_FAULTY)
			warn(check, "trcconfigr", coresight->offset,
			     NORMALIZE " writes the right value; decode that file",
			     "CPU %" PRIu64 "'s TRCCONFIGR, 0x%" PRIx64
			     ", holds perf's option bits "
			     "and misleads decoders; it should be 0x%" PRIx64,
			     unit->cpu, unit->recorded_config, unit->registers[0]);
		else if (unit->verdict == PD_ETM_UNDECIDABLE)
			warn(check, "trcconfigr-unsure", coresight->offset,
			     "compare it with the options of the recording command",
			     "cannot tell whether CPU %" PRIu64 "'s TRCCONFIGR, 0x%" PRIx64
			     ", is right",
			     unit->cpu, unit->recorded_config);
	}
}

static bool lacks_build_id(const struct pd_dso *dso)
{
	return dso->samples && (!dso->build_id.size || dso->build_id_from_host) &&
	       (dso->kind == PD_DSO_FILE || dso->kind == PD_DSO_KERNEL ||
		dso->kind == PD_DSO_MODULE);
}

static void check_build_ids(const struct check *check)
{
	const char *remedy = "run " NORMALIZE " on the recording machine, or read with --symfs";
	u64 count = 0;

	pd_for_each(each, &check->capture->dsos) {
		const struct pd_dso *dso = *each;

		if (!lacks_build_id(dso) || count++ >= MOST_OBJECTS_LISTED)
			continue;
		const struct pd_hash_entry *map =
			pd_hash_find(&check->found->map_offsets, dso->path->id, 0);

		warn(check, "build-id", map ? map->number : PD_NO_OFFSET, remedy,
		     "%s has %" PRIu64 " sample%s but no build id to verify its symbols by",
		     dso->path->text, dso->samples, pd_plural(dso->samples));
	}
	if (count > MOST_OBJECTS_LISTED)
		warn(check, "build-id", PD_NO_OFFSET, remedy,
		     "%" PRIu64 " objects in all have samples but no build id", count);
}

bool pd_check_capture(const struct pd_capture *capture, const struct pd_record_faults *found,
		      size_t reader_notes, struct pd_findings *findings)
{
	struct check check = { capture, found, findings };

	list_damage(&check);
	list_reader_warnings(&check, reader_notes);
	check_events(&check);
	check_samples(&check);
	check_losses(&check);
	check_novelties(&check);
	check_coresight(&check);
	check_build_ids(&check);
	return !pd_failed(capture->job);
}
