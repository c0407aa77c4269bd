#pragma once

#include "format/model/consumer.h"
#include "format/model/table.h"

/*
 * Cost over time, in at most 200 equal slices however long the capture is. The consumer's finish
 * adds the hidden table "activity", unless no sample has a time. It has a row for each event,
 * thread name and slice with samples; all but an event's busiest thread names share an absent one.
 */
struct pd_consumer *pd_activity_open(struct pd_document *document);
