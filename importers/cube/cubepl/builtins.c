#include "importers/cube/cubepl/builtins.h"

typedef enum {
  METRIC,
  REGION,
  CALL,
  LOCATION
} Owner;
typedef enum {
  TEXT,
  NUMBER,
  COUNT,
  CALLEE,
  PARENT,
  RANK
} Reading;

/* With a subscript after "cube::", and for the cell at hand after "calculation::". */
static const struct {
  const char *name;
  Owner owner;
  Reading reading;
  gsize offset;
} properties[] = {
    {"#metrics", METRIC, COUNT},
    {"#regions", REGION, COUNT},
    {"#callpaths", CALL, COUNT},
    {"#locations", LOCATION, COUNT},
    {"#threads", LOCATION, COUNT},
    {"metric::id", METRIC, NUMBER, offsetof (HvCubeMetric, id)},
    {"metric::uniq::name", METRIC, TEXT, offsetof (HvCubeMetric, name)},
    {"metric::disp::name", METRIC, TEXT, offsetof (HvCubeMetric, title)},
    {"metric::uom", METRIC, TEXT, offsetof (HvCubeMetric, unit)},
    {"metric::dtype", METRIC, TEXT, offsetof (HvCubeMetric, dtype)},
    {"region::id", REGION, NUMBER, offsetof (HvCubeRegion, id)},
    {"region::name", REGION, TEXT, offsetof (HvCubeRegion, name)},
    {"region::mangled_name", REGION, TEXT, offsetof (HvCubeRegion, mangled_name)},
    {"region::mangled::name", REGION, TEXT, offsetof (HvCubeRegion, mangled_name)},
    {"region::paradigm", REGION, TEXT, offsetof (HvCubeRegion, paradigm)},
    {"region::role", REGION, TEXT, offsetof (HvCubeRegion, role)},
    {"region::mod", REGION, TEXT, offsetof (HvCubeRegion, mod)},
    {"region::description", REGION, TEXT, offsetof (HvCubeRegion, description)},
    {"region::begin::line", REGION, NUMBER, offsetof (HvCubeRegion, line)},
    {"region::end::line", REGION, NUMBER, offsetof (HvCubeRegion, end_line)},
    {"callpath::id", CALL, NUMBER, offsetof (HvCubeCall, id)},
    {"callpath::line", CALL, NUMBER, offsetof (HvCubeCall, line)},
    {"callpath::mod", CALL, TEXT, offsetof (HvCubeCall, mod)},
    {"callpath::calleeid", CALL, CALLEE},
    {"callpath::parent::id", CALL, PARENT},
    {"location::name", LOCATION, TEXT, offsetof (HvCubePlace, name)},
    {"location::rank", LOCATION, RANK},
    {"sysres::id", LOCATION, NUMBER, offsetof (HvCubePlace, id)},
    {"sysres::name", LOCATION, TEXT, offsetof (HvCubePlace, name)},
    {"sysres::rank", LOCATION, RANK},
};

/* A builtin is twice its property's index, plus this for the cell at hand. */
#define OF_CELL 1U

guint32
hv_cube_builtin_find (const char *name)
{
  for (guint32 i = 0; i < G_N_ELEMENTS (properties); i++) {
    if (g_str_has_prefix (name, "cube::") && g_str_equal (name + sizeof "cube::" - 1, properties[i].name))
      return 2 * i;
    if (g_str_has_prefix (name, "calculation::") &&
        g_str_equal (name + sizeof "calculation::" - 1, properties[i].name))
      return 2 * i + OF_CELL;
  }
  return HV_NONE;
}

gboolean
hv_cube_builtin_varies_by_call (guint32 builtin)
{
  return (builtin & OF_CELL) &&
         (properties[builtin / 2].owner == CALL || properties[builtin / 2].owner == REGION);
}

gboolean
hv_cube_builtin_varies_by_location (guint32 builtin)
{
  return (builtin & OF_CELL) && properties[builtin / 2].owner == LOCATION;
}

static guint32
find_in_cell (const HvCubeImport *import, Owner owner, HvCubeCell cell)
{
  if (owner == METRIC)
    return cell.metric;
  if (cell.call == HV_NONE)
    return HV_NONE;
  if (owner == LOCATION)
    return import->columns[cell.column].place;
  return owner == CALL ? cell.call : hv_cube_call (import->report, cell.call)->region;
}

HvCubeValue
hv_cube_builtin_get (guint32 builtin, const HvCubeImport *import, HvCubeCell cell, guint32 id)
{
  const HvCubeReport *report = import->report;
  GHashTable *ids[] = {report->metric_ids, report->region_ids, report->call_ids, report->location_ids};
  GArray *arrays[] = {report->metrics, report->regions, report->calls, report->places};
  Owner owner = properties[builtin / 2].owner;
  gsize offset = properties[builtin / 2].offset;
  Reading reading = properties[builtin / 2].reading;

  if (reading == COUNT)
    return (HvCubeValue){g_hash_table_size (ids[owner])};

  guint32 index = builtin & OF_CELL ? find_in_cell (import, owner, cell) : hv_cube_find (ids[owner], id);
  if (index == HV_NONE)
    return (HvCubeValue){0};

  char *item = arrays[owner]->data + (gsize) index * g_array_get_element_size (arrays[owner]);
  if (reading == NUMBER)
    return (HvCubeValue){G_STRUCT_MEMBER (guint32, item, offset)};
  if (reading == CALLEE)
    return (HvCubeValue){hv_cube_region (report, hv_cube_call (report, index)->region)->id};
  if (reading == PARENT) {
    guint32 parent = hv_cube_call (report, index)->parent;

    return (HvCubeValue){parent == HV_NONE ? -1.0 : hv_cube_call (report, parent)->id};
  }

  const char *text =
      reading == RANK ? hv_cube_place (report, index)->rank : G_STRUCT_MEMBER (const char *, item, offset);
  return (HvCubeValue){.text = text != NULL ? text : ""};
}
