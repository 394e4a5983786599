/* Reads the file's events into the trace's sorters. */
#include "base/error.h"
#include "db/scratch.h"
#include "importers/chrome/trace.h"
#include "importers/common/scan.h"

#include <math.h>
#include <string.h>

#define FNV_OFFSET G_GUINT64_CONSTANT (0xcbf29ce484222325)
#define FNV_PRIME G_GUINT64_CONSTANT (0x100000001b3)

typedef struct {
  HvChromeTrace *trace;
  HvWriter *writer;
  HvChromeEvent event;
  gint64 time;
  GArray *functions; /* by name: the function's id plus 1 */
  GHashTable *counters;
  guint64 n_unusable;
  guint64 n_unsupported;
  guint64 n_totals;
} Reader;

static const char *
get (const Reader *self, HvEventField field)
{
  return hv_chrome_event_get (&self->event, field);
}

static HvChromeLane *
get_lane (Reader *self, HvLaneKind kind)
{
  HvChromeLane *lane = hv_chrome_trace_get_lane (self->trace, get (self, HV_FIELD_PROCESS), kind,
                                                 kind == HV_LANE_THREAD ? get (self, HV_FIELD_THREAD) : "");

  lane->n_rows = 1;
  return lane;
}

static void
cover (Reader *self, gint64 time)
{
  self->trace->start = MIN (self->trace->start, time);
  self->trace->end = MAX (self->trace->end, time);
}

static guint64
mix (guint64 hash, const char *text)
{
  do
    hash = (hash ^ (guchar) *text) * FNV_PRIME;
  while (*text++ != '\0');
  return hash;
}

/* Ids are of any length and may be as many as events, so only a hash of them is kept. */
static guint64
hash_id (const Reader *self, gboolean with_name)
{
  guint64 hash = mix (mix (FNV_OFFSET, get (self, HV_FIELD_CATEGORY)), get (self, HV_FIELD_SCOPE));

  hash = mix (hash, self->event.has_local_id ? get (self, HV_FIELD_PROCESS) : "");
  return mix (mix (hash, with_name ? get (self, HV_FIELD_NAME) : ""), get (self, HV_FIELD_ID));
}

/* In the categories of PyTorch's profiler. */
static gboolean
runs_on_gpu (const char *category)
{
  return g_ascii_strcasecmp (category, "kernel") == 0 || g_str_has_prefix (category, "gpu_mem");
}

static HvGroup
choose_group (const Reader *self)
{
  const char *category = get (self, HV_FIELD_CATEGORY);

  for (HvGroup group = 0; self->trace->is_own_export && group < HV_N_GROUPS; group++)
    if (g_str_equal (category, hv_group_name (group)))
      return group;
  return runs_on_gpu (category) ? HV_GROUP_GPU_KERNEL
                                : hv_group_guess (get (self, HV_FIELD_NAME), NULL, category, NULL);
}

static HvFunctionId
find_function (Reader *self, HvStringId name)
{
  if (name >= self->functions->len)
    g_array_set_size (self->functions, name + 1);

  guint32 *known = &g_array_index (self->functions, guint32, name);
  if (*known == 0) {
    HvFunction function = {.name = name != 0 ? name : hv_writer_intern (self->writer, "<unnamed>"),
                           .group = choose_group (self)};

    *known = hv_writer_add_function (self->writer, &function) + 1;
  }
  return *known - 1;
}

static HvChromeAttribute
make_attribute (Reader *self, const HvEventArgument *argument)
{
  const char *text = self->event.texts->str + argument->value;
  HvChromeAttribute attribute = {hv_writer_intern (self->writer, self->event.texts->str + argument->name)};
  const char *digits = text + (*text == '-');
  guint64 whole;
  double real;

  if (argument->is_number && hv_scan_uint (&digits, &whole) && *digits == '\0' && whole <= G_MAXINT64) {
    attribute.type = HV_ATTRIBUTE_SIGNED;
    attribute.value = *text == '-' ? -whole : whole;
  } else if (argument->is_number && hv_scan_double (&text, &real)) {
    attribute.type = HV_ATTRIBUTE_REAL;
    memcpy (&attribute.value, &real, sizeof real);
  } else {
    attribute.type = HV_ATTRIBUTE_STRING;
    attribute.value = hv_writer_intern (self->writer, text);
  }
  return attribute;
}

