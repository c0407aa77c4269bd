/* Where two trees of fields differ, as rows of a table. */
#pragma once

#include "analyze/exact/ignored.h"
#include "analyze/exact/tree.h"
#include "format/model/table.h"

#define PD_DIFFERENCES_SHOWN 20

/* It starts zeroed. */
struct pd_differences {
	struct pd_document *document;
	struct pd_ignored ignored;
	u64 count;

	/* What is being compared. */
	struct pd_field_tree base, new;
	const char *type;
	u64 number;
};

/* Gives @document its main table. */
bool pd_differences_init(struct pd_differences *differences, struct pd_document *document,
			 const char *ignored_fields);
void pd_differences_free(struct pd_differences *differences);

/* True if the two trees differ. */
bool pd_compare_trees(struct pd_differences *differences);
/* For things that are not even of one type; NULL stands for none. */
void pd_add_type_difference(struct pd_differences *differences, const char *base, const char *new);
