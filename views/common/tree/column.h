/* What a column of a tree is called. */
#pragma once

#include "db/outline/outline.h"

extern const char *const hv_statistic_titles[HV_STATISTIC_IMBALANCE + 1];

gboolean hv_column_equal (const HvColumn *a, const HvColumn *b);
/* What follows the metric's title: "inclusive", "excl. max", "own inclusive". */
char *hv_column_dup_qualifier (const HvColumn *column);
/* The two together. */
char *hv_column_dup_title (const HvColumn *column, HvDb *db);
