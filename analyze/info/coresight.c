#include "analyze/info/overview.h"

#include "arch/coresight.h"

#include <inttypes.h>
#include <stdio.h>

/* Room for every register's name and value. */
#define LIST_SIZE (PD_ETM_MAX_REGISTERS * 40)

static struct pd_value list_options(struct pd_capture *capture, const struct pd_etm *unit)
{
	const char *names[PD_ETM_MAX_OPTIONS];
	size_t count = pd_etm_options(unit, names);
	char list[LIST_SIZE] = " none", *end = list;

	for (size_t i = 0; i < count; i++)
		end = stpcpy(stpcpy(end, " "), names[i]);
	return pd_name_value(pd_intern_text(capture->job, list + 1));
}

static struct pd_value list_registers(struct pd_capture *capture, const struct pd_etm *unit)
{
	char list[LIST_SIZE] = " ";
	size_t length = 0;

	for (size_t i = 1; i < unit->register_count; i++)
		length += (size_t)snprintf(list + length, sizeof(list) - length, " %s=0x%" PRIx64,
					   pd_etm_register_name(unit, i), unit->registers[i]);
	return pd_name_value(pd_intern_text(capture->job, list + 1));
}

static struct pd_value describe_config(struct pd_capture *capture, const struct pd_etm *unit)
{
	char remark[48] = "";

	if (unit->verdict == PD_ETM_UNDECIDABLE)
		strcpy(remark, " (unverified)");
	else if (unit->verdict != PD_ETM_CORRECT)
		snprintf(remark, sizeof(remark), " (recorded as 0x%" PRIx64 ")",
			 unit->recorded_config);
	return pd_name_value(pd_intern_format(capture->job, "%s=0x%" PRIx64 "%s",
					      pd_etm_register_name(unit, 0), unit->registers[0],
					      remark));
}

bool pd_add_coresight_table(struct pd_document *document)
{
	static const struct pd_column columns[] = {
		{ .name = "cpu", .label = "CPU" },
		{ .name = "kind", .label = "Unit" },
		{ .name = "trace_id", .label = "Trace id" },
		{ .name = "configuration", .label = "Configuration" },
		{ .name = "options", .label = "Options" },
		{ .name = "registers", .label = "Other registers" },
		{ 0 },
	};
	struct pd_capture *capture = document->capture;
	const struct pd_coresight *coresight = &capture->header.coresight;

	if (!coresight->units.count)
		return true;
	const struct pd_name *title = pd_intern_format(
		capture->job, "CoreSight, header version %" PRIu64 "%s", coresight->header_version,
		coresight->is_snapshot ? ", in snapshot mode" : "");
	struct pd_table *table =
		title ? pd_document_add_table(document, title->text, columns) : NULL;

	for (size_t i = 0; table && i < coresight->units.count; i++) {
		const struct pd_etm *unit = &coresight->units.items[i];
		struct pd_value row[] = {
			pd_unsigned(unit->cpu),
			pd_name_value(pd_intern_text(capture->job, pd_etm_kind_name(unit->kind))),
			pd_unsigned(pd_etm_trace_id(coresight, unit).id),
			describe_config(capture, unit),
			list_options(capture, unit),
			list_registers(capture, unit),
		};

		pd_table_add_row(table, row, capture->job);
	}
	return !pd_failed(capture->job);
}
