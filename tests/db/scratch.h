/* A database in a scratch folder, for the tests of db/. */
#pragma once

#include "db/writer.h"

typedef struct {
  char *folder;
  char *path;
  HvJob *job;
  HvWriter *writer;
} Scratch;

/* With `n_locations` ranks on the host "n0", and the summed metric "time". */
Scratch *scratch_new (guint n_threads, guint n_locations);
void scratch_free (Scratch *self);

HvMetricId scratch_add_metric (Scratch *self, const char *name, HvAggregation aggregation,
                               const char *formula);
/* A call of `name`, which is defined in "a.c", from that file's line `call_line`. */
HvContextId scratch_add_call (Scratch *self, HvContextId parent, const char *name, guint32 call_line);
HvContextId scratch_add_place (Scratch *self, HvContextId parent, HvContextKind kind, guint32 line);
HvDb *scratch_commit (Scratch *self);
guint scratch_count_files (Scratch *self);

/* The result of a query: columns joined by `|`, rows by `;`. */
char *dup_rows (HvDb *db, const char *sql);

#define assert_rows(db, sql, expected)                                                                       \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    g_autofree char *found_rows = dup_rows (db, sql);                                                        \
    g_assert_cmpstr (found_rows, ==, expected);                                                              \
  }                                                                                                          \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scratch, scratch_free)
