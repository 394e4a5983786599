/* Chooses which events are drawn one by one. Those of a row are counted in cells, and cells that touch make a
 * burst. When the picture has room for all, they are listed at once. Otherwise they are counted from
 * summaries, and the smallest bursts are opened, as many as there is room for. */
#include "db/trace/parallel.h"
#include "views/timeline/master-private.h"

#include <stdatomic.h>

#define CELL_WIDTH 6
#define PIXELS_PER_EVENT 800
#define MIN_BUDGET 200
#define MAX_BUDGET 1200
/* A burst with more events than this for each pixel of its width stays one, however few there are in all. */
#define MAX_DENSITY 12
/* Each stretch of a row that is opened may cost a chunk for each of its locations. */
#define MAX_STRETCHES 4
/* Of locations that have no row on the screen, a draft reads this many. */
#define DRAFT_OUTSIDERS 256

typedef struct {
  GArray *within, *crossing; /* HvEvent, while there is room for all */
  GArray *bursts;            /* HvBandBurst */
} BandEvents;

typedef struct {
  HvMaster *master;
  const HvStripQuestion *question;
  HvEventKind kind;
  guint budget;
  GCancellable *cancellable;
  HvPixels cells;
  BandEvents *bands;
  _Atomic gint64 n_within, n_crossing; /* they stop growing soon after they are too many */
  GArray *bursts;                      /* HvBandBurst, by band and time */
  GArray *events;
} Reader;

static gboolean
has_room_for_all (const Reader *self)
{
  return self->n_within <= self->budget;
}

static gboolean
has_room_for_crossing (const Reader *self)
{
  return has_room_for_all (self) && self->n_within + self->n_crossing <= 2 * (gint64) self->budget;
}

static gboolean
list_band (gsize index, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  Reader *self = data;
  const HvBand *band = hv_master_get_band (self->master, (guint) index);
  const BandEvents *found = &self->bands[index];
  guint32 stride = hv_master_get_stride (self->master, band);

  /* A draft counts those that it leaves out too, or its arrows would vanish from the full picture. */
  for (guint32 i = band->first; i < band->end && has_room_for_all (self); i += stride) {
    guint n_within = found->within->len, n_crossing = found->crossing->len;

    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_trace_list_events (self->question->db, self->master->layout.lanes->locations[i], self->kind,
                               self->question->range, 2 * self->budget + 1, found->within,
                               has_room_for_crossing (self) ? found->crossing : NULL, error))
      return FALSE;
    self->n_within += (gint64) stride * (found->within->len - n_within);
    self->n_crossing += (gint64) stride * (found->crossing->len - n_crossing);
  }
  return TRUE;
}

/* When it counts. */
static gint64
get_time (const HvEvent *event)
{
  return event->kind == HV_EVENT_MESSAGE ? event->begin : event->end;
}

static void
count_listed (const Reader *self, const GArray *events, HvBurst *cells)
{
  double cells_per_ns = self->cells.n / (double) (self->cells.to - self->cells.from);

  for (guint i = 0; i < events->len; i++) {
    const HvEvent *event = &g_array_index (events, HvEvent, i);
    gint64 time = get_time (event);

    hv_burst_add (
        &cells[MIN ((guint) ((double) (time - self->cells.from) * cells_per_ns), self->cells.n - 1)],
        &(HvBurst){time, time, 1, event->bytes});
  }
}

/* A thin band has no room for bursts. */
static gboolean
count_band (gsize index, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  Reader *self = data;
  const HvMaster *master = self->master;
  const HvBand *band = hv_master_get_band (master, (guint) index);

  if (band->height < HV_MIN_BURST_BAND)
    return TRUE;

  g_autofree HvBurst *cells = g_new0 (HvBurst, self->cells.n);
  if (has_room_for_all (self))
    count_listed (self, self->bands[index].within, cells);
  for (guint32 i = band->first; i < band->end && !has_room_for_all (self);
       i += hv_master_get_stride (master, band))
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_trace_sample_events (self->question->db, master->layout.lanes->locations[i], self->kind,
                                 &self->cells, cells, error))
      return FALSE;
  for (guint i = 0; i < self->cells.n; i++) {
    HvBandBurst burst = {self->kind, (guint) index};

    for (; i < self->cells.n && cells[i].count > 0; i++)
      hv_burst_add (&burst.burst, &cells[i]);
    if (burst.burst.count > 0)
      g_array_append_val (self->bands[index].bursts, burst);
  }
  return TRUE;
}

static gboolean
is_dense (const Reader *self, const HvBandBurst *burst)
{
  return (double) burst->burst.count > MAX_DENSITY * hv_master_get_burst_rect (self->master, burst).width;
}

