#include "db/model.h"

const char *
hv_context_kind_name (HvContextKind kind)
{
  static const char *const names[] = {"root", "function", "inlined", "loop", "line", "other"};

  return names[kind];
}

const char *
hv_group_name (HvGroup group)
{
  static const char *const names[] = {"application", "MPI", "OpenMP", "threads", "GPU API",
                                      "GPU kernel",  "I/O", "memory", "system",  "measurement"};

  return names[group];
}

const char *
hv_aggregation_name (HvAggregation aggregation)
{
  static const char *const names[] = {"sum", "min", "max", "formula"};

  return names[aggregation];
}

const char *
hv_origin_name (HvOrigin origin)
{
  static const char *const names[] = {"input", "analysis", "given", "user", "trace"};

  return names[origin];
}

const char *
hv_node_kind_name (HvNodeKind kind)
{
  static const char *const names[] = {"machine", "group", "node", "process"};

  return names[kind];
}

const char *
hv_location_kind_name (HvLocationKind kind)
{
  static const char *const names[] = {"thread", "gpu", "sensor"};

  return names[kind];
}

const char *
hv_severity_name (HvSeverity severity)
{
  return severity == HV_SEVERITY_INFO ? "info" : "warning";
}
