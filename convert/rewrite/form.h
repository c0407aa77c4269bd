/* What the parts of the normalizer share: the capture, and its normal form as it takes shape. */
#pragma once

#include "arch/arch.h"
#include "writers/writer.h"

/* Why something could not be carried over. */
enum pd_loss {
	PD_LOSS_ORDER,	/* its layout is unknown, and the byte order changes */
	PD_LOSS_COMPAT, /* perf 6.1 would refuse it */
	PD_LOSS_MISREAD,
	PD_LOSS_COUNT,
};

struct pd_normal_form {
	struct pd_capture *capture;
	struct pd_header *normal;
	const struct pd_write_options *options;
	u64 first_time, last_time; /* of the samples written; PD_NO_TIME before the first */
	bool adds_identifiers;	   /* see decoded.h */
	bool has_counts;	   /* perf stat's */
	u64 refusable_records;	   /* kept, though perf 6.1 does not know them */
	struct {
		u64 records, features, attrs;
	} losses[PD_LOSS_COUNT];
};

static inline bool pd_changes_order(const struct pd_normal_form *form)
{
	return form->capture->header.order != form->normal->order;
}

/* Without an architecture, only the files will tell. */
static inline bool pd_may_mend_links(const struct pd_capture *capture)
{
	const struct pd_arch *arch = pd_arch_of_capture(capture);

	return arch ? pd_records_link_register(arch) : !pd_header_names_arch(&capture->header);
}

/* Whether its samples get the frames that were worked out for them as their callchain. */
static inline bool pd_rewrites_callchains(const struct pd_normal_form *form,
					  const struct pd_attr *attr)
{
	bool embeds = form->options->embed_symbols;

	if (embeds && (attr->sample_type & PD_SAMPLE_STACK_USER))
		return true;
	return (attr->sample_type & PD_SAMPLE_CALLCHAIN) &&
	       ((embeds && pd_may_mend_links(form->capture)) ||
		(form->options->compat && (attr->flags & PD_ATTR_DEFER_CALLCHAIN)));
}

/* Adds the normal events for those that the capture has gained. */
bool pd_normalize_new_events(struct pd_normal_form *form);
/* At the end: gives them their ids, their names and the smallest attr size that holds them all. */
bool pd_complete_events(struct pd_normal_form *form);
/* After that: carries the features over, and rebuilds those that describe the content. */
bool pd_normalize_features(struct pd_normal_form *form);

/* Say what was left out, and what was kept that perf 6.1 would refuse. */
void pd_warn_of_losses(const struct pd_normal_form *form);
void pd_warn_of_refusal(const struct pd_normal_form *form);
