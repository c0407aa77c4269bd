#include "convert/resolve/itrace/etm_frames.h"

#include "arch/coresight.h"

#define FRAME_SIZE 16
#define CHUNK_SIZE 65536
#define TRACE_IDS 0x80
#define FIRST_RESERVED_ID 0x70
#define PADDING_ID 0

/* The driver puts four synchronization words where the sink's buffer has wrapped. */
#define BARRIER "\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f"

struct splitter {
	struct pd_trace *trace;
	const struct pd_piece *piece;
	u8 id;
	struct source {
		struct pd_buffer bytes;
		bool continues;
	} sources[TRACE_IDS];
	bool follows_barrier;
};

static const struct pd_etm *unit_of_cpu(const struct pd_coresight *coresight, s32 cpu)
{
	pd_for_each(unit, &coresight->units)
		if (unit->cpu == (u64)cpu)
			return unit;
	return NULL;
}

/* Ids may be unique only among the units that share a sink, as that of @cpu does. */
static const struct pd_etm *unit_of_id(const struct pd_coresight *coresight, u8 id, s32 cpu)
{
	const struct pd_etm *owner = unit_of_cpu(coresight, cpu);
	struct pd_trace_id own =
		owner ? pd_etm_trace_id(coresight, owner) : (struct pd_trace_id){ 0 };
	const struct pd_etm *found = NULL;

	pd_for_each(unit, &coresight->units) {
		struct pd_trace_id its = pd_etm_trace_id(coresight, unit);

		if (its.id == id && (!own.has_sink || its.sink == own.sink) &&
		    (!found || its.is_from_hardware))
			found = unit;
	}
	return found;
}

static bool give_to(struct pd_trace *trace, const struct pd_etm *unit, struct pd_piece piece)
{
	if (!unit) {
		trace->capture->trace.gaps[PD_GAP_UNDECODABLE] += !piece.continues;
		return true;
	}
	/* The thread that ended the run was on the CPU that emptied the sink. */
	if (piece.cpu >= 0 && (u64)piece.cpu != unit->cpu)
		piece.tid = -1;
	piece.cpu = (s32)unit->cpu;
	return pd_stream_add_piece(
		trace, (u32)(unit - trace->capture->header.coresight.units.items), &piece);
}

static void give_out(struct splitter *splitter)
{
	struct pd_trace *trace = splitter->trace;
	struct pd_piece piece = *splitter->piece;

	piece.is_near_loss |= splitter->follows_barrier;
	for (u8 id = 0; id < TRACE_IDS; id++) {
		struct source *source = &splitter->sources[id];

		piece.position = pd_spool_size(&trace->store.bytes);
		piece.size = source->bytes.count;
		piece.continues = source->continues;
		source->bytes.count = 0;
		if (!piece.size || id == PADDING_ID || id >= FIRST_RESERVED_ID)
			continue;
		source->continues = true;
		if (pd_spool_append(&trace->store.bytes, source->bytes.items, (size_t)piece.size))
			give_to(trace, unit_of_id(&trace->capture->header.coresight, id, piece.cpu),
				piece);
	}
}

static inline void put(struct splitter *splitter, u8 id, u8 byte)
{
	(void)pd_push(&splitter->sources[id].bytes, byte, splitter->trace->capture->job);
}

/*
 * An even byte is an id if its low bit is set, and else data. The last byte has a flag for each:
 * the data's real low bit, or that the byte after the id still belongs to the previous one.
 */
static void split_frame(struct splitter *splitter, const u8 *frame)
{
	for (unsigned at = 0, flags = frame[FRAME_SIZE - 1]; at < FRAME_SIZE;
	     at += 2, flags >>= 1) {
		u8 previous = splitter->id;
		bool is_id = frame[at] & 1;

		if (is_id)
			splitter->id = frame[at] >> 1;
		else
			put(splitter, previous, frame[at] | (flags & 1));
		if (at + 2 < FRAME_SIZE)
			put(splitter, is_id && (flags & 1) ? previous : splitter->id,
			    frame[at + 1]);
	}
}

static void take_barrier(struct splitter *splitter)
{
	give_out(splitter);
	splitter->id = PADDING_ID;
	splitter->follows_barrier = true;
	for (size_t id = 0; id < TRACE_IDS; id++)
		splitter->sources[id].continues = false;
}

static bool split_piece(struct pd_trace *trace, const struct pd_piece *piece)
{
	struct pd_job *job = trace->capture->job;
	struct splitter splitter = { .trace = trace, .piece = piece };
	PD_AUTO_FREE u8 *chunk = pd_alloc(1, (size_t)PD_MIN(piece->size, CHUNK_SIZE), job);

	for (u64 done = 0; chunk && done < piece->size && !pd_failed(job); done += CHUNK_SIZE) {
		size_t size = (size_t)PD_MIN(piece->size - done, CHUNK_SIZE);

		if (!pd_spool_read(&trace->store.bytes, piece->position + done, chunk, size))
			break;
		for (size_t at = 0; at + FRAME_SIZE <= size; at += FRAME_SIZE)
			if (memcmp(chunk + at, BARRIER, FRAME_SIZE) != 0)
				split_frame(&splitter, chunk + at);
			else
				take_barrier(&splitter);
		give_out(&splitter);
	}
	for (size_t id = 0; id < TRACE_IDS; id++)
		pd_buffer_free(&splitter.sources[id].bytes);
	return !pd_failed(job);
}

/* Every unit is stopped before its sink is emptied, so each piece starts afresh. */
bool pd_etm_distribute(struct pd_trace *trace, const struct pd_piece *piece)
{
	const struct pd_coresight *coresight = &trace->capture->header.coresight;
	struct pd_piece whole = *piece;

	if (!piece->is_raw)
		return split_piece(trace, piece);
	whole.continues = false;
	if (piece->cpu >= 0 || !coresight->units.count)
		return give_to(trace, unit_of_cpu(coresight, piece->cpu), whole);
	/* Nothing tells which unit it was, but all were set up alike. */
	return pd_stream_add_piece(trace, 0, &whole);
}
