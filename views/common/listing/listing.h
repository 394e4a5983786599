/* A listing is a statistic shown as rows: a name, perhaps a bar, and columns of figures. It knows no GTK. It
 * is read once, on a worker thread, and then laid out as a chart for any size and scrolling position, which
 * costs only the rows in sight. Once read it does not change, and any thread may use it.
 *
 * Each kind of listing is a struct that starts with an HvListing. */
#pragma once

#include "db/profile/profile.h"
#include "db/statistics/messages.h"
#include "db/trace/trace.h"
#include "views/chart/chart.h"
#include "views/chart/coloring.h"

#define HV_LISTING_MAX_OPTIONS 2
#define HV_LISTING_MAX_COLUMNS 6

typedef struct {
  HvProfile *profile;   /* which has the range and the locations */
  HvColoring *coloring; /* for kinds that are `colored` */
  HvMetricId metric;    /* HV_NONE: time */
  gint64 cursor;        /* negative when there is none */
  guint choices[HV_LISTING_MAX_OPTIONS];

  /* Of messages. */
  HvFlowFigure figure;
  HvLocationSet *senders, *receivers; /* NULL: the profile's senders, and any receiver */
  char *pair;                         /* those two in words, or NULL */
} HvListingQuestion;

/* Takes references to all that it points to. */
HvListingQuestion hv_listing_question_copy (const HvListingQuestion *self);
void hv_listing_question_clear (HvListingQuestion *self);

/* What is selected elsewhere; either may be HV_NONE. */
typedef struct {
  HvFunctionId function;
  HvLocationId location;
} HvListingMarks;

#define HV_NO_MARKS ((HvListingMarks){HV_NONE, HV_NONE})

typedef struct {
  double share; /* of the longest bar */
  HvColor color;
  const char *name; /* borrowed, and written inside where it fits; may be NULL */
} HvListingPart;

/* It comes as zeros, but for `bar`. */
typedef struct {
  char *name;
  char *cells[HV_LISTING_MAX_COLUMNS];
  GArray *bar; /* HvListingPart */
  gboolean has_swatch;
  HvColor swatch;
  guint indent;
  gboolean starts_branch;
  gboolean is_selected;
  gboolean is_notable; /* its cells stand out */
  gboolean is_minor;   /* its cells recede */
} HvListingRow;

/* What a row stands for. It comes as HV_NONE and NULL. */
typedef struct {
  HvFunctionId function;
  HvContextId context;      /* of the database's tree */
  HvLocationSet *locations; /* the caller unrefs them */
  const HvMessageEntry *message;
} HvListingSubject;

typedef struct {
  const char *name; /* for saved state; NULL ends the options */
  const char *title;
  const char *const *choices; /* the first is the default */
} HvListingOption;

typedef struct _HvListing HvListing;

typedef struct {
  const char *name; /* for saved state and exported files */
  const char *title;
  gboolean colored;
  gboolean at_cursor;
  HvListingOption options[HV_LISTING_MAX_OPTIONS];

  gsize size;
  /* Fills a listing that has only its question. An error's message is shown in the listing's place. */
  gboolean (*read) (HvListing *self, GCancellable *cancellable, GError **error);
  /* These three must not read the file. The text is for a tooltip; `get_subject` may be NULL. */
  void (*fill_row) (const HvListing *self, guint index, const HvTheme *theme, HvListingMarks marks,
                    HvListingRow *row);
  void (*describe) (const HvListing *self, guint index, GString *text);
  void (*get_subject) (const HvListing *self, guint index, HvListingSubject *subject);
  /* Also after a failed read. */
  void (*clear) (HvListing *self);
} HvListingKind;

typedef struct {
  const char *title; /* static */
  double width;
  gboolean is_text; /* and so not aligned to the right */
} HvListingColumn;

struct _HvListing {
  const HvListingKind *kind;
  HvListingQuestion question;
  HvDb *db; /* the profile's */

  GString *heading, *subheading;
  guint n_rows;
  const char *name_title;
  double name_width; /* what the names would like */
  gboolean has_bars;
  guint n_columns; /* the last are left out where there is no room */
  HvListingColumn columns[HV_LISTING_MAX_COLUMNS];
};

HvListing *hv_listing_new (const HvListingKind *kind, const HvListingQuestion *question,
                           GCancellable *cancellable, GError **error);
HvListing *hv_listing_ref (HvListing *self);
void hv_listing_unref (HvListing *self);
HvListingSubject hv_listing_get_subject (const HvListing *self, guint index);

/* For the kinds. */
void hv_listing_add_column (HvListing *self, const char *title, double width);
/* Widens `name_width` for a name, judging without a font. */
void hv_listing_fit_name (HvListing *self, const char *name);
void hv_listing_row_add_part (HvListingRow *self, double share, HvColor color, const char *name);
/* "1 message", "12 messages". */
void hv_append_count (GString *text, gint64 count, const char *noun);
/* An error that says how to get one, when the run has no trace. */
gboolean hv_require_trace (HvDb *db, HvTraceInfo *trace, GError **error);

/* An item's key is its row. */
HvChart *hv_listing_chart_new (HvListing *listing, HvListingMarks marks, HvViewport viewport);
HvListing *hv_listing_chart_get_listing (const HvChart *chart);
/* The height at which a chart of that width shows all rows. */
double hv_listing_get_full_height (const HvListing *self, double width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvListing, hv_listing_unref)
