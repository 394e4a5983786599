/* The plain tables of a trace. */
#include "db/trace/trace.h"

#include "db/trace/decoding-private.h"
#include "db/trace/hooks-private.h"
#include "db/trace/offsets-private.h"

#define RECORDED_CACHE_BUDGET ((gsize) 64 << 20)

gboolean
hv_trace_get_info (HvDb *db, HvTraceInfo *info, GError **error)
{
  g_autoptr (HvStatement) select = hv_statement_new (hv_db_get_store (db), "SELECT * FROM trace");

  *info = (HvTraceInfo){0};
  info->present = hv_statement_next (
      select, "iiiiiiiiiiiiiii", &info->start, &info->end, &info->ticks_per_second, &info->n_changes,
      &info->n_slices, &info->n_samples, &info->n_messages, &info->n_unmatched_sends,
      &info->n_unmatched_receives, &info->n_counter_readings, &info->n_collectives, &info->n_io,
      &info->n_transfers, &info->n_markers, &info->n_attributes);
  if (!hv_statement_check (select, error))
    return FALSE;
  if (info->start < 0 || info->end < info->start)
    return hv_store_fail_damaged (hv_db_get_store (db), "the trace ends before it starts", error);
  return TRUE;
}

static void
trace_free (gpointer data)
{
  HvTrace *self = data;

  if (self->recorded != self) {
    hv_trace_free_decoders (self->recorded);
    hv_cache_free (self->recorded->cache);
    g_free (self->recorded);
  }
  g_free (self->offsets);
  hv_trace_free_decoders (self);
  g_ptr_array_unref (self->counter_names);
  g_array_unref (self->tracks);
  g_free (self->first_tracks);
  g_free (self);
}

static gboolean
load_counters (HvTrace *self, GError **error)
{
  g_autoptr (HvStatement) select =
      hv_statement_new (self->store, "SELECT id, name FROM counter_definitions ORDER BY id");
  const char *name;
  gint64 id;

  while (hv_statement_next (select, "is", &id, &name)) {
    if (id != self->counter_names->len)
      return hv_store_fail_damaged (self->store, "a counter is missing", error);
    g_ptr_array_add (self->counter_names, g_utf8_make_valid (name != NULL ? name : "", -1));
  }
  return hv_statement_check (select, error);
}

static gboolean
is_valid_track (const HvTrace *self, const HvTrack *track)
{
  const GArray *before = self->tracks;

  if (before->len > 0 && hv_track_compare (&g_array_index (before, HvTrack, before->len - 1), track) >= 0)
    return FALSE;
  if (track->kind == HV_TRACK_COUNTER && track->key >= self->counter_names->len)
    return FALSE;
  /* Each chunk's offset takes at least a bit, which bounds the memory for a directory. */
  return track->location < self->n_locations && track->kind < HV_N_TRACK_KINDS && track->n_chunks > 0 &&
         track->n_chunks < HV_NONE && (guint64) track->n_chunks / 8 <= track->directory.size &&
         ((track->level > 0) == hv_track_kind_is_summary (track->kind) || track->kind == HV_TRACK_TOTALS);
}

static gboolean
load_tracks (HvTrace *self, GError **error)
{
  g_autoptr (HvStatement) select =
      hv_statement_new (self->store, "SELECT * FROM trace_tracks ORDER BY location_id, kind, key, level");
  HvTrack track;

  while (hv_statement_next (select, "uuuuib", &track.location, &track.kind, &track.key, &track.level,
                            &track.n_chunks, &track.directory)) {
    if (!is_valid_track (self, &track))
      return hv_store_fail_damaged (self->store, "the list of the trace's tracks is wrong", error);
    g_array_append_val (self->tracks, track);
    self->first_tracks[track.location + 1]++;
  }
  for (HvLocationId location = 0; location < self->n_locations; location++)
    self->first_tracks[location + 1] += self->first_tracks[location];
  return hv_statement_check (select, error);
}

/* It shares all but the cache and the decoders. */
static HvTrace *
make_recorded_twin (const HvTrace *self)
{
  HvTrace *twin = g_memdup2 (self, sizeof *self);

  twin->offsets = NULL;
  for (guint i = 0; i < HV_IDLE_DECODERS; i++)
    twin->decoders[i] = NULL;
  twin->cache = hv_cache_new (RECORDED_CACHE_BUDGET);
  twin->recorded = twin;
  return twin;
}

static gpointer
load_trace (HvDb *db, GError **error)
{
  HvTrace *self = g_new0 (HvTrace, 1);

  self->store = hv_db_get_store (db);
  self->cache = hv_db_get_chunk_cache (db);
  hv_db_get_locations (db, &self->n_locations);
  self->n_contexts = hv_db_get_tree (db)->n;
  self->n_strings = hv_db_get_n_strings (db);
  self->tracks = g_array_new (FALSE, FALSE, sizeof (HvTrack));
  self->first_tracks = g_new0 (guint, (gsize) self->n_locations + 1);
  self->counter_names = g_ptr_array_new_with_free_func (g_free);
  self->recorded = self;

  if (!load_counters (self, error) || !load_tracks (self, error) || !hv_trace_load_offsets (self, error))
    g_clear_pointer (&self, trace_free);
  else if (self->offsets != NULL)
    self->recorded = make_recorded_twin (self);
  return self;
}

HvTrace *
hv_trace_get (HvDb *db, GError **error)
{
  return hv_db_get_trace_part (db, load_trace, trace_free, error);
}

guint
hv_trace_seek_track (const HvTrace *self, const HvTrack *key)
{
  if (key->location >= self->n_locations)
    return self->tracks->len;

  guint low = self->first_tracks[key->location], high = self->first_tracks[key->location + 1];

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (hv_track_compare (&g_array_index (self->tracks, HvTrack, middle), key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const HvTrack *
hv_trace_find_track (const HvTrace *self, HvLocationId location, HvTrackKind kind, guint32 key, guint level)
{
  HvTrack wanted = {location, kind, key, level};
  guint i = hv_trace_seek_track (self, &wanted);

  if (i == self->tracks->len || hv_track_compare (&g_array_index (self->tracks, HvTrack, i), &wanted) != 0)
    return NULL;
  return &g_array_index (self->tracks, HvTrack, i);
}
