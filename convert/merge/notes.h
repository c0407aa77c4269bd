/* What the user hears about several inputs. */
#pragma once

#include "convert/merge/survey.h"

/* Names the inputs that were skipped, as damage to @capture. */
void pd_note_refusals(const struct pd_survey *survey, struct pd_capture *capture);
/* For when all were. Always false. */
bool pd_refuse_all(const struct pd_survey *survey);
/* Takes all of an input's damage, but warnings only from the first few, which @warned counts. */
void pd_adopt_notes(struct pd_capture *merged, const struct pd_capture *input, size_t *warned);
void pd_note_unshown_warnings(struct pd_capture *merged, size_t warned);
