/* Joins the writers of a team: their trees, and at last all that they have stored, on the lead. */
#include "db/sharing.h"

#include "db/store/heap-parts.h"
#include "db/write/writer-private.h"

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

/* What a rank has to tell the lead is a series of these, each with its figures. */
typedef enum {
  FACT_VALUES,
  FACT_COSTLY_CONTEXTS,
  FACT_LOCATION,
  FACT_NOTE,
} Fact;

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
    const GByteArray *part = hv_writer_get_metric_data (self, id)->parts;

    if (part != NULL) {
      put_fact (parcel, FACT_VALUES, &id, sizeof id);
      HV_PUT (parcel, part->len);
      hv_parcel_put (parcel, part->data, part->len);
    }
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
take_values (HvWriter *self, HvCursor *parcel)
{
  HvMetricId metric;
  guint size;

  HV_TAKE (parcel, metric);
  HV_TAKE (parcel, size);

  HvMetricData *data = hv_writer_get_metric_data (self, metric);
  if (data->parts == NULL)
    data->parts = g_byte_array_new ();
  hv_parcel_put (data->parts, hv_cursor_take (parcel, size), size);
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
    case FACT_VALUES:
      take_values (self, parcel);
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

static gboolean
join_parts (gsize metric, G_GNUC_UNUSED guint worker, gpointer self, GError **error)
{
  g_autoptr (GByteArray) parts =
      g_steal_pointer (&hv_writer_get_metric_data (self, (HvMetricId) metric)->parts);

  if (parts != NULL) {
    g_autoptr (HvRowWriter) rows = hv_row_writer_new (self, (HvMetricId) metric);

    hv_row_writer_add_parts (rows, parts);
  }
  return hv_writer_check (self, error);
}

gboolean
hv_writer_gather (HvWriter *self, GError **error)
{
  if (self->team == NULL)
    return TRUE;
  hv_job_begin (self->job, "Collecting the parts", 0);
  return hv_team_gather (self->team, pack_facts, unpack_facts, self, error) &&
         hv_store_gather_parts (self->store, self->team, self->job, error) &&
         (!hv_team_leads (self->team) ||
          hv_job_parallel (self->job, self->metrics->len, join_parts, self, error));
}
