/* Streams rows of values as CSV or JSON, at full precision. */
#pragma once

#include "db/sql/query.h"
#include "loader/output.h"

typedef enum {
  HV_RECORDS_CSV,  /* RFC 4180 quoting under a header line; no value is an empty field */
  HV_RECORDS_JSON, /* an array with one object a row; no value, or one that is not finite, is null */
} HvRecordFormat;

typedef struct _HvRecords HvRecords;

/* In JSON, a name that repeats gets ":2", ":3"... */
HvRecords *hv_records_new (HvOutput *output, HvRecordFormat format, const char *const *names,
                           guint n_columns);
void hv_records_free (HvRecords *self);
gboolean hv_records_add (HvRecords *self, const HvValue *row, GError **error);
void hv_records_end (HvRecords *self);

/* All rows of a query. */
gboolean hv_export_query (HvQuery *query, HvRecordFormat format, HvOutput *output, GError **error);

void hv_append_json_string (GString *out, const char *text);
void hv_append_json_value (GString *out, HvValue value);

static inline HvValue
hv_value_integer (gint64 integer)
{
  return (HvValue){.type = HV_VALUE_INTEGER, .integer = integer};
}

/* HV_NONE is no value. */
static inline HvValue
hv_value_id (guint32 id)
{
  return (HvValue){.type = id != HV_NONE ? HV_VALUE_INTEGER : HV_VALUE_NULL, .integer = id};
}

static inline HvValue
hv_value_real (double real)
{
  return (HvValue){.type = HV_VALUE_REAL, .real = real};
}

/* NULL and "" are no value. */
static inline HvValue
hv_value_text (const char *text)
{
  return (HvValue){.type = text != NULL && *text != '\0' ? HV_VALUE_TEXT : HV_VALUE_NULL, .text = text};
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRecords, hv_records_free)
