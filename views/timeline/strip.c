#include "views/timeline/strip.h"

#include "db/labels.h"
#include "views/timeline/lanes.h"

#include <math.h>

/* How many pixels from a click its call may lie: a summary can place a short one that far off. */
#define SLACK_PIXELS 3

HvStripQuestion
hv_strip_question_copy (const HvStripQuestion *self)
{
  hv_db_ref (self->db);
  hv_location_set_ref (self->locations);
  hv_coloring_ref (self->coloring);
  if (self->master.lanes != NULL)
    hv_lanes_ref (self->master.lanes);
  return *self;
}

void
hv_strip_question_clear (HvStripQuestion *self)
{
  g_clear_pointer (&self->db, hv_db_unref);
  g_clear_pointer (&self->locations, hv_location_set_unref);
  g_clear_pointer (&self->coloring, hv_coloring_unref);
  g_clear_pointer (&self->master.lanes, hv_lanes_unref);
}

HvRect
hv_strip_question_get_plot (const HvStripQuestion *self)
{
  return (HvRect){self->label_width, 0, MAX (self->width - self->label_width - HV_STRIP_MARGIN, 1),
                  MAX (self->height, 1)};
}

HvPixels
hv_strip_question_get_pixels (const HvStripQuestion *self)
{
  return (HvPixels){self->range.from, self->range.to, (guint) hv_strip_question_get_plot (self).width};
}

double
hv_strip_question_time_to_x (const HvStripQuestion *self, gint64 time)
{
  HvRect plot = hv_strip_question_get_plot (self);

  return plot.x +
         (double) (time - self->range.from) / (double) (self->range.to - self->range.from) * plot.width;
}

gint64
hv_strip_question_x_to_time (const HvStripQuestion *self, double x)
{
  HvRect plot = hv_strip_question_get_plot (self);
  gint64 length = self->range.to - self->range.from;
  double offset = floor (CLAMP ((x - plot.x) / plot.width, 0, 1) * (double) length);

  return self->range.from + MIN ((gint64) offset, length - 1);
}

HvStrip *
hv_strip_new_unanswered (const HvStripKind *kind, const HvStripQuestion *question)
{
  HvStrip *self = g_atomic_rc_box_alloc0 (kind->size);

  self->kind = kind;
  self->question = hv_strip_question_copy (question);
  self->summary = g_string_new (NULL);
  return self;
}

HvStrip *
hv_strip_new (const HvStripKind *kind, const HvStripQuestion *question, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (HvStrip) self = hv_strip_new_unanswered (kind, question);

  return kind->answer (self, cancellable, error) ? g_steal_pointer (&self) : NULL;
}

static void
strip_clear (gpointer data)
{
  HvStrip *self = data;

  if (self->kind->clear != NULL)
    self->kind->clear (self);
  hv_strip_question_clear (&self->question);
  g_string_free (self->summary, TRUE);
}

void
hv_strip_unref (HvStrip *self)
{
  g_atomic_rc_box_release_full (self, strip_clear);
}

HvPick
hv_strip_pick (const HvStrip *self, double x, double y)
{
  HvPixels pixels = hv_strip_question_get_pixels (&self->question);
  HvPick pick = {.location = HV_NONE,
                 .time = hv_strip_question_x_to_time (&self->question, x),
                 .slack = MIN ((pixels.to - pixels.from) / pixels.n + 1, G_MAXINT64 / 8) * SLACK_PIXELS};

  if (self->kind->pick != NULL)
    self->kind->pick (self, x, y, &pick);
  return pick;
}

char *
hv_strip_dup_location_name (HvDb *db, HvLocationId location)
{
  guint32 n;
  const HvLocation *all = hv_db_get_locations (db, &n);
  const HvLocation *self = &all[location];

  if (hv_db_labels_by_name (db))
    return g_strdup (self->name);
  if (self->kind != HV_LOCATION_THREAD || self->thread < 0)
    return g_strdup_printf ("Rank %d, %s", self->rank, self->name);

  gboolean alone = self->thread == 0;
  for (HvLocationId i = 0; alone && i < n; i++)
    alone =
        i == location || all[i].rank != self->rank || !all[i].has_data || all[i].kind == HV_LOCATION_SENSOR;
  return alone ? g_strdup_printf ("Rank %d", self->rank)
               : g_strdup_printf ("Rank %d, thread %d", self->rank, self->thread);
}
