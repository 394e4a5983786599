#include "views/common/tree/layout.h"

#include "db/comparison/comparison.h"

#define INDENT 14
#define MARGIN 4
#define MAX_FILLING_NAME_WIDTH 900

void
hv_tree_layout_init (HvTreeLayout *self, HvRun *run, const char *call_site)
{
  *self = (HvTreeLayout){
      .run = g_object_ref (run),
      .columns = hv_columns_get_for_run (run),
      .call_site = call_site,
      .row_height = 24,
      .digit_width = 8,
      .edges = g_array_new (FALSE, FALSE, sizeof (int)),
      .depths = g_array_new (FALSE, FALSE, sizeof (guint32)),
      .indent_step = INDENT,
  };
}

void
hv_tree_layout_clear (HvTreeLayout *self)
{
  g_clear_pointer (&self->sight, hv_tree_sight_free);
  g_clear_pointer (&self->edges, g_array_unref);
  g_clear_pointer (&self->depths, g_array_unref);
  g_clear_object (&self->run);
}

int
hv_tree_layout_get_usual_width (const HvTreeLayout *self)
{
  return 17 * self->digit_width;
}

/* Names get what is left by as many whole columns as fit in a little over half of the table. */
static int
choose_name_width (const HvTreeLayout *self)
{
  int taken = 0;

  for (guint i = 0; i < self->edges->len; i++)
    if (i == 0 || g_array_index (self->edges, int, i) <= self->width * 58 / 100)
      taken = g_array_index (self->edges, int, i);
  return MIN (self->width - taken, MAX_FILLING_NAME_WIDTH);
}

/* Of a comparison's columns, only the difference has room for a percentage, and for signs. */
static int
choose_width (const HvTreeLayout *self, guint index)
{
  static const int digits[] = {[HV_ROLE_COST] = 11, [HV_ROLE_DIFFERENCE] = 19, [HV_ROLE_RATIO] = 12};
  HvRole role =
      hv_db_get_change (hv_run_get_db (self->run), hv_columns_get (self->columns, index)->measure.metric)
          .role;

  return role != HV_ROLE_NONE ? digits[role] * self->digit_width : hv_tree_layout_get_usual_width (self);
}

void
hv_tree_layout_place_columns (HvTreeLayout *self)
{
  int edge = 0;
  int chosen = hv_columns_get_width (self->columns, HV_NONE);

  g_array_set_size (self->edges, 0);
  for (guint i = 0; i < hv_columns_get_n (self->columns); i++) {
    int width = hv_columns_get_width (self->columns, i);

    edge += width > 0 ? MAX (width, HV_MIN_COLUMN_WIDTH) : choose_width (self, i);
    g_array_append_val (self->edges, edge);
  }
  self->name_width =
      chosen > 0 ? MIN (chosen, self->width - 2 * HV_MIN_COLUMN_WIDTH) : choose_name_width (self);
  self->name_width = MAX (self->name_width, HV_MIN_NAME_WIDTH);
}

/* How many of the depths on the screen are less than `depth`. */
static guint
rank_depth (const HvTreeLayout *self, guint32 depth)
{
  guint rank = 0;

  while (rank < self->depths->len && g_array_index (self->depths, guint32, rank) < depth)
    rank++;
  return rank;
}

void
hv_tree_layout_place_indents (HvTreeLayout *self, guint32 top, guint32 n_on_screen)
{
  double room = self->name_width * 0.42;
  guint32 deepest = 0;

  g_array_set_size (self->depths, 0);
  for (guint32 position = top; self->sight != NULL && position <= top + n_on_screen; position++) {
    const HvRow *row = hv_tree_sight_get_row (self->sight, position);
    guint rank = row != NULL ? rank_depth (self, row->depth) : 0;

    if (row != NULL &&
        (rank == self->depths->len || g_array_index (self->depths, guint32, rank) != row->depth)) {
      g_array_insert_val (self->depths, rank, row->depth);
      deepest = MAX (deepest, row->depth);
    }
  }

  /* First the steps get shorter; only when they would be too short to see are levels left out. */
  self->gutter = 0;
  if (deepest * (INDENT / 2.0) <= room) {
    g_array_set_size (self->depths, 0);
    self->indent_step = MIN (INDENT, (int) (room / MAX (deepest, 1)));
    return;
  }
  for (guint32 rest = deepest; rest > 0; rest /= 10)
    self->gutter += self->digit_width;
  self->gutter += MARGIN;
  self->indent_step = CLAMP ((room - self->gutter) / self->depths->len, 1, INDENT);
}

int
hv_tree_layout_get_x (const HvTreeLayout *self, guint index)
{
  return self->name_width - self->offset + (index > 0 ? g_array_index (self->edges, int, index - 1) : 0);
}

int
hv_tree_layout_get_span (const HvTreeLayout *self, guint first, guint end)
{
  return hv_tree_layout_get_x (self, end) - hv_tree_layout_get_x (self, first);
}

void
hv_tree_layout_bring_into_view (HvTreeLayout *self, guint index, gboolean whole_metric)
{
  HvMetricId metric = hv_columns_get (self->columns, index)->measure.metric;
  int room = self->width - self->name_width;
  guint first = index, end = index + 1;

  while (first > 0 && hv_columns_get (self->columns, first - 1)->measure.metric == metric)
    first--;
  while (end < self->edges->len && hv_columns_get (self->columns, end)->measure.metric == metric)
    end++;
  if (!whole_metric || hv_tree_layout_get_span (self, first, end) > room) {
    first = index;
    end = index + 1;
  }
  self->offset = MAX (self->offset, hv_tree_layout_get_span (self, 0, end) - room);
  self->offset = MIN (self->offset, hv_tree_layout_get_span (self, 0, first));
}

void
hv_tree_layout_get_range (const HvTreeLayout *self, guint *first, guint *end)
{
  *first = 0;
  while (*first < self->edges->len && hv_tree_layout_get_x (self, *first + 1) <= self->name_width)
    ++*first;
  *end = *first;
  while (*end < self->edges->len && hv_tree_layout_get_x (self, *end) < self->width)
    ++*end;
}

guint
hv_tree_layout_find_in_page (const HvTreeLayout *self, guint index)
{
  const GArray *read = self->sight->columns;

  /* In another database the same id may be another metric. */
  if (hv_profile_get_db (self->sight->profile) != hv_run_get_db (self->run))
    return HV_NONE;
  for (guint i = 0; i < read->len; i++)
    if (hv_column_equal (&g_array_index (read, HvColumn, i), hv_columns_get (self->columns, index)))
      return i;
  return HV_NONE;
}

int
hv_tree_layout_get_indent (const HvTreeLayout *self, guint32 depth)
{
  double steps = self->depths->len > 0 ? rank_depth (self, depth) : depth;

  return MARGIN + self->gutter + (int) MIN (steps * self->indent_step, self->name_width / 2.0);
}
