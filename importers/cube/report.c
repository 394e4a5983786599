/* Reads the XML of Cube 3 and 4. Unknown elements are passed over with all that they hold. */
#include "importers/cube/report.h"

#include "base/error.h"

#include <string.h>

#define MAX_ID (HV_NONE - 1)
#define MAX_TEXT (16 << 20)
#define MAX_DIMENSIONS 64

typedef enum {
  IN_DOCUMENT,
  IN_CUBE,
  IN_SECTION,
  IN_METRIC,
  IN_REGION,
  IN_CALL,
  IN_PLACE,
  IN_TOPOLOGY,
  IN_COORDINATE,
  IN_FIELD,
  IN_SEVERITY,
  IN_UNKNOWN,
} State;

typedef struct {
  State state;
  guint32 index; /* of the thing that the element defines; for a field, in `fields` */
} Frame;

typedef struct {
  HvCubeReport *report;
  GArray *stack; /* Frame */
  GString *text;
  GString *parameters; /* of the call `parameter_owner` */
  guint32 parameter_owner;
  const HvXmlHandler *severity;
  gpointer severity_data;
  gboolean seen_severity;
} Parser;

static const struct {
  State owner;
  const char *element;
  gsize offset;
} fields[] = {
    {IN_METRIC, "uniq_name", offsetof (HvCubeMetric, name)},
    {IN_METRIC, "disp_name", offsetof (HvCubeMetric, title)},
    {IN_METRIC, "dtype", offsetof (HvCubeMetric, dtype)},
    {IN_METRIC, "uom", offsetof (HvCubeMetric, unit)},
    {IN_METRIC, "descr", offsetof (HvCubeMetric, description)},
    {IN_METRIC, "val", offsetof (HvCubeMetric, value)},
    {IN_METRIC, "cubepl", offsetof (HvCubeMetric, formula)},
    {IN_METRIC, "cubeplinit", offsetof (HvCubeMetric, init)},
    {IN_METRIC, "cubeplaggr", offsetof (HvCubeMetric, aggregation)},
    {IN_REGION, "name", offsetof (HvCubeRegion, name)},
    {IN_REGION, "mangled_name", offsetof (HvCubeRegion, mangled_name)},
    {IN_REGION, "paradigm", offsetof (HvCubeRegion, paradigm)},
    {IN_REGION, "role", offsetof (HvCubeRegion, role)},
    {IN_REGION, "descr", offsetof (HvCubeRegion, description)},
    {IN_PLACE, "name", offsetof (HvCubePlace, name)},
    {IN_PLACE, "class", offsetof (HvCubePlace, type)},
    {IN_PLACE, "type", offsetof (HvCubePlace, type)},
    {IN_PLACE, "rank", offsetof (HvCubePlace, rank)},
};

static const struct {
  const char *element;
  HvCubeLevel level;
  const char *type;
} place_elements[] = {
    {"systemtreenode", HV_CUBE_NODE, NULL}, {"machine", HV_CUBE_NODE, "machine"},
    {"node", HV_CUBE_NODE, "node"},         {"locationgroup", HV_CUBE_GROUP, NULL},
    {"process", HV_CUBE_GROUP, "process"},  {"location", HV_CUBE_LOCATION, NULL},
    {"thread", HV_CUBE_LOCATION, "thread"},
};

static void
clear_topology (gpointer data)
{
  HvCubeTopology *topology = data;

  g_array_unref (topology->dimensions);
  g_array_unref (topology->places);
  g_array_unref (topology->coordinates);
}

HvCubeReport *
hv_cube_report_new (void)
{
  HvCubeReport *self = g_new0 (HvCubeReport, 1);

  self->attributes = g_hash_table_new (g_str_hash, g_str_equal);
  self->metrics = g_array_new (FALSE, FALSE, sizeof (HvCubeMetric));
  self->regions = g_array_new (FALSE, FALSE, sizeof (HvCubeRegion));
  self->calls = g_array_new (FALSE, FALSE, sizeof (HvCubeCall));
  self->places = g_array_new (FALSE, FALSE, sizeof (HvCubePlace));
  self->topologies = g_array_new (FALSE, FALSE, sizeof (HvCubeTopology));
  g_array_set_clear_func (self->topologies, clear_topology);
  self->metric_ids = g_hash_table_new (NULL, NULL);
  self->region_ids = g_hash_table_new (NULL, NULL);
  self->call_ids = g_hash_table_new (NULL, NULL);
  self->location_ids = g_hash_table_new (NULL, NULL);
  self->metric_names = g_hash_table_new (g_str_hash, g_str_equal);
  self->strings = g_string_chunk_new (65536);
  return self;
}

