/* What the two counter strips share: their options, and what those choose. */
#pragma once

#include "db/skeleton.h"
#include "db/trace/counters.h"
#include "views/strips/strips.h"

typedef struct {
  HvCurveSpec spec;
  char *title; /* "PAPI_TOT_CYC per second" */
  char *unit;
  double factor;            /* from the counter's unit to that */
  HvLocationSet *locations; /* the chosen ones that have it, of which there are some */
} HvCounterChoice;

/* `self` starts as zeros, and is to be cleared even after a failure. */
gboolean hv_counter_choice_init (HvCounterChoice *self, const HvStripQuestion *question, GError **error);
void hv_counter_choice_clear (HvCounterChoice *self);
/* What drawing needs of it. */
void hv_wire_counter_choice (HvWire *wire, HvCounterChoice *self);
/* A point for each of the strip's bins, in `unit`. */
gboolean hv_counter_choice_sample (const HvCounterChoice *self, const HvStrip *strip, HvLocationId location,
                                   HvCurvePoint *points, GError **error);
/* A sensor is known by the node that it is on, and by its own name unless that is the counter's. */
char *hv_counter_dup_location_name (const HvCounterChoice *choice, HvDb *db, HvLocationId location);

gboolean hv_counter_has_data (HvDb *db, const HvTraceInfo *trace);
GStrv hv_counter_dup_readings (HvDb *db);

#define HV_COUNTER_OPTIONS                                                                                   \
  {                                                                                                          \
    {"counter", "Counter", "counter timelines: which one (default: the first)", hv_db_dup_counter_names,     \
     .lists_names = TRUE},                                                                                   \
        {"reading", "Value or rate", "counter timelines: value or rate (default: rate, if it accumulates)",  \
         hv_counter_dup_readings},                                                                           \
  }
