/* The changes that a sample record needs, made in its own byte order. Most need none. */
#pragma once

#include "convert/rewrite/form.h"

/* It starts zeroed but for @form. */
struct pd_sample_editor {
	struct pd_normal_form *form;

	struct pd_hash totals; /* of the rises that passed the filters, by id and thread */
	struct pd_buffer body, chain;
};

void pd_sample_editor_free(struct pd_sample_editor *editor);

/* Makes the body of @record fit @normal, the event that it will have. It lasts until the next. */
bool pd_edit_sample(struct pd_sample_editor *editor, struct pd_record *record,
		    const struct pd_event *normal, const struct pd_sample *samples, size_t count);

/* Appends the frames of @sample, which may be NULL, as a callchain of at most @room bytes. */
bool pd_append_callchain(struct pd_buffer *body, const struct pd_sample *sample, size_t room,
			 enum pd_order order, const struct pd_capture *capture);

/* Whether the body is nothing but words and pairs of half words, as most are. */
bool pd_is_all_words(const struct pd_record *record);
/* Puts such a body in the other byte order, in @swapped, far faster than a walk would. */
bool pd_swap_sample_words(struct pd_record *record, struct pd_buffer *swapped, struct pd_job *job);