void
hv_cube_report_free (HvCubeReport *self)
{
  g_hash_table_unref (self->attributes);
  g_array_unref (self->metrics);
  g_array_unref (self->regions);
  g_array_unref (self->calls);
  g_array_unref (self->places);
  g_array_unref (self->topologies);
  g_hash_table_unref (self->metric_ids);
  g_hash_table_unref (self->region_ids);
  g_hash_table_unref (self->call_ids);
  g_hash_table_unref (self->location_ids);
  g_hash_table_unref (self->metric_names);
  g_string_chunk_free (self->strings);
  g_free (self);
}

/* The tables hold index + 1, so a miss wraps round to HV_NONE. */
guint32
hv_cube_find (GHashTable *ids, guint64 id)
{
  return id > MAX_ID ? HV_NONE : GPOINTER_TO_UINT (g_hash_table_lookup (ids, GUINT_TO_POINTER (id))) - 1;
}

guint32
hv_cube_find_metric (const HvCubeReport *self, const char *name)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->metric_names, name)) - 1;
}

static char *
keep (Parser *self, const char *text)
{
  return text == NULL || *text == 0 ? NULL : g_string_chunk_insert_const (self->report->strings, text);
}

static gboolean
define_id (const HvXmlElement *element, GHashTable *ids, guint32 index, guint32 *id, GError **error)
{
  guint64 value;

  if (!hv_xml_require_uint (element, hv_xml_get (element, "Id") != NULL ? "Id" : "id", MAX_ID, &value, error))
    return FALSE;
  *id = (guint32) value;
  if (ids != NULL && !g_hash_table_insert (ids, GUINT_TO_POINTER (*id), GUINT_TO_POINTER (index + 1)))
    return hv_fail (error, HV_ERROR_CORRUPT, "a second <%s> has the id %u", element->name, *id);
  return TRUE;
}

/* Writers spell an unknown line as -1, as its unsigned twin, or as a word. */
static guint32
get_line (const HvXmlElement *element, const char *name)
{
  const char *text = hv_xml_get (element, name);
  gint64 line = text != NULL ? g_ascii_strtoll (text, NULL, 10) : 0;

  return line > 0 && line < G_MAXINT32 ? (guint32) line : 0;
}

static gboolean
start_cube (Parser *self, const HvXmlElement *element, GError **error)
{
  const char *version = keep (self, hv_xml_get (element, "version"));

  if (!g_str_equal (element->name, "cube") || version == NULL)
    return hv_fail (error, HV_ERROR_CORRUPT, "the XML does not start with <cube version=...>");
  if (version[0] != '3' && version[0] != '4')
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "Cube version %s is not supported, only 3 and 4", version);
  self->report->version = version;
  return TRUE;
}

static HvCubeMetricKind
parse_metric_kind (const char *type)
{
  static const char *const names[] = {"EXCLUSIVE", "INCLUSIVE", "PREDERIVED_EXCLUSIVE",
                                      "PREDERIVED_INCLUSIVE", "POSTDERIVED"};
  guint kind = 0;

  if (type == NULL || *type == 0 || g_str_equal (type, "SIMPLE"))
    return HV_CUBE_EXCLUSIVE;
  if (g_str_equal (type, "DERIVED"))
    return HV_CUBE_POSTDERIVED;
  while (kind < G_N_ELEMENTS (names) && !g_str_equal (type, names[kind]))
    kind++;
  return (HvCubeMetricKind) kind;
}

