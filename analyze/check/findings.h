/* What checks have found, in any number of captures, as a document. */
#pragma once

#include "format/model/table.h"

enum pd_severity {
	PD_WARNING,    /* whole, but there is something to know before trusting it */
	PD_DAMAGE,     /* part of it is lost */
	PD_UNREADABLE, /* all of it is */
};

struct pd_finding {
	enum pd_severity severity;
	const char *kind; /* a word for programs */
	u64 offset;	  /* or PD_NO_OFFSET */
	const char *text, *remedy;
};

/* It starts zeroed. */
struct pd_findings {
	struct pd_document document;
	const struct pd_name *input;
	struct pd_table *shown; /* the part about that input, for people */
	enum pd_severity worst;
};

bool pd_findings_init(struct pd_findings *findings, struct pd_job *job);
void pd_findings_free(struct pd_findings *findings);

bool pd_findings_start_input(struct pd_findings *findings, const char *name);
/* Copies the texts, but not the kind. */
bool pd_findings_add(struct pd_findings *findings, struct pd_finding finding);
/* @capture is NULL if the input was unreadable. */
bool pd_findings_end_input(struct pd_findings *findings, const struct pd_capture *capture);
