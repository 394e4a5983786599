/* The ssh process: starting it, waiting for the server's greeting, and saying what went wrong. */
#pragma once

#include <gio/gio.h>

typedef struct _HvSsh HvSsh;

HvSsh *hv_ssh_start (const char *const *command, const char *host, GCancellable *cancellable, GError **error);
/* Ends it, and does not wait. */
void hv_ssh_free (HvSsh *self);

/* Its standard input and output, after the greeting. */
GIOStream *hv_ssh_get_stream (HvSsh *self);
/* The first line that came before the greeting, or NULL. */
const char *hv_ssh_get_noise (HvSsh *self);
/* After the stream has ended or failed: waits a moment for ssh to end too, and says why. */
char *hv_ssh_dup_cause (HvSsh *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSsh, hv_ssh_free)
