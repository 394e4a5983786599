/* The exclusive costs of functions on each thread, rank or node, in one pass over the file. */
#pragma once

#include "db/profile/profile.h"
#include "db/statistics/parties.h"

typedef struct {
  HvProfile *profile;
  HvParties *parties;
  const guint32 *column_of; /* for each function; several may share one, and HV_NONE leaves it out */
  guint32 n_columns;
} HvPartyCosts;

/* Party after party, a value for each column. The measure's flavour is ignored. */
gboolean hv_party_costs_read (const HvPartyCosts *self, HvMeasure measure, double *out,
                              GCancellable *cancellable, GError **error);
