#include "importers/otf2/definitions.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OTF2_GlobalDefReaderCallbacks, OTF2_GlobalDefReaderCallbacks_Delete)

/* `n_values` is the length of the record's list or text, each element of which takes a byte at least. */
static OTF2_CallbackCode
keep (HvOtf2Definitions *self, HvOtf2Table *table, const void *item, gsize n_values)
{
  g_array_append_vals (table->items, item, 1);
  self->room -= (gint64) n_values + 2;
  return self->room >= 0 ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

static double
get_scale (OTF2_Base base, int64_t exponent)
{
  return pow (base == OTF2_BASE_BINARY ? 2 : 10, (double) exponent);
}

static OTF2_CallbackCode
on_unknown (void *data)
{
  ((HvOtf2Definitions *) data)->n_unknown++;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_clock (void *data, uint64_t resolution, uint64_t offset, uint64_t length, G_GNUC_UNUSED uint64_t date)
{
  HvOtf2Definitions *self = data;

  self->ticks_per_second = resolution;
  self->global_offset = offset;
  self->trace_length = length;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_string (void *data, OTF2_StringRef id, const char *text)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->strings, &(HvOtf2Name){id, id, hv_writer_intern (self->writer, text)},
               strlen (text));
}

static OTF2_CallbackCode
on_attribute (void *data, OTF2_AttributeRef id, OTF2_StringRef name, G_GNUC_UNUSED OTF2_StringRef description,
              G_GNUC_UNUSED OTF2_Type type)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->attributes, &(HvOtf2Name){id, name}, 0);
}

static OTF2_CallbackCode
on_parameter (void *data, OTF2_ParameterRef id, OTF2_StringRef name, G_GNUC_UNUSED OTF2_ParameterType type)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->parameters, &(HvOtf2Name){id, name}, 0);
}

static OTF2_CallbackCode
on_node (void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name, OTF2_StringRef class_name,
         OTF2_SystemTreeNodeRef parent)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->nodes, &(HvOtf2Node){id, name, class_name, parent}, 0);
}

static OTF2_CallbackCode
on_node_domain (void *data, OTF2_SystemTreeNodeRef node, OTF2_SystemTreeDomain domain)
{
  HvOtf2Definitions *self = data;

  if (domain != OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY)
    return OTF2_CALLBACK_SUCCESS;
  return keep (self, &self->hosts, &(HvOtf2Name){node}, 0);
}

static OTF2_CallbackCode
on_location_group (void *data, OTF2_LocationGroupRef id, OTF2_StringRef name, OTF2_LocationGroupType type,
                   OTF2_SystemTreeNodeRef parent, OTF2_LocationGroupRef creator)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->location_groups,
               &(HvOtf2LocationGroup){id, name, type, parent, creator, .rank = -1, .node = HV_NONE}, 0);
}

static OTF2_CallbackCode
on_location (void *data, OTF2_LocationRef id, OTF2_StringRef name, OTF2_LocationType type, uint64_t n_events,
             OTF2_LocationGroupRef group)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->locations, &(HvOtf2Location){id, name, type, group, n_events, .rank = -1}, 0);
}

static OTF2_CallbackCode
on_region (void *data, OTF2_RegionRef id, OTF2_StringRef name, OTF2_StringRef canonical_name,
           G_GNUC_UNUSED OTF2_StringRef description, OTF2_RegionRole role, OTF2_Paradigm paradigm,
           G_GNUC_UNUSED OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line, uint32_t end_line)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->regions,
               &(HvOtf2Region){id, name, canonical_name, file, line, end_line, role, paradigm}, 0);
}

static OTF2_CallbackCode
on_source_location (void *data, OTF2_SourceCodeLocationRef id, OTF2_StringRef file, uint32_t line)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->source_locations, &(HvOtf2SourceLocation){id, file, line}, 0);
}

