/* A whole run at a glance, and why it is slow: plain data that `hpcview analyze` and the Summary page both
 * show. docs/summary.md defines every figure. */
#pragma once

#include "base/units.h"
#include "db/db.h"
#include "db/time-range.h"

#define HV_SUMMARY_MAX_COLUMNS 3

#define HV_UNIT_SHARE "%" /* of a fraction, which hv_format_value() does not know */
#define HV_UNIT_RATE "B/s"

/* Over the cards, rows or findings in a GArray. */
#define HV_SUMMARY_FOR_EACH(type, item, array)                                                               \
  for (const type *item = (const type *) (array)->data;                                                      \
       item != NULL && item < &g_array_index (array, type, (array)->len); item++)

/* What to mark in the timeline: the call of `frame` on `location` that is nearest to `time`. With HV_ROOT,
 * only the row and the time. */
typedef struct {
  gboolean is_set;
  HvLocationId location;
  HvContextId frame;
  gint64 time;
} HvSummarySpot;

/* Where the window shows more. A field that is 0 or NULL selects nothing. */
typedef struct {
  const char *view; /* a name of app/panes.c; NULL when there is no link */
  const char *metric;
  HvContextId context;
  HvFunctionId function;
  const char *ranks; /* like "3,5" */
  HvTimeRange range;
  HvSummarySpot spot;
} HvSummaryLink;

typedef enum {
  HV_TONE_PLAIN,
  HV_TONE_USEFUL,
  HV_TONE_WAITING,
  HV_TONE_OVERHEAD,
} HvTone;

typedef struct {
  const char *key; /* of a figure, in JSON */
  const char *name;
  const char *detail;                    /* may be NULL */
  const char *place;                     /* "FILE:LINE", or NULL */
  const char *unit;                      /* of a figure */
  double values[HV_SUMMARY_MAX_COLUMNS]; /* a figure has one; NaN is not known */
  double share;                          /* the length of its bar, or NaN for none */
  guint depth;                           /* one more for a part of a row above */
  HvTone tone;
  gboolean quiet; /* for programs only, as a count of 0 may be */
  HvSummaryLink link;
} HvSummaryRow;

typedef enum {
  HV_CARD_HEADLINE, /* figures */
  HV_CARD_PARTS,    /* figures, whose shares at depth 0 add up to 1 */
  HV_CARD_FIGURES,
  HV_CARD_LIST, /* things with the same columns, the greatest first */
} HvCardKind;

typedef struct {
  const char *key;
  const char *title;
  const char *unit;
} HvSummaryColumn;

typedef struct {
  const char *key;
  const char *title;
  const char *subtitle; /* may be NULL */
  HvCardKind kind;
  HvSummaryColumn columns[HV_SUMMARY_MAX_COLUMNS]; /* of a list; those that it lacks have no key */
  GArray *rows;                                    /* HvSummaryRow */
} HvSummaryCard;

typedef struct {
  const char *kind; /* such as "delay" or "thread_imbalance" */
  const char *title;
  const char *evidence;
  const char *advice;
  const char *function; /* these three may be NULL */
  const char *ranks;    /* such as "rank 2" */
  const char *place;
  double saving; /* of the elapsed time, at most; in the summary's unit */
  double share;  /* the same, as a share */
  HvSummaryLink link;
  HvSummaryLink moment; /* the worst instance, in the timeline */
} HvFinding;

typedef struct {
  const char *unit;    /* "s", or for a run without times its metric's */
  gboolean judged;     /* FALSE when nothing was looked for: the run measured no time, or this is a glance */
  GArray *cards;       /* HvSummaryCard */
  GArray *findings;    /* HvFinding, the greatest saving first */
  GArray *remarks;     /* const char *: sentences on what the figures lack */
  GStringChunk *texts; /* holds all of the above that is not static */
} HvSummary;

/* Without the analysis of a trace and without findings, and therefore quick. */
HvSummary *hv_summary_glance (HvDb *db, GCancellable *cancellable, GError **error);
/* `db` comes from hv_db_analyse(). */
HvSummary *hv_summary_make (HvDb *db, GCancellable *cancellable, GError **error);

HvSummary *hv_summary_new_empty (void);
void hv_summary_free (HvSummary *self);

/* Whether it has a row for people. */
gboolean hv_summary_card_is_shown (const HvSummaryCard *card);
guint hv_summary_card_count_columns (const HvSummaryCard *card);
/* A row's value in one column, or a figure's in column 0. "" when it is not known. */
HvNumberText hv_summary_format (const HvSummaryCard *card, const HvSummaryRow *row, guint column);
/* The row's detail and its place without the folders; "" when it has neither. */
char *hv_summary_row_describe (const HvSummaryRow *row);
/* What to say in place of findings. */
const char *hv_summary_explain_no_findings (const HvSummary *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSummary, hv_summary_free)
