/* Chooses which events are drawn one by one. Those of a row are first counted in cells, from summaries where
 * they are many; cells that touch make a burst. The smallest bursts are then opened, as many as the picture
 * has room for. */
#include "base/job.h"
#include "views/timeline/master-private.h"

#include <stdatomic.h>

#define CELL_WIDTH 6
#define PIXELS_PER_EVENT 1500
#define MIN_BUDGET 200
#define MAX_BUDGET 1200
/* A burst with more events than this for each pixel of its width stays one, however few there are in all. */
#define MAX_DENSITY 12
/* Each stretch of a row that is opened may cost a chunk for each of its locations. */
#define MAX_STRETCHES 4
/* Of locations that have no row on the screen, a draft reads this many. */
#define DRAFT_OUTSIDERS 256

typedef struct {
  HvMaster *master;
  const HvStripQuestion *question;
  HvEventKind kind;
  guint budget;
  GArray *bursts; /* HvBandBurst, by band and time */
  _Atomic gint64 total;
  GArray *events;
  GCancellable *cancellable;
  GArray **by_band; /* the bursts, while they are counted */
} Reader;

static void
add_bursts (Reader *self, guint band, const HvBurst *cells, guint n)
{
  for (guint i = 0; i < n; i++) {
    HvBandBurst burst = {self->kind, band};

    for (; i < n && cells[i].count > 0; i++)
      hv_burst_add (&burst.burst, &cells[i]);
    if (burst.burst.count > 0) {
      self->total += MIN (burst.burst.count, G_MAXINT32);
      g_array_append_val (self->by_band[band], burst);
    }
  }
}

static gboolean
count_band (gsize index, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  Reader *self = data;
  const HvMaster *master = self->master;
  const HvBand *band = hv_master_get_band (master, (guint) index);
  HvPixels pixels = {master->pixels.from, master->pixels.to, MAX (master->pixels.n / CELL_WIDTH, 1)};

  /* They could be drawn neither one by one nor as bursts. */
  if (band->height < HV_MIN_BURST_BAND && self->total > self->budget)
    return TRUE;

  g_autofree HvBurst *cells = g_new0 (HvBurst, pixels.n);
  for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (master, band))
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_trace_sample_events (self->question->db, master->layout.lanes->locations[i], self->kind, &pixels,
                                 cells, error))
      return FALSE;
  add_bursts (self, (guint) index, cells, pixels.n);
  return TRUE;
}

static gboolean
count_events (Reader *self, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (0, self->cancellable);
  guint n = self->master->bands->len;

  self->by_band = g_new (GArray *, n + 1);
  for (guint b = 0; b < n; b++)
    self->by_band[b] = g_array_new (FALSE, FALSE, sizeof (HvBandBurst));

  gboolean ok = hv_job_parallel_limited (job, HV_MASTER_THREADS, n, count_band, self, error);
  for (guint b = 0; b < n; b++) {
    g_array_append_vals (self->bursts, self->by_band[b]->data, self->by_band[b]->len);
    g_array_unref (self->by_band[b]);
  }
  g_clear_pointer (&self->by_band, g_free);
  return ok;
}

/* The largest burst to open. All of one size go together, or a regular pattern would look irregular. */
static gint64
choose_limit (const Reader *self)
{
  g_autofree gint64 *by_size = g_new0 (gint64, self->budget + 1);
  gint64 sum = 0, limit = 0;

  if (self->total <= self->budget)
    return self->budget;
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

static gboolean
is_sparse (const Reader *self, guint index, gint64 limit)
{
  const HvBandBurst *burst = &g_array_index (self->bursts, HvBandBurst, index);

  return burst->burst.count <= limit &&
         (hv_master_get_band (self->master, burst->band)->height < HV_MIN_BURST_BAND ||
          (double) burst->burst.count <= MAX_DENSITY * hv_master_get_burst_rect (self->master, burst).width);
}

static gboolean
open_stretch (Reader *self, const HvBand *band, HvTimeRange range, GError **error)
{
  range.from = MAX (range.from, self->question->range.from);
  range.to = MIN (range.to, self->question->range.to);
  for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (self->master, band))
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_trace_list_events (self->question->db, self->master->layout.lanes->locations[i], self->kind,
                               range, self->budget, self->events, error))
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
      if (band->height >= HV_MIN_BURST_BAND)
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

/* Those that began before the range or end after it. */
static gboolean
add_crossing (Reader *self, GError **error)
{
  const HvMaster *master = self->master;

  for (guint b = 0; b < master->bands->len; b++) {
    const HvBand *band = hv_master_get_band (master, b);

    for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (master, band))
      if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
          !hv_trace_list_crossing_events (self->question->db, master->layout.lanes->locations[i], self->kind,
                                          self->question->range, 2 * self->budget, self->events, error))
        return FALSE;
  }
  return TRUE;
}

/* The messages to rows on the screen from locations that have none there. Only senders keep messages. */
static gboolean
add_incoming (Reader *self, GError **error)
{
  g_autoptr (GArray) sent = g_array_new (FALSE, FALSE, sizeof (HvEvent));
  HvDb *db = self->question->db;
  guint32 n, n_outsiders = 0;

  hv_db_get_locations (db, &n);
  for (HvLocationId id = 0; id < n; id++)
    n_outsiders += !is_on_screen (self->master, id);
  if (self->question->in_haste && n_outsiders > DRAFT_OUTSIDERS) {
    self->master->strip.is_draft = TRUE;
    return TRUE;
  }
  for (HvLocationId id = 0; id < n && self->events->len < 2 * self->budget; id++) {
    if (is_on_screen (self->master, id))
      continue;
    g_array_set_size (sent, 0);
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_trace_list_events (db, id, self->kind, self->question->range, self->budget, sent, error) ||
        !hv_trace_list_crossing_events (db, id, self->kind, self->question->range, self->budget, sent, error))
      return FALSE;
    for (guint i = 0; i < sent->len; i++) {
      const HvEvent *message = &g_array_index (sent, HvEvent, i);

      if (!message->unmatched && is_on_screen (self->master, message->peer))
        g_array_append_vals (self->events, message, 1);
    }
  }
  return TRUE;
}

static gboolean
read_kind (HvMaster *master, HvEventKind kind, GCancellable *cancellable, GError **error)
{
  const HvStripQuestion *question = &master->strip.question;
  g_autoptr (GArray) bursts = g_array_new (FALSE, FALSE, sizeof (HvBandBurst));
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (HvEvent));
  guint budget =
      CLAMP (master->pixels.n * (guint) question->height / PIXELS_PER_EVENT, MIN_BUDGET, MAX_BUDGET);
  Reader self = {master, question, kind, budget, bursts, 0, events, cancellable};

  if (!count_events (&self, error) || !open_bursts (&self, error))
    return FALSE;
  if (self.total <= budget &&
      (!add_crossing (&self, error) || (kind == HV_EVENT_MESSAGE && !add_incoming (&self, error))))
    return FALSE;
  g_array_append_vals (master->events, events->data, events->len);
  return TRUE;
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
