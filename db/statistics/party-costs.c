#include "db/statistics/party-costs.h"

#include "db/profile/cells.h"

#include <string.h>

typedef struct {
  const HvPartyCosts *costs;
  gsize n_values;
  GCancellable *cancellable;
} Request;

static gboolean
read_stored (HvMetricId metric, G_GNUC_UNUSED HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  const HvPartyCosts *self = request->costs;
  HvDb *db = hv_profile_get_db (self->profile);
  HvAggregation how = hv_db_get_metrics (db, NULL)[metric].aggregation;
  const HvTree *tree = hv_profile_get_tree (self->profile);
  g_autoptr (HvCells) cells = hv_profile_open_cells (self->profile, metric, request->cancellable, error);

  if (cells == NULL)
    return FALSE;
  memset (out, 0, request->n_values * sizeof *out);
  for (HvContextId c = 0, n = hv_db_get_tree (db)->n; c < n; c++) {
    HvContextId shown = hv_profile_map_context (self->profile, c);
    guint32 column = shown != HV_NONE ? self->column_of[tree->function[shown]] : HV_NONE;
    HvCellRow row = {0};

    if ((c % 1024 == 0 && g_cancellable_set_error_if_cancelled (request->cancellable, error)) ||
        (column != HV_NONE && !hv_cells_read_row (cells, c, &row, error)))
      return FALSE;
    for (guint32 i = 0; i < row.n; i++) {
      guint32 party = hv_parties_find (self->parties, row.locations[i]);

      if (party != HV_NONE) {
        double *sum = &out[(gsize) party * self->n_columns + column];

        *sum = hv_aggregate (how, *sum, row.values[i]);
      }
    }
  }
  return TRUE;
}

gboolean
hv_party_costs_read (const HvPartyCosts *self, HvMeasure measure, double *out, GCancellable *cancellable,
                     GError **error)
{
  Request request = {self, (gsize) hv_parties_get_n (self->parties) * self->n_columns, cancellable};

  measure.flavour = HV_EXCLUSIVE;
  return hv_db_evaluate (hv_profile_get_db (self->profile), measure, request.n_values, read_stored, &request,
                         out, error);
}
