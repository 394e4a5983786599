/* Where things lie in a table, which its header and its rows have to agree on. */
#pragma once

#include "views/common/tree/columns.h"
#include "views/common/tree/command.h"

#define HV_MIN_COLUMN_WIDTH 56
#define HV_MIN_NAME_WIDTH 140

typedef struct {
  HvRun *run;
  HvColumns *columns;
  const char *call_site; /* see hv_row_text_dup_tooltip() */
  HvTreeSight *sight;    /* NULL before the first answer */

  int width;
  int row_height;
  int digit_width;
  int name_width;
  GArray *edges; /* int: where each column ends, counted from the start of the first */
  int offset;    /* how far the columns are scrolled under the names */

  /* In a deep tree, a row is indented by the rank of its depth among those on the screen. */
  GArray *depths; /* guint32, ascending; empty when rows are indented by their depth */
  double indent_step;
  int gutter; /* for the depth as a number */
} HvTreeLayout;

void hv_tree_layout_init (HvTreeLayout *self, HvRun *run, const char *call_site);
void hv_tree_layout_clear (HvTreeLayout *self);

void hv_tree_layout_place_columns (HvTreeLayout *self);
/* For the rows from `top` on. */
void hv_tree_layout_place_indents (HvTreeLayout *self, guint32 top, guint32 n_on_screen);

/* Of a column that the user has not resized. */
int hv_tree_layout_get_usual_width (const HvTreeLayout *self);
/* The left edge of a column in the table; with the number of columns, the right edge of the last. */
int hv_tree_layout_get_x (const HvTreeLayout *self, guint index);
/* The width of the columns from `first` to before `end`. */
int hv_tree_layout_get_span (const HvTreeLayout *self, guint first, guint end);
/* Changes the offset as little as it takes; see hv_tree_table_scroll_to_column(). */
void hv_tree_layout_bring_into_view (HvTreeLayout *self, guint index, gboolean whole_metric);
/* The columns that are at least partly on the screen. */
void hv_tree_layout_get_range (const HvTreeLayout *self, guint *first, guint *end);
/* Where a column's values are in the page; HV_NONE when they have not been read. */
guint hv_tree_layout_find_in_page (const HvTreeLayout *self, guint index);
/* The left edge of a row's expander. */
int hv_tree_layout_get_indent (const HvTreeLayout *self, guint32 depth);
