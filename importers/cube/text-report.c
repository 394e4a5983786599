/* Cube 3: one XML file whose <severity> follows the definitions, with a <matrix> for each metric and in that
 * a <row> of exclusive values for each call path. */
#include "base/error.h"
#include "importers/common/scan.h"
#include "importers/cube/import-private.h"

#define MAX_NUMBER_LENGTH 512

typedef struct {
  HvCubeImport *import;
  HvValueSink *sink;
  HvMetricId *ids;  /* of each of the report's metrics; HV_NONE when it is skipped */
  guint32 metric;   /* HV_NONE outside a matrix */
  guint32 call;     /* HV_NONE outside a row */
  guint32 n_values; /* so far in this row */
  gboolean row_has_cost;
  char number[MAX_NUMBER_LENGTH + 1];
  guint length;
} Reader;

static gboolean
define (Reader *self, GError **error)
{
  HvCubeImport *import = self->import;

  hv_cube_define_system (import);
  hv_cube_define_contexts (import);
  if (!hv_cube_define_metrics (import, error))
    return FALSE;
  self->ids = g_new (HvMetricId, import->report->metrics->len);
  for (guint i = 0; i < import->report->metrics->len; i++)
    self->ids[i] = HV_NONE;
  for (guint i = 0; i < import->outputs->len; i++) {
    const HvCubeOutput *output = &g_array_index (import->outputs, HvCubeOutput, i);

    self->ids[output->metric] = output->id;
  }
  self->sink = hv_value_sink_new (import->writer);
  return TRUE;
}

static gboolean
look_up (const HvXmlElement *element, const char *attribute, GHashTable *ids, guint32 *index, GError **error)
{
  guint64 id;

  if (!hv_xml_require_uint (element, attribute, HV_NONE, &id, error))
    return FALSE;
  *index = hv_cube_find (ids, id);
  return *index != HV_NONE ||
         hv_fail (error, HV_ERROR_CORRUPT, "%s %u is not defined", attribute, (guint) id);
}

static gboolean
on_start (const HvXmlElement *element, gpointer data, GError **error)
{
  Reader *self = data;
  const HvCubeReport *report = self->import->report;

  if (self->sink == NULL)
    return define (self, error);
  if (g_str_equal (element->name, "matrix") && self->metric == HV_NONE)
    return look_up (element, "metricId", report->metric_ids, &self->metric, error);
  if (g_str_equal (element->name, "row") && self->metric != HV_NONE && self->call == HV_NONE)
    return look_up (element, "cnodeId", report->call_ids, &self->call, error);
  return hv_fail (error, HV_ERROR_CORRUPT, "<%s> is out of place among the values", element->name);
}

static gboolean
end_number (Reader *self, GError **error)
{
  const HvCubeImport *import = self->import;
  const char *end;

  if (self->length == 0)
    return TRUE;
  self->number[self->length] = 0;
  self->length = 0;

  double value = hv_strtod (self->number, &end);
  if (*end != 0)
    return hv_fail (error, HV_ERROR_CORRUPT, "a row holds \"%s\", which is not a number", self->number);
  if (self->n_values == import->n_columns)
    return hv_fail (error, HV_ERROR_CORRUPT, "a row has more values than the %u threads", import->n_columns);
  if (value != 0 && self->ids[self->metric] != HV_NONE)
    hv_value_sink_add (self->sink, self->ids[self->metric],
                       g_array_index (import->shares, HvCubeShare, self->call).context,
                       import->columns[self->n_values].location, value);
  self->n_values++;
  self->row_has_cost |= value != 0;
  return TRUE;
}

static gboolean
on_text (const char *text, gsize length, gpointer data, GError **error)
{
  Reader *self = data;

  for (gsize i = 0; self->call != HV_NONE && i < length; i++) {
    if ((guchar) text[i] <= ' ') {
      if (!end_number (self, error))
        return FALSE;
    } else if (self->length == MAX_NUMBER_LENGTH) {
      return hv_fail (error, HV_ERROR_CORRUPT, "a row holds something that is not a number");
    } else {
      self->number[self->length++] = text[i];
    }
  }
  return TRUE;
}

static gboolean
on_end (G_GNUC_UNUSED const char *name, gpointer data, GError **error)
{
  Reader *self = data;

  if (self->call == HV_NONE) {
    self->metric = HV_NONE;
    return TRUE;
  }
  if (!end_number (self, error))
    return FALSE;
  /* A report without values has one row with a single 0, whatever the number of threads. */
  if (self->row_has_cost && self->n_values != self->import->n_columns)
    return hv_fail (error, HV_ERROR_CORRUPT, "a row has %u values for %u threads", self->n_values,
                    self->import->n_columns);
  self->call = HV_NONE;
  self->n_values = 0;
  self->row_has_cost = FALSE;
  return hv_writer_check (self->import->writer, error);
}

static gboolean
define_without_values (Reader *self, GError **error)
{
  if (self->import->report->version[0] == '3')
    return define (self, error);
  return hv_fail (error, HV_ERROR_UNSUPPORTED,
                  "%s: only the definitions of a Cube 4 report; open the .cubex that they came from",
                  self->import->path);
}

gboolean
hv_cube_import_text (HvCubeImport *self, GError **error)
{
  static const HvXmlHandler handler = {on_start, on_end, on_text};
  g_autoptr (HvFile) file = hv_file_open (self->path, error);
  Reader reader = {.import = self, .metric = HV_NONE, .call = HV_NONE};

  if (file == NULL)
    return FALSE;
  hv_job_begin (self->job, "Reading the report", hv_file_get_size (file));

  gboolean ok = hv_cube_report_read (self->report, file, 0, hv_file_get_size (file), &handler, &reader,
                                     self->job, error) &&
                (reader.sink != NULL || define_without_values (&reader, error));

  g_clear_pointer (&reader.sink, hv_value_sink_close);
  g_free (reader.ids);
  return ok;
}
