/*
 * --redact. The capture is first rewritten, with its stacks unwound and its symbols embedded, to a
 * scratch file that lacks what must not be shared. Analyzers and writers then read only that file,
 * so none of them can leak what it never sees.
 */
#pragma once

#include "convert/pipeline.h"

/*
 * If its options ask for that, runs *@pipeline, which is attached but has no consumers, and
 * replaces it with one that reads the redacted capture. After a failure it is closed, and NULL.
 */
bool pd_redact(struct pd_pipeline **pipeline);
/* Says what was removed and what was kept. pd_redact() does, but not for one of several inputs. */
void pd_note_redaction(struct pd_capture *capture, bool is_filtered);
/* The input's name without its directories. It lasts as long as the job. */
const char *pd_redacted_name(const struct pd_capture *capture);
