/* How the Timeline page shows functions: their colours, the frame that stands for a call stack, and what a
 * search found. It never changes, and any thread may use it. */
#pragma once

#include "db/statistics/grouping.h"
#include "views/chart/theme.h"

typedef enum {
  HV_COLOR_BY_GROUP,
  HV_COLOR_BY_FUNCTION,
} HvColorBy;

typedef struct {
  const char *group; /* as hv_grouping_get_name() has it */
  HvColor color;
} HvGroupColor;

/* All zeros is the innermost frame in the colour of its group. */
typedef struct {
  HvColorBy by;
  guint depth;        /* frames below this one are hidden, where the outermost is 1; 0 hides none */
  const char *search; /* NULL, a function's whole name, or else part of some names in any case */
  const HvGroupColor *colors;
  guint n_colors;
} HvColoringSpec;

typedef struct _HvColoring HvColoring;

/* `grouping` may be NULL, for the groups of the import. `spec` need not outlive the call. */
HvColoring *hv_coloring_new (HvDb *db, HvGrouping *grouping, const HvColoringSpec *spec);
HvColoring *hv_coloring_ref (HvColoring *self);
void hv_coloring_unref (HvColoring *self);

/* Without its colours. */
HvColoringSpec hv_coloring_get_spec (HvColoring *self);
HvColorBy hv_coloring_get_by (HvColoring *self);
HvGrouping *hv_coloring_get_grouping (HvColoring *self);
/* For a legend, like "GPU kernel". */
const char *hv_coloring_get_group_title (HvColoring *self, guint32 group);
HvColor hv_coloring_get_group_color (HvColoring *self, guint32 group);
/* Its group's colour, or a shade of its own. */
HvColor hv_coloring_get_function_color (HvColoring *self, HvFunctionId function);
/* The same, but grey while a search is on that does not find the function. */
HvColor hv_coloring_shade (HvColoring *self, const HvTheme *theme, HvFunctionId function);

/* For each of the database's contexts, the frame at the chosen depth; HV_ROOT for the root. */
const HvContextId *hv_coloring_get_shown (HvColoring *self);
/* The frames in the deepest call stack. */
guint hv_coloring_get_max_depth (HvColoring *self);
/* For each context, the innermost frame on its stack that the search found, or HV_ROOT. NULL with no search.
 */
const HvContextId *hv_coloring_get_found (HvColoring *self);
/* For each function, whether the search found it. NULL with no search. */
const guint8 *hv_coloring_get_matches (HvColoring *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvColoring, hv_coloring_unref)
