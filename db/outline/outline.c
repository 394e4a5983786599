/* Which rows are in sight: unfolding, zooming and flattening. Whatever can fail, which is reading the values
 * to sort by, is done before the list of rows changes. */
#include "db/outline/outline-private.h"

#include <math.h>

HvOutline *
hv_outline_new (HvProfile *profile, HvTreeView view)
{
  HvOutline *self = g_new0 (HvOutline, 1);

  self->profile = hv_profile_ref (profile);
  self->db = hv_profile_get_db (profile);
  self->tree = hv_profile_get_tree (profile);
  self->view = view;
  self->branches = view != HV_VIEW_TOP_DOWN ? hv_branches_new (profile, view) : NULL;
  self->n_states = hv_outline_count_made (self);
  self->states = g_new0 (HvRowState, self->n_states);
  self->states[0].expanded = TRUE;
  self->children = g_array_sized_new (FALSE, FALSE, sizeof (HvRowId), 64);
  self->lines = g_array_new (FALSE, FALSE, sizeof (HvOutlineLine));
  self->hot_path = hv_row_ids_new ();
  self->outer_zooms = g_array_new (FALSE, FALSE, sizeof (HvZoom));
  self->order = 1;
  return self;
}

void
hv_outline_free (HvOutline *self)
{
  if (self == NULL)
    return;
  g_clear_pointer (&self->branches, hv_branches_free);
  g_clear_pointer (&self->kept, g_hash_table_unref);
  g_array_unref (self->children);
  g_array_unref (self->lines);
  g_array_unref (self->hot_path);
  g_array_unref (self->outer_zooms);
  g_free (self->states);
  g_free (self->name_ranks);
  hv_profile_unref (self->profile);
  g_free (self);
}

/* Arranges all that is unfolded from `row` down, a level at a time so that values are read in bulk. */
static gboolean
arrange_below (HvOutline *self, HvRowId row, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) queue = hv_row_ids_new ();

  if (hv_outline_get_state (self, row)->expanded)
    g_array_append_val (queue, row);
  for (guint next = 0; next < queue->len;) {
    guint end = queue->len;

    if (!hv_outline_arrange (self, &g_array_index (queue, HvRowId, next), end - next, cancellable, error))
      return FALSE;
    for (; next < end; next++) {
      HvSiblings siblings = *hv_outline_list_children (self, g_array_index (queue, HvRowId, next));
      const HvRowId *ids = hv_outline_get_ids (self, siblings);

      for (guint32 i = 0; i < siblings.n; i++)
        if (hv_outline_get_state (self, ids[i])->expanded)
          g_array_append_val (queue, ids[i]);
    }
  }
  return TRUE;
}

/* `start` and all that is in sight below it. */
static GArray *
list_lines (HvOutline *self, HvOutlineLine start)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (HvOutlineLine));
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (HvSiblings));

  for (HvRowId row = start.row;;) {
    HvOutlineLine line = {row, start.depth + stack->len};

    g_array_append_val (lines, line);
    if (hv_outline_get_state (self, row)->expanded)
      g_array_append_vals (stack, hv_outline_list_children (self, row), 1);
    while (stack->len > 0 && g_array_index (stack, HvSiblings, stack->len - 1).n == 0)
      g_array_set_size (stack, stack->len - 1);
    if (stack->len == 0)
      return lines;

    HvSiblings *rest = &g_array_index (stack, HvSiblings, stack->len - 1);
    row = *hv_outline_get_ids (self, *rest);
    rest->first++;
    rest->n--;
  }
}

static void
relist_all (HvOutline *self)
{
  g_array_unref (self->lines);
  self->lines = list_lines (self, (HvOutlineLine){self->zoom.top, 0});
}

static void
relist_below (HvOutline *self, HvRowId row)
{
  guint32 position = hv_outline_get_position (self, row);

  if (position == HV_NONE)
    return;

  const HvOutlineLine *old = &g_array_index (self->lines, HvOutlineLine, position);
  g_autoptr (GArray) lines = list_lines (self, *old);
  guint32 n = 1;
  while (position + n < self->lines->len && old[n].depth > old->depth)
    n++;
  g_array_remove_range (self->lines, position, n);
  g_array_insert_vals (self->lines, position, lines->data, lines->len);
}

GArray *
hv_outline_get_lines (HvOutline *self)
{
  if (self->lines->len == 0)
    relist_all (self);
  return self->lines;
}

guint32
hv_outline_get_n_rows (HvOutline *self)
{
  return hv_outline_get_lines (self)->len;
}

guint32
hv_outline_get_position (HvOutline *self, HvRowId row)
{
  const GArray *lines = hv_outline_get_lines (self);

  for (guint32 i = 0; i < lines->len; i++)
    if (g_array_index (lines, HvOutlineLine, i).row == row)
      return i;
  return HV_NONE;
}

