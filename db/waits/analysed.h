/* The analysis of a trace is a step of its own, after the import. Until then its metrics are pending: they
 * are listed, but empty. */
#pragma once

#include "base/job.h"
#include "db/db.h"

/* The same database, with the same ids and derived metrics, and with the values of its pending metrics. It
 * blocks while the trace is analysed, unless that was done before; with nothing pending it returns a
 * reference to `self`. Any thread. */
HvDb *hv_db_analyse (HvDb *self, HvJob *job, GError **error);
/* Whether any metric is pending. */
gboolean hv_db_needs_analysis (HvDb *self);
