/* What the rest of remote/ may use of a link. */
#pragma once

#include "remote/link.h"
#include "remote/procedure.h"

/* What hv_db_get_remote() gives. */
typedef struct {
  HvLink *link;
  char *digest; /* the server knows the database by it */
} HvRemoteFile;

HvDb *hv_link_open_skeleton (HvLink *self, GBytes *skeleton, const char *digest, GError **error);

gboolean hv_link_call (HvLink *self, const HvProcedure *procedure, gpointer call, GCancellable *cancellable,
                       GError **error);
