/* What lies behind the handles of pdconv.h. */
#pragma once

#include "convert/check.h"
#include "convert/compare.h"
#include "convert/exact.h"
#include "convert/pdconv.h"

struct pdconv_sample {
	struct pdconv *capture;
	const struct pd_sample *current;
	struct pd_field_context context;
	struct pd_arena texts; /* of the current sample */
};

struct pdconv {
	struct pd_job job;
	char *name;
	struct pd_texts inputs; /* which no output may overwrite */
	struct pd_read_options read;
	struct pd_pipeline *pipeline; /* NULL for the result of a diff or a check */
	bool was_read, is_being_pulled;
	struct pd_buffer metadata, plain, valid;
	struct pdconv_sample sample;

	/* NULL until there are tables; then it is the document of one of the others. */
	struct pd_document *tables;
	struct pd_document report;
	struct pd_comparison comparison;
	struct pd_record_comparison exact;
	struct pd_findings findings;
	enum pdconv_status verdict;
};

/* NULL if memory ran out. It has failed already if @options are wrong. */
struct pdconv *pd_handle_new(const struct pdconv_options *options);
/*
 * Copies a caller's options, which start with their size and may be NULL, into the @size zeroed
 * bytes at @known. A shorter struct is an older caller's; a longer one may ask for nothing more.
 */
bool pd_copy_options(struct pdconv *handle, const void *given, void *known, size_t size);
/* Refuses a @value, such as flags, that only a later release would know. */
bool pd_check_known(struct pdconv *handle, size_t value, size_t largest);
/* False, with the error set, unless @capture is ready to be read. Afterwards it is not. */
bool pd_start_reading(struct pdconv *capture);
/* The valid UTF-8 of @value until the next call; NULL if it is absent. */
const char *pd_text_for_caller(struct pdconv *handle, struct pd_value value);
/* Whether @value is an integer or an address; otherwise *@number is 0. */
bool pd_number_for_caller(struct pd_value value, uint64_t *number);
/* Copies @paths to the handle's inputs, and returns how many there were. */
size_t pd_add_inputs(struct pdconv *handle, const char *const *paths);
