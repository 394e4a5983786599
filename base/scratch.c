#include "base/scratch.h"

#include "base/error.h"
#include "base/litter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define KIND "folder"

struct _HvScratch {
  char *path;
  HvLease *lease;
  gboolean kept;
};

HvScratch *
hv_scratch_new (const char *parent, GError **error)
{
  g_autofree char *real_parent = realpath (parent, NULL);
  g_autofree char *path = NULL;

  if (real_parent != NULL) {
    hv_litter_sweep (real_parent);
    path = hv_litter_dup_path (real_parent, KIND);
  }
  if (path == NULL || mkdir (path, 0700) != 0) {
    hv_fail_errno (error, parent, "make a scratch folder");
    return NULL;
  }

  HvScratch *self = g_new0 (HvScratch, 1);
  self->path = g_steal_pointer (&path);
  self->lease = hv_lease_new (self->path);
  return self;
}

void
hv_scratch_free (HvScratch *self)
{
  hv_lease_free (self->lease);
  if (!self->kept)
    hv_litter_remove (self->path);
  g_free (self->path);
  g_free (self);
}

const char *
hv_scratch_get_path (const HvScratch *self)
{
  return self->path;
}

const char *
hv_scratch_keep (HvScratch *self)
{
  const char *name = strrchr (self->path, '/') + 1;
  g_autofree char *visible =
      g_strdup_printf ("%.*shpcview%s", (int) (name - self->path), self->path, strrchr (name, '-'));

  self->kept = TRUE;
  if (rename (self->path, visible) == 0) {
    g_free (self->path);
    self->path = g_steal_pointer (&visible);
  }
  return self->path;
}

gboolean
hv_scratch_holds (const char *path)
{
  return strstr (path, "/" HV_LITTER_PREFIX KIND "-") != NULL;
}
