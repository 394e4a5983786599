/* All that a user can change about a run's numbers: derived metrics and the scope. A run keeps one, and a
 * worker thread makes a profile from a copy. */
#pragma once

#include "db/profile/profile.h"
#include "db/statistics/grouping.h"
#include "views/common/state.h"

typedef struct {
  char *name;
  char *formula;
  char *unit; /* "" when it follows from the formula */
} HvDerived;

typedef struct {
  GArray *derived; /* HvDerived */
  GArray *filters; /* HvFilter, owning their patterns */
  HvLocationSet *locations;
  gboolean fold_recursion;
  HvTimeRange range;
} HvRecipe;

HvRecipe *hv_recipe_new_from_state (HvState *state);
HvRecipe *hv_recipe_copy (const HvRecipe *self);
void hv_recipe_free (HvRecipe *self);
/* Locations and range are left out: they are a passing look, and a run should not reopen with a part missing.
 */
void hv_recipe_save (const HvRecipe *self, HvState *state);

void hv_recipe_add_metric (HvRecipe *self, const char *name, const char *formula, const char *unit);
void hv_recipe_remove_metric (HvRecipe *self, const char *name);
void hv_recipe_add_filter (HvRecipe *self, HvFilterAction action, const char *pattern);
HvScope hv_recipe_get_scope (const HvRecipe *self);

/* `base` with the derived metrics. Those that cannot be made leave the recipe, each with a line of text in
 * `problems`. */
HvDb *hv_recipe_derive (HvRecipe *self, HvDb *base, GPtrArray *problems);

/* Groups change no number of a profile, and so are kept beside the recipe. */
HvGrouping *hv_grouping_new_from_state (HvDb *db, HvState *state);
void hv_grouping_save (HvGrouping *self, HvState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRecipe, hv_recipe_free)
