#include "format/base/job.h"

#include <errno.h>
#include <inttypes.h>

#define MAX_DAMAGE_NOTES 20

static _Thread_local struct {
	const struct pd_notes *from;
	struct pd_notes *to;
} diversion;

void pd_job_free(struct pd_job *job)
{
	pd_free(job->notes.items);
	pd_free(job->private_notes.items);
	pd_hash_free(&job->read_files.by_inode);
	pd_names_free(&job->names);
}

bool pd_hand_in_failure(const struct pd_job *job)
{
	return !pd_failed(job) || pd_fail(job->parent, job->failure, "%s", job->message);
}

void pd_set_failure(struct pd_job *job, enum pd_failure failure, const char *format, ...)
{
	va_list arguments;

	pthread_mutex_lock(&job->failing);
	if (!pd_failed(job)) {
		va_start(arguments, format);
		vsnprintf(job->message, sizeof(job->message), format, arguments);
		va_end(arguments);
		job->failure = failure;
	}
	pthread_mutex_unlock(&job->failing);
}

void pd_set_failure_errno(struct pd_job *job, const char *format, ...)
{
	int cause = errno;
	enum pd_failure failure = cause == EPIPE    ? PD_OUTPUT_CLOSED
				  : cause == ENOMEM ? PD_NO_MEMORY
						    : PD_SYSTEM_FAILURE;
	PD_FORMAT_ARGUMENTS(action, format);

	pd_set_failure(job, failure, "%s: %s", action, strerror(cause));
}

static void add_note(struct pd_job *job, struct pd_notes *notes, struct pd_note note)
{
	/* A reader that stops because memory ran out would otherwise blame its input. */
	if (pd_failed(job) && job->failure != PD_OUTPUT_CLOSED)
		return;
	notes->has_damage |= note.is_damage;
	pd_for_each(earlier, notes)
		if (earlier->text == note.text)
			return;
	if (note.text)
		(void)pd_push(notes, note, job);
}

void pd_divert_notes(const struct pd_notes *from, struct pd_notes *to)
{
	diversion.from = from;
	diversion.to = to;
}

static struct pd_notes *destination_of(struct pd_notes *notes)
{
	return notes == diversion.from ? diversion.to : notes;
}

void pd_merge_notes(struct pd_job *job, struct pd_notes *into, const struct pd_notes *notes)
{
	pd_for_each(note, notes)
		add_note(job, into, *note);
}

void pd_warn(struct pd_job *job, struct pd_notes *notes, const char *format, ...)
{
	PD_FORMAT_ARGUMENTS(text, format);

	add_note(job, destination_of(notes),
		 (struct pd_note){ .text = pd_intern_text(job, text), .offset = PD_NO_OFFSET });
}

void pd_note_damage(struct pd_job *job, struct pd_notes *notes, u64 offset, const char *format, ...)
{
	struct pd_note note = { .offset = offset, .is_damage = true };
	PD_FORMAT_ARGUMENTS(text, format);

	notes = destination_of(notes);
	if (notes->has_damage && notes->count >= MAX_DAMAGE_NOTES)
		note.text = pd_intern_text(job, "there is more damage than is listed");
	else if (offset == PD_NO_OFFSET)
		note.text = pd_intern_text(job, text);
	else
		note.text = pd_intern_format(job, "at byte %" PRIu64 ": %s", offset, text);
	add_note(job, notes, note);
}
