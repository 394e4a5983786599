/* Joins the writers of a team: first their trees, then the values of each metric on one rank, and at last all
 * that they have stored on the lead. */
#include "db/sharing.h"

#include "db/store/heap-parts.h"
#include "db/write/writer-private.h"

#define CELLS_PER_LETTER (HV_LETTER_SIZE / sizeof (HvCell))

void
hv_writer_set_team (HvWriter *self, HvTeam *team)
{
  self->team = team;
}

HvTeam *
hv_writer_get_team (HvWriter *self)
{
  return self->team;
}

const char *
hv_writer_get_path (HvWriter *self)
{
  return self->path;
}

void
hv_writer_begin_share (HvWriter *self)
{
  if (hv_team_leads (self->team))
    return;
  g_hash_table_remove_all (self->notes);
  hv_store_begin_part (self->store, self->team);
}

/* Of what ids mean. */
static guint64
sum_definitions (HvWriter *self)
{
  guint64 sum = ((guint64) self->functions->len * 31 + self->locations->len) * 31 + self->metrics->len;

  for (guint i = 0; i < self->strings->len; i++)
    sum = sum * 1000003 + g_str_hash (self->strings->pdata[i]);
  return sum;
}

static void
pack_tree (GByteArray *parcel, gpointer builder)
{
  hv_tree_builder_pack (builder, parcel);
}

static void
unpack_tree (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer builder)
{
  hv_tree_builder_merge_packed (builder, parcel);
}

gboolean
hv_writer_unite_trees (HvWriter *self, GError **error)
{
  if (self->team == NULL)
    return TRUE;
  hv_job_begin (self->job, "Unifying the call tree", 0);
  return hv_team_check_same (self->team, sum_definitions (self), error) &&
         hv_team_unite (self->team, pack_tree, unpack_tree, self->builder, error);
}

static HvMetricData *
get_data (HvWriter *self, HvMetricId metric)
{
  return &g_array_index (self->metric_data, HvMetricData, metric);
}

/* From the last rank down, since the lead has other work. */
static guint
get_owner (const HvWriter *self, HvMetricId metric)
{
  return self->team->size - 1 - metric % self->team->size;
}

static void
receive_cells (HvCursor *letter, G_GNUC_UNUSED guint from, gpointer data)
{
  HvWriter *self = data;
  HvCellRun run = {.has_final_ids = TRUE};
  HvMetricId metric;

  HV_TAKE (letter, metric);
  HV_TAKE (letter, run.n);
  run.offset = hv_spill_append (self->spill, hv_cursor_take (letter, run.n * sizeof (HvCell)),
                                run.n * sizeof (HvCell));
  g_array_append_val (get_data (self, metric)->runs, run);
}

static gboolean
send_cells (HvWriter *self, HvMail *mail, HvMetricId metric, HvCellRun run, GError **error)
{
  g_autofree HvCell *cells = g_new (HvCell, CELLS_PER_LETTER);

  for (gsize first = 0; first < run.n; first += CELLS_PER_LETTER) {
    gsize n = MIN (run.n - first, CELLS_PER_LETTER);
    GByteArray *letter = hv_mail_begin (mail, get_owner (self, metric));

    if (!hv_spill_read (self->spill, run.offset + first * sizeof *cells, cells, n * sizeof *cells, error))
      return FALSE;
    for (gsize i = 0; i < n; i++)
      cells[i].context = self->final_ids[cells[i].context];
    HV_PUT (letter, metric);
    HV_PUT (letter, n);
    hv_parcel_put (letter, cells, n * sizeof *cells);
    if (!hv_mail_send (mail, error))
      return FALSE;
  }
  return hv_writer_check (self, error);
}

gboolean
hv_writer_deal_values (HvWriter *self, GError **error)
{
  if (self->team == NULL)
    return TRUE;

  g_autoptr (HvMail) mail = hv_mail_new (self->team, receive_cells, self);
  hv_job_begin (self->job, "Exchanging values", 0);
  for (HvMetricId metric = 0; metric < self->metrics->len; metric++) {
    GArray *runs = get_data (self, metric)->runs;

    if (get_owner (self, metric) == self->team->rank)
      continue;
    for (guint i = 0; i < runs->len; i++)
      if (!send_cells (self, mail, metric, g_array_index (runs, HvCellRun, i), error))
        return FALSE;
    g_array_set_size (runs, 0);
  }
  return hv_mail_finish (mail, error);
}

