/* A profile's state, shared by the files of db/profile/. */
#pragma once

#include "db/profile/profile.h"
#include "db/store/cache.h"
#include "db/trace/ranges.h"

/* A database's tree after filters. */
typedef struct {
  HvTree *tree;
  HvContextId *target;   /* for each of the database's contexts: who has its cost, or HV_NONE */
  HvContextId *sources;  /* the database's contexts that were not dropped, by target */
  guint32 *first_source; /* for each context of `tree`, and one more: where its sources start */
} HvFiltered;

HvFiltered *hv_filtered_new (HvDb *db, const HvScope *scope, GError **error);
void hv_filtered_free (HvFiltered *self);

struct _HvProfile {
  HvDb *db;
  HvLocationSet *locations;
  gboolean restricted;  /* to fewer than all locations */
  HvFiltered *filtered; /* NULL without filters */
  const HvTree *tree;
  HvTimeRange range;
  GArray *filters; /* HvFilter, with their own patterns */
  gboolean fold_recursion;
  HvTracedMetric *traced; /* for each metric; NULL without a range */
  HvCache *costs;         /* and a range's cells */
  guint8 *outermost;      /* made on first use */
};

static inline gboolean
hv_profile_drops_contexts (HvProfile *self)
{
  return self->filtered != NULL && self->filtered->first_source[self->tree->n] < hv_db_get_tree (self->db)->n;
}
