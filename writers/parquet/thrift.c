#include "writers/parquet/thrift.h"

#include "format/base/varint.h"

#define LONG_LIST 15

static void append_byte(struct pd_thrift *thrift, unsigned byte)
{
	pd_buffer_append(&thrift->bytes, (struct pd_span){ &(u8){ (u8)byte }, 1 }, thrift->job);
}

static void start_field(struct pd_thrift *thrift, u8 id, enum pd_thrift_type type)
{
	if (id == PD_THRIFT_ELEMENT)
		return;
	append_byte(thrift, (unsigned)(id - thrift->last_ids[thrift->depth]) << 4 | type);
	thrift->last_ids[thrift->depth] = id;
}

void pd_thrift_open(struct pd_thrift *thrift, u8 id)
{
	start_field(thrift, id, PD_THRIFT_STRUCT);
	thrift->last_ids[++thrift->depth] = 0;
}

void pd_thrift_close(struct pd_thrift *thrift)
{
	append_byte(thrift, 0);
	thrift->depth--;
}

void pd_thrift_list(struct pd_thrift *thrift, u8 id, enum pd_thrift_type type, size_t count)
{
	start_field(thrift, id, PD_THRIFT_LIST);
	append_byte(thrift, (unsigned)PD_MIN(count, LONG_LIST) << 4 | type);
	if (count >= LONG_LIST)
		pd_append_varint(&thrift->bytes, count, thrift->job);
}

void pd_thrift_boolean(struct pd_thrift *thrift, u8 id, bool is_so)
{
	start_field(thrift, id, is_so ? PD_THRIFT_TRUE : PD_THRIFT_FALSE);
}

void pd_thrift_byte(struct pd_thrift *thrift, u8 id, u8 byte)
{
	start_field(thrift, id, PD_THRIFT_BYTE);
	append_byte(thrift, byte);
}

void pd_thrift_i32(struct pd_thrift *thrift, u8 id, u64 number)
{
	start_field(thrift, id, PD_THRIFT_I32);
	pd_append_varint(&thrift->bytes, pd_zigzag(number), thrift->job);
}

void pd_thrift_i64(struct pd_thrift *thrift, u8 id, u64 number)
{
	start_field(thrift, id, PD_THRIFT_I64);
	pd_append_varint(&thrift->bytes, pd_zigzag(number), thrift->job);
}

void pd_thrift_binary(struct pd_thrift *thrift, u8 id, struct pd_span bytes)
{
	start_field(thrift, id, PD_THRIFT_BINARY);
	pd_append_varint(&thrift->bytes, bytes.size, thrift->job);
	pd_buffer_append(&thrift->bytes, bytes, thrift->job);
}
