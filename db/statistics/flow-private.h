#pragma once

#include "db/statistics/flow.h"
#include "db/trace/layout-private.h"

HvFlow hv_flow_of_row (const HvTrafficRow *row);
