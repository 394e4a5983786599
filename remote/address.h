/* Where a remote run lies, written ssh://[USER@]HOST[:PORT]/PATH, and the command that reaches it. */
#pragma once

#include "loader/loader.h"

typedef struct {
  char *user; /* NULL: ssh decides */
  char *host;
  guint port; /* 0: ssh decides */
  char *path; /* absolute, or starting with ~/ */
} HvAddress;

/* How to start the engine. Each part may be missing. */
typedef struct {
  const char *ssh;     /* a command with its options, split as a shell would; else $HPCVIEW_SSH, or "ssh" */
  const char *program; /* a path on the host; else $HPCVIEW_REMOTE_PROGRAM, or "hpcview" */
  HvLoadOptions load;  /* paths on the host */
  guint n_threads;
} HvRemoteOptions;

gboolean hv_path_is_remote (const char *path);
/* An address as it is, and any other path made absolute. */
char *hv_path_dup_canonical (const char *path);

/* The path is taken as it stands, so that it can be pasted: % escapes nothing. */
HvAddress *hv_address_parse (const char *text, GError **error);
void hv_address_free (HvAddress *self);
/* Like "me@host:22". */
char *hv_address_dup_login (const HvAddress *self);
/* The address of another path on the same host. */
char *hv_address_dup_sibling (const HvAddress *self, const char *path);

/* The arguments for running ssh. */
GStrv hv_address_dup_command (const HvAddress *self, const HvRemoteOptions *options, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvAddress, hv_address_free)
