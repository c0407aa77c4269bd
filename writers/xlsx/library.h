/*
 * libxlsxwriter, loaded only when a workbook is wanted: it brings in OpenSSL, which would slow
 * the start of every command.
 */
#pragma once

#include "format/base/job.h"

#include <xlsxwriter.h>

#define PD_XLSX_FUNCTIONS(X)                                                                       \
	X(chart_add_series)                                                                        \
	X(chart_axis_set_reverse)                                                                  \
	X(chart_legend_set_position)                                                               \
	X(chart_series_set_categories)                                                             \
	X(chart_series_set_values)                                                                 \
	X(chart_set_series_gap)                                                                    \
	X(chart_title_set_name_font)                                                               \
	X(chart_title_set_name)                                                                    \
	X(format_set_bg_color)                                                                     \
	X(format_set_bold)                                                                         \
	X(format_set_num_format)                                                                   \
	X(lxw_strerror)                                                                            \
	X(lxw_workbook_free)                                                                       \
	X(workbook_add_chart)                                                                      \
	X(workbook_add_format)                                                                     \
	X(workbook_add_worksheet)                                                                  \
	X(workbook_close)                                                                          \
	X(workbook_new_opt)                                                                        \
	X(workbook_set_properties)                                                                 \
	X(worksheet_autofilter)                                                                    \
	X(worksheet_freeze_panes)                                                                  \
	X(worksheet_insert_chart_opt)                                                              \
	X(worksheet_set_column)                                                                    \
	X(worksheet_write_boolean)                                                                 \
	X(worksheet_write_number)                                                                  \
	X(worksheet_write_rich_string)                                                             \
	X(worksheet_write_string)

struct pd_xlsx_library {
	void *handle;
#define PD_XLSX_POINTER(name) typeof(name) *name;
	PD_XLSX_FUNCTIONS(PD_XLSX_POINTER)
};

bool pd_xlsx_load(struct pd_xlsx_library *library, struct pd_job *job);
void pd_xlsx_unload(struct pd_xlsx_library *library);
