#include "db/charts/grid.h"

#include "base/order.h"

/* The coordinates of the grid's points, by their `source`. */
typedef struct {
  guint32 n_dimensions;
  const HvDimension *dimensions;
  const guint32 *coordinates;
  const GArray *panel_dimensions;
} Space;

static guint32
get_coordinate (const Space *space, const HvGridPoint *point, guint32 dimension)
{
  return space->coordinates[(gsize) point->source * space->n_dimensions + dimension];
}

/* The index of a number that is among the `n`, or HV_NONE. */
static guint32
find_number (const guint32 *ascending, guint32 n, guint32 number)
{
  if (number < n && ascending[number] == number)
    return number;

  const guint32 *found = bsearch (&number, ascending, n, sizeof number, hv_compare_u32);
  return found != NULL ? (guint32) (found - ascending) : HV_NONE;
}

static void
add_topology_points (HvGrid *self, const HvSpread *spread)
{
  for (guint32 i = 0; i < self->topology->n_points; i++) {
    HvGridPoint point = {
        find_number (spread->locations->ids, spread->locations->n, self->topology->locations[i]),
        .source = i};

    if (point.index != HV_NONE)
      g_array_append_val (self->points, point);
  }
}

/* Returns each location's rank and thread. */
static guint32 *
add_rank_points (HvGrid *self, const HvSpread *spread)
{
  const HvLocation *locations = hv_db_get_locations (spread->db, NULL);
  guint32 *coordinates = g_new (guint32, 2 * (gsize) spread->locations->n);
  guint32 n_unnumbered = 0;

  for (guint32 i = 0; i < spread->locations->n; i++) {
    const HvLocation *location = &locations[spread->locations->ids[i]];
    HvGridPoint point = {i, .source = i};

    if (i > 0 && location->rank != locations[spread->locations->ids[i - 1]].rank)
      n_unnumbered = 0;
    coordinates[2 * i] = location->rank >= 0 ? (guint32) location->rank : HV_GRID_UNNUMBERED;
    coordinates[2 * i + 1] =
        location->thread >= 0 ? (guint32) location->thread : HV_GRID_UNNUMBERED + n_unnumbered++;
    g_array_append_val (self->points, point);
  }
  return coordinates;
}

static gboolean
varies (const HvGrid *self, const Space *space, guint32 dimension)
{
  const HvGridPoint *points = (const HvGridPoint *) self->points->data;

  for (guint i = 1; i < self->points->len; i++)
    if (get_coordinate (space, &points[i], dimension) != get_coordinate (space, &points[0], dimension))
      return TRUE;
  return FALSE;
}

static const char *
name_dimension (const HvDimension *dimensions, guint32 index)
{
  static const char *const unnamed[] = {"x", "y", "z", "t", "u", "v", "w"};

  if (*dimensions[index].name != '\0')
    return dimensions[index].name;
  return index < G_N_ELEMENTS (unnamed) ? unnamed[index] : "dimension";
}

static HvGridAxis
make_axis (const HvGrid *self, const Space *space, guint32 dimension)
{
  HvGridAxis axis = {name_dimension (space->dimensions, dimension), 0,
                     g_new (guint32, self->points->len + 1)};

  for (guint i = 0; i < self->points->len; i++)
    axis.coordinates[i] = get_coordinate (space, &g_array_index (self->points, HvGridPoint, i), dimension);
  qsort (axis.coordinates, self->points->len, sizeof (guint32), hv_compare_u32);
  for (guint i = 0; i < self->points->len; i++)
    if (axis.n == 0 || axis.coordinates[i] != axis.coordinates[axis.n - 1])
      axis.coordinates[axis.n++] = axis.coordinates[i];
  return axis;
}

static int
compare_panels (gconstpointer a, gconstpointer b, gpointer data)
{
  const Space *space = data;

  for (guint i = 0; i < space->panel_dimensions->len; i++) {
    guint32 left = get_coordinate (space, a, g_array_index (space->panel_dimensions, guint32, i));
    guint32 right = get_coordinate (space, b, g_array_index (space->panel_dimensions, guint32, i));

    if (left != right)
      return left < right ? -1 : 1;
  }
  return 0;
}

static void
place_points (HvGrid *self, Space *space)
{
  guint32 rows = HV_NONE;
  guint32 columns = HV_NONE;

  for (guint32 dimension = 0; dimension < space->n_dimensions; dimension++) {
    if (!varies (self, space, dimension))
      continue;
    if (rows == HV_NONE)
      rows = dimension;
    else if (columns == HV_NONE)
      columns = dimension;
    else
      g_array_append_val (self->panel_dimensions, dimension);
  }
  rows = rows != HV_NONE ? rows : 0;
  self->rows = make_axis (self, space, rows);
  self->columns = columns != HV_NONE ? make_axis (self, space, columns) : (HvGridAxis){.n = 1};
  if (self->panel_dimensions->len > 0)
    g_array_sort_with_data (self->points, compare_panels, space);

  for (guint i = 0; i < self->points->len; i++) {
    HvGridPoint *point = &g_array_index (self->points, HvGridPoint, i);

    self->n_panels += i == 0 || compare_panels (point - 1, point, space) != 0;
    point->panel = self->n_panels - 1;
    point->row = find_number (self->rows.coordinates, self->rows.n, get_coordinate (space, point, rows));
    if (columns != HV_NONE)
      point->column =
          find_number (self->columns.coordinates, self->columns.n, get_coordinate (space, point, columns));
  }
}

HvGrid *
hv_grid_new (const HvSpread *spread, guint32 topology)
{
  static const HvDimension ranks_by_threads[] = {{"rank"}, {"thread"}};
  HvGrid *self = g_new0 (HvGrid, 1);

  self->points = g_array_new (FALSE, FALSE, sizeof (HvGridPoint));
  self->panel_dimensions = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (topology == HV_NONE) {
    g_autofree guint32 *coordinates = add_rank_points (self, spread);

    place_points (self, &(Space){2, ranks_by_threads, coordinates, self->panel_dimensions});
    return self;
  }

  self->topology = &hv_db_get_topologies (spread->db, NULL)[topology];
  if (self->topology->n_dimensions > 0) {
    add_topology_points (self, spread);
    place_points (self, &(Space){self->topology->n_dimensions, self->topology->dimensions,
                                 self->topology->coordinates, self->panel_dimensions});
  }
  return self;
}

void
hv_grid_free (HvGrid *self)
{
  g_free (self->rows.coordinates);
  g_free (self->columns.coordinates);
  g_array_unref (self->panel_dimensions);
  g_array_unref (self->points);
  g_free (self);
}

char *
hv_grid_describe_point (const HvGrid *self, const HvGridPoint *point, gboolean panel_only)
{
  const HvTopology *topology = self->topology;
  GString *text = g_string_new (NULL);
  guint32 n = panel_only || topology == NULL ? self->panel_dimensions->len : topology->n_dimensions;

  for (guint32 i = 0; topology != NULL && i < n; i++) {
    guint32 dimension = panel_only ? g_array_index (self->panel_dimensions, guint32, i) : i;

    g_string_append_printf (
        text, "%s%s %u", i > 0 ? ", " : "", name_dimension (topology->dimensions, dimension),
        topology->coordinates[(gsize) point->source * topology->n_dimensions + dimension]);
  }
  return g_string_free (text, FALSE);
}
