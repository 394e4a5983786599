/* Which group each function is in: the one that it was imported with, unless a rule names another. It never
 * changes, and any thread may use it. */
#pragma once

#include "db/db.h"

typedef struct {
  const char *pattern; /* matches a whole function name; `*` is any text and `?` one character */
  const char *group;   /* one of hv_group_name(), or a new name */
} HvGroupRule;

typedef struct _HvGrouping HvGrouping;

/* The first rule that matches applies. The rules are copied. */
HvGrouping *hv_grouping_new (HvDb *db, const HvGroupRule *rules, guint n_rules);
HvGrouping *hv_grouping_ref (HvGrouping *self);
void hv_grouping_unref (HvGrouping *self);

const HvGroupRule *hv_grouping_get_rules (HvGrouping *self, guint *n_rules);
/* Groups below HV_N_GROUPS are those of HvGroup; the rules' own follow in the order of their first rule. */
guint32 hv_grouping_get_n_groups (HvGrouping *self);
const char *hv_grouping_get_name (HvGrouping *self, guint32 group);
/* One for each of the database's functions. */
const guint32 *hv_grouping_get_groups (HvGrouping *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvGrouping, hv_grouping_unref)
