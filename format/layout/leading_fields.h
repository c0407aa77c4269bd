/* The fields that start a sample, for a loop that wants them in registers. */
#pragma once

#include "format/layout/sample.h"

static inline u64 pd_next_word(const u8 **bytes, enum pd_order order)
{
	*bytes += sizeof(u64);
	return pd_load_u64(*bytes - sizeof(u64), order);
}

static inline s32 pd_next_half(const u8 **bytes, enum pd_order order)
{
	*bytes += sizeof(u32);
	return (s32)pd_load_u32(*bytes - sizeof(u32), order);
}

static PD_ALWAYS_INLINE void pd_decode_in_order(const u8 *bytes, enum pd_order order, u64 type,
						struct pd_raw_sample *sample)
{
	if (type & PD_SAMPLE_IDENTIFIER)
		sample->id.id = pd_next_word(&bytes, order);
	if (type & PD_SAMPLE_IP)
		sample->ip = pd_next_word(&bytes, order);
	if (type & PD_SAMPLE_TID) {
		sample->id.pid = pd_next_half(&bytes, order);
		sample->id.tid = pd_next_half(&bytes, order);
	}
	if (type & PD_SAMPLE_TIME)
		sample->id.time = pd_next_word(&bytes, order);
	if (type & PD_SAMPLE_ADDR)
		sample->addr = pd_next_word(&bytes, order);
	if (type & PD_SAMPLE_ID)
		sample->id.id = pd_next_word(&bytes, order);
	if (type & PD_SAMPLE_STREAM_ID)
		sample->id.stream_id = pd_next_word(&bytes, order);
	if (type & PD_SAMPLE_CPU) {
		sample->id.cpu = pd_next_half(&bytes, order);
		pd_next_half(&bytes, order);
	}
	if (type & PD_SAMPLE_PERIOD)
		sample->period = pd_next_word(&bytes, order);
}

/* @bytes holds all of them. One copy for each byte order, so that no field has to test it. */
static PD_ALWAYS_INLINE void pd_decode_leading_fields(const u8 *bytes, enum pd_order order,
						      u64 type, struct pd_raw_sample *sample)
{
	if (order == PD_BIG)
		pd_decode_in_order(bytes, PD_BIG, type, sample);
	else
		pd_decode_in_order(bytes, PD_LITTLE, type, sample);
}
