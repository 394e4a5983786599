#include "views/summary/summary-query.h"

#include "db/waits/analysed.h"

#define MAX_DEPTH 4

typedef struct {
  HvDb *db;
  gboolean in_full;
  HvSummary *summary;
} Call;

/* A summary on its way. */
typedef struct {
  HvWire *wire;
  HvSummary *summary;
} Carrier;

static void
wire_question (HvWire *wire, gpointer data)
{
  Call *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_boolean (wire, &call->in_full);
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;

  if (!call->in_full)
    return (call->summary = hv_summary_glance (call->db, cancellable, error)) != NULL;

  g_autoptr (HvDb) analysed = hv_db_analyse_quietly (call->db, cancellable, error);
  return analysed != NULL && (call->summary = hv_summary_make (analysed, cancellable, error)) != NULL;
}

static void
carry_optional (const Carrier *self, const char **text)
{
  char *copy = (char *) *text;

  hv_wire_text_or_null (self->wire, &copy);
  if (!hv_wire_is_reading (self->wire))
    return;
  *text = copy != NULL ? g_string_chunk_insert (self->summary->texts, copy) : NULL;
  g_free (copy);
}

static void
carry_text (const Carrier *self, const char **text)
{
  carry_optional (self, text);
  hv_wire_require (self->wire, *text != NULL);
}

/* In reading, this makes the items as zeros. */
static void
carry_length (const Carrier *self, GArray *array)
{
  guint32 n = array->len, size = g_array_get_element_size (array);

  hv_wire_count (self->wire, &n, size);
  if (hv_wire_is_reading (self->wire) && n > 0)
    memset (g_array_set_size (array, n)->data, 0, (gsize) n * size);
}

static void
carry_link (const Carrier *self, HvSummaryLink *link)
{
  carry_optional (self, &link->view);
  carry_optional (self, &link->metric);
  carry_optional (self, &link->ranks);
  hv_wire_id (self->wire, &link->context, HV_ID_DB_CONTEXT);
  hv_wire_id (self->wire, &link->function, HV_ID_FUNCTION);
  hv_wire_range (self->wire, &link->range);
  hv_wire_boolean (self->wire, &link->spot.is_set);
  if (link->spot.is_set) {
    hv_wire_id (self->wire, &link->spot.location, HV_ID_LOCATION);
    hv_wire_id (self->wire, &link->spot.frame, HV_ID_DB_CONTEXT);
    hv_wire_int64 (self->wire, &link->spot.time);
  }
}

static void
carry_row (const Carrier *self, HvSummaryRow *row)
{
  carry_text (self, &row->name);
  carry_optional (self, &row->key);
  carry_optional (self, &row->detail);
  carry_optional (self, &row->place);
  carry_optional (self, &row->unit);
  for (guint i = 0; i < HV_SUMMARY_MAX_COLUMNS; i++)
    hv_wire_double (self->wire, &row->values[i]);
  hv_wire_double (self->wire, &row->share);
  hv_wire_below (self->wire, &row->depth, MAX_DEPTH);
  HV_WIRE_ENUM (self->wire, &row->tone, HV_TONE_OVERHEAD);
  hv_wire_boolean (self->wire, &row->quiet);
  carry_link (self, &row->link);
}

static void
carry_card (const Carrier *self, HvSummaryCard *card)
{
  carry_text (self, &card->key);
  carry_text (self, &card->title);
  carry_optional (self, &card->subtitle);
  HV_WIRE_ENUM (self->wire, &card->kind, HV_CARD_LIST);
  for (HvSummaryColumn *column = card->columns; column < card->columns + HV_SUMMARY_MAX_COLUMNS; column++) {
    carry_optional (self, &column->key);
    carry_optional (self, &column->title);
    carry_optional (self, &column->unit);
  }
  if (card->rows == NULL)
    card->rows = g_array_new (FALSE, FALSE, sizeof (HvSummaryRow));
  carry_length (self, card->rows);
  for (guint i = 0; i < card->rows->len; i++)
    carry_row (self, &g_array_index (card->rows, HvSummaryRow, i));
}

static void
carry_finding (const Carrier *self, HvFinding *finding)
{
  carry_text (self, &finding->kind);
  carry_text (self, &finding->title);
  carry_text (self, &finding->evidence);
  carry_text (self, &finding->advice);
  carry_optional (self, &finding->function);
  carry_optional (self, &finding->ranks);
  carry_optional (self, &finding->place);
  hv_wire_double (self->wire, &finding->saving);
  hv_wire_double (self->wire, &finding->share);
  carry_link (self, &finding->link);
  carry_link (self, &finding->moment);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  Call *call = data;

  if (call->summary == NULL)
    call->summary = hv_summary_new_empty ();

  HvSummary *summary = call->summary;
  Carrier carrier = {wire, summary};
  carry_text (&carrier, &summary->unit);
  hv_wire_boolean (wire, &summary->judged);
  carry_length (&carrier, summary->cards);
  for (guint i = 0; i < summary->cards->len; i++)
    carry_card (&carrier, &g_array_index (summary->cards, HvSummaryCard, i));
  carry_length (&carrier, summary->findings);
  for (guint i = 0; i < summary->findings->len; i++)
    carry_finding (&carrier, &g_array_index (summary->findings, HvFinding, i));
  carry_length (&carrier, summary->remarks);
  for (guint i = 0; i < summary->remarks->len; i++)
    carry_text (&carrier, &g_array_index (summary->remarks, const char *, i));
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((Call *) data)->summary, hv_summary_free);
}

const HvProcedure hv_summary_procedure = {"summary", sizeof (Call), wire_question, run, wire_answer, clear};

HvSummary *
hv_fetch_summary (HvDb *db, gboolean in_full, GCancellable *cancellable, GError **error)
{
  Call call = {db, in_full};

  return hv_procedure_run (&hv_summary_procedure, db, &call, cancellable, error) ? call.summary : NULL;
}
