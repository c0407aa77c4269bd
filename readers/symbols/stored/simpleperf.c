/* The symbols that simpleperf leaves in its FILE feature, or as Protocol Buffers in FILE2. */
#include "format/base/list.h"
#include "format/base/varint.h"
#include "readers/symbols/stored/stored.h"

#define NO_OFFSET UINT64_MAX

enum file_type {
	KERNEL,
	MODULE,
	ELF,
	DEX,
	SYMBOL_MAP
};

struct file {
	struct pd_span path;
	u64 type;
	u64 code_address, code_offset; /* of one place in its code */
	struct pd_symtab *symtab;
	struct pd_job *job;
};

static void add_symbol(struct file *file, u64 start, u64 size, struct pd_span name)
{
	/* Modules' symbols are listed with the kernel's, as "name [module]". */
	const u8 *module = file->type == KERNEL ? memmem(name.data, name.size, " [", 2) : NULL;

	if (module)
		name.size = (size_t)(module - name.data);
	if (name.size)
		pd_symtab_add(file->symtab, (struct pd_symtab_entry){ start, .size = (u32)size },
			      name, "", file->job);
}

static bool take_file(struct pd_cursor cursor, struct file *file)
{
	file->path = pd_take_text(&cursor);
	file->type = pd_take_u32(&cursor);
	file->code_address = pd_take_u64(&cursor);
	for (u32 left = pd_take_u32(&cursor); left && !cursor.overrun; left--) {
		u64 start = pd_take_u64(&cursor), size = pd_take_u32(&cursor);

		add_symbol(file, start, size, pd_take_text(&cursor));
	}
	if (file->type != DEX && pd_cursor_left(&cursor) >= sizeof(u64))
		file->code_offset = pd_take_u64(&cursor);
	return !cursor.overrun;
}

/* One field of a Protocol Buffers message. */
struct field {
	u64 tag, number;
	struct pd_span bytes;
};

static bool next_field(struct pd_cursor *cursor, struct field *field)
{
	enum {
		VARINT = 0,
		FIXED64 = 1,
		COUNTED = 2,
		FIXED32 = 5
	};

	if (!pd_cursor_left(cursor))
		return false;
	u64 key = pd_take_varint(cursor), wire_type = key & 7;

	*field = (struct field){ key >> 3, .bytes = pd_span_of("") };
	if (wire_type == VARINT)
		field->number = pd_take_varint(cursor);
	else if (wire_type == COUNTED)
		field->bytes = pd_take_bytes(cursor, pd_take_varint(cursor));
	else if (wire_type == FIXED64 || wire_type == FIXED32)
		field->number = pd_take(cursor, wire_type == FIXED64 ? 8 : 4);
	else
		cursor->overrun = true;
	return !cursor->overrun;
}

/* Zero if it is left out, as zeros are. */
static struct field field_of(struct pd_span message, u64 tag)
{
	struct pd_cursor cursor = pd_cursor_over(message, PD_LITTLE);

	for (struct field field; next_field(&cursor, &field);)
		if (field.tag == tag)
			return field;
	return (struct field){ .bytes = pd_span_of("") };
}

static bool take_file_message(struct pd_cursor cursor, struct file *file)
{
	enum {
		PATH = 1,
		TYPE,
		MIN_VADDR,
		SYMBOL,
		DEX_FILE,
		ELF_FILE,
		KERNEL_MODULE
	};
	enum {
		START = 1,
		SIZE,
		NAME
	};

	for (struct field field; next_field(&cursor, &field);) {
		if (field.tag == PATH)
			file->path = field.bytes;
		else if (field.tag == TYPE)
			file->type = field.number;
		else if (field.tag == MIN_VADDR)
			file->code_address = field.number;
		else if (field.tag == SYMBOL)
			add_symbol(file, field_of(field.bytes, START).number,
				   field_of(field.bytes, SIZE).number,
				   field_of(field.bytes, NAME).bytes);
		else if (field.tag == ELF_FILE || field.tag == KERNEL_MODULE)
			file->code_offset = field_of(field.bytes, 1).number;
	}
	return !cursor.overrun;
}

static void file_away(struct pd_store *store, struct pd_stored *stored, const struct file *file,
		      struct pd_capture *capture)
{
	/* It has a perf map as "perf-PID.map". */
	const struct pd_name *path =
		pd_intern_format(capture->job, "%s%.*s", file->type == SYMBOL_MAP ? "/tmp/" : "",
				 PD_SPAN_ARGUMENTS(file->path));

	if (!path || !stored->symtab.entries.count || file->type > SYMBOL_MAP)
		return;
	pd_symtab_seal(&stored->symtab);
	if (file->type == KERNEL || file->type == SYMBOL_MAP) {
		stored->counts_from = PD_FROM_ADDRESS_ZERO;
	} else if (file->type != DEX) {
		bool has_offset = file->code_offset != NO_OFFSET;

		stored->counts_from = has_offset ? PD_FROM_FILE_START : PD_FROM_CODE_MAPPING;
		stored->bias = file->code_address - (has_offset ? file->code_offset : 0);
	}
	store->has_perf_maps |= file->type == SYMBOL_MAP;
	if (file->type == KERNEL)
		store->kernel = stored;
	else
		pd_hash_put(&store->by_path, path->id, 0, stored, capture->job);
}

static void read_feature(struct pd_store *store, struct pd_capture *capture, u32 id,
			 bool (*take)(struct pd_cursor cursor, struct file *file))
{
	const struct pd_feature *feature = pd_header_feature(&capture->header, id);

	if (!feature)
		return;
	struct pd_cursor files =
		pd_cursor_over(pd_buffer_span(&feature->bytes), capture->header.payload_order);

	for (struct pd_stored *stored;
	     pd_cursor_left(&files) && (stored = pd_store_add(store, capture));) {
		struct pd_span bytes = pd_take_bytes(&files, pd_take_u32(&files));
		struct file file = { pd_span_of(""), .code_offset = NO_OFFSET, &stored->symtab,
				     capture->job };

		if (!bytes.size || !take(pd_cursor_over(bytes, files.order), &file)) {
			pd_capture_damage(capture, PD_NO_OFFSET,
					  "simpleperf's symbols in it are damaged, so some names "
					  "may be missing");
			return;
		}
		file_away(store, stored, &file, capture);
	}
}

void pd_read_simpleperf_files(struct pd_store *store, struct pd_capture *capture)
{
	read_feature(store, capture, PD_FEATURE_SIMPLEPERF_FILE, take_file);
	read_feature(store, capture, PD_FEATURE_SIMPLEPERF_FILE2, take_file_message);
}