/* All but those in dense bursts. */
static void
take_listed (Reader *self, const BandEvents *found)
{
  GArray *dense = self->master->bursts;
  guint first_dense = dense->len;

  for (guint i = 0; i < found->bursts->len; i++)
    if (is_dense (self, &g_array_index (found->bursts, HvBandBurst, i)))
      g_array_append_vals (dense, &g_array_index (found->bursts, HvBandBurst, i), 1);
  for (guint i = 0; i < found->within->len; i++) {
    const HvEvent *event = &g_array_index (found->within, HvEvent, i);
    guint k = first_dense;

    while (k < dense->len && g_array_index (dense, HvBandBurst, k).burst.last < get_time (event))
      k++;
    if (k == dense->len || g_array_index (dense, HvBandBurst, k).burst.first > get_time (event))
      g_array_append_vals (self->events, event, 1);
  }
  if (has_room_for_crossing (self))
    g_array_append_vals (self->events, found->crossing->data, found->crossing->len);
}

/* The largest burst to open. All of one size go together, or a regular pattern would look irregular. */
static gint64
choose_limit (const Reader *self)
{
  g_autofree gint64 *by_size = g_new0 (gint64, self->budget + 1);
  gint64 sum = 0, limit = 0;

  if (self->master->layout.row_height < HV_MIN_BURST_BAND)
    return 0;
  for (guint i = 0; i < self->bursts->len; i++) {
    gint64 count = g_array_index (self->bursts, HvBandBurst, i).burst.count;

    if (count <= self->budget)
      by_size[count] += count;
  }
  while (limit < self->budget && (sum += by_size[limit + 1]) <= self->budget / 4)
    limit++;
  return limit;
}

/* Then it may be the small end of a large one. */
static gboolean
is_cut (const Reader *self, const HvBurst *burst)
{
  const HvPixels *cells = &self->cells;
  gint64 cell = (cells->to - cells->from) / cells->n;

  return (cells->from > self->question->trace.start && burst->first - cells->from <= cell) ||
         (cells->to <= self->question->trace.end && cells->to - burst->last <= cell);
}

static gboolean
is_sparse (const Reader *self, guint index, gint64 limit)
{
  const HvBandBurst *burst = &g_array_index (self->bursts, HvBandBurst, index);

  return burst->burst.count <= limit && !is_dense (self, burst) && !is_cut (self, &burst->burst);
}

static gboolean
open_stretch (Reader *self, const HvBand *band, HvTimeRange range, GError **error)
{
  range.from = MAX (range.from, self->question->range.from);
  range.to = MIN (range.to, self->question->range.to);
  for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (self->master, band))
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_trace_list_events (self->question->db, self->master->layout.lanes->locations[i], self->kind,
                               range, self->budget, self->events, NULL, error))
      return FALSE;
  return TRUE;
}

static gboolean
open_bursts (Reader *self, GError **error)
{
  const HvBandBurst *bursts = (const HvBandBurst *) (gpointer) self->bursts->data;
  gint64 limit = choose_limit (self);

  for (guint i = 0, n_stretches = 0; i < self->bursts->len;) {
    const HvBand *band = hv_master_get_band (self->master, bursts[i].band);
    guint end = i;

    n_stretches = i > 0 && bursts[i - 1].band == bursts[i].band ? n_stretches : 0;
    while (n_stretches < MAX_STRETCHES && end < self->bursts->len && bursts[end].band == bursts[i].band &&
           is_sparse (self, end, limit))
      end++;
    if (end == i) {
      g_array_append_val (self->master->bursts, bursts[i]);
      i++;
      continue;
    }
    if (!open_stretch (self, band, (HvTimeRange){bursts[i].burst.first, bursts[end - 1].burst.last + 1},
                       error))
      return FALSE;
    n_stretches++;
    i = end;
  }
  return TRUE;
}

static gboolean
is_on_screen (const HvMaster *master, HvLocationId location)
{
  const HvLanes *lanes = master->layout.lanes;
  guint32 lane = location != HV_NONE ? lanes->lane_of[location] : HV_NONE;

  if (lane == HV_NONE || lane < lanes->n_pinned)
    return lane != HV_NONE;

  double y = hv_master_layout_get_y (&master->layout, lane);
  return y + master->layout.row_height > master->layout.body_top && y < master->strip.question.height;
}

