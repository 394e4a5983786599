#include "db/trace/paths-private.h"

#include "db/write/writer-private.h"

#include <string.h>

static HvPath
add (HvPaths *self, const HvContextSpec *spec, HvContextId context)
{
  g_array_append_vals (self->specs, spec, 1);
  g_array_append_val (self->contexts, context);
  return self->specs->len - 1;
}

static guint
hash_spec (gconstpointer key)
{
  const HvContextSpec *spec = key;
  const guint32 parts[] = {spec->parent, spec->function, spec->file, spec->line, spec->label};
  guint hash = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    hash = (hash ^ parts[i]) * 0x9e3779b1U + (hash >> 15);
  return hash;
}

static gboolean
equal_specs (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (HvContextSpec)) == 0;
}

void
hv_paths_init (HvPaths *self, HvWriter *writer, HvLocationId location)
{
  *self = (HvPaths){.writer = writer, .location = location};
  hv_map_init (&self->by_call);
  self->by_spec = g_hash_table_new_full (hash_spec, equal_specs, g_free, NULL);
  self->specs = g_array_new (FALSE, FALSE, sizeof (HvContextSpec));
  self->contexts = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  add (self, &(HvContextSpec){0}, HV_ROOT);
}

void
hv_paths_clear (HvPaths *self)
{
  hv_map_clear (&self->by_call);
  g_hash_table_unref (self->by_spec);
  g_array_unref (self->specs);
  g_array_unref (self->contexts);
}

HvPath
hv_paths_add_call (HvPaths *self, HvPath parent, HvFunctionId function)
{
  HvContextSpec spec = {.parent = parent, .kind = HV_CONTEXT_FUNCTION, .function = function};
  HvPath path = add (self, &spec, HV_NONE);

  hv_map_insert (&self->by_call, (guint64) parent << 32 | function, path);
  return path;
}

HvPath
hv_paths_find (HvPaths *self, const HvContextSpec *spec)
{
  HvPath path;

  if (spec->file == 0 && spec->line == 0 && spec->label == 0)
    return hv_paths_call (self, spec->parent, spec->function);

  path = GPOINTER_TO_UINT (g_hash_table_lookup (self->by_spec, spec));
  if (path == HV_PATH_IDLE) {
    path = add (self, spec, HV_NONE);
    g_hash_table_insert (self->by_spec, g_memdup2 (spec, sizeof *spec), GUINT_TO_POINTER (path));
  }
  return path;
}

HvPath
hv_paths_adopt (HvPaths *self, HvContextId context)
{
  guint64 key = (guint64) HV_NONE << 32 | context;
  HvPath path = context == HV_ROOT ? HV_PATH_IDLE : hv_map_lookup (&self->by_call, key);

  if (path == HV_NONE) {
    path = add (self, &(HvContextSpec){0}, context);
    hv_map_insert (&self->by_call, key, path);
  }
  return path;
}

static void
merge (HvPaths *self, HvPath path)
{
  HvContextId *contexts = &g_array_index (self->contexts, HvContextId, 0);
  HvContextSpec spec = g_array_index (self->specs, HvContextSpec, path);

  spec.parent = contexts[spec.parent];
  contexts[path] = hv_writer_merge_context (self->writer, &spec, (guint64) self->location << 32 | path);
}

HvContextId
hv_paths_get_context (HvPaths *self, HvPath path)
{
  const HvContextId *contexts = &g_array_index (self->contexts, HvContextId, 0);
  const HvContextSpec *specs = &g_array_index (self->specs, HvContextSpec, 0);

  if (contexts[path] != HV_NONE)
    return contexts[path];

  if (contexts[specs[path].parent] == HV_NONE) {
    g_autoptr (GArray) callers = g_array_new (FALSE, FALSE, sizeof (HvPath));

    for (HvPath caller = specs[path].parent; contexts[caller] == HV_NONE; caller = specs[caller].parent)
      g_array_append_val (callers, caller);
    for (guint i = callers->len; i > 0; i--)
      merge (self, g_array_index (callers, HvPath, i - 1));
  }
  merge (self, path);
  return contexts[path];
}

HvGroup
hv_paths_get_group (const HvPaths *self, HvPath path)
{
  const HvContextSpec *spec = &g_array_index (self->specs, HvContextSpec, path);
  HvFunctionId function =
      spec->kind == HV_CONTEXT_FUNCTION
          ? spec->function
          : hv_writer_get_context_function (self->writer, g_array_index (self->contexts, HvContextId, path));

  return g_array_index (self->writer->functions, HvFunction, function).group;
}
