/* The threads of an XML database, and their values and traces in the side files. */
#pragma once

#include "importers/hpctoolkit/scopes.h"
#include "importers/hpctoolkit/xml/columns.h"

typedef struct _HvPerThread HvPerThread;

/* Finds the side files in `folder`, and adds a location for each thread that has one or has columns of its
 * own, whose series get that location. `trace_glob` is NULL when no trace is declared. */
HvPerThread *hv_per_thread_new (HvWriter *writer, const char *folder, HvXmlColumns *columns,
                                const char *trace_glob, GError **error);
void hv_per_thread_free (HvPerThread *self);

/* `statements` maps the `i` of each statement to its HvScopeId. */
gboolean hv_per_thread_add_values (HvPerThread *self, HvScopes *scopes, const HvIdMap *statements,
                                   GError **error);
/* `trace_ids` maps each `it` to its HvScopeId. */
gboolean hv_per_thread_add_traces (HvPerThread *self, const HvScopes *scopes, const HvIdMap *trace_ids,
                                   guint64 ticks_per_second, GError **error);
