#include "importers/hpcrun/contexts.h"

void
hv_contexts_init (HvContexts *self, const HvHpcrunPaths *paths, const HvPoints *points, HvWriter *writer)
{
  self->writer = writer;
  self->paths = paths;
  self->points = points;
  self->steps = g_new0 (HvStepContexts, paths->tree.n);
  self->pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_mutex_init (&self->lock);
}

void
hv_contexts_clear (HvContexts *self)
{
  g_free (self->steps);
  g_array_unref (self->pending);
  g_mutex_clear (&self->lock);
}

static const HvResolvedPoint *
get_point (const HvContexts *self, guint32 step)
{
  return &self->points->points[self->points->point_of[step]];
}

/* The root's own contexts take only what is booked on the root itself, so nothing hangs from them. */
static guint32
get_caller (const HvContexts *self, guint32 step)
{
  guint32 parent = self->paths->tree.steps[step].parent;

  return parent != 0 ? parent : HV_NONE;
}

static void
make_step (HvContexts *self, guint32 step)
{
  const HvResolvedPoint *point = get_point (self, step);
  guint32 caller = get_caller (self, step);
  HvStepContexts *made = &self->steps[step];
  HvContextId context = caller != HV_NONE ? self->steps[caller].holder : HV_ROOT;

  for (guint32 i = 0; i < point->n_specs; i++) {
    HvContextSpec spec = g_array_index (self->points->specs, HvContextSpec, point->first_spec + i);

    spec.parent = context;
    if (i == 0 && caller != HV_NONE) {
      spec.file = get_point (self, caller)->file;
      spec.line = get_point (self, caller)->line;
    }
    context = hv_writer_merge_context (self->writer, &spec, self->points->point_of[step]);
    if (i == 0)
      made->function = context;
    if (hv_context_kind_is_frame (spec.kind))
      made->frame = context;
  }
  made->holder = context;
}

static const HvStepContexts *
get_made (HvContexts *self, guint32 step)
{
  if (self->steps[step].holder != HV_ROOT)
    return &self->steps[step];

  g_mutex_lock (&self->lock);
  g_array_set_size (self->pending, 0);
  for (guint32 at = step; at != HV_NONE && self->steps[at].holder == HV_ROOT; at = get_caller (self, at))
    g_array_append_val (self->pending, at);
  for (guint i = self->pending->len; i > 0; i--)
    make_step (self, g_array_index (self->pending, guint32, i - 1));
  g_mutex_unlock (&self->lock);
  return &self->steps[step];
}

HvContextId
hv_contexts_make_cost (HvContexts *self, guint32 step)
{
  const HvResolvedPoint *point = get_point (self, step);
  HvContextId context = get_made (self, step)->holder;
  HvContextSpec line = {.parent = context, .kind = HV_CONTEXT_LINE, .file = point->file, .line = point->line};

  if (point->has_line)
    context = hv_writer_merge_context (self->writer, &line, self->points->point_of[step]);
  self->steps[step].cost = context;
  return context;
}

HvContextId
hv_contexts_get_function (HvContexts *self, guint32 step)
{
  return get_made (self, step)->function;
}

HvContextId
hv_contexts_get_sampled (HvContexts *self, guint32 step, gboolean whole_function)
{
  if (step == 0 || get_point (self, step)->idle)
    return HV_ROOT;
  return whole_function ? get_made (self, step)->function : get_made (self, step)->frame;
}
