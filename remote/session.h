/* One run of ssh with a server at its other end, from the greeting until it is lost. Any thread. */
#pragma once

#include "remote/wire-private.h"

typedef struct _HvSession HvSession;

/* Waits for the greeting, however long a login takes. `host` is for messages. */
HvSession *hv_session_new (const char *const *command, const char *host, GCancellable *cancellable,
                           GError **error);
HvSession *hv_session_ref (HvSession *self);
void hv_session_unref (HvSession *self);

/* The first line that login scripts printed before the greeting, or NULL. */
const char *hv_session_get_noise (HvSession *self);
/* For its "closed" signal. */
GDBusConnection *hv_session_get_connection (HvSession *self);

/* Returns the answer. Meanwhile, progress and output go to those of `wire`. The error is G_IO_ERROR_CLOSED
 * when the session is lost, and never otherwise. */
GBytes *hv_session_ask (HvSession *self, const char *procedure, GBytes *question, HvWire *wire,
                        GCancellable *cancellable, GError **error);

/* Why it was lost, in ssh's words where there are any. This waits a moment for ssh to end. */
char *hv_session_dup_cause (HvSession *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSession, hv_session_unref)