gboolean
hv_outline_sort (HvOutline *self, const HvColumn *column, gboolean descending, GCancellable *cancellable,
                 GError **error)
{
  HvSort before = self->sort;

  self->sort = column != NULL ? (HvSort){HV_SORT_COLUMN, *column, descending}
                              : (HvSort){.by = HV_SORT_NAME, .descending = descending};
  self->order++;
  if (arrange_below (self, self->zoom.top, cancellable, error)) {
    relist_all (self);
    return TRUE;
  }
  self->sort = before;
  self->order++;
  return FALSE;
}

static void
mark_unfolded (HvOutline *self, HvRowId row, GArray *changed)
{
  HvRowState *state = hv_outline_get_state (self, row);

  if (!state->expanded && hv_outline_has_children (self, row)) {
    state->expanded = TRUE;
    g_array_append_val (changed, row);
  }
}

gboolean
hv_outline_unfold (HvOutline *self, HvRowId row, const GArray *rows, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GArray) changed = hv_row_ids_new ();
  HvRowId highest = row;

  for (HvRowId above = row; (above = hv_outline_get_shown_parent (self, above)) != HV_NONE;)
    mark_unfolded (self, above, changed);
  if (changed->len > 0)
    highest = g_array_index (changed, HvRowId, changed->len - 1);
  for (guint i = 0; rows != NULL && i < rows->len; i++)
    mark_unfolded (self, g_array_index (rows, HvRowId, i), changed);
  if (changed->len == 0)
    return TRUE;

  if (arrange_below (self, highest, cancellable, error)) {
    relist_below (self, highest);
    return TRUE;
  }
  for (guint i = 0; i < changed->len; i++)
    hv_outline_get_state (self, g_array_index (changed, HvRowId, i))->expanded = FALSE;
  return FALSE;
}

gboolean
hv_outline_expand (HvOutline *self, HvRowId row, guint levels, GCancellable *cancellable, GError **error)
{
  if (levels == 0 || !hv_outline_can_show (self, row))
    return TRUE;

  g_autoptr (GArray) rows = hv_row_ids_new ();
  guint64 budget = hv_outline_start_budget (self);
  guint next = 0;

  g_array_append_val (rows, row);
  for (guint level = 1, level_end = 1; next < rows->len; next++) {
    if (next % 256 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (!hv_outline_is_within_budget (self, budget))
      break;
    if (next == level_end) {
      level++;
      level_end = rows->len;
    }

    HvSiblings siblings = *hv_outline_list_children (self, g_array_index (rows, HvRowId, next));
    const HvRowId *ids = hv_outline_get_ids (self, siblings);
    for (guint32 i = 0; i < siblings.n && level < levels; i++)
      if (hv_outline_has_children (self, ids[i]))
        g_array_append_val (rows, ids[i]);
  }
  g_array_set_size (rows, next);
  return hv_outline_unfold (self, row, rows, cancellable, error);
}

void
hv_outline_collapse (HvOutline *self, HvRowId row)
{
  if (row >= hv_outline_count_made (self))
    return;
  hv_outline_get_state (self, row)->expanded = FALSE;
  relist_below (self, row);
}

/* `child` is HV_NONE when none has a cost. */
static gboolean
find_costliest_child (HvOutline *self, HvRowId row, const HvColumn *column, HvRowId *child, double *cost,
                      GCancellable *cancellable, GError **error)
{
  HvSiblings siblings = *hv_outline_list_children (self, row);
  const HvRowId *ids = hv_outline_get_ids (self, siblings);
  g_autofree double *costs = g_new (double, siblings.n);

  *child = HV_NONE;
  *cost = 0;
  if (!hv_outline_read_weights (self, column, ids, siblings.n, costs, cancellable, error))
    return FALSE;
  for (guint32 i = 0; i < siblings.n; i++)
    if (costs[i] > *cost || (costs[i] == *cost && *cost > 0 && ids[i] < *child)) {
      *child = ids[i];
      *cost = costs[i];
    }
  return TRUE;
}

static void
mark_hot_path (HvOutline *self, gboolean hot)
{
  for (guint i = 0; i < self->hot_path->len; i++)
    hv_outline_get_state (self, g_array_index (self->hot_path, HvRowId, i))->hot = hot;
}

gboolean
hv_outline_open_hot_path (HvOutline *self, HvRowId row, HvMeasure measure, double threshold, HvRowId *last,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) path = hv_row_ids_new ();
  guint64 budget = hv_outline_start_budget (self);
  HvRowId start = hv_outline_can_show (self, row) ? row : self->zoom.top;
  HvColumn column = {measure, HV_STATISTIC_TOTAL};
  double cost, child_cost;

  if (self->view != HV_VIEW_BOTTOM_UP)
    column.measure.flavour = HV_INCLUSIVE;
  if (!hv_outline_read_weights (self, &column, &start, 1, &cost, cancellable, error))
    return FALSE;
  row = start;
  while (hv_outline_is_within_budget (self, budget)) {
    HvRowId child;

    if (!find_costliest_child (self, row, &column, &child, &child_cost, cancellable, error))
      return FALSE;
    if (child == HV_NONE || isnan (cost) || child_cost < threshold * cost)
      break;
    g_array_append_val (path, row);
    row = child;
    cost = child_cost;
  }
  if (!hv_outline_unfold (self, start, path, cancellable, error))
    return FALSE;

  mark_hot_path (self, FALSE);
  g_array_append_val (path, row);
  g_array_unref (self->hot_path);
  self->hot_path = g_steal_pointer (&path);
  mark_hot_path (self, TRUE);
  if (last != NULL)
    *last = row;
  return TRUE;
}