static HvParkedAttributes
park_attributes (Reader *self)
{
  HvChromeAttribute attributes[G_MAXUINT8];
  guint n = self->event.arguments->len;

  for (guint i = 0; i < n; i++)
    attributes[i] = make_attribute (self, &g_array_index (self->event.arguments, HvEventArgument, i));
  return (HvParkedAttributes){n > 0 ? hv_writer_park (self->writer, attributes, n * sizeof *attributes) : 0,
                              n};
}

static guint64
get_whole_argument (const Reader *self, const char *name)
{
  const char *text = hv_chrome_event_find_argument (&self->event, name);
  guint64 value;

  return text != NULL && hv_scan_uint (&text, &value) ? value : 0;
}

static void
add_flow_step (Reader *self, guint64 flow, gboolean arrives, gboolean leaves)
{
  HvChromeFlowStep step = {flow,
                           self->time,
                           get_whole_argument (self, "bytes"),
                           (guint32) get_whole_argument (self, "tag"),
                           get_lane (self, HV_LANE_THREAD)->number,
                           arrives,
                           leaves};

  hv_sorter_add (self->trace->flow_steps, &step);
}

/* The newer form of flows, which slices carry. */
static void
add_bound_flow (Reader *self)
{
  gboolean arrives = *get (self, HV_FIELD_FLOW_IN) == 't';
  gboolean leaves = *get (self, HV_FIELD_FLOW_OUT) == 't';

  if (arrives || leaves)
    add_flow_step (self, mix (FNV_OFFSET, get (self, HV_FIELD_BIND_ID)), arrives, leaves);
}

static void
add_edge (Reader *self, HvLaneKind kind, guint64 family, gboolean is_end)
{
  HvStringId name = hv_writer_intern (self->writer, get (self, HV_FIELD_NAME));
  HvChromeLane *lane = get_lane (self, kind);
  HvChromeEdge edge = {
      lane->number,          is_end, self->time, family, name, is_end ? HV_NONE : find_function (self, name),
      park_attributes (self)};

  lane->is_gpu |= kind == HV_LANE_THREAD && runs_on_gpu (get (self, HV_FIELD_CATEGORY));
  hv_sorter_add (self->trace->edges, &edge);
  add_bound_flow (self);
}

/* Chrome writes no duration for what had not ended, and Perfetto -1. */
static void
add_complete (Reader *self)
{
  HvChromeLane *lane = get_lane (self, HV_LANE_THREAD);
  gint64 duration = -1;

  if (*get (self, HV_FIELD_DURATION) != '\0' &&
      !hv_chrome_event_get_time (&self->event, HV_FIELD_DURATION, &duration)) {
    self->n_unusable++;
    return;
  }

  HvChromeSlice slice = {
      .lane = lane->number,
      .function = find_function (self, hv_writer_intern (self->writer, get (self, HV_FIELD_NAME))),
      .start = self->time,
      .end = duration >= 0 ? self->time + duration : G_MAXINT64,
      .attributes = {park_attributes (self)},
  };
  cover (self, self->time + MAX (duration, 0));
  lane->is_gpu |= runs_on_gpu (get (self, HV_FIELD_CATEGORY));
  hv_sorter_add (self->trace->complete_slices, &slice);
  add_bound_flow (self);
}

