/* A piece of work that reads a run, and is done where the run lies. For a local run it is a plain function
 * call. For a remote one the question travels, `hpcview serve` does the work, and the answer travels back.
 * Its arguments and results are the fields of one struct, the call. docs/remote.md has an example. */
#pragma once

#include "remote/wire-model.h"

typedef struct {
  const char *name;
  gsize size; /* of the call */
  HvWireFunc question;
  gboolean (*run) (gpointer call, GCancellable *cancellable, GError **error);
  HvWireFunc answer; /* may be NULL */
  /* Frees the results, which may be missing or half read. May be NULL. */
  GDestroyNotify clear;
} HvProcedure;

/* `call` has the arguments, and zeros for the results; after a failure, those are cleared. `db` says where
 * the run lies. This waits, so it is for worker threads. */
gboolean hv_procedure_run (const HvProcedure *self, HvDb *db, gpointer call, GCancellable *cancellable,
                           GError **error);

/* Whether it holds only definitions, and its values and trace are reached through procedures. */
gboolean hv_db_is_remote (HvDb *db);
