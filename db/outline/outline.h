/* One of the three trees as a list of rows, with what is unfolded, sorted and zoomed. A display keeps no rows
 * but the page it shows. Children are worked out when they are first needed.
 *
 * An outline belongs to one thread at a time. A call that is cancelled or fails leaves it usable. */
#pragma once

#include "db/profile/profile.h"

typedef enum {
  HV_VIEW_TOP_DOWN,
  HV_VIEW_BOTTOM_UP,
  HV_VIEW_FLAT,
} HvTreeView;

/* Over the locations in scope, those with a zero included. Those with no value are left out: a zero in a MIN
 * or MAX metric, or a formula that is not defined there. */
typedef enum {
  HV_STATISTIC_TOTAL,
  HV_STATISTIC_MIN,
  HV_STATISTIC_MEAN,
  HV_STATISTIC_MAX,
  HV_STATISTIC_STDDEV,
  HV_STATISTIC_IMBALANCE, /* (max - mean) / max, a fraction */
} HvStatistic;

typedef struct {
  HvMeasure measure;
  HvStatistic statistic;
} HvColumn;

typedef enum {
  HV_ROW_ROOT, /* the first six are those of HvContextKind */
  HV_ROW_FUNCTION,
  HV_ROW_INLINED,
  HV_ROW_LOOP,
  HV_ROW_LINE,
  HV_ROW_OTHER,
  HV_ROW_MODULE,
  HV_ROW_FILE,
} HvRowKind;

const char *hv_row_kind_name (HvRowKind kind);

/* Stays the same for as long as the outline lives. Every view has the whole run as its row 0; in the top-down
 * view a row's id is its context's. */
typedef guint32 HvRowId;

typedef struct {
  HvRowId id;
  HvRowId parent; /* HV_NONE at the top */
  guint32 depth;  /* as displayed, after zooming and flattening */
  HvRowKind kind;
  gboolean expandable;
  gboolean expanded;
  gboolean hot;          /* on the latest hot path */
  const char *name;      /* whole */
  const char *label;     /* parameters, or "" */
  HvFunctionId function; /* its own or the one around it; HV_NONE for the root, a module or a file */
  HvGroup group;
  HvStringId module;
  HvStringId file; /* of the function's definition, the loop or the line */
  guint32 line;
  HvStringId call_file; /* top-down: where it is called; bottom-up: where it calls the row above */
  guint32 call_line;
} HvRow;

/* Some consecutive rows with their values. It owns all that it points to. */
typedef struct {
  guint32 first;
  guint32 n_rows;
  HvRow *rows;
  guint n_columns;
  double *values; /* n_rows x n_columns; NaN where there is none */
  double *totals; /* what 100% is for each column; NaN when it has no percentages */
} HvPage;

void hv_page_free (HvPage *self);

/* Names what a row stands for, in plain values that mean the same to every outline and chart of one profile:
 * what views share as their selection. It never changes. */
typedef struct _HvTarget HvTarget;

HvTarget *hv_target_new_context (HvProfile *profile, HvContextId context);
HvTarget *hv_target_new_function (HvProfile *profile, HvFunctionId function);
HvTarget *hv_target_ref (HvTarget *self);
void hv_target_unref (HvTarget *self);
/* Its kind, name and places; the fields about an outline's state mean nothing here. */
const HvRow *hv_target_get_row (const HvTarget *self);
gboolean hv_target_equal (const HvTarget *a, const HvTarget *b);
/* Its contexts, for hv_profile_read_distribution(). One block: g_free() it. A target from another profile of
 * the same file is carried over as far as its filters allow. */
HvInstances *hv_target_dup_instances (const HvTarget *self, HvProfile *profile);

typedef struct _HvOutline HvOutline;

/* Starts with row 0 unfolded and no order but that of the run. */
HvOutline *hv_outline_new (HvProfile *profile, HvTreeView view);
void hv_outline_free (HvOutline *self);

/* Rows in sight: those whose ancestors are all unfolded. A position counts those. */
guint32 hv_outline_get_n_rows (HvOutline *self);
/* HV_NONE when the row is not in sight. */
guint32 hv_outline_get_position (HvOutline *self, HvRowId row);
HvPage *hv_outline_read_page (HvOutline *self, guint32 first, guint32 n_rows, const HvColumn *columns,
                              guint n_columns, GCancellable *cancellable, GError **error);
