/* One open run and what is selected in it. Views do not know each other: each gets this object, watches its
 * signals and tells it what the user chose. It belongs to the main thread, and none of its functions waits.
 * To read costs, put a reference to its profile into a question (views/common/asker.h).
 *
 * Signals without arguments, for g_signal_connect_object (run, NAME, handler, view, G_CONNECT_SWAPPED):
 *
 *   "scope-changed"          the scope was set; the profile for it is being made
 *   "range-changed"          at once, on every frame of a zoom; "scope-changed" follows after a pause
 *   "cursor-changed"
 *   "grouping-changed"
 *   "metrics-changed"        there is a new database, in which the ids of derived metrics may differ
 *   "profile-changed"        there is a new profile: ask again. It follows every "metrics-changed"
 *   "analysis-ended"         well or not; if well, "metrics-changed" follows
 *   "measure-changed"
 *   "target-changed"
 *   "search-changed"         the text
 *   "search-result-changed"
 *
 * and with some:
 *
 *   "search-step" (gboolean backwards)    the user wants the next or previous match
 *   "show-view" (const char *name)
 *   "message" (const char *text, gboolean is_error)
 *
 * All values are up to date before the first signal is emitted. A view that is not mapped should put off its
 * work until it is. */
#pragma once

#include "db/outline/outline.h"
#include "db/statistics/grouping.h"
#include "db/trace/trace.h"
#include "loader/loader.h"
#include "views/common/state.h"

#define HV_TYPE_RUN (hv_run_get_type ())
G_DECLARE_FINAL_TYPE (HvRun, hv_run, HV, RUN, GObject)

/* Restores derived metrics, filters and the selected metric from `state`. This one reads the database: call
 * it on a worker thread and hand the run over. `path` is what the user opened; `options` outlive the run. */
HvRun *hv_run_new (HvDb *db, const char *path, const HvLoadOptions *options, HvState *state, GError **error);
/* Once, when someone listens: emits a "message" for each saved metric that could not be restored, and starts
 * the analysis of a trace. */
void hv_run_start (HvRun *self);

const char *hv_run_get_path (HvRun *self);
/* Where the user said that source files are. Never NULL, and any thread may read them. */
const HvLoadOptions *hv_run_get_load_options (HvRun *self);
/* It is saved for this run, and back when the run is opened again. */
HvState *hv_run_get_state (HvRun *self);

/* --- The numbers. Both are borrowed until the next "profile-changed", and never NULL. --- */

/* With the user's derived metrics; always the profile's database. */
HvDb *hv_run_get_db (HvRun *self);
HvProfile *hv_run_get_profile (HvRun *self);
/* Whether a new profile is being made. */
gboolean hv_run_is_busy (HvRun *self);

/* A trace is analysed in the background once the run is shown. Whether that is yet to end: */
gboolean hv_run_is_analysing (HvRun *self);
/* As hv_job_get_progress(). */
double hv_run_get_analysis_progress (HvRun *self, const char **phase);
/* NULL unless it has failed. */
const GError *hv_run_get_analysis_error (HvRun *self);

/* Adds a derived metric, or changes the user's metric of that name, and selects it once it is there. `unit`
 * may be NULL. A bad formula is reported as a message; a dialog tries it first with hv_db_derive(). */
void hv_run_add_metric (HvRun *self, const char *name, const char *formula, const char *unit);
/* Metrics that build on it go too, with a message. */
void hv_run_remove_metric (HvRun *self, const char *name);

/* The scope last set, which the profile may not have caught up with. Borrowed until the next change. */
HvScope hv_run_get_scope (HvRun *self);
/* NULL: all. */
void hv_run_set_locations (HvRun *self, HvLocationSet *locations);
/* At the end, or in place of a filter with the same pattern. */
void hv_run_add_filter (HvRun *self, HvFilterAction action, const char *pattern);
void hv_run_remove_filter (HvRun *self, guint index);
void hv_run_set_fold_recursion (HvRun *self, gboolean fold);

/* --- Time. Without a trace, there is no range and no cursor, and setting them does nothing. --- */

const HvTraceInfo *hv_run_get_trace_info (HvRun *self);
/* From the trace's first record to just after its last. */
HvTimeRange hv_run_get_whole_range (HvRun *self);
/* The chosen range, or else the whole one. The scope's is zeros for that. */
HvTimeRange hv_run_get_range (HvRun *self);
gboolean hv_run_has_range (HvRun *self);
/* It is cut to the whole range, and to no less than a nanosecond. Choosing all of that clears it. */
void hv_run_set_range (HvRun *self, HvTimeRange range);
void hv_run_clear_range (HvRun *self);

#define HV_NO_CURSOR ((gint64) -1)

/* The moment that the user points at, or HV_NO_CURSOR. */
gint64 hv_run_get_cursor (HvRun *self);
void hv_run_set_cursor (HvRun *self, gint64 time);

/* --- The groups of functions, for every legend and summary. The rules are saved. --- */

/* Never NULL; borrowed until the next "grouping-changed". */
HvGrouping *hv_run_get_grouping (HvRun *self);
void hv_run_set_group_rules (HvRun *self, const HvGroupRule *rules, guint n_rules);

/* --- The selection --- */

/* Its metric is HV_NONE in a run that has no metric. */
HvMeasure hv_run_get_measure (HvRun *self);
/* `own` is dropped for a metric that has no children. */
void hv_run_set_measure (HvRun *self, HvMeasure measure);

/* NULL when nothing is selected. After "profile-changed" it may stem from an earlier profile, until a tree
 * selects its match; hv_target_dup_instances() carries it over. */
HvTarget *hv_run_get_target (HvRun *self);
/* Who selected it, so that a view can ignore the echo of its own choice. Only for comparing. */
gconstpointer hv_run_get_selector (HvRun *self);
/* `target` may be NULL. `selector` is the calling view. */
void hv_run_select_target (HvRun *self, HvTarget *target, gconstpointer selector);
/* The same, and each tree unfolds and scrolls to its row for the target, now or when it is next shown. */
void hv_run_reveal_target (HvRun *self, HvTarget *target, gconstpointer selector);
/* 0 when the target was only selected; otherwise a number that is new for each request to reveal. */
guint hv_run_get_reveal_request (HvRun *self);

/* Brings the page, tab or pane of that name in app/panes.c into sight, such as "top-down". */
void hv_run_show_view (HvRun *self, const char *name);

/* --- Search. The window has the box; the view that is mapped searches and reports. --- */

/* "" when there is no search. */
const char *hv_run_get_search_text (HvRun *self);
void hv_run_set_search_text (HvRun *self, const char *text);
void hv_run_step_search (HvRun *self, gboolean backwards);
/* `index` counts from 0, and is HV_NONE for a view that marks all matches and stands on none. `n_matches` is
 * HV_NONE while there is no result. */
void hv_run_set_search_result (HvRun *self, guint32 index, guint32 n_matches);
void hv_run_get_search_result (HvRun *self, guint32 *index, guint32 *n_matches);

/* --- Telling the user, in a toast. Text is plain, not markup. --- */

void hv_run_toast (HvRun *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Passes over cancellations. */
void hv_run_report_error (HvRun *self, const GError *error);

/* --- About metrics --- */

/* By its exact name, as saved state has it; HV_NONE when there is none. */
HvMetricId hv_run_lookup_metric (HvRun *self, const char *name);
