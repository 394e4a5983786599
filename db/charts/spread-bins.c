#include "db/charts/spread-bins.h"

#include <math.h>

guint8 *
hv_spread_dup_chosen (const HvSpread *self, const HvLocationSet *set)
{
  if (set == NULL)
    return NULL;

  guint8 *chosen = g_new (guint8, self->locations->n);
  for (guint32 i = 0, k = 0; i < self->locations->n; i++) {
    while (k < set->n && set->ids[k] < self->locations->ids[i])
      k++;
    chosen[i] = k < set->n && set->ids[k] == self->locations->ids[i];
  }
  return chosen;
}

static double
get_quantile (const double *descending, guint32 n, double fraction)
{
  double position = (1 - fraction) * (n - 1);
  guint32 above = (guint32) position;

  return descending[above] + (descending[MIN (above + 1, n - 1)] - descending[above]) * (position - above);
}

static double
get_imbalance (double mean, double max)
{
  if (max > 0)
    return fmax (0, 1 - mean / max);
  return mean == 0 ? 0 : NAN;
}

HvSpreadSummary
hv_spread_summarise (const HvSpread *self, const guint8 *chosen)
{
  g_autofree double *values = g_new (double, self->by_value.n + 1);
  double sum = 0;
  double absolute_sum = 0;
  double absolute_max = -INFINITY;
  guint32 n = 0;

  for (guint32 i = 0; i < self->by_value.n; i++) {
    guint32 index = self->by_value.indices[i];

    if (chosen != NULL && !chosen[index])
      continue;
    values[n++] = self->values[index];
    sum += self->values[index];
    absolute_sum += self->absolute[index];
    absolute_max = fmax (absolute_max, self->absolute[index]);
  }
  if (n == 0)
    return (HvSpreadSummary){0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

  /* Rounding must not make equal values look spread. */
  double mean = CLAMP (sum / n, values[n - 1], values[0]);
  double squares = 0;
  for (guint32 i = 0; i < n; i++)
    squares += (values[i] - mean) * (values[i] - mean);

  return (HvSpreadSummary){
      .n = n,
      .min = values[n - 1],
      .lower_quartile = get_quantile (values, n, 0.25),
      .median = get_quantile (values, n, 0.5),
      .upper_quartile = get_quantile (values, n, 0.75),
      .max = values[0],
      .mean = mean,
      .stddev = sqrt (squares / n),
      .imbalance = get_imbalance (absolute_sum / n, absolute_max),
  };
}

HvBin
hv_spread_read_bin (const HvSpread *self, HvOrder order, guint32 first, guint32 count, const guint8 *chosen)
{
  HvBin bin = {first, count, 0, NAN, NAN, NAN};
  guint32 n_values = 0;
  double sum = 0;

  for (guint32 i = first; i < first + count; i++) {
    double value = self->values[order.indices[i]];

    bin.n_chosen += chosen == NULL || chosen[order.indices[i]];
    if (isnan (value))
      continue;
    bin.min = n_values == 0 || value < bin.min ? value : bin.min;
    bin.max = n_values == 0 || value > bin.max ? value : bin.max;
    sum += value;
    n_values++;
  }
  if (n_values > 0)
    bin.mean = sum / n_values;
  return bin;
}

GArray *
hv_spread_read_columns (const HvSpread *self, HvOrder order, guint max_bins, const guint8 *chosen)
{
  guint64 n = MIN (order.n, max_bins);
  GArray *bins = g_array_sized_new (FALSE, FALSE, sizeof (HvBin), (guint) n);

  for (guint64 i = 0; i < n; i++) {
    guint32 first = (guint32) (i * order.n / n);
    HvBin bin = hv_spread_read_bin (self, order, first, (guint32) ((i + 1) * order.n / n) - first, chosen);

    g_array_append_val (bins, bin);
  }
  return bins;
}

GArray *
hv_spread_read_histogram (const HvSpread *self, double low, double step, guint n, const guint8 *chosen)
{
  GArray *bins = g_array_sized_new (FALSE, FALSE, sizeof (HvBin), n);
  guint32 end = self->by_value.n;

  for (guint i = 0; i < n; i++) {
    /* A round value belongs to the bin that starts with it, however the edge was rounded. */
    double limit = i + 1 == n ? INFINITY : low + (i + 1 - 1e-9) * step;
    guint32 first = end;

    while (first > 0 && self->values[self->by_value.indices[first - 1]] < limit)
      first--;

    HvBin bin = hv_spread_read_bin (self, self->by_value, first, end - first, chosen);
    g_array_append_val (bins, bin);
    end = first;
  }
  return bins;
}

static gboolean
is_expandable (const HvSpread *self, const HvSpreadEntry *entry)
{
  if (entry->location != HV_NONE)
    return FALSE;
  return entry->count > 1 || hv_db_get_nodes (self->db, NULL)[entry->node].kind != HV_NODE_PROCESS;
}

/* Entries above this depth are unfolded. */
static guint32
find_open_depth (const HvSpread *self, guint32 max_rows)
{
  g_autofree guint32 *counts = g_new0 (guint32, self->n_entries + 1);
  guint32 depth = 1;

  for (guint32 i = 0; i < self->n_entries;
       i = is_expandable (self, &self->entries[i]) ? i + 1 : self->entries[i].end)
    counts[self->entries[i].depth]++;
  for (guint32 n_rows = counts[0] + counts[1]; depth < self->n_entries; depth++) {
    n_rows += counts[depth + 1];
    /* A level of one row compares nothing, so it always unfolds. */
    if (counts[depth + 1] == 0 || (n_rows > max_rows && counts[depth] > 1))
      break;
  }
  return depth;
}

GArray *
hv_spread_read_rows (const HvSpread *self, HvFolding folding, guint32 first, guint32 n, guint32 *n_rows)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (HvSystemRow));
  guint32 open_depth = find_open_depth (self, folding.max_rows);
  guint32 n_nodes;

  hv_db_get_nodes (self->db, &n_nodes);

  /* The top that is no node comes last. */
  g_autofree guint8 *toggled = g_new0 (guint8, n_nodes + 1);
  for (guint i = 0; folding.toggled != NULL && i < folding.toggled->len; i++)
    toggled[MIN (g_array_index (folding.toggled, HvNodeId, i), n_nodes)] ^= 1;

  *n_rows = 0;
  for (guint32 i = 0; i < self->n_entries; (*n_rows)++) {
    const HvSpreadEntry *entry = &self->entries[i];
    HvSystemRow row = {i, is_expandable (self, entry)};

    row.expanded = row.expandable && (entry->depth < open_depth) != toggled[MIN (entry->node, n_nodes)];
    if (*n_rows >= first && *n_rows - first < n)
      g_array_append_val (rows, row);
    i = row.expanded ? i + 1 : entry->end;
  }
  return rows;
}
