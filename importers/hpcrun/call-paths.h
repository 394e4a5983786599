/* The call paths of all profiles as one tree of addresses. Its numbering depends on which thread came first,
 * so nothing that is stored may follow it. */
#pragma once

#include "importers/hpcrun/profile.h"

typedef struct {
  HvStepSet tree;     /* step 0 is the root */
  GPtrArray *modules; /* paths, from HV_MODULE_FIRST_FILE; only those that a step is in */
  GHashTable *module_numbers;
  GRWLock lock;
} HvHpcrunPaths;

void hv_hpcrun_paths_init (HvHpcrunPaths *self);
void hv_hpcrun_paths_clear (HvHpcrunPaths *self);

/* Any thread may call these. `numbers` (guint32) gets the tree's number for each of the profile's steps. */
void hv_hpcrun_paths_merge (HvHpcrunPaths *self, const HvProfileFile *profile, GArray *numbers);
/* Once the merging has ended. FALSE when the tree lacks a step. */
gboolean hv_hpcrun_paths_find (const HvHpcrunPaths *self, const HvProfileFile *profile, GArray *numbers);
