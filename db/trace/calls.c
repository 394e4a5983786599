#include "db/trace/calls.h"

#include "db/trace/clock-private.h"
#include "db/trace/pixels-private.h"
#include "db/trace/seeker-private.h"

static gboolean
is_within (const HvTree *tree, HvContextId context, HvContextId frame)
{
  return context >= frame && context < tree->end[frame];
}

/* Sets `any` to whether the location is ever in a wanted frame. */
static gboolean
open_for_found (HvSeeker *seeker, HvDb *db, HvLocationId location, const HvContextId *found, gboolean *any,
                GCancellable *cancellable, GError **error)
{
  if (!hv_seeker_open (seeker, db, location, cancellable, error))
    return FALSE;
  *any = FALSE;
  for (gsize path = 0; path < seeker->paths->rows.n; path++) {
    seeker->labels[path] = found[hv_chunk_get_context (seeker->paths, (gint64) path)];
    *any |= seeker->labels[path] != HV_ROOT;
  }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* Labels all that lies within the frame with it. */
static gboolean
open_for_frame (HvSeeker *seeker, HvDb *db, HvLocationId location, HvContextId frame, GError **error)
{
  if (!hv_seeker_open (seeker, db, location, NULL, error))
    return FALSE;
  for (gsize path = 0; path < seeker->paths->rows.n; path++)
    if (is_within (hv_db_get_tree (db), hv_chunk_get_context (seeker->paths, (gint64) path), frame))
      seeker->labels[path] = frame;
  return TRUE;
}

/* From within a call to just after it. */
static gboolean
find_end (HvSeeker *seeker, gint64 *end, GError **error)
{
  if (!hv_seeker_pass (seeker, 1, hv_seeker_get_label (seeker), G_MAXINT64, error))
    return FALSE;
  *end = seeker->piece != NULL ? hv_seeker_get_start (seeker) : hv_seeker_get_last (seeker);
  return TRUE;
}

/* Of the call that the seeker is in, when all other contexts are labelled HV_ROOT. */
static gboolean
measure_call (HvSeeker *seeker, HvCall *call, GError **error)
{
  HvContextId frame = hv_seeker_get_label (seeker);

  if (!hv_seeker_pass (seeker, -1, frame, G_MININT64, error))
    return FALSE;
  if (seeker->piece != NULL ? !hv_seeker_pass (seeker, 1, HV_NONE, G_MAXINT64, error)
                            : !hv_seeker_go_to (seeker, 0, error))
    return FALSE;
  call->frame = frame;
  call->begin = hv_seeker_get_start (seeker);
  return find_end (seeker, &call->end, error);
}

/* To the stretch that holds `time`, or else to the last or the first. */
static gboolean
go_near (HvSeeker *seeker, gint64 time, GError **error)
{
  if (!hv_seeker_go_to (seeker, MIN (time + 1, hv_seeker_get_last (seeker)), error))
    return FALSE;
  if (seeker->piece == NULL || time < hv_seeker_get_last (seeker))
    return TRUE;

  /* Several stretches may end with the timeline. */
  while (seeker->chunk + 1 < seeker->levels.levels[0]->n || seeker->index + 1 < seeker->piece->changes.n)
    if (!hv_seeker_pass (seeker, 1, HV_NONE, G_MAXINT64, error))
      return FALSE;
  return TRUE;
}

/* Leaves the seeker in the nearest call in that direction; `distance` is G_MAXINT64 when there is none. */
static gboolean
approach (HvSeeker *seeker, gint64 time, int direction, gint64 slack, gint64 *distance, GError **error)
{
  if (!go_near (seeker, time, error) ||
      (hv_seeker_get_label (seeker) == HV_ROOT &&
       !hv_seeker_pass (seeker, direction, HV_ROOT, time + direction * slack, error)))
    return FALSE;
  *distance = seeker->piece == NULL
                  ? G_MAXINT64
                  : MAX (MAX (hv_seeker_get_start (seeker) - time, time - hv_seeker_get_end (seeker)), 0);
  return TRUE;
}

gboolean
hv_trace_find_call (HvDb *db, HvLocationId location, HvContextId frame, gint64 time, gint64 slack,
                    HvCall *call, GError **error)
{
  g_auto (HvSeeker) seeker = {0};
  gint64 before, after;

  *call = (HvCall){location, HV_NONE};
  time = CLAMP (time, 0, HV_MAX_TIME - 1);
  slack = CLAMP (slack, 0, HV_MAX_TIME - 1);
  if (!open_for_frame (&seeker, db, location, frame, error) ||
      !approach (&seeker, time, -1, slack, &before, error) ||
      !approach (&seeker, time, 1, slack, &after, error))
    return FALSE;
  if (MIN (before, after) > slack)
    return TRUE;
  return (after < before || approach (&seeker, time, -1, slack, &before, error)) &&
         measure_call (&seeker, call, error);
}

gboolean
hv_trace_find_context (HvDb *db, HvLocationId location, gint64 time, guint tie, HvContextId *context,
                       GError **error)
{
  g_auto (HvSeeker) seeker = {0};

  if (!hv_seeker_open (&seeker, db, location, NULL, error) || !hv_seeker_go_to (&seeker, time, error))
    return FALSE;
  for (; tie > 0 && seeker.piece != NULL && hv_seeker_get_end (&seeker) == time; tie--)
    if (!hv_seeker_pass (&seeker, 1, HV_NONE, G_MAXINT64, error))
      return FALSE;
  *context = hv_seeker_get_context (&seeker);
  return TRUE;
}

static void
take_attributes (const HvRows *rows, const HvChunk *paths, const HvCall *call, guint limit,
                 GArray *attributes)
{
  for (gsize i = 0; i < rows->n && attributes->len < limit; i++) {
    const HvAttributeRow *row = (const HvAttributeRow *) hv_rows_get (rows, i);
    HvAttribute attribute = {(HvStringId) row->name, (HvAttributeType) row->type, (guint64) row->value};

    if (row->call_start == call->begin && row->time <= call->end &&
        hv_chunk_get_context (paths, row->path) == call->frame)
      g_array_append_val (attributes, attribute);
  }
}

GArray *
hv_trace_list_attributes (HvDb *db, const HvCall *call, guint limit, GError **error)
{
  g_autoptr (GArray) attributes = g_array_new (FALSE, FALSE, sizeof (HvAttribute));
  HvTrace *trace = hv_trace_get (db, error);
  guint32 first, end;

  if (trace == NULL)
    return NULL;

  const HvTrack *track = hv_trace_find_track (trace, call->location, HV_TRACK_ATTRIBUTES, 0, 0);
  if (track == NULL)
    return g_steal_pointer (&attributes);

  g_autoptr (HvDirectory) directory = hv_trace_load_directory (trace, track, error);
  g_autoptr (HvChunk) paths = directory != NULL ? hv_trace_load_paths (trace, call->location, error) : NULL;
  if (paths == NULL)
    return NULL;
  hv_directory_find (directory, call->begin, call->begin, &first, &end);
  for (guint32 i = first; i < end && attributes->len < limit; i++) {
    g_autoptr (HvChunk) chunk = NULL;

    if (directory->chunks[i].earliest > call->begin || directory->chunks[i].first > call->end)
      continue;
    chunk = hv_trace_load_chunk (trace, directory, i, error);
    if (chunk == NULL)
      return NULL;
    take_attributes (&chunk->rows, paths, call, limit, attributes);
  }
  return g_steal_pointer (&attributes);
}

/* To the first wanted stretch that has a moment at or after `time`. */
static gboolean
go_to_wanted (HvSeeker *seeker, gint64 time, gint64 limit, GError **error)
{
  if (seeker->piece != NULL && hv_seeker_get_end (seeker) > time)
    return TRUE;
  if (!hv_seeker_go_to (seeker, time, error))
    return FALSE;
  if (hv_seeker_get_label (seeker) != HV_ROOT &&
      (hv_seeker_get_end (seeker) > time || hv_seeker_get_start (seeker) == time))
    return TRUE;
  return hv_seeker_pass (seeker, 1, HV_ROOT, limit, error);
}

gboolean
hv_trace_sample_found (HvDb *db, HvLocationId location, const HvContextId *found, const HvPixels *pixels,
                       HvContextId *frames, GCancellable *cancellable, GError **error)
{
  g_auto (HvSeeker) seeker = {0};
  gboolean any;

  if (!open_for_found (&seeker, db, location, found, &any, cancellable, error))
    return FALSE;
  if (!any || pixels->n == 0)
    return TRUE;

  g_autofree gint64 *edges = hv_pixels_dup_edges (pixels);
  for (guint i = 0; i < pixels->n; i++) {
    if (!go_to_wanted (&seeker, edges[i], edges[pixels->n], error))
      return FALSE;
    if (seeker.piece == NULL)
      break;
    if (hv_seeker_get_start (&seeker) < MAX (edges[i + 1], edges[i] + 1))
      frames[i] = hv_seeker_get_label (&seeker);
  }
  return TRUE;
}

/* Sets `best` to the first call that begins at or after `time`, or the last at or before, if it is nearer. */
static gboolean
find_beginning (HvSeeker *seeker, const HvTree *tree, gint64 time, int direction, HvCall *best,
                GError **error)
{
  gint64 limit = best->frame != HV_NONE ? best->begin : direction * G_MAXINT64;

  if (direction > 0 ? !hv_seeker_go_to (seeker, time, error) : !go_near (seeker, time, error))
    return FALSE;
  while (seeker->piece != NULL) {
    HvContextId left = hv_seeker_get_label (seeker);

    if (!hv_seeker_pass (seeker, direction, left, limit, error))
      return FALSE;
    if (seeker->piece == NULL)
      break;

    HvContextId earlier = direction > 0 ? left : hv_seeker_get_label (seeker);
    HvContextId later = direction > 0 ? hv_seeker_get_label (seeker) : left;
    gint64 when = direction > 0 ? hv_seeker_get_start (seeker) : hv_seeker_get_end (seeker);
    if (direction > 0 ? when >= limit : when <= limit)
      break;
    if (!is_within (tree, earlier, later)) {
      *best = (HvCall){seeker->levels.levels[0]->track->location, later, when, when};
      break;
    }
  }
  return TRUE;
}

/* Ends the first call of its frame that begins when it does. */
static gboolean
complete_call (HvDb *db, HvCall *call, GError **error)
{
  g_auto (HvSeeker) seeker = {0};

  if (!open_for_frame (&seeker, db, call->location, call->frame, error) ||
      !hv_seeker_go_to (&seeker, call->begin, error))
    return FALSE;
  return (hv_seeker_get_label (&seeker) == HV_ROOT || find_end (&seeker, &call->end, error)) &&
         hv_seeker_pass (&seeker, 1, HV_ROOT, G_MAXINT64, error) && find_end (&seeker, &call->end, error);
}

gboolean
hv_trace_find_next_call (HvDb *db, const HvLocationSet *locations, const HvContextId *found, gint64 time,
                         HvLocationId location, gboolean backwards, HvCall *call, GCancellable *cancellable,
                         GError **error)
{
  int direction = backwards ? -1 : 1;

  *call = (HvCall){HV_NONE, HV_NONE};
  time = CLAMP (time, -1, HV_MAX_TIME);
  for (guint32 i = 0; i < locations->n; i++) {
    HvLocationId id = locations->ids[backwards ? locations->n - 1 - i : i];
    gint64 start = (backwards ? id < location : id > location) ? time : time + direction;
    g_auto (HvSeeker) seeker = {0};
    gboolean any;

    if (!open_for_found (&seeker, db, id, found, &any, cancellable, error) ||
        (any && !find_beginning (&seeker, hv_db_get_tree (db), start, direction, call, error)))
      return FALSE;
  }
  return call->frame == HV_NONE || complete_call (db, call, error);
}

static gboolean
find_longest (HvSeeker *seeker, HvLocationId location, HvCall *best, GError **error)
{
  if (!hv_seeker_go_to (seeker, 0, error))
    return FALSE;
  while (seeker->piece != NULL) {
    HvCall call = {location, hv_seeker_get_label (seeker), hv_seeker_get_start (seeker)};

    if (!find_end (seeker, &call.end, error))
      return FALSE;
    if (call.frame != HV_ROOT && (best->frame == HV_NONE || call.end - call.begin > best->end - best->begin))
      *best = call;
  }
  return TRUE;
}

gboolean
hv_trace_find_longest_call (HvDb *db, const HvLocationSet *locations, const HvContextId *found, HvCall *call,
                            GCancellable *cancellable, GError **error)
{
  const HvTree *tree = hv_db_get_tree (db);
  g_autofree HvContextId *outermost = g_new0 (HvContextId, tree->n);

  /* No call is longer than one around it. */
  for (HvContextId c = 1; c < tree->n; c++)
    outermost[c] = outermost[tree->parent[c]] != HV_ROOT ? outermost[tree->parent[c]] : found[c];

  *call = (HvCall){HV_NONE, HV_NONE};
  for (guint32 i = 0; i < locations->n; i++) {
    g_auto (HvSeeker) seeker = {0};
    gboolean any;

    if (!open_for_found (&seeker, db, locations->ids[i], outermost, &any, cancellable, error) ||
        (any && !find_longest (&seeker, locations->ids[i], call, error)))
      return FALSE;
  }
  return TRUE;
}
