/* Exports of a run that may be remote. The file is on this computer, as hv_output_new_export() makes it. */
#pragma once

#include "exporters/export.h"
#include "remote/procedures.h"

/* hv_export() */
gboolean hv_fetch_export (HvProfile *profile, const HvExportSpec *spec, const char *path, GPtrArray *warnings,
                          GCancellable *cancellable, GError **error);
/* hv_export_query(), as CSV */
gboolean hv_fetch_query_export (HvDb *db, const char *sql, const char *path, GCancellable *cancellable,
                                GError **error);
