#pragma once

#include "format/model/capture.h"

/*
 * What every reader does with a record that it has framed: checks it, finds its event and time,
 * and counts it. False if it goes no further, because it is damaged or because it is header
 * content (an attr, feature, build id or tracing data) that is now part of the capture.
 */
bool pd_take_in_record(struct pd_capture *capture, struct pd_record *record);
