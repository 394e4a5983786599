/* A trace written through the stream interface into a scratch folder, and SQL over it. */
#pragma once

#include "db/trace/stream.h"
#include "db/trace/trace.h"

#define NS_PER_SECOND 1000000000
#define SQL_NULL G_MININT64

typedef struct {
  char *folder;
  char *path;
  HvJob *job;
  HvWriter *writer;
  HvDb *db; /* after fixture_finish() */
} Fixture;

/* Location rank * n_threads + thread; functions f0, f1... with the ids 1, 2...; the metrics time and visits.
 */
Fixture *fixture_new (guint n_ranks, guint n_threads, guint n_functions, guint64 ticks_per_second);
void fixture_finish (Fixture *self);
void fixture_free (Fixture *self);

static inline HvPath
call (HvStream *stream, HvPath parent, guint function_number)
{
  return hv_stream_call (stream, parent, function_number + 1);
}

/* Finishes and frees it. */
void end_stream (HvStream *stream, guint64 end);

/* A line a row, with | between values. */
char *query_text (Fixture *self, const char *sql);
void assert_query (Fixture *self, const char *sql, const char *expected);
/* All values, row after row, as gint64. */
GArray *query_numbers (Fixture *self, const char *sql);
void assert_numbers (Fixture *self, const char *sql, const GArray *expected);

/* Puts random constraints on the NULL-ended integer `columns`, near values that occur. Each must give the
 * same rows as when SQLite applies it to a full scan. */
void assert_pushdown (Fixture *self, const char *table, const char *const *columns, guint n_tries);

gint64 random_between (gint64 min, gint64 max);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)
