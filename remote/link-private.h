/* What the rest of remote/ may use of a link. */
#pragma once

#include "remote/link.h"
#include "remote/procedure.h"

gboolean hv_link_call (HvLink *self, const HvProcedure *procedure, gpointer call, GCancellable *cancellable,
                       GError **error);