static gboolean
start_metric (Parser *self, const HvXmlElement *element, guint32 parent, Frame *frame, GError **error)
{
  HvCubeMetric metric = {
      .parent = parent,
      .kind = parse_metric_kind (hv_xml_get (element, "type")),
      .ghost = g_strcmp0 (hv_xml_get (element, "viztype"), "GHOST") == 0,
  };

  *frame = (Frame){IN_METRIC, self->report->metrics->len};
  if (!define_id (element, self->report->metric_ids, frame->index, &metric.id, error))
    return FALSE;
  g_array_append_val (self->report->metrics, metric);
  return TRUE;
}

static gboolean
end_metric (Parser *self, guint32 index, GError **error)
{
  HvCubeMetric *metric = hv_cube_metric (self->report, index);

  if (metric->name == NULL)
    metric->name = metric->title;
  if (metric->name == NULL)
    return hv_fail (error, HV_ERROR_CORRUPT, "metric %u has no name", metric->id);
  if (index < hv_cube_find_metric (self->report, metric->name))
    g_hash_table_insert (self->report->metric_names, (gpointer) metric->name, GUINT_TO_POINTER (index + 1));
  return TRUE;
}

static gboolean
start_region (Parser *self, const HvXmlElement *element, Frame *frame, GError **error)
{
  HvCubeRegion region = {
      .line = get_line (element, "begin"),
      .end_line = get_line (element, "end"),
      .mod = keep (self, hv_xml_get (element, "mod")),
  };

  *frame = (Frame){IN_REGION, self->report->regions->len};
  if (!define_id (element, self->report->region_ids, frame->index, &region.id, error))
    return FALSE;
  g_array_append_val (self->report->regions, region);
  return TRUE;
}

static gboolean
start_call (Parser *self, const HvXmlElement *element, guint32 parent, Frame *frame, GError **error)
{
  HvCubeCall call = {
      .parent = parent, .line = get_line (element, "line"), .mod = keep (self, hv_xml_get (element, "mod"))};
  guint64 callee;

  *frame = (Frame){IN_CALL, self->report->calls->len};
  if (!define_id (element, self->report->call_ids, frame->index, &call.id, error) ||
      !hv_xml_require_uint (element, "calleeId", MAX_ID, &callee, error))
    return FALSE;
  call.region = hv_cube_find (self->report->region_ids, callee);
  if (call.region == HV_NONE)
    return hv_fail (error, HV_ERROR_CORRUPT, "call path %u calls region %u, which is not defined", call.id,
                    (guint32) callee);
  g_array_append_val (self->report->calls, call);
  return TRUE;
}

static void
flush_parameters (Parser *self)
{
  if (self->parameters->len > 0)
    hv_cube_call (self->report, self->parameter_owner)->parameters = keep (self, self->parameters->str);
  g_string_truncate (self->parameters, 0);
}

static void
add_parameter (Parser *self, const HvXmlElement *element, guint32 call)
{
  const char *key = hv_xml_get (element, "parkey");
  const char *value = hv_xml_get (element, "parvalue");

  if (call != self->parameter_owner)
    flush_parameters (self);
  self->parameter_owner = call;
  if (key != NULL && value != NULL)
    g_string_append_printf (self->parameters, "%s%s=%s", self->parameters->len > 0 ? ", " : "", key, value);
}

static gboolean
start_place (Parser *self, const HvXmlElement *element, guint32 parent, Frame *frame, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (place_elements); i++) {
    if (!g_str_equal (element->name, place_elements[i].element))
      continue;

    HvCubePlace place = {.parent = parent, .level = place_elements[i].level, .type = place_elements[i].type};
    gboolean is_location = place.level == HV_CUBE_LOCATION;
    HvCubeLevel above = parent == HV_NONE ? HV_CUBE_NODE : hv_cube_place (self->report, parent)->level;

    if (above != (is_location ? HV_CUBE_GROUP : HV_CUBE_NODE))
      return hv_fail (error, HV_ERROR_CORRUPT, "<%s> is out of place in the system tree", element->name);
    *frame = (Frame){IN_PLACE, self->report->places->len};
    if (!define_id (element, is_location ? self->report->location_ids : NULL, frame->index, &place.id, error))
      return FALSE;
    g_array_append_val (self->report->places, place);
  }
  return TRUE;
}

