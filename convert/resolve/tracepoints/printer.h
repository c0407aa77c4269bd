/* A tracepoint's text, as the kernel's printf would make it from the event's print format. */
#pragma once

#include "convert/resolve/address_cache.h"
#include "convert/resolve/tracepoints/expression.h"

#define PD_MOST_NAMED 16

struct pd_trace_printer {
	struct pd_trace_record record;
	unsigned long_size;
	struct pd_buffer *text;
	size_t cut; /* bytes that a precision took off again */
	struct pd_job *job;
	/* For pointers into the kernel: its functions, and its strings by address. */
	struct pd_address_cache *addresses;
	const struct pd_thread *thread;
	const struct pd_hash *strings;
	struct pd_frame *named; /* the functions that the text names */
	size_t named_count;
};

/* Appends the text. False if it cannot be made. */
bool pd_print_trace(struct pd_trace_printer *printer, const struct pd_trace_node *format);

void pd_trace_append(struct pd_trace_printer *printer, const char *format, ...) PD_PRINTF(2);
/* For "%p" and its @suffix, where that prints the bytes pointed at. False for other suffixes. */
bool pd_print_pointee(struct pd_trace_printer *printer, const char *suffix, struct pd_span bytes);
/* @bytes are the kernel's longs. As a list, it reads "0-3,7". */
void pd_print_bitmap(struct pd_trace_printer *printer, struct pd_span bytes, bool as_list);
void pd_print_hex_bytes(struct pd_trace_printer *printer, struct pd_span bytes,
			const char *separator);