static GArray *
list_incoming (gsize sender, gconstpointer data, GError **error)
{
  const Reader *self = data;
  g_autoptr (GArray) sent = g_array_new (FALSE, FALSE, sizeof (HvEvent));
  guint n = 0;

  if (self->events->len < 2 * self->budget && !is_on_screen (self->master, (HvLocationId) sender) &&
      !hv_trace_list_events (self->question->db, (HvLocationId) sender, self->kind, self->question->range,
                             self->budget, sent, sent, error))
    return NULL;
  for (guint i = 0; i < sent->len; i++) {
    HvEvent message = g_array_index (sent, HvEvent, i);

    if (!message.unmatched && is_on_screen (self->master, message.peer))
      g_array_index (sent, HvEvent, n++) = message;
  }
  return g_array_set_size (g_steal_pointer (&sent), n);
}

static void
take_incoming (gsize sender G_GNUC_UNUSED, const GArray *messages, gpointer data)
{
  Reader *self = data;

  if (self->events->len < 2 * self->budget)
    g_array_append_vals (self->events, messages->data, messages->len);
}

/* The messages to rows on the screen from locations that have none there. Only senders keep messages. */
static gboolean
add_incoming (Reader *self, GError **error)
{
  guint32 n, n_outsiders = 0;

  hv_db_get_locations (self->question->db, &n);
  for (HvLocationId id = 0; id < n && n_outsiders <= DRAFT_OUTSIDERS; id++)
    n_outsiders += !is_on_screen (self->master, id);
  if (self->question->in_haste && n_outsiders > DRAFT_OUTSIDERS) {
    self->master->strip.is_draft = TRUE;
    return TRUE;
  }
  return n_outsiders == 0 ||
         hv_trace_gather (n, list_incoming, take_incoming, self, self->cancellable, error);
}

static gboolean
choose_events (Reader *self, GError **error)
{
  guint n = self->master->bands->len;

  if (!hv_trace_parallel (n, list_band, self, self->cancellable, error) ||
      !hv_trace_parallel (n, count_band, self, self->cancellable, error))
    return FALSE;
  for (guint b = 0; b < n; b++)
    if (has_room_for_all (self))
      take_listed (self, &self->bands[b]);
    else
      g_array_append_vals (self->bursts, self->bands[b].bursts->data, self->bands[b].bursts->len);
  if (self->kind == HV_EVENT_MESSAGE)
    self->master->hides_messages =
        !has_room_for_all (self) && self->master->layout.row_height < HV_MIN_BURST_BAND;
  if (!has_room_for_all (self))
    return open_bursts (self, error);
  return self->kind != HV_EVENT_MESSAGE || !has_room_for_crossing (self) || add_incoming (self, error);
}

static gboolean
read_kind (HvMaster *master, HvEventKind kind, GCancellable *cancellable, GError **error)
{
  const HvStripQuestion *question = &master->strip.question;
  g_autoptr (GArray) bursts = g_array_new (FALSE, FALSE, sizeof (HvBandBurst));
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (HvEvent));
  g_autofree BandEvents *bands = g_new (BandEvents, master->bands->len);
  guint budget =
      CLAMP (master->pixels.n * (guint) question->height / PIXELS_PER_EVENT, MIN_BUDGET, MAX_BUDGET);
  HvPixels cells = {master->pixels.from, master->pixels.to, MAX (master->pixels.n / CELL_WIDTH, 1)};
  Reader self = {master,           question,        kind, budget, cancellable, cells, bands,
                 .bursts = bursts, .events = events};

  for (guint b = 0; b < master->bands->len; b++)
    bands[b] = (BandEvents){g_array_new (FALSE, FALSE, sizeof (HvEvent)),
                            g_array_new (FALSE, FALSE, sizeof (HvEvent)),
                            g_array_new (FALSE, FALSE, sizeof (HvBandBurst))};

  gboolean ok = choose_events (&self, error);
  for (guint b = 0; b < master->bands->len; b++) {
    g_array_unref (bands[b].within);
    g_array_unref (bands[b].crossing);
    g_array_unref (bands[b].bursts);
  }
  g_array_append_vals (master->events, events->data, events->len);
  return ok;
}

gboolean
hv_master_read_events (HvMaster *self, GCancellable *cancellable, GError **error)
{
  self->events = g_array_new (FALSE, FALSE, sizeof (HvEvent));
  self->bursts = g_array_new (FALSE, FALSE, sizeof (HvBandBurst));
  for (HvEventKind kind = 0; kind < HV_N_EVENT_KINDS; kind++)
    if ((self->strip.question.master.hidden & 1U << kind) == 0 &&
        hv_trace_count_events (&self->strip.question.trace, kind) > 0 &&
        !read_kind (self, kind, cancellable, error))
      return FALSE;
  return TRUE;
}
