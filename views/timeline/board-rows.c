#include "views/timeline/board.h"

#include <string.h>

#define MAX_ROW_HEIGHT 160

static void
make_lanes (HvBoard *self)
{
  HvArrangement arrangement = {self->order, self->folded,
                               (const HvLocationId *) (gpointer) self->pinned->data, self->pinned->len,
                               self->filter};

  g_clear_pointer (&self->lanes, hv_lanes_unref);
  self->lanes = hv_lanes_new (hv_run_get_db (self->run), self->chosen, &arrangement);
}

static void
rearrange (HvBoard *self)
{
  make_lanes (self);
  g_signal_emit_by_name (self, "rows-changed");
}

static guint32
count_nodes (HvBoard *self)
{
  guint32 n;

  hv_db_get_nodes (hv_run_get_db (self->run), &n);
  return n;
}

void
hv_board_init_rows (HvBoard *self)
{
  self->chosen = hv_location_set_ref (hv_timeline_get_locations (self->timeline));
  self->folded = g_new0 (guint8, count_nodes (self) + 1);
  self->pinned = g_array_new (FALSE, FALSE, sizeof (HvLocationId));
  make_lanes (self);
}

void
hv_board_follow_locations (HvBoard *self)
{
  if (self->chosen == hv_timeline_get_locations (self->timeline))
    return;
  hv_location_set_unref (self->chosen);
  self->chosen = hv_location_set_ref (hv_timeline_get_locations (self->timeline));
  make_lanes (self);
  g_signal_emit_by_name (self, "changed");
  g_signal_emit_by_name (self, "locations-changed");
}

void
hv_board_toggle_fold (HvBoard *self, HvNodeId node)
{
  self->folded[node] = !self->folded[node];
  rearrange (self);
}

void
hv_board_fold_all (HvBoard *self, HvLaneLevel level)
{
  memset (self->folded, 0, count_nodes (self));
  make_lanes (self);
  for (guint32 i = self->lanes->n_pinned; level != HV_LEVEL_LOCATION && i < self->lanes->n; i++)
    self->folded[self->lanes->lanes[i].ids[level]] = TRUE;
  rearrange (self);
}

/* HV_NONE when it is not pinned. */
static guint
find_pin (HvBoard *self, HvLocationId location)
{
  for (guint i = 0; i < self->pinned->len; i++)
    if (g_array_index (self->pinned, HvLocationId, i) == location)
      return i;
  return HV_NONE;
}

void
hv_board_toggle_pin (HvBoard *self, HvLocationId location)
{
  if (find_pin (self, location) != HV_NONE)
    g_array_remove_index (self->pinned, find_pin (self, location));
  else
    g_array_append_val (self->pinned, location);
  rearrange (self);
}

static void
move_pin (HvBoard *self, guint32 lane, guint32 before)
{
  HvLocationId moved = self->lanes->locations[lane];

  if (before == lane)
    return;
  g_array_remove_index (self->pinned, find_pin (self, moved));
  g_array_insert_val (self->pinned,
                      before < self->lanes->n_pinned ? find_pin (self, self->lanes->locations[before])
                                                     : self->pinned->len,
                      moved);
}

void
hv_board_move_lanes (HvBoard *self, guint32 first, guint32 end, guint32 before)
{
  HvDb *db = hv_run_get_db (self->run);

  if (first < self->lanes->n_pinned) {
    move_pin (self, first, before);
  } else {
    if (self->order == NULL)
      self->order = hv_lanes_dup_default_order (db);
    hv_lanes_move (self->lanes, db, first, end, MAX (before, self->lanes->n_pinned), self->order);
  }
  rearrange (self);
}

void
hv_board_set_filter (HvBoard *self, const char *filter)
{
  g_free (self->filter);
  self->filter = g_strdup (filter);
  rearrange (self);
}

void
hv_board_set_row_height (HvBoard *self, double height)
{
  self->row_height = MIN (height, MAX_ROW_HEIGHT);
  g_signal_emit_by_name (self, "rows-changed");
}

void
hv_board_reset_rows (HvBoard *self)
{
  g_clear_pointer (&self->order, g_free);
  memset (self->folded, 0, count_nodes (self));
  g_array_set_size (self->pinned, 0);
  self->row_height = 0;
  rearrange (self);
}
