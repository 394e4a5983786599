#include "db/profile/tasks.h"

#include "db/items.h"
#include "db/profile/cells.h"
#include "db/profile/given.h"
#include "db/profile/profile-private.h"

struct _HvTaskCounter {
  HvCells *cells;
  guint64 round;
  guint64 *counted_in; /* for each location the last round; beyond all rounds for those out of scope */
};

gboolean
hv_profile_repeats_tasks (HvProfile *profile, HvMetricId stored)
{
  HvMetricId given = hv_profile_get_given (profile, stored);

  return hv_db_get_call_paths (profile->db) == HV_PATHS_OVERLAPPING && given != HV_NONE &&
         hv_profile_has_cells (profile, given);
}

HvTaskCounter *
hv_task_counter_new (HvProfile *profile, HvMetricId stored, GError **error)
{
  HvCells *cells = hv_cells_open (profile->db, hv_profile_get_given (profile, stored), error);
  if (cells == NULL)
    return NULL;

  guint32 n_locations;
  hv_db_get_locations (profile->db, &n_locations);

  HvTaskCounter *self = g_new (HvTaskCounter, 1);
  *self = (HvTaskCounter){cells, 0, g_new (guint64, n_locations + 1)};
  for (guint32 i = 0; i < n_locations; i++)
    self->counted_in[i] = G_MAXUINT64;
  for (guint32 i = 0; i < profile->locations->n; i++)
    self->counted_in[profile->locations->ids[i]] = 0;
  return self;
}

void
hv_task_counter_free (HvTaskCounter *self)
{
  hv_cells_free (self->cells);
  g_free (self->counted_in);
  g_free (self);
}

/* A filtered profile has no given costs that overlap, so its frames are the database's. */
gboolean
hv_task_counter_count (HvTaskCounter *self, const HvContextId *frames, gsize n, double *out, GError **error)
{
  self->round++;
  *out = 0;
  for (gsize i = 0; i < n; i++) {
    HvCellRow row;

    if (!hv_cells_read_row (self->cells, frames[i], &row, error))
      return FALSE;
    for (guint32 k = 0; k < row.n; k++)
      if (self->counted_in[row.locations[k]] < self->round) {
        self->counted_in[row.locations[k]] = self->round;
        *out += row.values[k];
      }
  }
  return TRUE;
}

/* Of HvItem: a group and one of its outermost frames, in that order. */
static GArray *
list_frames_by_group (const HvTree *tree, const guint32 *groups, guint32 n)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (HvItem));
  g_autofree HvContextId *covered = g_new0 (HvContextId, n);

  for (HvContextId c = HV_ROOT + 1; c < tree->n; c++) {
    HvItem frame = {groups != NULL ? groups[tree->function[c]] : tree->function[c], c};

    if (c >= covered[frame.key]) {
      g_array_append_val (frames, frame);
      covered[frame.key] = tree->end[c];
    }
  }
  hv_items_sort ((HvItem *) frames->data, frames->len);
  return frames;
}

gboolean
hv_profile_count_tasks_once (HvProfile *profile, HvMetricId stored, const guint32 *groups, guint32 n,
                             double *out, GCancellable *cancellable, GError **error)
{
  if (!hv_profile_repeats_tasks (profile, stored))
    return TRUE;

  g_autoptr (HvTaskCounter) counter = hv_task_counter_new (profile, stored, error);
  if (counter == NULL)
    return FALSE;

  g_autoptr (GArray) list = list_frames_by_group (profile->tree, groups, n);
  const HvItem *items = (const HvItem *) list->data;
  g_autofree HvContextId *frames = g_new (HvContextId, list->len + 1);
  for (guint first = 0, size; first < list->len; first += size) {
    guint64 group = items[first].key;

    for (size = 0; first + size < list->len && items[first + size].key == group; size++)
      frames[size] = items[first + size].id;
    if (size > 1 && (g_cancellable_set_error_if_cancelled (cancellable, error) ||
                     !hv_task_counter_count (counter, frames, size, &out[group], error)))
      return FALSE;
  }
  return TRUE;
}
