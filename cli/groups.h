/* The option --group NAME=PATTERN, which `report` and `render` share. */
#pragma once

#include "cli/options.h"
#include "db/statistics/grouping.h"

/* The target is a GStrv, as for hv_option_list(). */
gboolean hv_option_group (const HvOption *option, const char *value, GError **error);
/* `groups` may be NULL. */
HvGrouping *hv_groups_apply (GStrv groups, HvDb *db);
