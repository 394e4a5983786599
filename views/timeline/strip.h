/* A strip is one display along the time axis: the master timeline, or one of those that stack under it. It
 * knows no GTK. A worker thread answers a question with a strip and draws it; the page adds the ruler, the
 * gestures, the cursor, a title bar with the strip's options, scrolling and export. A new one is a line in
 * strips.c, which also makes it a view of `hpcview render`.
 *
 *   | labels: label_width | the plot, where x stands for time | HV_STRIP_MARGIN |
 *
 * Each kind of strip is a struct that starts with an HvStrip. */
#pragma once

#include "remote/wire.h"
#include "views/chart/canvas.h"
#include "views/chart/coloring.h"
#include "views/chart/pick.h"

#define HV_STRIP_MARGIN 14
#define HV_STRIP_MAX_OPTIONS 4

typedef struct _HvLanes HvLanes;

typedef enum {
  HV_ARROWS_PLAIN,
  HV_ARROWS_BY_SIZE,
  HV_ARROWS_BY_TAG,
} HvArrowColors;

/* What only the master timeline is asked. */
typedef struct {
  HvLanes *lanes;
  double row_height; /* 0: all rows fit */
  guint hidden;      /* a bit for each HvEventKind that is left out */
  HvArrowColors arrow_colors;
  guint32 waits; /* a bit for each HvWait that is laid over the calls */
  gboolean critical_path;
} HvMasterOptions;

typedef struct {
  HvDb *db;
  HvTraceInfo trace;
  HvTimeRange range;        /* spelled out, and not empty */
  HvLocationSet *locations; /* the chosen ones; never NULL */
  HvLocationId selected;    /* one of them; HV_NONE when there are none */
  HvColoring *coloring;
  const HvTheme *theme;
  int width, height;
  int label_width;
  double top;                          /* how far it is scrolled */
  guint choices[HV_STRIP_MAX_OPTIONS]; /* for each option, an index of its choices */
  gboolean in_haste;                   /* a draft will do */
  HvMasterOptions master;
} HvStripQuestion;

/* Takes references to all that it points to. */
HvStripQuestion hv_strip_question_copy (const HvStripQuestion *self);
void hv_strip_question_clear (HvStripQuestion *self);

/* At least a pixel wide. */
HvRect hv_strip_question_get_plot (const HvStripQuestion *self);
/* One for each column of the plot. */
HvPixels hv_strip_question_get_pixels (const HvStripQuestion *self);
double hv_strip_question_time_to_x (const HvStripQuestion *self, gint64 time);
/* Beyond the plot, it is the first or last nanosecond of the range. */
gint64 hv_strip_question_x_to_time (const HvStripQuestion *self, double x);

typedef struct _HvStrip HvStrip;

/* A drop-down list in the strip's title bar, which is remembered, and an option of `hpcview render`. */
typedef struct {
  const char *name; /* on the command line, without the dashes; NULL ends the options */
  const char *title;
  const char *help;
  /* The first is the default. The command line takes them in any case, with dashes for spaces. */
  GStrv (*dup_choices) (HvDb *db);
  gboolean lists_names; /* the choices come from the run, so the window sorts them */
} HvStripOption;

typedef struct {
  const char *name; /* for --view, saved state and exported files */
  const char *title;
  int height;           /* until the user drags it */
  gboolean shown_first; /* until the user hides it */
  gboolean has_legend;  /* it has the colours of the groups, which a picture of it then explains */
  /* May be NULL. A strip with no data is not offered. */
  gboolean (*has_data) (HvDb *db, const HvTraceInfo *trace);
  HvStripOption options[HV_STRIP_MAX_OPTIONS];

  gsize size;
  /* Fills a strip that has only its question. An error's message is shown in the strip's place. */
  gboolean (*answer) (HvStrip *self, GCancellable *cancellable, GError **error);
  /* For a remote run: carries what `answer` has filled in, but for `is_draft` and the summary. */
  void (*wire) (HvStrip *self, HvWire *wire);
  /* The background is painted already. */
  void (*draw) (const HvStrip *self, HvCanvas *canvas);
  /* These two run on the main thread, so they must not read the file. The text is for a tooltip: a name, and
   * then lines of facts. `pick` may be NULL. */
  void (*describe) (const HvStrip *self, double x, double y, GString *text);
  void (*pick) (const HvStrip *self, double x, double y, HvPick *pick);
  /* Also after a failed answer. */
  void (*clear) (HvStrip *self);
} HvStripKind;

/* Once answered it does not change, and any thread may use it. */
struct _HvStrip {
  const HvStripKind *kind;
  HvStripQuestion question;
  double extent;     /* the height of all that can be scrolled through it; 0 when nothing scrolls */
  gboolean is_draft; /* asked in haste, it left something out; it is asked again when the user pauses */
  GString *summary;  /* the strip in words, for those who cannot see it */
};

/* Those under the master timeline, from the top; ends with NULL. */
extern const HvStripKind *const hv_strip_kinds[];

/* Of a local run; views call hv_fetch_strip(). */
HvStrip *hv_strip_new (const HvStripKind *kind, const HvStripQuestion *question, GCancellable *cancellable,
                       GError **error);
HvStrip *hv_strip_new_unanswered (const HvStripKind *kind, const HvStripQuestion *question);
void hv_strip_unref (HvStrip *self);
HvPick hv_strip_pick (const HvStrip *self, double x, double y);

/* Like "Rank 3", or "Rank 3, thread 1" when its process has other locations. */
char *hv_strip_dup_location_name (HvDb *db, HvLocationId location);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStrip, hv_strip_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvStripQuestion, hv_strip_question_clear)