static OTF2_CallbackCode
on_calling_context (void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                    OTF2_SourceCodeLocationRef source, OTF2_CallingContextRef parent)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->calling_contexts, &(HvOtf2CallingContext){id, region, source, parent}, 0);
}

static OTF2_CallbackCode
on_generator (void *data, OTF2_InterruptGeneratorRef id, OTF2_StringRef name,
              OTF2_InterruptGeneratorMode mode, OTF2_Base base, int64_t exponent, uint64_t period)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->generators,
               &(HvOtf2Generator){id, name, mode, (double) period * get_scale (base, exponent)}, 0);
}

static OTF2_CallbackCode
on_group (void *data, OTF2_GroupRef id, G_GNUC_UNUSED OTF2_StringRef name, OTF2_GroupType type,
          OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t n_members, const uint64_t *members)
{
  HvOtf2Definitions *self = data;
  gboolean is_world = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;

  if (type == OTF2_GROUP_TYPE_REGIONS || type == OTF2_GROUP_TYPE_METRIC)
    return OTF2_CALLBACK_SUCCESS;
  if (n_members > self->room)
    return OTF2_CALLBACK_INTERRUPT;
  return keep (self, is_world ? &self->worlds : &self->groups,
               &(HvOtf2Group){is_world ? paradigm : id, type, paradigm, flags, n_members,
                              g_memdup2 (members, n_members * sizeof *members)},
               n_members);
}

static OTF2_CallbackCode
on_comm (void *data, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef group,
         G_GNUC_UNUSED OTF2_CommRef parent, G_GNUC_UNUSED OTF2_CommFlag flags)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->comms, &(HvOtf2Comm){id, name, {group, group}, FALSE}, 0);
}

static OTF2_CallbackCode
on_inter_comm (void *data, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef first, OTF2_GroupRef second,
               G_GNUC_UNUSED OTF2_CommRef common, G_GNUC_UNUSED OTF2_CommFlag flags)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->comms, &(HvOtf2Comm){id, name, {first, second}, TRUE}, 0);
}

static OTF2_CallbackCode
on_window (void *data, OTF2_RmaWinRef id, OTF2_StringRef name, OTF2_CommRef comm,
           G_GNUC_UNUSED OTF2_RmaWinFlag flags)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->windows, &(HvOtf2Window){id, name, comm}, 0);
}

static OTF2_CallbackCode
on_io_file (void *data, OTF2_IoFileRef id, OTF2_StringRef name, G_GNUC_UNUSED OTF2_SystemTreeNodeRef scope)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->io_files, &(HvOtf2Name){id, name}, 0);
}

static OTF2_CallbackCode
on_io_handle (void *data, OTF2_IoHandleRef id, OTF2_StringRef name, OTF2_IoFileRef file,
              G_GNUC_UNUSED OTF2_IoParadigmRef paradigm, G_GNUC_UNUSED OTF2_IoHandleFlag flags,
              G_GNUC_UNUSED OTF2_CommRef comm, G_GNUC_UNUSED OTF2_IoHandleRef parent)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->io_handles, &(HvOtf2IoHandle){id, name, file}, 0);
}

static OTF2_CallbackCode
on_metric_member (void *data, OTF2_MetricMemberRef id, OTF2_StringRef name, OTF2_StringRef description,
                  G_GNUC_UNUSED OTF2_MetricType type, OTF2_MetricMode mode,
                  G_GNUC_UNUSED OTF2_Type value_type, OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->metric_members,
               &(HvOtf2MetricMember){id, name, description, unit, mode, get_scale (base, exponent)}, 0);
}

static OTF2_CallbackCode
on_metric_class (void *data, OTF2_MetricRef id, uint8_t n_members, const OTF2_MetricMemberRef *members,
                 OTF2_MetricOccurrence occurrence, G_GNUC_UNUSED OTF2_RecorderKind recorder)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->metrics,
               &(HvOtf2Metric){id, n_members, g_memdup2 (members, n_members * sizeof *members), occurrence},
               n_members);
}