static void
add_marker (Reader *self, HvLaneKind kind)
{
  HvChromePoint point = {get_lane (self, kind)->number, HV_POINT_MARKER, self->time};
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < self->event.arguments->len; i++) {
    const HvEventArgument *argument = &g_array_index (self->event.arguments, HvEventArgument, i);

    g_string_append_printf (text, "%s%s=%s", i > 0 ? ", " : "", self->event.texts->str + argument->name,
                            self->event.texts->str + argument->value);
  }
  point.marker.name = hv_writer_intern (self->writer, get (self, HV_FIELD_NAME));
  point.marker.text = hv_writer_intern (self->writer, text->str);
  hv_sorter_add (self->trace->points, &point);
}

static HvCounterId
find_counter (Reader *self, const char *series)
{
  const char *id = self->trace->is_own_export ? "" : get (self, HV_FIELD_ID);
  g_autoptr (GString) name = g_string_new (get (self, HV_FIELD_NAME));
  gpointer known;

  if (*id != '\0')
    g_string_append_printf (name, "[%s]", id);
  if (!g_str_equal (series, "value") && !g_str_equal (series, name->str))
    g_string_append_printf (name, "%s%s", name->len > 0 ? " " : "", series);
  if (!g_hash_table_lookup_extended (self->counters, name->str, NULL, &known)) {
    known = GUINT_TO_POINTER (hv_writer_add_counter (self->writer, &(HvCounter){name->str, "", ""}));
    g_hash_table_insert (self->counters, g_strdup (name->str), known);
  }
  return GPOINTER_TO_UINT (known);
}

static void
add_readings (Reader *self)
{
  HvChromePoint point = {
      get_lane (self, self->trace->is_own_export ? HV_LANE_THREAD : HV_LANE_COUNTERS)->number,
      HV_POINT_READING, self->time};

  for (guint i = 0; i < self->event.arguments->len; i++) {
    const HvEventArgument *argument = &g_array_index (self->event.arguments, HvEventArgument, i);
    const char *text = self->event.texts->str + argument->value;

    if (hv_scan_double (&text, &point.reading.value) && *text == '\0') {
      point.reading.counter = find_counter (self, self->event.texts->str + argument->name);
      hv_sorter_add (self->trace->points, &point);
    } else {
      self->n_unusable++;
    }
  }
}

static void
add_metadata (Reader *self)
{
  const char *what = get (self, HV_FIELD_NAME);
  const char *process = get (self, HV_FIELD_PROCESS);
  const char *name = hv_chrome_event_find_argument (&self->event, "name");
  const char *sort_index = hv_chrome_event_find_argument (&self->event, "sort_index");
  HvChromeLabel *label;

  if (g_str_has_prefix (what, "process_"))
    label = &hv_chrome_trace_get_process (self->trace, process)->label;
  else if (g_str_has_prefix (what, "thread_"))
    label =
        &hv_chrome_trace_get_lane (self->trace, process, HV_LANE_THREAD, get (self, HV_FIELD_THREAD))->label;
  else
    return;
  if (g_str_has_suffix (what, "_name") && name != NULL && *name != '\0') {
    g_free (label->name);
    label->name = g_strstrip (g_strdup (name));
  }
  if (sort_index != NULL)
    label->sort_index = g_ascii_strtoll (sort_index, NULL, 10);
}

static void
add_timed_event (Reader *self, char phase)
{
  cover (self, self->time);
  if (phase == 'X')
    add_complete (self);
  else if (phase == 'B' || phase == 'E')
    add_edge (self, HV_LANE_THREAD, 0, phase == 'E');
  else if (strchr ("beSF", phase) != NULL)
    add_edge (self, HV_LANE_ASYNC, hash_id (self, g_ascii_isupper (phase)), phase == 'e' || phase == 'F');
  else if (strchr ("stf", phase) != NULL)
    add_flow_step (self, hash_id (self, TRUE), phase != 's', phase != 'f');
  else if (phase == 'C')
    add_readings (self);
  else
    add_marker (self, strchr ("nTp", phase) != NULL ? HV_LANE_ASYNC : HV_LANE_THREAD);
}

