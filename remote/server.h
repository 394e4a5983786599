/* Answers one client's questions about one run. It writes nothing but the cache of imports, and takes no path
 * from the client. */
#pragma once

#include "remote/procedure.h"
#include "remote/shelf.h"

/* Greets the client, and serves until it leaves or this is cancelled. `procedures` ends with NULL. */
gboolean hv_serve (GIOStream *stream, const HvServerSetup *setup, const HvProcedure *const *procedures,
                   GCancellable *cancellable, GError **error);
