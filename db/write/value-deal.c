/* Shares out the storing of values over a team. The ranks cut each metric into the ranges of contexts that
 * one writer would, and each range goes whole to one of them. The chunks are thus those of a serial import.
 */
#include "db/write/writer-private.h"

#define CELLS_PER_LETTER (HV_LETTER_SIZE / sizeof (HvCell))

typedef struct {
  guint32 *counts;
  gsize n;
} Counts;

static void
pack_counts (GByteArray *parcel, gpointer data)
{
  const Counts *self = data;

  hv_parcel_put (parcel, self->counts, self->n * sizeof *self->counts);
}

static void
add_counts (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  const Counts *self = data;

  for (gsize i = 0; i < self->n; i++) {
    guint32 count;

    HV_TAKE (parcel, count);
    self->counts[i] += MIN (count, G_MAXUINT32 - self->counts[i]);
  }
}

static void
take_counts (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  const Counts *self = data;

  hv_cursor_copy (parcel, self->counts, self->n * sizeof *self->counts);
}

/* Gives every rank the sums over all ranks. */
static gboolean
sum_counts (HvTeam *team, Counts counts, GError **error)
{
  return hv_team_reduce (team, pack_counts, add_counts, &counts, error) &&
         hv_team_broadcast (team, pack_counts, take_counts, &counts, error);
}

static HvCell *
read_run (HvWriter *self, HvCellRun run, GError **error)
{
  g_autofree HvCell *cells = g_new (HvCell, run.n);

  if (!hv_writer_check (self, error) ||
      !hv_spill_read (self->spill, run.offset, cells, run.n * sizeof *cells, error))
    return NULL;
  for (gsize i = 0; i < run.n; i++)
    cells[i].context = self->final_ids[cells[i].context];
  return g_steal_pointer (&cells);
}

static gboolean
split_large_metric (HvWriter *self, HvMetricData *data, GError **error)
{
  g_autofree guint32 *counts = g_new0 (guint32, self->tree->n);

  for (guint r = 0; r < data->runs->len; r++) {
    HvCellRun run = g_array_index (data->runs, HvCellRun, r);
    g_autofree HvCell *cells = read_run (self, run, error);

    if (cells == NULL)
      return FALSE;
    for (gsize i = 0; i < run.n; i++)
      counts[cells[i].context]++;
  }
  if (!sum_counts (self->team, (Counts){counts, self->tree->n}, error))
    return FALSE;
  data->range_ends = hv_split_contexts (counts, self->tree->n);
  return TRUE;
}

static gboolean
split_metrics (HvWriter *self, GError **error)
{
  guint n = self->metrics->len;
  g_autofree guint32 *sizes = g_new0 (guint32, n);

  for (HvMetricId metric = 0; metric < n; metric++) {
    const GArray *runs = hv_writer_get_metric_data (self, metric)->runs;

    for (guint r = 0; r < runs->len && sizes[metric] <= HV_MAX_SORTED; r++)
      sizes[metric] += (guint32) g_array_index (runs, HvCellRun, r).n;
  }
  if (!sum_counts (self->team, (Counts){sizes, n}, error))
    return FALSE;
  for (HvMetricId metric = 0; metric < n; metric++)
    if (sizes[metric] > HV_MAX_SORTED &&
        !split_large_metric (self, hv_writer_get_metric_data (self, metric), error))
      return FALSE;
  return TRUE;
}

static void
keep_cells (HvWriter *self, HvMetricId metric, const void *cells, gsize n)
{
  HvCellRun run = {hv_spill_append (self->spill, cells, n * sizeof (HvCell)), n, TRUE};

  g_array_append_val (hv_writer_get_metric_data (self, metric)->runs, run);
}

static void
receive_cells (HvCursor *letter, G_GNUC_UNUSED guint from, gpointer self)
{
  HvMetricId metric;
  gsize n;

  HV_TAKE (letter, metric);
  HV_TAKE (letter, n);
  keep_cells (self, metric, hv_cursor_take (letter, n * sizeof (HvCell)), n);
}

typedef struct {
  HvWriter *writer;
  HvMail *mail;
  HvMetricId metric;
  guint *owners;    /* by context */
  guint64 n_ranges; /* dealt so far */
} Deal;

/* In turn from the last rank down, since the lead has other work. */
static void
choose_owners (Deal *self)
{
  const GArray *ends = hv_writer_get_metric_data (self->writer, self->metric)->range_ends;
  guint size = self->writer->team->size;

  for (HvContextId context = 0, range = 0; context < self->writer->tree->n; range++, self->n_ranges++)
    for (HvContextId end = ends != NULL ? g_array_index (ends, HvContextId, range) : self->writer->tree->n;
         context < end;)
      self->owners[context++] = size - 1 - (guint) (self->n_ranges % size);
}

static gboolean
send_cells (Deal *self, guint to, const HvCell *cells, gsize n, GError **error)
{
  for (gsize first = 0, length; first < n; first += length) {
    length = MIN (n - first, CELLS_PER_LETTER);
    if (to == self->writer->team->rank) {
      keep_cells (self->writer, self->metric, cells + first, length);
      continue;
    }

    GByteArray *letter = hv_mail_begin (self->mail, to);
    HV_PUT (letter, self->metric);
    HV_PUT (letter, length);
    hv_parcel_put (letter, cells + first, length * sizeof *cells);
    if (!hv_mail_send (self->mail, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
deal_run (Deal *self, HvCellRun run, GError **error)
{
  guint size = self->writer->team->size;
  g_autofree HvCell *cells = read_run (self->writer, run, error);
  g_autofree HvCell *by_owner = g_new (HvCell, run.n);
  g_autofree gsize *next = g_new0 (gsize, (gsize) size + 1);

  if (cells == NULL)
    return FALSE;
  for (gsize i = 0; i < run.n; i++)
    next[self->owners[cells[i].context] + 1]++;
  for (guint rank = 0; rank < size; rank++)
    next[rank + 1] += next[rank];
  for (gsize i = 0; i < run.n; i++)
    by_owner[next[self->owners[cells[i].context]]++] = cells[i];
  for (gsize rank = 0, first = 0; rank < size; first = next[rank++])
    if (!send_cells (self, (guint) rank, by_owner + first, next[rank] - first, error))
      return FALSE;
  return TRUE;
}

gboolean
hv_writer_deal_values (HvWriter *self, GError **error)
{
  if (self->team == NULL)
    return TRUE;
  hv_job_begin (self->job, "Exchanging values", 0);
  if (!split_metrics (self, error))
    return FALSE;

  g_autoptr (GPtrArray) given = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (HvMail) mail = hv_mail_new (self->team, receive_cells, self);
  g_autofree guint *owners = g_new (guint, self->tree->n);
  Deal deal = {self, mail, .owners = owners};

  /* Cells of any metric may arrive at any time. */
  for (HvMetricId metric = 0; metric < self->metrics->len; metric++) {
    g_ptr_array_add (given, hv_writer_get_metric_data (self, metric)->runs);
    hv_writer_get_metric_data (self, metric)->runs = g_array_new (FALSE, FALSE, sizeof (HvCellRun));
  }
  for (; deal.metric < self->metrics->len; deal.metric++) {
    const GArray *runs = given->pdata[deal.metric];

    choose_owners (&deal);
    for (guint r = 0; r < runs->len; r++)
      if (!deal_run (&deal, g_array_index (runs, HvCellRun, r), error))
        return FALSE;
  }
  return hv_mail_finish (mail, error);
}