static void
start_topology (Parser *self, const HvXmlElement *element, Frame *frame)
{
  HvCubeTopology topology = {
      .name = keep (self, hv_xml_get (element, "name")),
      .dimensions = g_array_new (FALSE, FALSE, sizeof (HvDimension)),
      .places = g_array_new (FALSE, FALSE, sizeof (guint32)),
      .coordinates = g_array_new (FALSE, FALSE, sizeof (guint32)),
  };

  *frame = (Frame){IN_TOPOLOGY, self->report->topologies->len};
  g_array_append_val (self->report->topologies, topology);
}

/* A topology only arranges a picture, so its faults cost points rather than the import. */
static void
start_in_topology (Parser *self, const HvXmlElement *element, guint32 index, Frame *frame)
{
  HvCubeTopology *topology = &g_array_index (self->report->topologies, HvCubeTopology, index);

  if (g_str_equal (element->name, "dim") && topology->places->len == 0 &&
      topology->dimensions->len < MAX_DIMENSIONS) {
    HvDimension dimension = {keep (self, hv_xml_get (element, "name")), get_line (element, "size"),
                             g_strcmp0 (hv_xml_get (element, "periodic"), "true") == 0};

    g_array_append_val (topology->dimensions, dimension);
  } else if (g_str_equal (element->name, "coord")) {
    guint64 id = HV_NONE;

    hv_xml_get_uint (element, hv_xml_get (element, "locId") != NULL ? "locId" : "thrdId", MAX_ID, &id, NULL);
    g_array_append_vals (topology->places, &(guint32){(guint32) id}, 1);
    *frame = (Frame){IN_COORDINATE, index};
  }
}

static void
end_coordinate (Parser *self, guint32 index)
{
  HvCubeTopology *topology = &g_array_index (self->report->topologies, HvCubeTopology, index);
  char *text = self->text->str;

  for (guint i = 0; i < topology->dimensions->len; i++) {
    const char *start = text;
    guint64 value = g_ascii_strtoull (start, &text, 10);
    guint32 coordinate = text == start ? HV_NONE : (guint32) MIN (value, HV_NONE);

    g_array_append_val (topology->coordinates, coordinate);
  }
}

static void
add_attribute (Parser *self, const HvXmlElement *element, Frame owner)
{
  const char *key = hv_xml_get (element, "key");
  const char *value = hv_xml_get (element, "value");

  /* Score-P says this of the program's region. */
  gboolean is_of_run = owner.state == IN_CUBE || g_strcmp0 (key, HV_CUBE_PROGRAM_ARGUMENTS) == 0;

  if (is_of_run && keep (self, key) != NULL)
    g_hash_table_insert (self->report->attributes, keep (self, key), keep (self, value));
  else if (owner.state == IN_PLACE && g_strcmp0 (key, "Creating location group") == 0)
    hv_cube_place (self->report, owner.index)->creator = keep (self, value);
}

static gboolean
start_in_section (Parser *self, const HvXmlElement *element, Frame *frame, GError **error)
{
  static const char *const sections[] = {"metrics", "program", "system", "topologies", NULL};

  if (g_strv_contains (sections, element->name))
    frame->state = IN_SECTION;
  else if (g_str_equal (element->name, "cart"))
    start_topology (self, element, frame);
  else if (g_str_equal (element->name, "metric"))
    return start_metric (self, element, HV_NONE, frame, error);
  else if (g_str_equal (element->name, "region"))
    return start_region (self, element, frame, error);
  else if (g_str_equal (element->name, "cnode"))
    return start_call (self, element, HV_NONE, frame, error);
  return start_place (self, element, HV_NONE, frame, error);
}

