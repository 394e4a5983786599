/* A user's SQL over the public tables. A query reads only: it cannot write, attach or load code. Each belongs
 * to one thread. */
#pragma once

#include "db/db.h"

typedef struct _HvQuery HvQuery;

typedef enum {
  HV_VALUE_NULL,
  HV_VALUE_INTEGER,
  HV_VALUE_REAL,
  HV_VALUE_TEXT, /* UTF-8; a BLOB comes as hexadecimal text */
} HvValueType;

typedef struct {
  HvValueType type;
  gint64 integer;
  double real;
  const char *text;
} HvValue;

/* One statement. A mistake in it is HV_ERROR_INVALID. */
HvQuery *hv_query_new (HvDb *db, const char *sql, GCancellable *cancellable, GError **error);
void hv_query_free (HvQuery *self);

guint hv_query_get_n_columns (HvQuery *self);
const char *hv_query_get_column_name (HvQuery *self, guint column);
/* Sets `row` to the next row's values, valid until the next call, or to NULL after the last. */
gboolean hv_query_next (HvQuery *self, const HvValue **row, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvQuery, hv_query_free)
