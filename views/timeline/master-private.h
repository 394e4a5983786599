/* master.c reads the calls and master-events.c the events; master-draw.c and master-labels.c draw them. */
#pragma once

#include "views/timeline/key.h"
#include "views/timeline/master.h"

/* What is drawn as one row: a lane, or all the lanes that share a line of pixels. */
typedef struct {
  int y, height;
  guint32 first_lane;
  guint32 first, end;   /* among the lanes' locations */
  HvContextId *frames;  /* for each column; HV_ROOT when idle */
  HvLocationId *owners; /* whose each frame is; NULL when there is one location */
  guint8 *overlay;      /* for each column, as overlay.c codes it; NULL when there is none */
} HvBand;

typedef struct {
  HvEventKind kind;
  guint band;
  HvBurst burst;
} HvBandBurst;

typedef struct {
  HvStrip strip;
  HvMasterLayout layout;
  HvPixels pixels;
  GArray *bands;           /* HvBand, from the top */
  GArray *events;          /* HvEvent: those that are drawn one by one */
  GArray *bursts;          /* HvBandBurst: the rest */
  gboolean hides_messages; /* they are too many for arrows, and the rows too thin for bursts */
} HvMaster;

/* Below this height, a band has no room for bursts. */
#define HV_MIN_BURST_BAND 6

static inline const HvBand *
hv_master_get_band (const HvMaster *self, guint index)
{
  return &g_array_index (self->bands, HvBand, index);
}

/* Above this a band is covered by the pinned ones. */
static inline int
hv_master_get_ceiling (const HvMaster *self, const HvBand *band)
{
  return band->first_lane < self->layout.lanes->n_pinned ? 0 : (int) self->layout.body_top;
}

/* Lays it out, and makes its bands without their frames. */
void hv_master_prepare (HvMaster *self);
void hv_master_wire (HvStrip *strip, HvWire *wire);

/* In haste, only every so many of a band's locations are read. */
guint32 hv_master_get_stride (const HvMaster *self, const HvBand *band);
gboolean hv_master_read_events (HvMaster *self, GCancellable *cancellable, GError **error);

/* The part of a band that is filled. */
HvRect hv_master_get_band_rect (const HvMaster *self, const HvBand *band);
HvRect hv_master_get_burst_rect (const HvMaster *self, const HvBandBurst *burst);
/* From the event's beginning to its end, cut to a little more than the plot. FALSE when nothing is left. */
gboolean hv_master_get_segment (const HvMaster *self, const HvEvent *event, HvSegment *segment);

void hv_master_draw (const HvStrip *strip, HvCanvas *canvas);
/* The names inside wide slices, and those of the rows. */
void hv_master_draw_names (const HvMaster *self, HvCanvas *canvas);
void hv_master_draw_labels (const HvMaster *self, HvCanvas *canvas);
