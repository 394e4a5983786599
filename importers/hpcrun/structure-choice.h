/* Which structure file describes which module. */
#pragma once

#include "importers/importer.h"

typedef struct {
  char *path;     /* NULL when there is none */
  char *module;   /* as that file names it */
  gboolean given; /* by the user, so a fault in it is an error */
} HvStructureChoice;

/* Fills in one choice for each of the `n` modules. `faults` gets those of the files that were found. */
gboolean hv_choose_structures (const HvImportRequest *request, const char *const *modules, guint n,
                               HvStructureChoice *choices, GPtrArray *faults, HvWriter *writer,
                               GError **error);
