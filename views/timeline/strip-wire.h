/* The Timeline page's things on a wire. For a remote run, a whole strip is one procedure. */
#pragma once

#include "db/trace/calls.h"
#include "remote/procedure.h"
#include "views/timeline/strip.h"

/* The bytes that an answer keeps within. With the small strips, all of them together are less than 1 MB. */
#define HV_MASTER_BUDGET 560000
#define HV_MAP_BUDGET 260000
#define HV_CURVES_BUDGET 60000

/* hv_strip_new(), wherever the run lies. */
HvStrip *hv_fetch_strip (const HvStripKind *kind, const HvStripQuestion *question, GCancellable *cancellable,
                         GError **error);
extern const HvProcedure hv_strip_procedure;

/* For questions. The server's has the same frames, groups and search, but not the colours. */
void hv_wire_coloring (HvWire *wire, HvColoring **coloring);
void hv_wire_event (HvWire *wire, gpointer event);
void hv_wire_burst (HvWire *wire, HvBurst *burst);
void hv_wire_call (HvWire *wire, HvCall *call);

/* How many bins share a value at that thinning. */
static inline guint
hv_thinning_get_step (guint thinning)
{
  return MAX (thinning / 2, 1);
}

/* `n` values that lie `stride` apart, in an array that exists. With any thinning they keep about four digits,
 * and each step's bins get the value of their first. */
void hv_wire_curve (HvWire *wire, double *values, guint n, gsize stride, guint thinning);
