/* Within an ELF file few mutations hit the tables or the code, so these get bytes of their own. */
#include "tests/fuzz/arm_frames.h"

#include "convert/resolve/unwind/code_paths.h"
#include "convert/resolve/unwind/exidx.h"

#define START 0x1000
#define TABLE_SIZE 32
#define PLACES 16

static void read_code(struct pd_code_point point, size_t size)
{
	struct pd_frame_layout layout;

	pd_layout_by_nearest_prologue(&point, &layout);
	pd_layout_by_epilogue(&point, size % 2, &layout);
	pd_layout_by_prologue(&point, (struct pd_address_range){ START + TABLE_SIZE, size },
			      &layout);
}

void fuzz_arm_frames(struct pd_span bytes)
{
	struct pd_loaded_segment segment = { .address = START, .bytes = bytes, .is_code = true };
	struct pd_image image = { .segments = { &segment, 1, 1 }, .exidx = { START, TABLE_SIZE } };
	struct pd_job job = { 0 };
	struct pd_frame_layout layout;

	for (size_t i = 0; i < PLACES; i++) {
		u64 address = START + bytes.size * i / PLACES;
		const struct pd_arch *arch = i % 4 ? &pd_arch_arm : &pd_arch_aarch64;

		image.order = i % 8 == 7 ? PD_BIG : PD_LITTLE;
		pd_exidx_layout(&image, address, &layout);
		read_code((struct pd_code_point){ .job = &job,
						  .unwinding = arch->unwinding,
						  .image = &image,
						  .address = address & ~(u64)3,
						  .is_thumb = i % 2,
						  .follows_call = i % 3 == 0 },
			  bytes.size);
	}
}
