/* What mpirun, srun and their kin have to do with a recording. */
#pragma once

#include <glib.h>

typedef struct {
  gint32 rank;    /* -1 when no launcher started this process */
  gint32 n_ranks; /* 0 when it is not known */
} HvRank;

/* From the environment. */
HvRank hv_rank_find (void);

/* Whether the command starts a parallel program. */
gboolean hv_launch_recognise (const char *const *command);
/* Where that program is in it, or 0 when that cannot be told. */
guint hv_launch_find_program (const char *const *command);
/* The command with the words of `prefix` before each program that it starts. */
GStrv hv_launch_insert (const char *const *command, const char *const *prefix, GError **error);
