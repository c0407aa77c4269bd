#pragma once

#include "format/model/consumer.h"
#include "readers/symbols/dsos.h"

/* Notes the symbols that samples touch, and at the end makes them a feature of the capture. */
struct pd_consumer *pd_embedder_open(struct pd_dsos *dsos);
