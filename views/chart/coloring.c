#include "views/chart/coloring.h"

#include "views/chart/palette.h"

#include <string.h>

struct _HvColoring {
  HvDb *db;
  HvGrouping *grouping;
  HvColorBy by;
  guint depth;
  char *search;
  HvColor *group_colors;
  gboolean *is_chosen; /* by group: its colour is not the palette's */
  guint max_depth;
  HvContextId *shown;
  HvContextId *found;
  guint8 *matches;
};

/* The hues of Paul Tol's that the groups of the import leave free. */
static const HvColor added_group_colors[] = {
    HV_RGB (0x117733), HV_RGB (0xee99aa), HV_RGB (0x88ccee), HV_RGB (0x997700),
    HV_RGB (0x004488), HV_RGB (0xddcc77), HV_RGB (0xaa4499), HV_RGB (0x44aa99),
};

static void
choose_group_colors (HvColoring *self, const HvColoringSpec *spec)
{
  guint32 n = hv_grouping_get_n_groups (self->grouping);

  self->group_colors = g_new (HvColor, n);
  self->is_chosen = g_new (gboolean, n);
  for (guint32 group = 0; group < n; group++) {
    self->is_chosen[group] = group >= HV_N_GROUPS;
    self->group_colors[group] =
        group < HV_N_GROUPS ? hv_palette_group (group)
                            : added_group_colors[(group - HV_N_GROUPS) % G_N_ELEMENTS (added_group_colors)];
    for (guint i = 0; i < spec->n_colors; i++)
      if (g_str_equal (spec->colors[i].group, hv_grouping_get_name (self->grouping, group))) {
        self->group_colors[group] = spec->colors[i].color;
        self->is_chosen[group] = TRUE;
      }
  }
}

static void
choose_frames (HvColoring *self, guint limit)
{
  const HvTree *tree = hv_db_get_tree (self->db);
  g_autofree guint32 *depth = g_new0 (guint32, tree->n);

  self->shown = g_new0 (HvContextId, tree->n);
  for (HvContextId c = 1; c < tree->n; c++) {
    gboolean is_frame = hv_context_kind_is_frame (tree->kind[c]);

    depth[c] = depth[tree->parent[c]] + is_frame;
    self->shown[c] = is_frame && (limit == 0 || depth[c] <= limit) ? c : self->shown[tree->parent[c]];
    self->max_depth = MAX (self->max_depth, depth[c]);
  }
}

/* A whole name stands for itself alone, or MPI_Wait could not be told from MPI_Waitall. Traces also
 * define functions that were never called, and those do not count. */
static void
match_functions (HvColoring *self, const char *search)
{
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (self->db, &n);
  const HvTree *tree = hv_db_get_tree (self->db);
  gboolean any_whole = FALSE;

  self->matches = g_new (guint8, n + 1);
  for (HvFunctionId f = 0; f < n; f++)
    self->matches[f] = g_str_equal (hv_db_get_string (self->db, functions[f].name), search);
  for (HvContextId c = 1; c < tree->n && !any_whole; c++)
    any_whole = hv_context_kind_is_frame (tree->kind[c]) && self->matches[tree->function[c]];
  for (HvFunctionId f = 0; !any_whole && f < n; f++)
    self->matches[f] = strcasestr (hv_db_get_string (self->db, functions[f].name), search) != NULL;
}

static void
find_frames (HvColoring *self)
{
  const HvTree *tree = hv_db_get_tree (self->db);

  self->found = g_new0 (HvContextId, tree->n);
  for (HvContextId c = 1; c < tree->n; c++)
    self->found[c] = hv_context_kind_is_frame (tree->kind[c]) && self->matches[tree->function[c]]
                         ? c
                         : self->found[tree->parent[c]];
}

HvColoring *
hv_coloring_new (HvDb *db, HvGrouping *grouping, const HvColoringSpec *spec)
{
  HvColoring *self = g_atomic_rc_box_new0 (HvColoring);

  self->db = hv_db_ref (db);
  self->grouping = grouping != NULL ? hv_grouping_ref (grouping) : hv_grouping_new (db, NULL, 0);
  self->by = spec->by;
  self->depth = spec->depth;
  self->search = g_strdup (spec->search);
  choose_group_colors (self, spec);
  choose_frames (self, spec->depth);
  if (spec->search != NULL && *spec->search != '\0') {
    match_functions (self, spec->search);
    find_frames (self);
  }
  return self;
}

HvColoring *
hv_coloring_ref (HvColoring *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
coloring_clear (gpointer data)
{
  HvColoring *self = data;

  hv_db_unref (self->db);
  hv_grouping_unref (self->grouping);
  g_free (self->group_colors);
  g_free (self->is_chosen);
  g_free (self->search);
  g_free (self->shown);
  g_free (self->found);
  g_free (self->matches);
}

void
hv_coloring_unref (HvColoring *self)
{
  g_atomic_rc_box_release_full (self, coloring_clear);
}

HvColoringSpec
hv_coloring_get_spec (HvColoring *self)
{
  return (HvColoringSpec){self->by, self->depth, self->search};
}

HvColorBy
hv_coloring_get_by (HvColoring *self)
{
  return self->by;
}

HvGrouping *
hv_coloring_get_grouping (HvColoring *self)
{
  return self->grouping;
}

const char *
hv_coloring_get_group_title (HvColoring *self, guint32 group)
{
  return group < HV_N_GROUPS ? hv_palette_group_title (group) : hv_grouping_get_name (self->grouping, group);
}

HvColor
hv_coloring_get_group_color (HvColoring *self, guint32 group)
{
  return self->group_colors[group];
}

HvColor
hv_coloring_get_function_color (HvColoring *self, HvFunctionId function)
{
  guint32 group = hv_grouping_get_groups (self->grouping)[function];

  if (self->by == HV_COLOR_BY_GROUP)
    return self->group_colors[group];

  const char *name = hv_db_get_function_name (self->db, function);
  if (!self->is_chosen[group])
    return hv_palette_function (group, name);
  return hv_color_mix (self->group_colors[group], (HvColor){1, 1, 1}, g_str_hash (name) * 7 % 16 / 60.0);
}

HvColor
hv_coloring_shade (HvColoring *self, const HvTheme *theme, HvFunctionId function)
{
  HvColor color = hv_coloring_get_function_color (self, function);

  if (self->matches == NULL || self->matches[function])
    return color;

  /* A trace of its lightness stays, so that the run's phases can still be made out. */
  double grey = 0.3 * color.red + 0.6 * color.green + 0.1 * color.blue;
  return hv_color_mix (theme->background, (HvColor){grey, grey, grey}, theme->dark ? 0.24 : 0.26);
}

const HvContextId *
hv_coloring_get_shown (HvColoring *self)
{
  return self->shown;
}

guint
hv_coloring_get_max_depth (HvColoring *self)
{
  return self->max_depth;
}

const HvContextId *
hv_coloring_get_found (HvColoring *self)
{
  return self->found;
}

const guint8 *
hv_coloring_get_matches (HvColoring *self)
{
  return self->matches;
}
