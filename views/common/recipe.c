#include "views/common/recipe.h"

#define GROUP "run"

static const char *const action_keys[] = {
    [HV_FILTER_FOLD] = "fold",
    [HV_FILTER_FOLD_CHILDREN] = "fold-children",
    [HV_FILTER_DROP] = "drop",
};

static void
clear_derived (gpointer data)
{
  HvDerived *derived = data;

  g_free (derived->name);
  g_free (derived->formula);
  g_free (derived->unit);
}

static void
clear_filter (gpointer data)
{
  g_free ((char *) ((HvFilter *) data)->pattern);
}

static HvRecipe *
recipe_new (void)
{
  HvRecipe *self = g_new0 (HvRecipe, 1);

  self->derived = g_array_new (FALSE, FALSE, sizeof (HvDerived));
  g_array_set_clear_func (self->derived, clear_derived);
  self->filters = g_array_new (FALSE, FALSE, sizeof (HvFilter));
  g_array_set_clear_func (self->filters, clear_filter);
  return self;
}

static void
add_saved_filter (HvRecipe *self, const char *action, const char *pattern)
{
  for (guint i = 0; i < G_N_ELEMENTS (action_keys); i++)
    if (g_str_equal (action, action_keys[i]) && *pattern != '\0')
      hv_recipe_add_filter (self, i, pattern);
}

HvRecipe *
hv_recipe_new_from_state (HvState *state)
{
  HvRecipe *self = recipe_new ();
  g_autoptr (GVariant) derived = hv_state_dup_variant (state, GROUP, "derived", "a(sss)");
  g_autoptr (GVariant) filters = hv_state_dup_variant (state, GROUP, "filters", "a(ss)");

  for (gsize i = 0; derived != NULL && i < g_variant_n_children (derived); i++) {
    const char *name, *formula, *unit;

    g_variant_get_child (derived, i, "(&s&s&s)", &name, &formula, &unit);
    hv_recipe_add_metric (self, name, formula, unit);
  }
  for (gsize i = 0; filters != NULL && i < g_variant_n_children (filters); i++) {
    const char *action, *pattern;

    g_variant_get_child (filters, i, "(&s&s)", &action, &pattern);
    add_saved_filter (self, action, pattern);
  }
  self->fold_recursion = hv_state_get_boolean (state, GROUP, "fold-recursion", FALSE);
  return self;
}

void
hv_recipe_save (const HvRecipe *self, HvState *state)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a(sss)"));
  for (guint i = 0; i < self->derived->len; i++) {
    const HvDerived *derived = &g_array_index (self->derived, HvDerived, i);
    g_variant_builder_add (&list, "(sss)", derived->name, derived->formula, derived->unit);
  }
  hv_state_set_variant (state, GROUP, "derived", g_variant_builder_end (&list));

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a(ss)"));
  for (guint i = 0; i < self->filters->len; i++) {
    const HvFilter *filter = &g_array_index (self->filters, HvFilter, i);
    g_variant_builder_add (&list, "(ss)", action_keys[filter->action], filter->pattern);
  }
  hv_state_set_variant (state, GROUP, "filters", g_variant_builder_end (&list));
  hv_state_set_boolean (state, GROUP, "fold-recursion", self->fold_recursion);
}

HvRecipe *
hv_recipe_copy (const HvRecipe *self)
{
  HvRecipe *copy = recipe_new ();
  HvScope scope = hv_recipe_get_scope (self);

  for (guint i = 0; i < self->derived->len; i++) {
    const HvDerived *derived = &g_array_index (self->derived, HvDerived, i);
    hv_recipe_add_metric (copy, derived->name, derived->formula, derived->unit);
  }
  for (guint i = 0; i < scope.n_filters; i++)
    hv_recipe_add_filter (copy, scope.filters[i].action, scope.filters[i].pattern);
  copy->locations = scope.locations != NULL ? hv_location_set_ref (scope.locations) : NULL;
  copy->fold_recursion = scope.fold_recursion;
  copy->range = scope.range;
  return copy;
}

void
hv_recipe_free (HvRecipe *self)
{
  g_array_unref (self->derived);
  g_array_unref (self->filters);
  g_clear_pointer (&self->locations, hv_location_set_unref);
  g_free (self);
}

static guint
find_derived (const HvRecipe *self, const char *name)
{
  guint i = 0;

  while (i < self->derived->len && !g_str_equal (g_array_index (self->derived, HvDerived, i).name, name))
    i++;
  return i;
}

void
hv_recipe_add_metric (HvRecipe *self, const char *name, const char *formula, const char *unit)
{
  HvDerived derived = {g_strdup (name), g_strdup (formula), g_strdup (unit != NULL ? unit : "")};
  guint index = find_derived (self, name);

  /* A changed metric keeps its place, since later ones may build on it. */
  if (index < self->derived->len)
    g_array_remove_index (self->derived, index);
  g_array_insert_val (self->derived, index, derived);
}

void
hv_recipe_remove_metric (HvRecipe *self, const char *name)
{
  guint index = find_derived (self, name);

  if (index < self->derived->len)
    g_array_remove_index (self->derived, index);
}

void
hv_recipe_add_filter (HvRecipe *self, HvFilterAction action, const char *pattern)
{
  for (guint i = 0; i < self->filters->len; i++) {
    HvFilter *filter = &g_array_index (self->filters, HvFilter, i);

    if (g_str_equal (filter->pattern, pattern)) {
      filter->action = action;
      return;
    }
  }

  HvFilter filter = {action, g_strdup (pattern)};
  g_array_append_val (self->filters, filter);
}

HvScope
hv_recipe_get_scope (const HvRecipe *self)
{
  return (HvScope){self->locations, (const HvFilter *) self->filters->data, self->filters->len,
                   self->fold_recursion, self->range};
}

HvDb *
hv_recipe_derive (HvRecipe *self, HvDb *base, GPtrArray *problems)
{
  HvDb *db = hv_db_ref (base);

  for (guint i = 0; i < self->derived->len;) {
    const HvDerived *derived = &g_array_index (self->derived, HvDerived, i);
    const char *unit = *derived->unit != '\0' ? derived->unit : NULL;
    g_autoptr (GError) error = NULL;
    HvDb *next = hv_db_derive (db, derived->name, derived->formula, unit, &error);

    if (next == NULL) {
      g_ptr_array_add (problems, g_strdup_printf ("Metric “%s” left out: %s", derived->name, error->message));
      g_array_remove_index (self->derived, i);
      continue;
    }
    hv_db_unref (db);
    db = next;
    i++;
  }
  return db;
}

HvGrouping *
hv_grouping_new_from_state (HvDb *db, HvState *state)
{
  g_autoptr (GVariant) saved = hv_state_dup_variant (state, GROUP, "groups", "a(ss)");
  gsize n = saved != NULL ? g_variant_n_children (saved) : 0;
  g_autofree HvGroupRule *rules = g_new (HvGroupRule, n);

  for (gsize i = 0; i < n; i++)
    g_variant_get_child (saved, i, "(&s&s)", &rules[i].pattern, &rules[i].group);
  return hv_grouping_new (db, rules, (guint) n);
}

void
hv_grouping_save (HvGrouping *self, HvState *state)
{
  guint n;
  const HvGroupRule *rules = hv_grouping_get_rules (self, &n);
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a(ss)"));
  for (guint i = 0; i < n; i++)
    g_variant_builder_add (&list, "(ss)", rules[i].pattern, rules[i].group);
  hv_state_set_variant (state, GROUP, "groups", g_variant_builder_end (&list));
}
