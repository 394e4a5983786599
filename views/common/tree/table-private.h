/* Shared by table.c, which lays out and scrolls, and table-pointer.c, which has the clicks and the wheel. */
#pragma once

#include "views/common/tree/header.h"
#include "views/common/tree/positions.h"
#include "views/common/tree/table.h"

struct _HvTreeTable {
  GtkWidget parent;
  HvTreeLayout layout;
  HvPositions *positions;
  GPtrArray *rows; /* the row widgets that exist */

  HvTreeHeader *header;
  GtkWidget *scroller;
  GtkWidget *scrollbar;
  GtkAdjustment *vertical;
  GtkAdjustment *horizontal;

  gboolean allocating;
  guint32 pending_top;  /* HV_NONE, or where to scroll once the list knows its new height */
  guint pending_column; /* HV_NONE, or what to bring into view once the width is known */
  gboolean pending_whole_metric;
  gulong after_layout;
};

void hv_tree_table_add_pointer (HvTreeTable *self);
