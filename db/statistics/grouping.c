#include "db/statistics/grouping.h"

struct _HvGrouping {
  GStringChunk *text;
  HvGroupRule *rules;
  guint n_rules;
  GPtrArray *names;
  guint32 *groups;
};

static guint32
intern_group (HvGrouping *self, const char *name)
{
  guint group;

  if (g_ptr_array_find_with_equal_func (self->names, name, g_str_equal, &group))
    return group;
  g_ptr_array_add (self->names, (gpointer) name);
  return self->names->len - 1;
}

static void
apply_rule (HvGrouping *self, HvDb *db, const HvGroupRule *rule)
{
  g_autofree char *valid = g_utf8_make_valid (rule->pattern, -1);
  g_autoptr (GPatternSpec) pattern = g_pattern_spec_new (valid);
  guint32 group = intern_group (self, rule->group), n;
  const HvFunction *functions = hv_db_get_functions (db, &n);

  for (guint32 i = 0; i < n; i++)
    if (self->groups[i] == HV_NONE &&
        g_pattern_spec_match_string (pattern, hv_db_get_string (db, functions[i].name)))
      self->groups[i] = group;
}

HvGrouping *
hv_grouping_new (HvDb *db, const HvGroupRule *rules, guint n_rules)
{
  HvGrouping *self = g_atomic_rc_box_new0 (HvGrouping);
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);

  self->text = g_string_chunk_new (256);
  self->rules = g_new (HvGroupRule, n_rules);
  self->n_rules = n_rules;
  self->names = g_ptr_array_new ();
  self->groups = g_new (guint32, n);
  for (guint i = 0; i < HV_N_GROUPS; i++)
    g_ptr_array_add (self->names, (gpointer) hv_group_name (i));
  for (guint32 i = 0; i < n; i++)
    self->groups[i] = HV_NONE;

  for (guint i = 0; i < n_rules; i++) {
    self->rules[i] = (HvGroupRule){g_string_chunk_insert (self->text, rules[i].pattern),
                                   g_string_chunk_insert (self->text, rules[i].group)};
    apply_rule (self, db, &self->rules[i]);
  }
  for (guint32 i = 0; i < n; i++)
    if (self->groups[i] == HV_NONE)
      self->groups[i] = functions[i].group;
  return self;
}

HvGrouping *
hv_grouping_ref (HvGrouping *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
grouping_clear (gpointer data)
{
  HvGrouping *self = data;

  g_string_chunk_free (self->text);
  g_ptr_array_unref (self->names);
  g_free (self->rules);
  g_free (self->groups);
}

void
hv_grouping_unref (HvGrouping *self)
{
  g_atomic_rc_box_release_full (self, grouping_clear);
}

const HvGroupRule *
hv_grouping_get_rules (HvGrouping *self, guint *n_rules)
{
  *n_rules = self->n_rules;
  return self->rules;
}

guint32
hv_grouping_get_n_groups (HvGrouping *self)
{
  return self->names->len;
}

const char *
hv_grouping_get_name (HvGrouping *self, guint32 group)
{
  return g_ptr_array_index (self->names, group);
}

const guint32 *
hv_grouping_get_groups (HvGrouping *self)
{
  return self->groups;
}