/* What a rank has to tell the lead is a series of these, each with its figures. */
typedef enum {
  FACT_METRIC,
  FACT_COSTLY_CONTEXTS,
  FACT_LOCATION,
  FACT_NOTE,
} Fact;

typedef struct {
  HvMetricId id;
  gboolean empty, by_location;
  double total;
  HvBlob sums, cells;
} StoredMetric;

static void
put_fact (GByteArray *parcel, guint8 fact, const void *figures, gsize size)
{
  HV_PUT (parcel, fact);
  hv_parcel_put (parcel, figures, size);
}

static void
pack_facts (GByteArray *parcel, gpointer data)
{
  HvWriter *self = data;
  g_autoptr (GList) notes = g_hash_table_get_values (self->notes);

  for (HvMetricId id = 0; id < self->metrics->len; id++) {
    const HvMetric *metric = &g_array_index (self->metrics, HvMetric, id);
    const HvMetricData *stored = get_data (self, id);

    if (stored->runs->len > 0)
      put_fact (
          parcel, FACT_METRIC,
          &(StoredMetric){id, metric->empty, metric->by_location, metric->total, stored->sums, stored->cells},
          sizeof (StoredMetric));
  }
  if (parcel->len > 0)
    put_fact (parcel, FACT_COSTLY_CONTEXTS, (gconstpointer) self->has_cost, self->tree->n);
  for (HvLocationId id = 0; id < self->locations->len; id++)
    if (g_array_index (self->locations, HvLocation, id).has_data)
      put_fact (parcel, FACT_LOCATION, &id, sizeof id);
  for (const GList *link = notes; link != NULL; link = link->next) {
    const HvNote *note = link->data;

    put_fact (parcel, FACT_NOTE, &note->severity, sizeof note->severity);
    HV_PUT (parcel, note->count);
    hv_parcel_put_string (parcel, note->name);
    hv_parcel_put_string (parcel, note->message);
  }
}

static void
take_metric (HvWriter *self, HvCursor *parcel)
{
  StoredMetric stored;

  HV_TAKE (parcel, stored);

  HvMetric *metric = &g_array_index (self->metrics, HvMetric, stored.id);
  metric->empty = stored.empty;
  metric->by_location = stored.by_location;
  metric->total = stored.total;
  get_data (self, stored.id)->sums = stored.sums;
  get_data (self, stored.id)->cells = stored.cells;
}

static void
take_note (HvWriter *self, HvCursor *parcel)
{
  HvNote note;

  HV_TAKE (parcel, note.severity);
  HV_TAKE (parcel, note.count);
  note.name = hv_parcel_take_string (parcel);
  hv_writer_note (self, note.severity, note.name, note.count, "%s", hv_parcel_take_string (parcel));
}

static void
unpack_facts (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  HvWriter *self = data;
  HvLocationId location;

  while (hv_cursor_get_remaining (parcel) > 0)
    switch ((Fact) hv_cursor_read_u8 (parcel)) {
    case FACT_METRIC:
      take_metric (self, parcel);
      break;
    case FACT_COSTLY_CONTEXTS:
      for (HvContextId context = 0; context < self->tree->n; context++)
        if (hv_cursor_read_u8 (parcel))
          atomic_store_explicit (&self->has_cost[context], 1, memory_order_relaxed);
      break;
    case FACT_LOCATION:
      HV_TAKE (parcel, location);
      hv_writer_mark_location (self, location);
      break;
    case FACT_NOTE:
      take_note (self, parcel);
      break;
    }
}

gboolean
hv_writer_gather (HvWriter *self, GError **error)
{
  if (self->team == NULL)
    return TRUE;
  hv_job_begin (self->job, "Collecting the parts", 0);
  return hv_team_gather (self->team, pack_facts, unpack_facts, self, error) &&
         hv_store_gather_parts (self->store, self->team, self->job, error);
}
