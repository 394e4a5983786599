/* What a server keeps between questions. Each question describes all that it needs, so the shelf only saves
 * time, and a new server can take over from a lost one. Any thread. */
#pragma once

#include "loader/loader.h"

/* From the server's command line. */
typedef struct {
  const char *path;
  HvLoadOptions options;
  guint n_threads;
} HvServerSetup;

typedef struct _HvShelf HvShelf;

/* `setup` is borrowed. */
HvShelf *hv_shelf_new (const HvServerSetup *setup);
void hv_shelf_free (HvShelf *self);
const HvServerSetup *hv_shelf_get_setup (HvShelf *self);

/* Loads the run, unless that was done before. */
HvDb *hv_shelf_open (HvShelf *self, HvJob *job, GStrv *others, GError **error);
/* NULL until it is open. */
HvDb *hv_shelf_dup_db (HvShelf *self);

/* Other things are atomic reference-counted boxes, and the few of each kind that were last used stay. `kind`
 * is static. Both return a new reference, and the first may return NULL. */
gpointer hv_shelf_find (HvShelf *self, const char *kind, GBytes *key, GDestroyNotify *unref);
/* Takes `thing`, and returns the earlier one if another thread was quicker. */
gpointer hv_shelf_add (HvShelf *self, const char *kind, GBytes *key, gpointer thing, GDestroyNotify unref);
