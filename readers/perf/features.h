/* What header features tell about the capture and its events. */
#pragma once

#include "format/model/capture.h"

/* Takes over @bytes, also on failure. */
bool pd_take_in_feature(struct pd_capture *capture, u32 id, struct pd_buffer *bytes);
/* In a pipe, features may come before the events that they describe. */
void pd_apply_features_to_events(struct pd_capture *capture);
/* An entry of the obsolete table of event types. */
void pd_name_event_type(struct pd_capture *capture, u64 config, struct pd_span name);

/* Fills in the header's cache line size and sockets, once the features are there. */
void pd_take_in_topology(struct pd_capture *capture);
