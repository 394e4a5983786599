/* Costs as whole numbers that are not negative, for the formats that know no others. Each context's own cost
 * is rounded once and only then added, so that all sums close. Private to exporters/. */
#pragma once

#include "db/profile/profile.h"

typedef struct {
  guint64 *self;  /* for each context; their sum fits a gint64 */
  guint64 *calls; /* NULL, or for each context, what the input says that it adds to the cost of its call */
  /* "ns" for a time, or a coarser unit if the sum would overflow. For another metric "", or a factor like
   * "x1e3" when it has fractions that matter. */
  char scale[16];
} HvWholeCosts;

/* Negative costs become 0, with a line in `warnings`. */
HvWholeCosts *hv_whole_costs_read (HvProfile *profile, HvMetricId metric, GPtrArray *warnings,
                                   GCancellable *cancellable, GError **error);
void hv_whole_costs_free (HvWholeCosts *self);

/* Appends a name with blanks for what would end its line. */
void hv_append_one_line (GString *out, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvWholeCosts, hv_whole_costs_free)
