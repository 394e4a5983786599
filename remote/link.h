/* The way to a remote run. It outlasts a lost connection: questions then wait, and go on after a
 * reconnection, so views keep what they show. Any thread, unless a function says otherwise.
 *
 * The signal "changed" is emitted on the main thread when the state has changed. */
#pragma once

#include "remote/address.h"

#define HV_TYPE_LINK (hv_link_get_type ())
G_DECLARE_FINAL_TYPE (HvLink, hv_link, HV, LINK, GObject)

typedef enum {
  HV_LINK_UP,
  HV_LINK_LOST,
  HV_LINK_RECONNECTING,
} HvLinkState;

/* As hv_load(), for an address. The database has only definitions, and keeps its link alive. */
HvDb *hv_load_remote (const char *address, const HvRemoteOptions *options, HvJob *job, GStrv *others,
                      GError **error);
/* Borrowed; NULL for a local database. */
HvLink *hv_link_get_for_db (HvDb *db);

const char *hv_link_get_host (HvLink *self);
/* NULL, or a sentence about what login scripts printed into the stream. */
const char *hv_link_get_warning (HvLink *self);
/* `problem` may be NULL, and otherwise gets the cause of a loss, to free, or NULL while the link is up. */
HvLinkState hv_link_get_state (HvLink *self, char **problem);

/* Whether someone offers the user to reconnect. Until then, questions to a lost link fail. */
void hv_link_set_attended (HvLink *self, gboolean attended);
/* Waits for the login. The cause of a failure becomes the link's problem. */
gboolean hv_link_reconnect (HvLink *self, GCancellable *cancellable);

/* The calls so far, and the bytes of their questions and answers. */
typedef struct {
  guint64 n_calls, sent, received;
} HvLinkTraffic;

HvLinkTraffic hv_link_get_traffic (HvLink *self);
