/* A read-only virtual table, without SQLite's boilerplate. A table lists the columns on which it can narrow a
 * scan, and gets the bounds that the query puts on them. SQLite checks every row again, so a scan may give
 * more rows than asked for, but never fewer. */
#pragma once

#include "db/db.h"

#include <sqlite3.h>

#define HV_TABLE_MAX_COLUMNS 16

typedef enum {
  HV_PUSH_NONE,
  HV_PUSH_RANGE, /* integers: = < <= > >= */
  HV_PUSH_TEXT,  /* = */
} HvPush;

typedef struct {
  const char *name;
  const char *type; /* "INTEGER", "REAL" or "TEXT" */
  HvPush push;
  double selectivity; /* by how much `=` on it divides the work, roughly: for the planner */
} HvTableColumn;

typedef struct {
  gint64 min, max;  /* both included; G_MININT64 and G_MAXINT64 when open. min may exceed max */
  const char *text; /* or NULL; borrowed during `start` */
} HvBounds;

typedef struct {
  const char *name;
  HvTableColumn columns[HV_TABLE_MAX_COLUMNS]; /* ended by one with no name */
  double n_rows;                               /* typically: for the planner */

  /* A scan is started again for each outer row of a join, so it should keep what it can. */
  gpointer (*open) (HvDb *db, GCancellable *cancellable);
  void (*close) (gpointer scan);
  /* `bounds` has one for each column. */
  gboolean (*start) (gpointer scan, const HvBounds *bounds, GError **error);
  /* Moves to the first or next row, or sets `done`. */
  gboolean (*next) (gpointer scan, gboolean *done, GError **error);
  void (*column) (gpointer scan, int column, sqlite3_context *result);
  /* The same for a row in every scan, and no other row's: SQLite joins the scans of an OR by it. */
  gint64 (*row_id) (gpointer scan);
} HvTable;

/* NULL-ended lists. */
extern const HvTable *const hv_profile_tables[];
extern const HvTable *const hv_trace_tables[];

/* Makes `table` known to a connection. It keeps `db`; `cancellable` must outlive its use. */
int hv_table_register (sqlite3 *connection, const HvTable *table, HvDb *db, GCancellable *cancellable);
void hv_table_unregister (sqlite3 *connection, const HvTable *table);

/* The ids from 0 to n - 1 that are within the bounds, as `first` to `end` - 1. */
void hv_bounds_clamp (const HvBounds *bounds, guint32 n, guint32 *first, guint32 *end);
/* NULL for an empty string. `text` must live as long as the database. */
void hv_result_string (sqlite3_context *result, const char *text);
