/* A summary's parts as widgets. They point into the summary, which must outlive them. */
#pragma once

#include "analysis/summary/summary.h"
#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_summary_card_new (HvRun *run, const HvSummaryCard *card);
GtkWidget *hv_findings_card_new (HvRun *run, const HvSummary *summary);
/* In place of the findings. With `error` NULL, they are being worked out, and `progress`, which may be NULL,
 * shows how far that is. */
GtkWidget *hv_pending_card_new (const GError *error, GtkWidget *progress);
GtkWidget *hv_remarks_card_new (const HvSummary *summary);
