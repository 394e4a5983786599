/* The writer's contexts for the steps of the stacks. */
#pragma once

#include "importers/perf/profile.h"

typedef struct {
  HvContextId frame;  /* the innermost, which may be inlined */
  HvContextId holder; /* that, or the innermost loop in it */
  HvContextId cost;   /* HV_ROOT until it is asked for */
  HvStringId module;
  HvStringId file;
  guint32 line;
  guint32 n_foreseen; /* of the inlined frames that perf printed below it, how many the binary gave already */
} HvPerfPlace;

/* One for each step. */
HvPerfPlace *hv_perf_places_new (const HvPerfProfile *profile);
/* Where the cost of a sample goes. */
HvContextId hv_perf_place_get_cost (HvPerfPlace *self, HvWriter *writer);
