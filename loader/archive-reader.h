/* Reads the members of a tar or zip file in a row, or the one file that is merely compressed. Private to
 * loader/. */
#pragma once

#include "base/job.h"

typedef enum {
  HV_PACKING_NONE,
  HV_PACKING_COMPRESSED, /* one file; also a compressed .cubex, which is a tar file in form only */
  HV_PACKING_ARCHIVE,
} HvPacking;

/* By the file's content. */
HvPacking hv_packing_recognise (const char *path);

typedef enum {
  HV_MEMBER_FILE,
  HV_MEMBER_FOLDER,
  HV_MEMBER_HARD_LINK,
  HV_MEMBER_SYMBOLIC_LINK,
  HV_MEMBER_OTHER,
} HvMemberKind;

typedef struct {
  HvMemberKind kind;
  const char *name;   /* as the archive gives it, so not to be trusted */
  const char *target; /* of a link */
  gint64 time;        /* of its last change, in seconds since 1970; 0 is unknown */
} HvArchiveMember;

typedef struct _HvArchiveReader HvArchiveReader;

/* `job` can cancel it, and advances by the file's size in all. */
HvArchiveReader *hv_archive_reader_open (const char *path, HvPacking packing, HvJob *job, GError **error);
void hv_archive_reader_close (HvArchiveReader *self);

/* Sets `member`, which lives until the next call; to NULL at the end. */
gboolean hv_archive_reader_next (HvArchiveReader *self, const HvArchiveMember **member, GError **error);
/* The next bytes of that member: how many, 0 at its end, or -1. */
gssize hv_archive_reader_read (HvArchiveReader *self, void *out, gsize size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvArchiveReader, hv_archive_reader_close)
