#include "cli/groups.h"

#include <string.h>

gboolean
hv_option_group (const HvOption *option, const char *value, GError **error)
{
  const char *sign = strchr (value, '=');

  if (sign == NULL || sign == value || !g_utf8_validate (value, -1, NULL))
    return hv_fail_usage (error, "--group takes NAME=PATTERN, like 'solver=cg_*'");
  return hv_option_list (option, value, error);
}

HvGrouping *
hv_groups_apply (GStrv groups, HvDb *db)
{
  guint n = groups != NULL ? g_strv_length (groups) : 0;
  g_auto (GStrv) texts = g_strdupv (groups);
  g_autofree HvGroupRule *rules = g_new (HvGroupRule, n);

  for (guint i = 0; i < n; i++) {
    char *sign = strchr (texts[i], '=');

    *sign = '\0';
    rules[i] = (HvGroupRule){sign + 1, texts[i]};
  }
  return hv_grouping_new (db, rules, n);
}
