#include "readers/symbols/dso_data.h"

#include "format/base/read_files.h"

u64 pd_identity_key(const struct pd_identity *identity)
{
	u64 place = (u64)identity->path->id << 16 | (u64)identity->kind << 8 | identity->cpumode;
	u64 build = pd_hash_bytes((struct pd_span){ identity->build_id.bytes, PD_BUILD_ID_MAX });

	return pd_hash_words(pd_hash_words(place, identity->instance), build);
}

bool pd_dso_address(const struct pd_dso_data *dso_data, u64 offset, u64 *address)
{
	const struct pd_segment *holder = NULL;

	/* Zero-filled data has no bytes in the file, but starts in the last page that is mapped. */
	pd_for_each(segment, &dso_data->segments) {
		u64 within = offset - segment->offset;

		if (within < segment->file_size || (!holder && within < segment->memory_size))
			holder = segment;
	}
	*address = holder ? offset - holder->offset + holder->address : offset + dso_data->bias;
	return holder || !dso_data->segments.count;
}

void pd_dso_report(struct pd_dso_data *dso_data, enum pd_symbol_status status, const char *file,
		   struct pd_capture *capture)
{
	if (file)
		pd_note_read_file(file, capture->job);
	if (status <= dso_data->dso.status)
		return;
	dso_data->dso.status = status;
	dso_data->dso.source = file ? pd_intern_text(capture->job, file) : NULL;
}
