/* A page's values as people read them, in the window and on a terminal alike. */
#pragma once

#include "db/comparison/comparison.h"
#include "db/outline/outline.h"

typedef struct {
  double number;
  HvNumberText value;
  HvNumberText percent; /* of the total; "" when there is none */
  double share;         /* the same as a fraction, or an imbalance itself; 0 when there is none */
  HvRole role;
  gboolean is_remark; /* `value` says in words that only one run has the cost */
} HvFigure;

/* `row` counts from the page's first; `columns` are the page's. */
HvFigure hv_page_get_figure (const HvPage *page, guint32 row, guint index, const HvColumn *columns, HvDb *db);
