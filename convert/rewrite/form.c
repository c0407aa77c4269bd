#include "convert/rewrite/form.h"

#include "format/base/text.h"

#include <inttypes.h>

static void warn_of_loss(struct pd_capture *capture, u64 count, const char *part, const char *what,
			 enum pd_loss loss)
{
	static const char *const causes[PD_LOSS_COUNT] = {
		"of unknown layout, as the byte order changes; --endian keep avoids that",
		"that perf 6.1 would refuse",
		"that would be misread in the output",
	};

	if (count)
		pd_capture_warn(capture, "left out %s%" PRIu64 " %s%s %s", part, count, what,
				pd_plural(count), causes[loss]);
}

/* Output is one file, with no place for what 'perf record --kcore' put beside the capture. */
static void warn_of_kcore(const struct pd_normal_form *form)
{
	struct pd_capture *capture = form->capture;
	const struct pd_name *folder = capture->header.kcore_dir;

	if (folder && !form->options->embed_symbols)
		pd_capture_warn(capture,
				"left out the kernel's names; --embed-symbols keeps them, or read "
				"the output with --kallsyms %s/kallsyms",
				folder->text);
	if (folder && capture->trace.title && !form->adds_identifiers)
		pd_capture_warn(capture,
				"left out the kernel's code, which its trace needs; keep %s, or "
				"decode the trace now with --itrace",
				folder->text);
}

void pd_warn_of_losses(const struct pd_normal_form *form)
{
	warn_of_kcore(form);
	for (enum pd_loss loss = 0; loss < PD_LOSS_COUNT; loss++) {
		warn_of_loss(form->capture, form->losses[loss].records, "", "record", loss);
		warn_of_loss(form->capture, form->losses[loss].features, "", "header feature",
			     loss);
		warn_of_loss(form->capture, form->losses[loss].attrs, "the newest fields of ",
			     "event attr", loss);
	}
	if (pd_changes_order(form) &&
	    (pd_header_sample_types(form->normal) & ~(u64)PD_SAMPLE_KNOWN))
		pd_capture_warn(
			form->capture,
			"the sample fields that are newer than this pdconv stay in their old "
			"byte order; --endian keep avoids that");
}

static bool has_simpleperf_features(const struct pd_header *header)
{
	pd_for_each(feature, &header->features)
		if (pd_is_simpleperf_feature(feature->id))
			return true;
	return false;
}

void pd_warn_of_refusal(const struct pd_normal_form *form)
{
	struct pd_capture *capture = form->capture;
	u32 attr_size = pd_header_attr_size(form->normal);

	if (form->refusable_records)
		pd_capture_warn(capture,
				"kept %" PRIu64 " record%s unknown to perf 6.1, which refuses such "
				"a file; --compat avoids that",
				form->refusable_records, pd_plural(form->refusable_records));
	if (!form->options->compat && has_simpleperf_features(form->normal))
		pd_capture_warn(capture, "kept simpleperf's header features, on which perf inject "
					 "can crash; --compat avoids that");
	if (attr_size > PD_ATTR_SIZE_PERF_6_1)
		pd_capture_warn(capture,
				"its events need attrs of %" PRIu32 " bytes, which perf 6.1 "
				"refuses; --compat avoids that",
				attr_size);
}
