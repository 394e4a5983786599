/* Score-P's hierarchy of metrics, under Cube's names. Each tree of it divides one measured metric by the kind
 * of function that the cost is in. */
#pragma once

#include "db/db.h"

typedef enum {
  HV_CATEGORY_PART,      /* the cost of its own functions and of its children */
  HV_CATEGORY_REST,      /* its parent's less its siblings'; for the top of a tree, the measured metric's */
  HV_CATEGORY_ONE_SIDED, /* the measured bytes_put and bytes_get */
} HvCategoryKind;

typedef struct {
  guint depth; /* the table is in preorder */
  const char *name;
  const char *title;
  const char *description;
  const char *source; /* the measured metric; NULL: as its parent's */
  HvCategoryKind kind;
} HvCategory;

const HvCategory *hv_get_categories (guint *n);
/* An index into the table, or HV_NONE. */
guint32 hv_category_find (const char *name);
guint32 hv_category_get_parent (guint32 category);
/* NULL for one that only sums up its children. */
const char *hv_category_get_source (guint32 category);

/* For each function of the database: the deepest category of its cost in `source`, or HV_NONE. */
guint32 *hv_categorise_functions (HvDb *db, const char *source);
gboolean hv_is_parallel_region (HvDb *db, const HvFunction *function);
