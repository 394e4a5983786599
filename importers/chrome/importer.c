/* Chrome's trace event format, in JSON. */
#include "importers/importer.h"

#include "base/file.h"
#include "importers/chrome/trace.h"
#include "importers/common/text.h"

#define NANOSECONDS 1000000000
/* How far the events are looked for. Other members, such as a list of devices, may come first. */
#define SEARCH_SIZE (4 << 20)
#define MAX_LEADING_OTHERS 8

static gboolean
has_member (HvJson *json, const char *name)
{
  while (hv_json_next (json) == HV_JSON_KEY) {
    if (g_str_equal (hv_json_get_text (json), name))
      return TRUE;
    hv_json_skip (json, hv_json_next (json), NULL);
  }
  return FALSE;
}

static gboolean
holds_events (HvJson *json)
{
  if (hv_json_next (json) == HV_JSON_OBJECT)
    return has_member (json, "traceEvents");
  for (guint i = 0; i < MAX_LEADING_OTHERS && hv_json_next (json) == HV_JSON_OBJECT; i++)
    if (has_member (json, "ph"))
      return TRUE;
  return FALSE;
}

/* Beside another trace, it is most likely an export of that. */
static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  g_autofree char *start = g_strchug (hv_text_dup_head (head, size));
  g_autoptr (HvJson) json = *start == '{' || *start == '[' ? hv_json_open (path, NULL, NULL) : NULL;

  if (json == NULL)
    return 0;
  hv_json_limit (json, SEARCH_SIZE);
  return holds_events (json) ? HV_RICHNESS_TRACE - 5 : 0;
}

static void
begin_trace (HvWriter *writer)
{
  HvMetric time = {.name = "time", .unit = "sec", .description = "How long slices last", .parent = HV_NONE};
  HvMetric visits = {
      .name = "visits", .unit = "occ", .description = "How many slices begin", .parent = HV_NONE};
  HvTraceSpec spec = {NANOSECONDS, hv_writer_add_metric (writer, &time)};

  spec.visits = hv_writer_add_metric (writer, &visits);
  hv_writer_begin_trace (writer, &spec);
}

static gboolean
import (const char *path, HvWriter *writer, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  if (file == NULL)
    return FALSE;

  g_auto (HvChromeTrace) trace;
  hv_chrome_trace_init (&trace, writer);
  hv_writer_set_property (writer, "format", "Chrome trace");
  begin_trace (writer);
  hv_job_begin (hv_writer_get_job (writer), "Reading events", hv_file_get_size (file));
  if (!hv_chrome_trace_read (&trace, path, error) || !hv_chrome_trace_pair_edges (&trace, error) ||
      !hv_chrome_trace_place_slices (&trace, error))
    return FALSE;
  hv_chrome_trace_add_locations (&trace);
  return hv_chrome_trace_link_flows (&trace, error) && hv_chrome_trace_write_streams (&trace, error);
}

const HvImporter hv_chrome_importer = {
    .name = "Chrome trace", .version = 3, .recognise = recognise, .import = import};
