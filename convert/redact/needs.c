#include "convert/redact/needs.h"

#include "readers/symbols/dso_data.h"

static void add(struct pd_needs *needs, enum pd_need need, u32 key)
{
	pd_hash_add(&needs->found, key, need, needs->capture->job);
}

static void add_thread(struct pd_needs *needs, s32 pid, const struct pd_name *comm)
{
	needs->has_threads = true;
	add(needs, PD_NEEDS_PROCESS, (u32)pid);
	if (comm)
		add(needs, PD_NEEDS_COMM, comm->id);
	for (u32 at = (u32)pid; !pd_needs(needs, PD_NEEDS_ANCESTOR, at);) {
		const struct pd_hash_entry *parent = pd_hash_find(&needs->found, at, PD_PARENT_OF);
		u32 next = parent ? (u32)parent->number : at;

		add(needs, PD_NEEDS_ANCESTOR, at);
		if (next == at)
			break;
		at = next;
	}
}

static void add_file(void *needs, const struct pd_frame *frame, const struct pd_name *code)
{
	if (frame->dso)
		add(needs, PD_NEEDS_FILE, frame->dso->path->id);
}

static bool take_sample(struct pd_consumer *self, const struct pd_sample *sample)
{
	struct pd_needs *needs = (struct pd_needs *)self;

	add_thread(needs, pd_sample_task(sample).pid, sample->comm);
	pd_visit_frames(sample, add_file, needs);
	return !pd_failed(needs->capture->job);
}

/* A thread that passes the filters may have run without being sampled. */
static bool take_switch(struct pd_consumer *self, const struct pd_switch *change)
{
	struct pd_needs *needs = (struct pd_needs *)self;

	if (change->since != PD_NO_TIME)
		add_thread(needs, change->id.pid, change->comm);
	return !pd_failed(needs->capture->job);
}

static bool take_record(struct pd_consumer *self, const struct pd_record *record)
{
	struct pd_needs *needs = (struct pd_needs *)self;
	struct pd_record_fields fields;

	if (record->type != PD_RECORD_FORK || record->opaque || pd_record_decode(record, &fields) ||
	    fields.task.pid == fields.task.ppid)
		return true;
	struct pd_hash_entry *parent =
		pd_hash_add(&needs->found, (u32)fields.task.pid, PD_PARENT_OF, needs->capture->job);

	if (parent)
		parent->number = (u32)fields.task.ppid;
	return parent;
}

static bool finish(struct pd_consumer *self)
{
	struct pd_needs *needs = (struct pd_needs *)self;

	needs->is_selective = !pd_capture_holds_counts(needs->capture);
	/* No sample lies in a jitdump, whose map is what leads to the names of the code. */
	pd_for_each(dso, &needs->capture->dsos) {
		const struct pd_dso_data *data = pd_dso_data_of(*dso);

		if (data->jitdump && pd_needs(needs, PD_NEEDS_PROCESS, (u32)data->pid))
			add(needs, PD_NEEDS_FILE, (*dso)->path->id);
	}
	return !pd_failed(needs->capture->job);
}

void pd_needs_init(struct pd_needs *needs, struct pd_capture *capture)
{
	*needs = (struct pd_needs){ .capture = capture, .is_selective = capture->is_filtered };
	if (capture->is_filtered)
		needs->consumer =
			(struct pd_consumer){ .parts = PD_USUAL_PARTS | PD_PART_TRACE_TEXT,
					      .sample = take_sample,
					      .record = take_record,
					      .context_switch = take_switch,
					      .finish = finish };
}

void pd_needs_free(struct pd_needs *needs)
{
	pd_hash_free(&needs->found);
}