static gboolean
start_child (Parser *self, const HvXmlElement *element, Frame owner, Frame *frame, GError **error)
{
  switch (owner.state) {
  case IN_DOCUMENT:
    frame->state = IN_CUBE;
    return start_cube (self, element, error);
  case IN_CUBE:
  case IN_SECTION:
    if (self->seen_severity)
      return hv_fail (error, HV_ERROR_CORRUPT, "<%s> comes after the values", element->name);
    return start_in_section (self, element, frame, error);
  case IN_METRIC:
    return !g_str_equal (element->name, "metric") || start_metric (self, element, owner.index, frame, error);
  case IN_CALL:
    if (g_str_equal (element->name, "parameter"))
      add_parameter (self, element, owner.index);
    return !g_str_equal (element->name, "cnode") || start_call (self, element, owner.index, frame, error);
  case IN_PLACE:
    return start_place (self, element, owner.index, frame, error);
  case IN_TOPOLOGY:
    start_in_topology (self, element, owner.index, frame);
    return TRUE;
  default:
    return TRUE;
  }
}

static Frame
get_top (Parser *self)
{
  return g_array_index (self->stack, Frame, self->stack->len - 1);
}

static gboolean
on_start (const HvXmlElement *element, gpointer data, GError **error)
{
  Parser *self = data;
  Frame owner = get_top (self);
  Frame frame = {IN_UNKNOWN};

  if (owner.state == IN_SEVERITY ||
      (owner.state == IN_CUBE && self->severity != NULL && g_str_equal (element->name, "severity"))) {
    self->seen_severity = TRUE;
    frame.state = IN_SEVERITY;
    g_array_append_val (self->stack, frame);
    return self->severity->start (element, self->severity_data, error);
  }
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (fields[i].owner == owner.state && g_str_equal (fields[i].element, element->name))
      frame = (Frame){IN_FIELD, i};
  if (g_str_equal (element->name, "attr") && owner.state != IN_DOCUMENT)
    add_attribute (self, element, owner);
  else if (frame.state != IN_FIELD && !start_child (self, element, owner, &frame, error))
    return FALSE;
  g_string_truncate (self->text, 0);
  g_array_append_val (self->stack, frame);
  return TRUE;
}

static void
end_field (Parser *self, guint field)
{
  Frame owner = get_top (self);
  GArray *array = owner.state == IN_METRIC   ? self->report->metrics
                  : owner.state == IN_REGION ? self->report->regions
                                             : self->report->places;
  char *item = array->data + (gsize) owner.index * g_array_get_element_size (array);

  G_STRUCT_MEMBER (const char *, item, fields[field].offset) = keep (self, g_strstrip (self->text->str));
}

static gboolean
on_end (const char *name, gpointer data, GError **error)
{
  Parser *self = data;
  Frame frame = get_top (self);

  g_array_set_size (self->stack, self->stack->len - 1);
  if (frame.state == IN_SEVERITY)
    return self->severity->end (name, self->severity_data, error);
  if (frame.state == IN_METRIC)
    return end_metric (self, frame.index, error);
  if (frame.state == IN_FIELD)
    end_field (self, frame.index);
  if (frame.state == IN_COORDINATE)
    end_coordinate (self, frame.index);
  if (frame.state == IN_CALL) {
    flush_parameters (self);
    hv_cube_call (self->report, frame.index)->end = self->report->calls->len;
  }
  return TRUE;
}

static gboolean
on_text (const char *text, gsize length, gpointer data, GError **error)
{
  Parser *self = data;
  State state = get_top (self).state;

  if (state == IN_SEVERITY)
    return self->severity->text (text, length, self->severity_data, error);
  if (state == IN_FIELD || state == IN_COORDINATE)
    g_string_append_len (self->text, text, (gssize) length);
  return self->text->len <= MAX_TEXT || hv_fail (error, HV_ERROR_UNSUPPORTED, "a text is longer than 16 MB");
}

gboolean
hv_cube_report_read (HvCubeReport *self, const HvFile *file, guint64 offset, guint64 size,
                     const HvXmlHandler *severity, gpointer data, HvJob *job, GError **error)
{
  static const HvXmlHandler handler = {on_start, on_end, on_text};
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) parameters = g_string_new (NULL);
  Parser parser = {self, stack, text, parameters, HV_NONE, severity, data};

  g_array_append_vals (stack, &(Frame){IN_DOCUMENT}, 1);
  if (!hv_xml_parse (file, offset, size, &handler, &parser, job, error))
    return FALSE;
  return self->version != NULL || hv_fail_corrupt (error, hv_file_get_path (file), "the XML is empty");
}
