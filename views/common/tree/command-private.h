/* command.c makes commands and their answers, command-wire.c gets them to where the run lies, and worker.c
 * carries them out. */
#pragma once

#include "views/common/tree/command.h"

struct _HvTreeWorker {
  HvTreeView view;
  gboolean start_on_hot_path;
  guint start_flattening;

  HvProfile *profile;
  HvOutline *outline;
  HvOutline *prepared;         /* NULL, or a start on the first outline */
  HvProfile *prepared_profile; /* which that keeps alive */
  HvTreeOrder order;
  gboolean touched; /* whether the user has done anything that a new profile should not undo */
  GArray *zooms;    /* HvRowId, from the outside in */
  HvRowId cursor;
  HvTarget *target;
  HvRowId target_row;
  guint32 top;

  /* For a remote run. */
  guint32 number;
  GMutex lock;
  HvBookmarks *place; /* in the window: as the last answer told it */
};

gboolean hv_tree_order_equal (const HvTreeOrder *a, const HvTreeOrder *b);
/* The answer to a command, with nothing in it yet. */
HvTreeSight *hv_tree_sight_new (const HvTreeCommand *command);

HvTreeSight *hv_tree_worker_obey (const HvTreeCommand *command, GCancellable *cancellable, GError **error);
void hv_tree_worker_prepare (const HvTreeCommand *command, GCancellable *cancellable);
