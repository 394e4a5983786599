#include "db/sql/table-private.h"
#include "db/trace/hooks-private.h"

const char hv_trace_schema[] = "";
const HvTable *const hv_trace_tables[] = {NULL};
