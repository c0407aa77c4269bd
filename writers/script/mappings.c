/* The lines of --show-mmap-events, from which llvm-profgen and BOLT learn where a program lay. */
#include "writers/script/script.h"

#include <inttypes.h>

/* Linux's numbers, whatever the host's are. */
enum {
	MAY_READ = 1,
	MAY_WRITE = 2,
	MAY_EXECUTE = 4,
	IS_SHARED = 1
};

static const struct pd_name *comm_of(struct pd_script *script, s32 tid)
{
	const struct pd_name *comm = pd_hash_get(&script->comms, (u32)tid, 0);

	if (comm)
		return comm;
	return tid ? pd_intern_format(script->target->job, ":%d", tid)
		   : pd_intern_text(script->target->job, "swapper");
}

static char *put_file_identity(char *out, const struct pd_record *record,
			       const struct pd_mmap *mmap)
{
	const struct pd_inode *inode = &mmap->inode;

	if (!(record->misc & PD_MISC_MMAP_BUILD_ID))
		return out + sprintf(out, " %02x:%02x %" PRIu64 " %" PRIu64, inode->major,
				     inode->minor, inode->number, inode->generation);
	out = pd_put_hex_bytes(pd_put_literal(out, " <"),
			       (struct pd_span){ mmap->build_id.bytes, mmap->build_id.size });
	return pd_put_literal(out, ">");
}

static char *put_mapping(char *out, const struct pd_record *record, const struct pd_mmap *mmap)
{
	out += sprintf(out, "PERF_RECORD_MMAP%s %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
		       record->type == PD_RECORD_MMAP2 ? "2" : "", mmap->pid, mmap->tid,
		       mmap->start, mmap->length, mmap->pgoff);
	if (record->type == PD_RECORD_MMAP)
		return stpcpy(out, record->misc & PD_MISC_MMAP_DATA ? "]: r " : "]: x ");
	out = put_file_identity(out, record, mmap);
	return out + sprintf(out, "]: %c%c%c%c ", mmap->prot & MAY_READ ? 'r' : '-',
			     mmap->prot & MAY_WRITE ? 'w' : '-',
			     mmap->prot & MAY_EXECUTE ? 'x' : '-',
			     mmap->flags & IS_SHARED ? 's' : 'p');
}

static void write_mapping(struct pd_script *script, const struct pd_record *record,
			  const struct pd_record_fields *fields)
{
	struct pd_sample_id id = fields->sample_id;

	if (!fields->has_sample_id)
		id = (struct pd_sample_id){ .pid = fields->mmap.pid, .tid = fields->mmap.tid };
	pd_script_turn_to(script, record->event);
	char *out = pd_script_put_start(script, pd_output_room(script->output), &id,
					comm_of(script, id.tid), pd_cpumode_of(record->misc));

	out = pd_script_put_text(script, put_mapping(out, record, &fields->mmap),
				 fields->mmap.path);
	script->output->next = pd_put_literal(out, "\n");
}

bool pd_script_write_record(struct pd_consumer *self, const struct pd_record *record)
{
	struct pd_script *script = (struct pd_script *)self;
	struct pd_job *job = script->target->job;
	struct pd_record_fields fields;

	if (record->opaque || !record->event || pd_record_decode(record, &fields))
		return true;
	if (record->type == PD_RECORD_MMAP || record->type == PD_RECORD_MMAP2)
		write_mapping(script, record, &fields);
	else if (record->type == PD_RECORD_COMM)
		pd_hash_put(&script->comms, (u32)fields.comm.tid, 0,
			    (void *)pd_intern(job, fields.comm.name), job);
	else if (record->type == PD_RECORD_FORK)
		pd_hash_put(&script->comms, (u32)fields.task.tid, 0,
			    pd_hash_get(&script->comms, (u32)fields.task.ptid, 0), job);
	return !pd_failed(job);
}
