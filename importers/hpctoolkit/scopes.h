/* HPCToolkit's tree, as either generation stores it, mapped onto contexts.
 *
 * Every frame and loop is a context. A line becomes one only when a cost is booked on it, and all lines of
 * one place under one parent become the same; a line that only makes calls gives its callees their call site.
 */
#pragma once

#include "importers/hpctoolkit/procedures.h"

typedef struct _HvScopes HvScopes;
typedef guint32 HvScopeId;

#define HV_SCOPE_ROOT ((HvScopeId) 0)

HvScopes *hv_scopes_new (HvWriter *writer);
void hv_scopes_free (HvScopes *self);

HvScopeId hv_scopes_add_frame (HvScopes *self, HvScopeId parent, const HvHpcProcedure *procedure,
                               gboolean inlined);
HvScopeId hv_scopes_add_loop (HvScopes *self, HvScopeId parent, HvStringId file, guint32 line);
HvScopeId hv_scopes_add_line (HvScopes *self, HvScopeId parent, HvStringId file, guint32 line);

/* The two below may be called from any thread once the adding has ended. */

/* Where the scope's own cost goes; never the root. */
HvContextId hv_scopes_get_cost_context (HvScopes *self, HvScopeId scope);
/* The frame that a sample in the scope names, or HV_ROOT when it means idle. */
HvContextId hv_scopes_get_frame (const HvScopes *self, HvScopeId scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvScopes, hv_scopes_free)
