/* A wire as the link and the server drive it. One serves a whole call: first the question, then the answer.
 */
#pragma once

#include "base/cursor.h"
#include "db/profile/profile.h"
#include "loader/loader.h"
#include "loader/output.h"
#include "remote/shelf.h"
#include "remote/wire.h"

struct _HvWire {
  GByteArray *out; /* NULL while reading */
  GBytes *message;
  HvCursor in;
  gsize allowance; /* the memory that reading may still take */
  GError *error;   /* a better one than "malformed" */
  guint thinning;
  gsize budget; /* 0: none */
  GArray *kept;

  /* What the question has named so far. Ids are checked against these. */
  HvDb *db;
  HvProfile *profile;
  HvJob *job;
  HvOutput *output;

  /* The server's side; `shelf` is NULL on the other. */
  HvShelf *shelf;
  GBytes *db_key; /* how the question named `db` */
  GCancellable *cancellable;
  void (*watch_job) (HvJob *job, gpointer data);
  HvOutputFunc send_output;
  gpointer server_data;
};

void hv_wire_clear (HvWire *self);

/* Returns the compressed message. */
GBytes *hv_wire_write (HvWire *self, HvWireFunc func, gpointer call, GError **error);
/* `func` may be NULL in both, for an empty message. */
gboolean hv_wire_read (HvWire *self, GBytes *packed, HvWireFunc func, gpointer call, GError **error);

/* Refuses the message for this reason. Takes `error`. */
void hv_wire_fail (HvWire *self, GError *error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvWire, hv_wire_clear)
