#include "analyze/symbols/host_ids.h"

#include "analyze/symbols/host.h"
#include "format/base/elf_file.h"

static void identify_file(struct pd_capture *capture, struct pd_image *image)
{
	struct pd_object *object = &image->object;
	struct pd_elf_file file;

	if (*object->path->text != '/' || !pd_elf_open(&file, object->path->text, capture->error))
		return;
	if (pd_is_recorded_file(capture, &image->inode, file.fd)) {
		object->build_id = file.build_id;
		object->build_id_from_host = file.build_id.size;
	}
	pd_elf_close(&file);
}

void pd_find_host_build_ids(struct pd_catalog *catalog)
{
	struct pd_capture *capture = catalog->capture;

	if (!pd_is_recording_host(capture))
		return;
	for (size_t i = 0; i < capture->objects.count; i++) {
		struct pd_object *object = capture->objects.items[i];

		if (object->build_id.size || pd_capture_build_id(capture, object->path, false))
			continue;
		if (object->kind == PD_OBJECT_FILE)
			identify_file(capture, pd_image_of(object));
		else if (object->kind == PD_OBJECT_KERNEL && object->samples)
			pd_catalog_load(catalog, object);
	}
}