/* Shows `zoom` with its top row unfolded, or changes nothing. */
static gboolean
change_zoom (HvOutline *self, HvZoom zoom, GCancellable *cancellable, GError **error)
{
  HvZoom before = self->zoom;
  gboolean was_expanded = hv_outline_get_state (self, zoom.top)->expanded;

  self->zoom = zoom;
  hv_outline_get_state (self, zoom.top)->expanded = TRUE;
  if (arrange_below (self, zoom.top, cancellable, error)) {
    relist_all (self);
    return TRUE;
  }
  self->zoom = before;
  hv_outline_get_state (self, zoom.top)->expanded = was_expanded;
  return FALSE;
}

gboolean
hv_outline_zoom_in (HvOutline *self, HvRowId row, GCancellable *cancellable, GError **error)
{
  HvZoom outer = self->zoom;

  if (row == outer.top || row >= hv_outline_count_made (self))
    return TRUE;
  if (!change_zoom (self, (HvZoom){.top = row}, cancellable, error))
    return FALSE;
  g_array_append_val (self->outer_zooms, outer);
  return TRUE;
}

void
hv_outline_zoom_out (HvOutline *self)
{
  if (self->outer_zooms->len == 0)
    return;
  self->zoom = g_array_index (self->outer_zooms, HvZoom, self->outer_zooms->len - 1);
  g_array_set_size (self->outer_zooms, self->outer_zooms->len - 1);

  /* If the values cannot be read the rows keep their earlier order, and the next page reports why. */
  arrange_below (self, self->zoom.top, NULL, NULL);
  relist_all (self);
}

guint
hv_outline_get_zoom_depth (HvOutline *self)
{
  return self->outer_zooms->len;
}

/* Flattening beyond the deepest row would show nothing new, and take as many steps to undo. */
static guint
limit_flattening (HvOutline *self, guint levels)
{
  HvZoom before = self->zoom;
  guint32 top_level = hv_outline_get_span (self, before.top).level;
  guint useful = 0;

  self->zoom = (HvZoom){.top = before.top, .flattening = levels};
  HvSiblings siblings = *hv_outline_list_children (self, before.top);
  for (guint32 i = 0; i < siblings.n; i++)
    useful = MAX (useful,
                  hv_outline_get_span (self, hv_outline_get_ids (self, siblings)[i]).level - top_level - 1);
  g_array_set_size (self->children, siblings.first);
  self->zoom = before;
  return useful;
}

gboolean
hv_outline_set_flattening (HvOutline *self, guint levels, GCancellable *cancellable, GError **error)
{
  if (self->view != HV_VIEW_FLAT || levels == self->zoom.flattening)
    return TRUE;

  HvZoom zoom = {.top = self->zoom.top, .flattening = levels > 0 ? limit_flattening (self, levels) : 0};
  return change_zoom (self, zoom, cancellable, error);
}

guint
hv_outline_get_flattening (HvOutline *self)
{
  return self->zoom.flattening;
}

static gboolean
is_in_zoom (HvOutline *self, HvRowId row)
{
  while (row > self->zoom.top)
    row = hv_outline_get_parent (self, row);
  return row == self->zoom.top;
}

gboolean
hv_outline_reveal (HvOutline *self, const HvTarget *target, HvMeasure measure, HvRowId *row,
                   GCancellable *cancellable, GError **error)
{
  if (!hv_target_find_row (target, self, measure, row, cancellable, error))
    return FALSE;
  if (*row == HV_NONE)
    return TRUE;

  while (!is_in_zoom (self, *row))
    hv_outline_zoom_out (self);
  if (!hv_outline_can_show (self, *row)) {
    guint levels = hv_outline_get_span (self, *row).level - hv_outline_get_span (self, self->zoom.top).level;

    if (!hv_outline_set_flattening (self, levels - 1, cancellable, error))
      return FALSE;
  }
  return hv_outline_unfold (self, *row, NULL, cancellable, error);
}
