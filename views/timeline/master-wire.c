/* The master timeline's answer on a wire. A band travels as runs of equal columns. In an answer that would be
 * too large, neighbouring columns become one and so do bursts that are close. */
#include "views/timeline/overlay.h"
#include "views/timeline/strip-wire.h"

/* For each step of thinning, bursts are joined over a gap of this many pixels. */
#define BURST_GAP 3

typedef struct {
  guint32 n;
  guint32 *lengths;
  HvContextId *frames;
  HvLocationId *owners;
} Runs;

/* Of columns `first` to `end` - 1: one that the search found, or else the first that is not idle. */
static guint
choose_column (const HvBand *band, const HvContextId *found, guint first, guint end)
{
  guint best = first;

  for (guint x = first; x < end; x++) {
    if (found != NULL && found[band->frames[x]] != HV_ROOT)
      return x;
    best = band->frames[best] == HV_ROOT ? x : best;
  }
  return best;
}

static void
list_runs (const HvMaster *self, const HvBand *band, guint thinning, Runs *runs)
{
  const HvContextId *found = hv_coloring_get_found (self->strip.question.coloring);

  runs->n = 0;
  for (guint first = 0, end; first < self->pixels.n; first = end) {
    end = MIN (first + thinning, self->pixels.n);

    guint x = choose_column (band, found, first, end);
    HvLocationId owner = band->owners != NULL ? band->owners[x] : 0;
    if (runs->n == 0 || runs->frames[runs->n - 1] != band->frames[x] || runs->owners[runs->n - 1] != owner) {
      runs->lengths[runs->n] = 0;
      runs->frames[runs->n] = band->frames[x];
      runs->owners[runs->n++] = owner;
    }
    runs->lengths[runs->n - 1] += end - first;
  }
}

static void
fill_band (HvBand *band, guint n_columns, const Runs *runs, gboolean has_owners)
{
  band->frames = g_new0 (HvContextId, n_columns);
  band->owners = has_owners ? g_new0 (HvLocationId, n_columns) : NULL;
  for (guint i = 0, x = 0; i < runs->n; i++)
    for (guint end = MIN (x + runs->lengths[i], n_columns); x < end; x++) {
      band->frames[x] = runs->frames[i];
      if (has_owners)
        band->owners[x] = runs->owners[i];
    }
}

static void
wire_band (HvWire *wire, const HvMaster *self, HvBand *band, guint thinning, Runs *runs)
{
  gboolean has_owners = band->owners != NULL;
  guint32 n_contexts = hv_wire_count_ids (wire, HV_ID_DB_CONTEXT);

  if (!hv_wire_is_reading (wire))
    list_runs (self, band, thinning, runs);
  hv_wire_boolean (wire, &has_owners);
  hv_wire_below (wire, &runs->n, self->pixels.n + 1);
  for (guint32 i = 0; i < runs->n; i++)
    hv_wire_below (wire, &runs->lengths[i], self->pixels.n + 1);
  for (guint32 i = 0; i < runs->n; i++)
    hv_wire_below (wire, &runs->frames[i], n_contexts);
  if (has_owners)
    hv_wire_steps (wire, runs->owners, runs->n, hv_wire_count_ids (wire, HV_ID_LOCATION));
  if (hv_wire_has_read (wire))
    fill_band (band, self->pixels.n, runs, has_owners);
}

static GArray *
dup_joined_bursts (const HvMaster *self, guint thinning)
{
  GArray *joined = g_array_new (FALSE, FALSE, sizeof (HvBandBurst));
  double gap = (double) (self->pixels.to - self->pixels.from) / self->pixels.n * BURST_GAP * thinning;
  HvBandBurst *last = NULL;

  for (guint i = 0; i < self->bursts->len; i++) {
    const HvBandBurst *burst = &g_array_index (self->bursts, HvBandBurst, i);

    if (thinning > 1 && last != NULL && last->kind == burst->kind && last->band == burst->band &&
        (double) (burst->burst.first - last->burst.last) < gap)
      hv_burst_add (&last->burst, &burst->burst);
    else
      last = &g_array_index (g_array_append_vals (joined, burst, 1), HvBandBurst, joined->len - 1);
  }
  return joined;
}

static void
wire_band_burst (HvWire *wire, gpointer data)
{
  HvBandBurst *burst = data;

  hv_wire_below (wire, &burst->kind, HV_N_EVENT_KINDS);
  hv_wire_uint (wire, &burst->band);
  hv_wire_burst (wire, &burst->burst);
}

void
hv_master_wire (HvStrip *strip, HvWire *wire)
{
  HvMaster *self = (HvMaster *) strip;
  gboolean reads = hv_wire_is_reading (wire);
  guint thinning = hv_wire_thinning (wire, HV_MASTER_BUDGET);

  if (reads)
    hv_master_prepare (self);

  gsize n = self->pixels.n;
  g_autofree guint32 *room = g_new0 (guint32, 3 * n);
  Runs runs = {0, room, room + n, room + 2 * n};
  for (guint i = 0; i < self->bands->len; i++)
    wire_band (wire, self, &g_array_index (self->bands, HvBand, i), thinning, &runs);
  hv_overlay_wire (self, wire, thinning);
  hv_wire_boolean (wire, &self->hides_messages);
  hv_wire_array (wire, &self->events, sizeof (HvEvent), hv_wire_event);

  g_autoptr (GArray) joined = reads ? NULL : dup_joined_bursts (self, thinning);
  hv_wire_array (wire, reads ? &self->bursts : &joined, sizeof (HvBandBurst), wire_band_burst);
  for (guint i = 0; i < self->bursts->len; i++)
    hv_wire_require (wire, g_array_index (self->bursts, HvBandBurst, i).band < self->bands->len);
}
