#include "exporters/chrome.h"

#include "base/error.h"
#include "db/trace/ranges.h"
#include "exporters/records.h"

#include <math.h>

/* For the locations that are of no rank. */
#define SENSOR_PROCESS G_MAXINT32

typedef struct {
  HvProfile *profile;
  HvDb *db;
  const HvTree *tree; /* the profile's */
  HvTimeRange range;
  HvOutput *output;
  GString *out;
  gboolean has_events;
  guint64 n_flows;

  HvLocationId location;
  HvContextId open; /* the innermost frame that has begun, or the root */
  GArray *path;
} Writer;

static const HvLocation *
get_location (const Writer *self, HvLocationId id)
{
  return &hv_db_get_locations (self->db, NULL)[id];
}

/* Viewers take the number 0 for the system's idle process and thread, so both count from 1. */
static void
begin_event (Writer *self, char phase, HvLocationId id, gint64 time, const char *name)
{
  const HvLocation *location = get_location (self, id);

  g_string_append_printf (
      self->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" G_GINT64_FORMAT ".%03d",
      self->has_events ? "," : "", phase, location->rank >= 0 ? (guint32) location->rank + 1 : SENSOR_PROCESS,
      id + 1, time / 1000, (int) (time % 1000));
  self->has_events = TRUE;
  if (name != NULL)
    hv_append_json_string (g_string_append (self->out, ",\"name\":"), name);
}

static gboolean
end_event (Writer *self, GError **error)
{
  g_string_append_c (self->out, '}');
  return hv_output_drain (self->output, error);
}

static gboolean
write_name (Writer *self, const char *kind, const char *name, GError **error)
{
  begin_event (self, 'M', self->location, 0, kind);
  hv_append_json_string (g_string_append (self->out, ",\"args\":{\"name\":"), name);
  g_string_append_c (self->out, '}');
  return end_event (self, error);
}

static gboolean
begin_slice (Writer *self, gint64 time, HvContextId frame, GError **error)
{
  const HvFunction *function = &hv_db_get_functions (self->db, NULL)[self->tree->function[frame]];

  begin_event (self, 'B', self->location, time, hv_db_get_string (self->db, function->name));
  g_string_append_printf (self->out, ",\"cat\":\"%s\"", hv_group_name (function->group));
  self->open = frame;
  return end_event (self, error);
}

/* Ends the frames that are not on the new stack, and begins those that were not on the old one. */
static gboolean
write_change (gint64 time, HvContextId now, gpointer data, GError **error)
{
  Writer *self = data;
  const HvTree *tree = self->tree;

  while (hv_profile_map_context (self->profile, now) == HV_NONE)
    now = hv_db_get_tree (self->db)->parent[now];
  now = hv_tree_find_frame (tree, hv_profile_map_context (self->profile, now));
  for (; now < self->open || now >= tree->end[self->open];
       self->open = hv_tree_find_frame (tree, tree->parent[self->open])) {
    begin_event (self, 'E', self->location, time, NULL);
    if (!end_event (self, error))
      return FALSE;
  }

  g_array_set_size (self->path, 0);
  for (; now != self->open; now = hv_tree_find_frame (tree, tree->parent[now]))
    g_array_append_val (self->path, now);
  for (guint i = self->path->len; i-- > 0;)
    if (!begin_slice (self, time, g_array_index (self->path, HvContextId, i), error))
      return FALSE;
  return TRUE;
}

/* Counters belong to a process, so the id keeps those of its threads apart. */
static gboolean
write_reading (const char *counter, gint64 time, double value, gpointer data, GError **error)
{
  Writer *self = data;

  if (!isfinite (value))
    return TRUE;
  begin_event (self, 'C', self->location, time, counter);
  g_string_append_printf (self->out, ",\"id\":\"%u\",\"args\":{\"value\":%s}", self->location + 1,
                          hv_format_exact (value).text);
  return end_event (self, error);
}

static gboolean
write_flow_end (Writer *self, char phase, HvLocationId location, gint64 time, const HvDelivery *message,
                GError **error)
{
  begin_event (self, phase, location, time, "message");
  g_string_append_printf (self->out,
                          ",\"cat\":\"message\",\"id\":%" G_GUINT64_FORMAT
                          ",\"bp\":\"e\",\"args\":{\"bytes\":%" G_GINT64_FORMAT ",\"tag\":%u}",
                          self->n_flows, message->bytes, message->tag);
  return end_event (self, error);
}

static gboolean
write_message (const HvDelivery *message, gpointer data, GError **error)
{
  Writer *self = data;

  if (message->received < self->range.from || message->received >= self->range.to ||
      !hv_location_set_contains (hv_profile_get_locations (self->profile), message->receiver))
    return TRUE;
  self->n_flows++;
  return write_flow_end (self, 's', self->location, message->sent, message, error) &&
         write_flow_end (self, 'f', message->receiver, message->received, message, error);
}

static gboolean
write_location (Writer *self, GError **error)
{
  const HvLocation *location = get_location (self, self->location);
  g_autofree char *process =
      location->rank >= 0 ? g_strdup_printf ("Rank %d", location->rank) : g_strdup ("Sensors");

  return write_name (self, "process_name", process, error) &&
         write_name (self, "thread_name", location->name, error) &&
         hv_trace_walk_changes (self->db, self->location, self->range, write_change, self, error) &&
         write_change (self->range.to, HV_ROOT, self, error) &&
         hv_trace_walk_deliveries (self->db, self->location, self->range, write_message, self, error) &&
         hv_trace_walk_readings (self->db, self->location, self->range, write_reading, self, error);
}

/* Sensors are in no profile, and come along unless some locations were chosen. */
static gboolean
is_wanted (const Writer *self, gboolean has_all)
{
  return hv_location_set_contains (hv_profile_get_locations (self->profile), self->location) ||
         (has_all && get_location (self, self->location)->kind == HV_LOCATION_SENSOR);
}

gboolean
hv_export_chrome (HvProfile *profile, HvOutput *output, GCancellable *cancellable, GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);
  gboolean has_all = hv_location_set_equal (all, hv_profile_get_locations (profile));
  Writer self = {profile,
                 db,
                 hv_profile_get_tree (profile),
                 hv_time_range_spell_out (hv_profile_get_range (profile)),
                 output,
                 hv_output_get_buffer (output),
                 .path = path};
  HvTraceInfo trace;
  guint32 n;

  if (!hv_trace_get_info (db, &trace, error))
    return FALSE;
  if (!trace.present)
    return hv_fail (error, HV_ERROR_INVALID, "this format needs a trace, and the run is a profile");
  hv_db_get_locations (db, &n);
  g_string_append (self.out,
                   "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"creator\":\"hpcview\"},\"traceEvents\":[");
  for (; self.location < n; self.location++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        (is_wanted (&self, has_all) && !write_location (&self, error)))
      return FALSE;
  g_string_append (self.out, "\n]}\n");
  return TRUE;
}
