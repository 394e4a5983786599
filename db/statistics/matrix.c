#include "db/statistics/matrix.h"

#include "db/statistics/pairs-private.h"

#include <stdlib.h>

HvMatrixSide
hv_matrix_side (HvParties *parties, guint32 first, guint32 end, guint32 max_cells)
{
  HvMatrixSide self = {parties, first, MIN (end, hv_parties_get_n (parties)), 1, 0};

  self.first = MIN (first, self.end);
  if (self.first < self.end) {
    self.step = (self.end - self.first - 1) / MAX (max_cells, 1) + 1;
    self.n_cells = (self.end - self.first - 1) / self.step + 1;
  }
  return self;
}

void
hv_matrix_side_get_span (const HvMatrixSide *self, guint32 cell, guint32 *first, guint32 *end)
{
  *first = (guint32) MIN (self->first + (guint64) cell * self->step, self->end);
  *end = (guint32) MIN ((guint64) *first + self->step, self->end);
}

typedef struct {
  HvMatrix *matrix;
  GArray *cells;
  guint32 row;
  guint32 *places; /* for each column: where its cell of some row is, plus one */
  guint row_start;
} Builder;

static void
add_traffic (Builder *self, const HvTraffic *traffic)
{
  const HvMatrixSide *side = &self->matrix->receivers;
  guint32 party = hv_parties_find (side->parties, (HvLocationId) traffic->receiver);
  HvFlow flow = hv_flow_of_traffic (traffic);

  if (party < side->first || party >= side->end) {
    hv_flow_add (&self->matrix->elsewhere, &flow);
    return;
  }

  guint32 column = (party - side->first) / side->step;
  if (self->places[column] <= self->row_start) {
    g_array_append_vals (self->cells, &(HvMatrixCell){self->row, column}, 1);
    self->places[column] = self->cells->len;
  }
  hv_flow_add (&g_array_index (self->cells, HvMatrixCell, self->places[column] - 1).flow, &flow);
  hv_flow_add (&self->matrix->total, &flow);
}

static int
compare_cells (const void *first, const void *second)
{
  const HvMatrixCell *a = first, *b = second;

  if (a->row != b->row)
    return a->row < b->row ? -1 : 1;
  return (a->column > b->column) - (a->column < b->column);
}

static void
finish_row (Builder *self)
{
  if (self->cells->len > self->row_start)
    qsort (&g_array_index (self->cells, HvMatrixCell, self->row_start), self->cells->len - self->row_start,
           sizeof (HvMatrixCell), compare_cells);
  self->row_start = self->cells->len;
}

static void
add_sender (HvLocationId sender, const HvTraffic *traffic, gsize n, gpointer data)
{
  Builder *self = data;
  const HvMatrixSide *side = &self->matrix->senders;
  guint32 row = (hv_parties_find (side->parties, sender) - side->first) / side->step;

  if (row != self->row)
    finish_row (self);
  self->row = row;
  for (gsize i = 0; i < n; i++)
    add_traffic (self, &traffic[i]);
}

HvMatrix *
hv_matrix_new (HvDb *db, HvTimeRange range, const HvMatrixSide *senders, const HvMatrixSide *receivers,
               GCancellable *cancellable, GError **error)
{
  g_autoptr (HvMatrix) self = g_new0 (HvMatrix, 1);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (HvMatrixCell));
  g_autofree guint32 *places = g_new0 (guint32, receivers->n_cells);
  guint32 n;
  const HvLocationId *members = hv_parties_get_members (senders->parties, senders->first, senders->end, &n);
  Builder builder = {self, cells, 0, places};
  gboolean are_all = senders->end - senders->first == hv_parties_get_n (senders->parties);

  self->senders = *senders;
  self->receivers = *receivers;
  hv_parties_ref (senders->parties);
  hv_parties_ref (receivers->parties);
  if (!hv_walk_pairs (db, hv_time_range_spell_out (range), members, n, are_all, add_sender, &builder,
                      cancellable, error))
    return NULL;
  finish_row (&builder);
  self->cells = g_array_steal (cells, &self->n_cells);
  return g_steal_pointer (&self);
}

void
hv_matrix_free (HvMatrix *self)
{
  hv_parties_unref (self->senders.parties);
  hv_parties_unref (self->receivers.parties);
  g_free (self->cells);
  g_free (self);
}

const HvFlow *
hv_matrix_find (const HvMatrix *self, guint32 row, guint32 column)
{
  const HvMatrixCell key = {row, column};
  const HvMatrixCell *cell =
      self->n_cells > 0 ? bsearch (&key, self->cells, self->n_cells, sizeof key, compare_cells) : NULL;

  return cell != NULL ? &cell->flow : NULL;
}
