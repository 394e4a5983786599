/* Names for temporary files and folders, by which a later run removes what a killed one left. A name tells
 * the machine and the process. No locks are used, since those of cluster file systems may not reach other
 * nodes, or be missing. */
#pragma once

#include <glib.h>

#define HV_LITTER_PREFIX ".hpcview-"

/* A hidden name in `folder` that nothing has. `kind` is a word of small letters. */
char *hv_litter_dup_path (const char *folder, const char *kind);

/* Removes from `folder` what this user's processes made under such names and have abandoned: at once if the
 * process ran on this machine, and otherwise when it has not been touched for a day. */
void hv_litter_sweep (const char *folder);
/* Removes a file, or a folder with all that is in it. Follows no link. */
void hv_litter_remove (const char *path);

/* Touches a path now and then, so that other machines see that it is in use. */
typedef struct _HvLease HvLease;

HvLease *hv_lease_new (const char *path);
void hv_lease_free (HvLease *self);

/* A private file in `folder` that goes when it is closed. -1 with `errno` set. */
int hv_open_nameless_file (const char *folder);
