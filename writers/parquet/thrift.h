/* Thrift's compact protocol, in which Parquet has its page headers and its footer. */
#pragma once

#include "format/base/job.h"

enum pd_thrift_type {
	PD_THRIFT_TRUE = 1,
	PD_THRIFT_FALSE = 2,
	PD_THRIFT_BYTE = 3,
	PD_THRIFT_I32 = 5,
	PD_THRIFT_I64 = 6,
	PD_THRIFT_BINARY = 8,
	PD_THRIFT_LIST = 9,
	PD_THRIFT_STRUCT = 12,
};

/* In place of a field's id: the value is an element of a list, or stands alone. */
#define PD_THRIFT_ELEMENT 0

/* It starts zeroed but for @job, where failures are left. A struct's ids must rise by 1 to 15. */
struct pd_thrift {
	struct pd_job *job;
	struct pd_buffer bytes;
	unsigned depth;
	u8 last_ids[8]; /* of each open struct */
};

void pd_thrift_open(struct pd_thrift *thrift, u8 id);
void pd_thrift_close(struct pd_thrift *thrift);
/* Its @count elements must follow. */
void pd_thrift_list(struct pd_thrift *thrift, u8 id, enum pd_thrift_type type, size_t count);
void pd_thrift_boolean(struct pd_thrift *thrift, u8 id, bool is_so);
void pd_thrift_byte(struct pd_thrift *thrift, u8 id, u8 byte);
void pd_thrift_i32(struct pd_thrift *thrift, u8 id, u64 number);
void pd_thrift_i64(struct pd_thrift *thrift, u8 id, u64 number);
void pd_thrift_binary(struct pd_thrift *thrift, u8 id, struct pd_span bytes);

/* Small numbers of either sign become small unsigned ones. */
static inline u64 pd_zigzag(u64 number)
{
	return number << 1 ^ -(number >> 63);
}
