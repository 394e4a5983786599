/* Targets and pages taken apart and put together again, so that they can go from one program to another. */
#pragma once

#include "db/outline/branches.h"

typedef struct {
  guint32 type;
  HvContextId db_context;
  GArray *path; /* HvKey */
  HvRow row;
} HvTargetParts;

/* Borrowed. */
HvTargetParts hv_target_get_parts (const HvTarget *self);
/* Its ids must be the database's. NULL when the parts contradict each other. */
HvTarget *hv_target_new_from_parts (HvDb *db, const HvTargetParts *parts);

/* With its texts in `names`. */
HvRow hv_row_copy (const HvRow *row, GStringChunk *names);
/* `page` may be any struct that is filled in. */
HvPage *hv_page_copy (const HvPage *page, HvDb *db);
