/* The column beside the source text with each line's cost, on a colour that shows its heat. */
#pragma once

#include "db/profile/file-costs.h"

#include <gtksourceview/gtksource.h>

#define HV_TYPE_COST_GUTTER (hv_cost_gutter_get_type ())
G_DECLARE_FINAL_TYPE (HvCostGutter, hv_cost_gutter, HV, COST_GUTTER, GtkSourceGutterRenderer)

/* `costs` holds HvLineCost by line, or is NULL. `total` is 100%, or NaN. */
void hv_cost_gutter_set_costs (HvCostGutter *self, GArray *costs, double total, const char *unit,
                               gboolean is_difference);
/* NULL when the line stands for nothing. */
const HvLineCost *hv_cost_gutter_find_line (HvCostGutter *self, guint32 line);
/* "1.20 s (12.3%)", or NULL when the line has no cost. */
char *hv_cost_gutter_describe_line (HvCostGutter *self, guint32 line);
