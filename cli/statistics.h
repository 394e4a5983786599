/* The views of `report` that are no trees of costs: summaries of functions, processes and messages, and the
 * call stacks at a moment. */
#pragma once

#include "cli/report-rows.h"
#include "cli/view-options.h"
#include "db/statistics/grouping.h"
#include "db/statistics/parties.h"
#include "db/time-range.h"

/* The values of --view after those of HvTreeView. */
#define HV_STATISTICS_VIEWS "functions|processes|matrix|messages|stacks"
#define HV_FIRST_STATISTICS_VIEW (HV_VIEW_FLAT + 1)
#define HV_UNSET G_MAXUINT

/* The values of --by. The last three are in the order of HvMessageKey. */
typedef enum {
  HV_KEY_FUNCTION,
  HV_KEY_GROUP,
  HV_KEY_SIZE,
  HV_KEY_TAG,
  HV_KEY_COMMUNICATOR,
} HvReportKey;

typedef struct {
  /* Options; HV_UNSET, or -1, when they are not given. */
  guint by;
  guint per; /* HvPartyLevel */
  guint list;
  guint limit;
  gint64 at;
  GStrv groups;

  /* For printing. */
  HvProfile *profile;
  HvDb *db;
  const char *metric_name;
  HvFormat format;
  HvOutput *output;
  GCancellable *cancellable;
} HvStatistics;

/* Adds its options to the parser. */
HvStatistics *hv_statistics_new (HvParser *parser);
void hv_statistics_free (HvStatistics *self);
/* Refuses options that the view does not take. */
gboolean hv_statistics_check (const HvStatistics *self, const HvViewOptions *view, GError **error);
gboolean hv_statistics_print (HvStatistics *self, const HvViewOptions *view, GError **error);

/* For the views. These two print only in a table; the heading goes on with the locations and the range. */
void hv_statistics_print_heading (const HvStatistics *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void hv_statistics_print_left_out (const HvStatistics *self, guint64 n_shown, guint64 n_all);
/* The most rows to print. */
guint hv_statistics_get_limit (const HvStatistics *self);

gboolean hv_report_functions (const HvStatistics *self, GError **error);
gboolean hv_report_processes (const HvStatistics *self, GError **error);
gboolean hv_report_matrix (const HvStatistics *self, GError **error);
gboolean hv_report_messages (const HvStatistics *self, GError **error);
gboolean hv_report_stacks (const HvStatistics *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStatistics, hv_statistics_free)