HvTarget *hv_outline_dup_target (HvOutline *self, HvRowId row);

/* `column` NULL sorts by short name, then loops and lines by place. Ties keep the order of the run, and rows
 * with no value come last. */
gboolean hv_outline_sort (HvOutline *self, const HvColumn *column, gboolean descending,
                          GCancellable *cancellable, GError **error);
/* Sorting all functions by a statistic reads every location's values. This does that ahead of time, on any
 * thread, for all outlines of the profile. */
gboolean hv_outline_prepare_statistics (HvProfile *profile, const HvColumn *columns, guint n_columns,
                                        GCancellable *cancellable, GError **error);
/* Unfolds `levels` levels from the row down; G_MAXUINT for all. The bottom-up tree can be vast, so one call
 * makes at most some two million rows of it. */
gboolean hv_outline_expand (HvOutline *self, HvRowId row, guint levels, GCancellable *cancellable,
                            GError **error);
/* Whether a row of a page is to be unfolded. */
typedef gboolean (*HvRowFunc) (const HvPage *page, gsize row, gconstpointer data);
/* Unfolds the top row, and below it each row that `func` chooses by its values in `columns`. */
gboolean hv_outline_expand_chosen (HvOutline *self, const HvColumn *columns, guint n_columns, HvRowFunc func,
                                   gconstpointer data, GCancellable *cancellable, GError **error);
void hv_outline_collapse (HvOutline *self, HvRowId row);
/* From `row`, unfolds the costliest child for as long as it has `threshold` (0.5 by custom) of its parent's
 * inclusive cost; the bottom-up view follows an exclusive measure too. `last` is where it stops. */
gboolean hv_outline_open_hot_path (HvOutline *self, HvRowId row, HvMeasure measure, double threshold,
                                   HvRowId *last, GCancellable *cancellable, GError **error);

/* Shows only the row's subtree; zooms nest. */
gboolean hv_outline_zoom_in (HvOutline *self, HvRowId row, GCancellable *cancellable, GError **error);
void hv_outline_zoom_out (HvOutline *self);
guint hv_outline_get_zoom_depth (HvOutline *self);

/* Flat view: leaves out this many levels below the top row, so that 1 lists files and 2 functions. A row with
 * no children stays, and `levels` is cut to the most that changes anything. Each zoom has its own. */
gboolean hv_outline_set_flattening (HvOutline *self, guint levels, GCancellable *cancellable, GError **error);
guint hv_outline_get_flattening (HvOutline *self);

typedef struct {
  HvRowId row;   /* HV_NONE when nothing matches */
  guint32 index; /* of this match among all, from 0 */
  guint32 n_matches;
} HvMatch;

/* The next row after `from` (HV_NONE: the first), in the order of display and wrapping around, whose name
 * holds `text`, ignoring case; folded rows count, but in the bottom-up view only those made so far. It is
 * brought into sight. */
gboolean hv_outline_find (HvOutline *self, const char *text, HvRowId from, gboolean backwards, HvMatch *match,
                          GCancellable *cancellable, GError **error);
/* Brings into sight the row that fits `target` best: the same thing if this view has it, otherwise the
 * costliest row of its line or function. `row` is HV_NONE when there is none. It zooms out and unflattens as
 * far as that takes. */
gboolean hv_outline_reveal (HvOutline *self, const HvTarget *target, HvMeasure measure, HvRowId *row,
                            GCancellable *cancellable, GError **error);

/* Gets rows in the order of display, a page at a time. */
typedef gboolean (*HvPageFunc) (const HvPage *page, gpointer data, GError **error);

/* Every row down to `max_depth` (G_MAXUINT: all), folded or not, in bounded memory. It follows the zoom and
 * the flattening. Bottom-up rows are not kept: their ids here count them from 0, and mean nothing to the
 * other functions. */
gboolean hv_outline_walk (HvOutline *self, guint max_depth, const HvColumn *columns, guint n_columns,
                          HvPageFunc func, gpointer data, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvPage, hv_page_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTarget, hv_target_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvOutline, hv_outline_free)
