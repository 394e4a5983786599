/* Inputs that are a call graph or a flat list. Their inclusive costs do not follow from a tree of own costs,
 * so they are stored as given: in a hidden metric that comes right after the one it belongs to. */
#pragma once

#include "db/writer.h"

/* What the input says of call paths, and with that, what a given value means. */
typedef enum {
  /* A frame's given value is what it adds to the inclusive cost of its function, and of the call that it
   * stands for. Trees from the root show the sums of own costs. */
  HV_PATHS_MEASURED,
  HV_PATHS_ESTIMATED, /* unfolded from a call graph */
  /* A frame's given value is its inclusive cost in every view. */
  HV_PATHS_UNKNOWN,     /* a list of functions */
  HV_PATHS_OVERLAPPING, /* one thing may be counted on several paths */
} HvCallPaths;

void hv_writer_set_call_paths (HvWriter *writer, HvCallPaths paths);
/* As hv_writer_add_metric(). The given values go to the id after the one that is returned. */
HvMetricId hv_writer_add_metric_with_given (HvWriter *writer, const HvMetric *metric);

HvCallPaths hv_db_get_call_paths (HvDb *db);
/* The metric that holds the given values of a stored one, or HV_NONE. */
HvMetricId hv_db_get_given (HvDb *db, HvMetricId stored);

/* What the reader of call paths must be told; NULL when they were measured. */
typedef struct {
  const char *top_down; /* sentences */
  const char *bottom_up;
  const char *flame; /* phrases, for a chart's heading */
  const char *call_graph;
} HvPathCaveat;

const HvPathCaveat *hv_db_get_path_caveat (HvDb *db);
