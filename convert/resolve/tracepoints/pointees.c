/* What the kernel's printf shows of the bytes behind a pointer: addresses, ids and bitmaps. */
#include "convert/resolve/tracepoints/printer.h"

#include <arpa/inet.h>

/* Linux's numbers, whatever the host's are. */
#define FAMILY_INET 2
#define FAMILY_INET6 10

void pd_print_hex_bytes(struct pd_trace_printer *printer, struct pd_span bytes,
			const char *separator)
{
	for (size_t i = 0; i < bytes.size; i++)
		pd_trace_append(printer, "%s%02x", i ? separator : "", bytes.data[i]);
}

static bool has_bit(const struct pd_trace_printer *printer, struct pd_span bytes, size_t bit)
{
	size_t byte = bit / 8 ^ (printer->record.order == PD_BIG ? printer->long_size - 1 : 0);

	return byte < bytes.size && (bytes.data[byte] >> bit % 8 & 1);
}

void pd_print_bitmap(struct pd_trace_printer *printer, struct pd_span bytes, bool as_list)
{
	const char *separator = "";

	for (size_t word = bytes.size / 4; !as_list && word--; separator = ",") {
		u32 bits = 0;

		for (unsigned bit = 0; bit < 32; bit++)
			bits |= (u32)has_bit(printer, bytes, 32 * word + bit) << bit;
		pd_trace_append(printer, "%s%08x", separator, bits);
	}
	for (size_t bit = 0; as_list && bit < 8 * bytes.size; bit++) {
		size_t first = bit;

		if (!has_bit(printer, bytes, bit))
			continue;
		while (has_bit(printer, bytes, bit + 1))
			bit++;
		pd_trace_append(printer, "%s%zu", separator, first);
		if (bit > first)
			pd_trace_append(printer, "-%zu", bit);
		separator = ",";
	}
}

static bool print_ipv4(struct pd_trace_printer *printer, const char *suffix, struct pd_span bytes)
{
	bool is_reversed =
		strchr(suffix, 'l') || (strchr(suffix, 'h') && printer->record.order == PD_LITTLE);

	for (size_t i = 0; bytes.size >= 4 && i < 4; i++)
		pd_trace_append(printer, "%s%0*u", i ? "." : "", suffix[0] == 'i' ? 3 : 1,
				bytes.data[is_reversed ? 3 - i : i]);
	return bytes.size >= 4;
}

static bool print_ipv6(struct pd_trace_printer *printer, const char *suffix, struct pd_span bytes)
{
	char text[INET6_ADDRSTRLEN];

	if (bytes.size < 16)
		return false;
	if (strchr(suffix, 'c'))
		pd_trace_append(printer, "%s", inet_ntop(AF_INET6, bytes.data, text, sizeof(text)));
	else
		for (size_t i = 0; i < 16; i += 2)
			pd_trace_append(printer, "%s%04x", i && suffix[0] == 'I' ? ":" : "",
					pd_load_u16(bytes.data + i, PD_BIG));
	return true;
}

static bool print_socket_address(struct pd_trace_printer *printer, const char *suffix,
				 struct pd_span bytes)
{
	u16 family = bytes.size >= 8 ? pd_load_u16(bytes.data, printer->record.order) : 0;
	bool has_port = strchr(suffix, 'p');

	if (family == FAMILY_INET) {
		print_ipv4(printer, suffix, pd_span_after(bytes, 4));
	} else if (family == FAMILY_INET6 && bytes.size >= 24) {
		pd_trace_append(printer, "%s", has_port ? "[" : "");
		print_ipv6(printer, suffix, pd_span_after(bytes, 8));
		pd_trace_append(printer, "%s", has_port ? "]" : "");
	} else {
		return true;
	}
	if (has_port)
		pd_trace_append(printer, ":%u", pd_load_u16(bytes.data + 2, PD_BIG));
	return true;
}

static bool print_uuid(struct pd_trace_printer *printer, char form, struct pd_span bytes)
{
	static const u8 little_endian[8] = { 3, 2, 1, 0, 5, 4, 7, 6 };

	for (size_t i = 0; bytes.size >= 16 && i < 16; i++)
		pd_trace_append(printer, form == 'B' || form == 'L' ? "%s%02X" : "%s%02x",
				i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
				bytes.data[(form | 0x20) == 'l' && i < 8 ? little_endian[i] : i]);
	return bytes.size >= 16;
}

static bool print_mac(struct pd_trace_printer *printer, const char *suffix, struct pd_span bytes)
{
	const char *separator = suffix[0] == 'm' ? "" : suffix[1] == 'F' ? "-" : ":";

	for (size_t i = 0; bytes.size >= 6 && i < 6; i++)
		pd_trace_append(printer, "%s%02x", i ? separator : "",
				bytes.data[suffix[1] == 'R' ? 5 - i : i]);
	return bytes.size >= 6;
}

bool pd_print_pointee(struct pd_trace_printer *printer, const char *suffix, struct pd_span bytes)
{
	switch (suffix[0]) {
	case 'I':
	case 'i':
		return suffix[1] == '4'	  ? print_ipv4(printer, suffix, bytes)
		       : suffix[1] == '6' ? print_ipv6(printer, suffix, bytes)
					  : print_socket_address(printer, suffix, bytes);
	case 'M':
	case 'm':
		return print_mac(printer, suffix, bytes);
	case 'U':
		return print_uuid(printer, suffix[1], bytes);
	case 'b':
		pd_print_bitmap(printer, bytes, suffix[1] == 'l');
		return true;
	case 'h':
		pd_print_hex_bytes(printer, bytes,
				   suffix[1] == 'C'   ? ":"
				   : suffix[1] == 'D' ? "-"
				   : suffix[1] == 'N' ? ""
						      : " ");
		return true;
	default:
		return false;
	}
}
