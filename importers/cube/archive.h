/* The members of a .cubex, which is a tar file. Checksums are not looked at: several releases of Cube's own
 * writer get them wrong, which is also why no tar library can be used. */
#pragma once

#include "base/file.h"

typedef struct {
  guint64 offset;
  guint64 size;
} HvCubeMember;

typedef struct {
  HvFile *file;
  GHashTable *members; /* name -> HvCubeMember */
  gboolean may_be_cut; /* it ends between two members, with neither the anchor nor an end mark */
} HvCubeArchive;

#define HV_CUBE_ANCHOR "anchor.xml"

gboolean hv_cube_archive_is_tar (const guint8 *head, gsize size);
/* Whether these first bytes are those of a tar file that starts with a member of a Cube report. */
gboolean hv_cube_archive_recognise (const guint8 *head, gsize size);

/* Fails unless it has an anchor. */
HvCubeArchive *hv_cube_archive_open (const char *path, GError **error);
void hv_cube_archive_free (HvCubeArchive *self);
const HvCubeMember *hv_cube_archive_find (const HvCubeArchive *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeArchive, hv_cube_archive_free)
