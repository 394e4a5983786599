/* An excerpt of one of the three trees as a table for people. */
#pragma once

#include "cli/excerpt.h"
#include "cli/view-options.h"

gboolean hv_print_report_table (HvDb *db, const HvViewOptions *view, HvOutline *outline,
                                const HvExcerpt *excerpt, HvOutput *output, GCancellable *cancellable,
                                GError **error);
