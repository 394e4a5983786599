#include "db/given.h"

#define PROPERTY "call_paths"

static const char *const path_names[] = {"measured", "estimated", "unknown", "overlapping"};

#define NO_PATHS "No call paths were measured, so all functions stand side by side."
#define OVERLAP "A task counts under each of its stacks, so rows may add up to more than the one above."

static const HvPathCaveat caveats[] = {
    [HV_PATHS_ESTIMATED] =
        {"This tree is an estimate: calls were measured, but not whole paths. The flat view is exact.",
         "Callers of callers are an estimate: calls were measured, but not whole paths.",
         "paths are an estimate", "outer columns are an estimate"},
    [HV_PATHS_UNKNOWN] = {NO_PATHS, NO_PATHS, "exclusive costs: no call paths were measured",
                          "exclusive cost: no call paths were measured"},
    [HV_PATHS_OVERLAPPING] = {OVERLAP, OVERLAP, "each task is divided among its stacks",
                              "each task is divided among its stacks"},
};

void
hv_writer_set_call_paths (HvWriter *writer, HvCallPaths paths)
{
  if (paths != HV_PATHS_MEASURED)
    hv_writer_set_property (writer, PROPERTY, path_names[paths]);
  hv_writer_note (
      writer, HV_SEVERITY_INFO, "paths_estimated", paths == HV_PATHS_ESTIMATED,
      "Calls were measured, but not whole paths. The costs of functions, lines and calls are exact; "
      "the calling-context tree is an estimate");
}

HvMetricId
hv_writer_add_metric_with_given (HvWriter *writer, const HvMetric *metric)
{
  HvMetricId id = hv_writer_add_metric (writer, metric);
  g_autofree char *name = g_strdup_printf ("%s as given", metric->name);

  hv_writer_add_metric (writer, &(HvMetric){.name = name,
                                            .unit = metric->unit,
                                            .description = "Inclusive costs as the input gives them",
                                            .parent = HV_NONE,
                                            .origin = HV_ORIGIN_GIVEN,
                                            .hidden = TRUE});
  return id;
}

HvCallPaths
hv_db_get_call_paths (HvDb *db)
{
  const char *name = hv_db_get_property (db, PROPERTY);

  for (guint i = 0; name != NULL && i < G_N_ELEMENTS (path_names); i++)
    if (g_str_equal (name, path_names[i]))
      return (HvCallPaths) i;
  return HV_PATHS_MEASURED;
}

HvMetricId
hv_db_get_given (HvDb *db, HvMetricId stored)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  if (stored >= n - 1 || metrics[stored + 1].origin != HV_ORIGIN_GIVEN || metrics[stored + 1].formula != NULL)
    return HV_NONE;
  return stored + 1;
}

const HvPathCaveat *
hv_db_get_path_caveat (HvDb *db)
{
  HvCallPaths paths = hv_db_get_call_paths (db);

  return paths != HV_PATHS_MEASURED ? &caveats[paths] : NULL;
}