/* Clang's -ftime-trace ends with the sum of each kind of slice, written as one more slice. */
static gboolean
is_total (const Reader *self)
{
  return g_str_has_prefix (get (self, HV_FIELD_NAME), "Total ") &&
         hv_chrome_event_find_argument (&self->event, "count") != NULL &&
         hv_chrome_event_find_argument (&self->event, "avg ms") != NULL;
}

/* Writers end their list with an empty object, so as not to end with a comma. */
static void
add_event (Reader *self)
{
  char phase = *get (self, HV_FIELD_PHASE);

  if (phase == 'M')
    add_metadata (self);
  else if (phase == '\0')
    self->n_unusable += self->event.texts->len > 1;
  else if (strchr ("XBEbeSFstfCiIRnTp", phase) == NULL)
    self->n_unsupported++;
  else if (phase == 'X' && is_total (self))
    self->n_totals++;
  else if (hv_chrome_event_get_time (&self->event, HV_FIELD_TIME, &self->time))
    add_timed_event (self, phase);
  else
    self->n_unusable++;
}

static void
read_events (Reader *self, HvJson *json)
{
  for (HvJsonToken token; (token = hv_json_next (json)) > HV_JSON_CLOSE;) {
    if (token != HV_JSON_OBJECT) {
      hv_json_skip (json, token, NULL);
      self->n_unusable++;
    } else if (hv_chrome_event_read (&self->event, json)) {
      add_event (self);
    }
  }
}

static void
read_container (Reader *self, HvJson *json)
{
  while (hv_json_next (json) == HV_JSON_KEY) {
    g_autofree char *key = g_strdup (hv_json_get_text (json));
    g_autoptr (GString) value = g_string_new (NULL);
    HvJsonToken token = hv_json_next (json);

    if (g_str_equal (key, "traceEvents") && token == HV_JSON_ARRAY)
      read_events (self, json);
    else
      hv_json_skip (json, token, value);
    if (g_str_equal (key, "otherData"))
      self->trace->is_own_export = strstr (value->str, "\"creator\":\"hpcview\"") != NULL;
    self->n_unsupported += g_str_equal (key, "samples") && value->len > strlen ("[]");
  }
}

/* The format allows a bare array to lack its end. */
static gboolean
read_file (Reader *self, HvJson *json, GError **error)
{
  gboolean is_bare = FALSE;

  for (HvJsonToken token; (token = hv_json_next (json)) != HV_JSON_END;) {
    is_bare = token == HV_JSON_ARRAY;
    if (is_bare)
      read_events (self, json);
    else if (token == HV_JSON_OBJECT)
      read_container (self, json);
  }
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "truncated",
                  hv_json_get_depth (json) > (is_bare ? 1 : 0),
                  "the file ends early, so later events may be missing");
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "unusable_event", self->n_unusable,
                  "events without a phase, a time or a value that can be read were skipped");
  hv_writer_note (self->writer, HV_SEVERITY_INFO, "unsupported_event", self->n_unsupported,
                  "samples, object snapshots, memory dumps and clock events were skipped");
  hv_writer_note (self->writer, HV_SEVERITY_INFO, "summary_event", self->n_totals,
                  "clang's \"Total\" events repeat the time of other slices, and were skipped");
  return hv_json_finish (json, error);
}

gboolean
hv_chrome_trace_read (HvChromeTrace *self, const char *path, GError **error)
{
  g_autoptr (HvJson) json = hv_json_open (path, hv_writer_get_job (self->writer), error);
  if (json == NULL)
    return FALSE;

  g_autoptr (GArray) functions = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_autoptr (GHashTable) counters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reader reader = {self, self->writer, .functions = functions, .counters = counters};

  hv_chrome_event_init (&reader.event);
  gboolean ok = read_file (&reader, json, error);
  hv_chrome_event_clear (&reader.event);

  /* Our own times count from the start of the run already. */
  if (self->is_own_export && self->start <= self->end)
    self->start = MIN (self->start, 0);
  return ok &&
         (self->start <= self->end ||
          hv_fail_corrupt (error, path, "the trace has no slices, instants, counters or flows with a time"));
}