static OTF2_CallbackCode
on_metric_instance (void *data, OTF2_MetricRef id, OTF2_MetricRef class_id, OTF2_LocationRef recorder,
                    OTF2_MetricScope scope_kind, uint64_t scope)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->metrics,
               &(HvOtf2Metric){id, .is_instance = TRUE, class_id, recorder, scope_kind, scope}, 0);
}

static OTF2_CallbackCode
on_dimension (void *data, OTF2_CartDimensionRef id, OTF2_StringRef name, uint32_t size,
              OTF2_CartPeriodicity periodicity)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->dimensions,
               &(HvOtf2Dimension){id, name, size, periodicity == OTF2_CART_PERIODIC_TRUE}, 0);
}

static OTF2_CallbackCode
on_topology (void *data, OTF2_CartTopologyRef id, OTF2_StringRef name, OTF2_CommRef comm, uint8_t n,
             const OTF2_CartDimensionRef *dimensions)
{
  HvOtf2Definitions *self = data;

  return keep (self, &self->topologies,
               &(HvOtf2Topology){id, name, comm, n, g_memdup2 (dimensions, n * sizeof *dimensions)}, n);
}

static OTF2_CallbackCode
on_coordinate (void *data, OTF2_CartTopologyRef topology, uint32_t rank, uint8_t n, const uint32_t *values)
{
  HvOtf2Definitions *self = data;

  return keep (
      self, &self->coordinates,
      &(HvOtf2Coordinate){(guint64) topology << 32 | rank, n, g_memdup2 (values, n * sizeof *values)}, n);
}

static OTF2_GlobalDefReaderCallbacks *
new_callbacks (void)
{
  OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New ();

#define LISTEN(record, function) OTF2_GlobalDefReaderCallbacks_Set##record##Callback (callbacks, function)
  LISTEN (Unknown, on_unknown);
  LISTEN (ClockProperties, on_clock);
  LISTEN (String, on_string);
  LISTEN (Attribute, on_attribute);
  LISTEN (Parameter, on_parameter);
  LISTEN (SystemTreeNode, on_node);
  LISTEN (SystemTreeNodeDomain, on_node_domain);
  LISTEN (LocationGroup, on_location_group);
  LISTEN (Location, on_location);
  LISTEN (Region, on_region);
  LISTEN (SourceCodeLocation, on_source_location);
  LISTEN (CallingContext, on_calling_context);
  LISTEN (InterruptGenerator, on_generator);
  LISTEN (Group, on_group);
  LISTEN (Comm, on_comm);
  LISTEN (InterComm, on_inter_comm);
  LISTEN (RmaWin, on_window);
  LISTEN (IoRegularFile, on_io_file);
  LISTEN (IoDirectory, on_io_file);
  LISTEN (IoHandle, on_io_handle);
  LISTEN (MetricMember, on_metric_member);
  LISTEN (MetricClass, on_metric_class);
  LISTEN (MetricInstance, on_metric_instance);
  LISTEN (CartDimension, on_dimension);
  LISTEN (CartTopology, on_topology);
  LISTEN (CartCoordinate, on_coordinate);
#undef LISTEN
  return callbacks;
}

static void
clear_group (gpointer data)
{
  HvOtf2Group *group = data;

  g_free (group->members);
  g_free (group->ranks);
  g_free (group->locations);
  g_clear_pointer (&group->rank_set, g_hash_table_unref);
}

static void
clear_comm (gpointer data)
{
  g_clear_pointer (&((HvOtf2Comm *) data)->forks, g_array_unref);
}

static void
clear_metric (gpointer data)
{
  g_free (((HvOtf2Metric *) data)->members);
  g_free (((HvOtf2Metric *) data)->channels);
}

static void
clear_topology (gpointer data)
{
  g_free (((HvOtf2Topology *) data)->dimensions);
}

static void
clear_coordinate (gpointer data)
{
  g_free (((HvOtf2Coordinate *) data)->coordinates);
}

