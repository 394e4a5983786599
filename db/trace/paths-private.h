/* The call paths of one stream, numbered as they first occur. Streams thus share nothing while they run; a
 * path finds its context in the writer's tree when it is asked for. */
#pragma once

#include "db/trace/map.h"
#include "db/trace/stream.h"

typedef struct {
  HvMap by_call; /* parent << 32 | function, for the paths with no call site and no label */
  GHashTable *by_spec;
  HvWriter *writer;
  HvLocationId location;
  GArray *specs;    /* HvContextSpec, whose parent is a path */
  GArray *contexts; /* HvContextId, or HV_NONE until it is asked for */
} HvPaths;

void hv_paths_init (HvPaths *self, HvWriter *writer, HvLocationId location);
void hv_paths_clear (HvPaths *self);

/* For a call that is not in `by_call`. */
HvPath hv_paths_add_call (HvPaths *self, HvPath parent, HvFunctionId function);
HvPath hv_paths_find (HvPaths *self, const HvContextSpec *spec);
HvPath hv_paths_adopt (HvPaths *self, HvContextId context);
HvContextId hv_paths_get_context (HvPaths *self, HvPath path);
/* That of its function. An adopted path counts as the application's. */
HvGroup hv_paths_get_group (const HvPaths *self, HvPath path);

static inline guint32
hv_paths_count (const HvPaths *self)
{
  return self->specs->len;
}

static inline HvPath
hv_paths_call (HvPaths *self, HvPath parent, HvFunctionId function)
{
  HvPath path = hv_map_lookup (&self->by_call, (guint64) parent << 32 | function);

  return G_LIKELY (path != HV_NONE) ? path : hv_paths_add_call (self, parent, function);
}
