/* A trace that a team writes. The ends of messages travel to the rank that read their sender, which matches
 * them; and each rank tells the lead of the tracks that it has stored. */
#include "db/sharing.h"
#include "db/trace/ledger-private.h"

typedef struct {
  HvBench *bench;
  HvTeam *team;
  GArray *runs;
  guint *owners;    /* by sending process; HV_NONE when no rank has a send of it */
  GPtrArray *begun; /* by rank: the HvPiece of the run that is arriving from there */
  GArray *kept;     /* the runs that are this rank's to match */
} Deal;

static void
pack_senders (GByteArray *parcel, gpointer data)
{
  Deal *self = data;

  for (guint i = 0; i < self->runs->len; i++) {
    const HvEntryRun *run = &g_array_index (self->runs, HvEntryRun, i);

    if (run->receiver == HV_NONE && self->owners[run->sender] == HV_NONE) {
      self->owners[run->sender] = self->team->rank;
      HV_PUT (parcel, run->sender);
    }
  }
}

static void
unpack_senders (HvCursor *parcel, guint from, gpointer data)
{
  Deal *self = data;

  for (guint32 sender; hv_cursor_get_remaining (parcel) > 0;) {
    HV_TAKE (parcel, sender);
    self->owners[sender] = MIN (self->owners[sender], from);
  }
}

static gboolean
send_run (Deal *self, HvMail *mail, const HvEntryRun *run, guint to, GError **error)
{
  HvStash *stash = self->bench->trace->stash;
  g_autofree HvPiece *pieces = g_new (HvPiece, run->n_pieces);

  if (!hv_stash_read (stash, run->pieces, pieces, run->n_pieces * sizeof *pieces, error))
    return FALSE;
  for (guint32 i = 0; i < run->n_pieces; i++) {
    GByteArray *letter = hv_mail_begin (mail, to);

    HV_PUT (letter, *run);
    HV_PUT (letter, pieces[i].size);
    g_byte_array_set_size (letter, letter->len + pieces[i].size);
    if (!hv_stash_read (stash, pieces[i].offset, letter->data + letter->len - pieces[i].size, pieces[i].size,
                        error) ||
        !hv_mail_send (mail, error))
      return FALSE;
  }
  return hv_entry_run_give_back (run, stash, error) && hv_writer_check (self->bench->trace->writer, error);
}

static void
receive_piece (HvCursor *letter, guint from, gpointer data)
{
  Deal *self = data;
  HvStash *stash = self->bench->trace->stash;
  GArray *pieces = self->begun->pdata[from];
  HvPiece piece = {0};
  HvEntryRun run;

  HV_TAKE (letter, run);
  HV_TAKE (letter, piece.size);
  piece.offset = hv_stash_append (stash, hv_cursor_take (letter, piece.size), piece.size);
  g_array_append_val (pieces, piece);
  if (pieces->len == run.n_pieces) {
    run.pieces = hv_stash_append (stash, pieces->data, pieces->len * sizeof piece);
    g_array_append_val (self->kept, run);
    g_array_set_size (pieces, 0);
  }
}

static gboolean
send_runs (Deal *self, GError **error)
{
  g_autoptr (HvMail) mail = hv_mail_new (self->team, receive_piece, self);

  for (guint i = 0; i < self->runs->len; i++) {
    const HvEntryRun *run = &g_array_index (self->runs, HvEntryRun, i);
    guint owner =
        self->owners[run->sender] != HV_NONE ? self->owners[run->sender] : run->sender % self->team->size;

    if (owner == self->team->rank)
      g_array_append_vals (self->kept, run, 1);
    else if (!send_run (self, mail, run, owner, error))
      return FALSE;
  }
  return hv_mail_finish (mail, error);
}

gboolean
hv_trace_writer_deal_runs (HvTraceWriter *trace, GArray *runs, GError **error)
{
  HvTeam *team = hv_writer_get_team (trace->writer);
  g_autoptr (HvBench) bench = hv_trace_writer_take_bench (trace);
  gsize n_owners = (gsize) trace->processes.n + 1;
  g_autofree guint *owners = memset (g_new (guint, n_owners), 0xff, n_owners * sizeof (guint));
  g_autoptr (GPtrArray) begun = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GArray) kept = g_array_new (FALSE, FALSE, sizeof (HvEntryRun));
  Deal self = {bench, team, runs, owners, begun, kept};

  for (guint rank = 0; rank < team->size; rank++)
    g_ptr_array_add (begun, g_array_new (FALSE, FALSE, sizeof (HvPiece)));
  hv_job_begin (hv_writer_get_job (trace->writer), "Exchanging messages", 0);
  if (!hv_team_swap (team, pack_senders, unpack_senders, &self, error) || !send_runs (&self, error))
    return FALSE;
  g_array_append_vals (g_array_set_size (runs, 0), kept->data, kept->len);
  return TRUE;
}

static void
pack_tracks (GByteArray *parcel, gpointer data)
{
  const HvTraceWriter *trace = ((HvBench *) data)->trace;

  for (guint i = 0; i < trace->benches->len; i++) {
    const HvBench *bench = trace->benches->pdata[i];

    HV_PUT (parcel, bench->tally);
    HV_PUT (parcel, bench->tracks->len);
    hv_parcel_put (parcel, bench->tracks->data, bench->tracks->len * sizeof (HvTrack));
  }
}

static void
unpack_tracks (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  HvBench *bench = data;

  while (hv_cursor_get_remaining (parcel) > 0) {
    HvCensus tally;
    guint n;

    HV_TAKE (parcel, tally);
    HV_TAKE (parcel, n);
    hv_census_add (&bench->tally, &tally);
    g_array_append_vals (bench->tracks, hv_cursor_take (parcel, n * sizeof (HvTrack)), n);
  }
}

gboolean
hv_trace_writer_gather_tracks (HvTraceWriter *self, GError **error)
{
  g_autoptr (HvBench) bench = hv_trace_writer_take_bench (self);

  return hv_team_gather (hv_writer_get_team (self->writer), pack_tracks, unpack_tracks, bench, error);
}