static const struct {
  gsize offset;
  gsize item_size;
  GDestroyNotify clear_item;
} TABLES[] = {
#define TABLE(field, Type) offsetof (HvOtf2Definitions, field), sizeof (Type)
    {TABLE (strings, HvOtf2Name)},
    {TABLE (attributes, HvOtf2Name)},
    {TABLE (parameters, HvOtf2Name)},
    {TABLE (io_files, HvOtf2Name)},
    {TABLE (hosts, HvOtf2Name)},
    {TABLE (nodes, HvOtf2Node)},
    {TABLE (location_groups, HvOtf2LocationGroup)},
    {TABLE (locations, HvOtf2Location)},
    {TABLE (regions, HvOtf2Region)},
    {TABLE (source_locations, HvOtf2SourceLocation)},
    {TABLE (calling_contexts, HvOtf2CallingContext)},
    {TABLE (generators, HvOtf2Generator)},
    {TABLE (groups, HvOtf2Group), clear_group},
    {TABLE (worlds, HvOtf2Group), clear_group},
    {TABLE (comms, HvOtf2Comm), clear_comm},
    {TABLE (windows, HvOtf2Window)},
    {TABLE (io_handles, HvOtf2IoHandle)},
    {TABLE (metric_members, HvOtf2MetricMember)},
    {TABLE (metrics, HvOtf2Metric), clear_metric},
    {TABLE (dimensions, HvOtf2Dimension)},
    {TABLE (topologies, HvOtf2Topology), clear_topology},
    {TABLE (coordinates, HvOtf2Coordinate), clear_coordinate},
#undef TABLE
};

static HvOtf2Table *
get_table (HvOtf2Definitions *self, gsize kind)
{
  return G_STRUCT_MEMBER_P (self, TABLES[kind].offset);
}

static void
resolve_names (HvOtf2Definitions *self, HvOtf2Table *names)
{
  HV_OTF2_FOR_EACH (HvOtf2Name, name, names)
    name->text = hv_otf2_find_string (self, name->name);
}

gboolean
hv_otf2_definitions_read (HvOtf2Definitions *self, HvOtf2Archive *archive, HvWriter *writer, GError **error)
{
  g_autoptr (OTF2_GlobalDefReaderCallbacks) callbacks = new_callbacks ();
  g_autofree char *path = hv_otf2_archive_dup_path (archive, "def");

  *self = (HvOtf2Definitions){.writer = writer};
  for (gsize i = 0; i < G_N_ELEMENTS (TABLES); i++)
    hv_otf2_table_init (get_table (self, i), TABLES[i].item_size, TABLES[i].clear_item);
  if (!hv_otf2_archive_read_definitions (archive, callbacks, self, &self->room, error))
    return FALSE;
  if (self->ticks_per_second == 0)
    return hv_fail_corrupt (error, path, "the definitions do not say how fast the clock ticks");
  if (self->locations.items->len == 0)
    return hv_fail_corrupt (error, path, "the definitions have no location");

  for (gsize i = 0; i < G_N_ELEMENTS (TABLES); i++)
    hv_otf2_table_seal (get_table (self, i));
  resolve_names (self, &self->attributes);
  resolve_names (self, &self->parameters);
  resolve_names (self, &self->io_files);
  if (self->n_unknown > 0)
    hv_writer_note (writer, HV_SEVERITY_INFO, "unknown_definition", self->n_unknown,
                    "Definitions of a kind that this libotf2 does not know were skipped.");
  return TRUE;
}

void
hv_otf2_definitions_clear (HvOtf2Definitions *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (TABLES); i++)
    hv_otf2_table_clear (get_table (self, i));
}

void
hv_otf2_note_undefined (HvWriter *writer, guint64 count, const char *what)
{
  if (count > 0)
    hv_writer_note (writer, HV_SEVERITY_WARNING, "undefined_reference", count,
                    "Records refer to something that the trace does not define, such as a %s.", what);
}
