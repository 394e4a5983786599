/* An archive's global definitions. They may come in any order, so all are read before a reference is
 * followed. In each struct, what follows the empty line is worked out afterwards; from the first event on,
 * the threads that read locations share all of it and change nothing, unless a field says so. */
#pragma once

#include "db/trace/stream.h"
#include "importers/otf2/archive.h"
#include "importers/otf2/table.h"

/* A string, or anything of which only the name matters. */
typedef struct {
  guint64 id;
  OTF2_StringRef name;

  HvStringId text;
} HvOtf2Name;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_StringRef class_name;
  OTF2_SystemTreeNodeRef parent;

  gboolean holds_process;
  gboolean within_host; /* it is a host, or lies in one */
  HvNodeId node;
} HvOtf2Node;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_LocationGroupType type;
  OTF2_SystemTreeNodeRef parent;
  OTF2_LocationGroupRef creator;

  gint32 rank;
  HvNodeId node;
} HvOtf2LocationGroup;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_LocationType type;
  OTF2_LocationGroupRef group;
  guint64 declared_events; /* exact from some writers only */

  HvOtf2LocationGroup *process;
  const HvOtf2Node *observed; /* by a sensor */
  HvStringId sensor_name;
  gint32 rank;
  HvLocationId location;
  guint32 round; /* it is read after the threads that fork it, which have lower rounds */
  HvOtf2Files files;
  guint32 first_marker; /* its part of the marker file */
  guint32 n_markers;
} HvOtf2Location;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_StringRef canonical_name;
  OTF2_StringRef file;
  guint32 line;
  guint32 end_line;
  OTF2_RegionRole role;
  OTF2_Paradigm paradigm;

  HvFunctionId function;
} HvOtf2Region;

typedef struct {
  guint64 id;
  OTF2_StringRef file;
  guint32 line;

  HvStringId text; /* "file:line" */
} HvOtf2SourceLocation;

typedef struct {
  guint64 id;
  OTF2_RegionRef region;
  OTF2_SourceCodeLocationRef source; /* where in the region execution stands */
  OTF2_CallingContextRef parent;

  guint32 parent_index;
  HvFunctionId function;
  HvStringId call_file;
  guint32 call_line;
} HvOtf2CallingContext;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_InterruptGeneratorMode mode;
  double period;

  HvMetricId metric;
} HvOtf2Generator;

typedef struct {
  guint64 id;
  OTF2_GroupType type;
  OTF2_Paradigm paradigm;
  OTF2_GroupFlag flags;
  guint32 n_members;
  guint64 *members;

  gint32 *ranks;           /* of the members in the world; -1 for one that is not defined */
  HvLocationId *locations; /* of the members, or HV_NONE */
  GHashTable *rank_set;    /* for the first group of an inter-communicator */
} HvOtf2Group;

/* `count` successive forks of a team from one call path. */
typedef struct {
  HvContextId context;
  guint32 count;
} HvOtf2Forks;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_GroupRef group_ids[2];
  gboolean is_inter;

  const HvOtf2Group *first;      /* NULL when it is not defined */
  const HvOtf2Group *peers[2];   /* what the ranks in events index, for each of its groups */
  HvCommunicatorId communicator; /* HV_NONE when it carries no messages */
  const HvOtf2Location *master;  /* of a team of threads */
  GArray *forks;                 /* HvOtf2Forks. The master's thread fills it; later rounds read it */
} HvOtf2Comm;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_CommRef comm;
} HvOtf2Window;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_IoFileRef file;
} HvOtf2IoHandle;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_StringRef description;
  OTF2_StringRef unit;
  OTF2_MetricMode mode;
  double scale;
} HvOtf2MetricMember;

/* Where one value of a metric event goes. */
typedef struct {
  HvCounterId counter; /* HV_NONE when the member is not defined */
  HvMetricId metric;   /* HV_NONE unless it is a cost of call paths */
  OTF2_MetricMode mode;
  double scale;
} HvOtf2Channel;

/* A class, or an instance of one. */
typedef struct {
  guint64 id;
  guint32 n_members;
  OTF2_MetricMemberRef *members;
  OTF2_MetricOccurrence occurrence;
  gboolean is_instance;
  OTF2_MetricRef class_id;
  OTF2_LocationRef recorder;
  OTF2_MetricScope scope_kind;
  guint64 scope;

  guint32 n_channels;
  HvOtf2Channel *channels;
} HvOtf2Metric;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  guint32 size;
  gboolean periodic;
} HvOtf2Dimension;

typedef struct {
  guint64 id;
  OTF2_StringRef name;
  OTF2_CommRef comm;
  guint32 n_dimensions;
  OTF2_CartDimensionRef *dimensions;
} HvOtf2Topology;

typedef struct {
  guint64 id; /* topology << 32 | rank */
  guint32 n_dimensions;
  guint32 *coordinates;
} HvOtf2Coordinate;

typedef struct {
  HvWriter *writer;
  guint64 ticks_per_second;
  guint64 global_offset;
  guint64 trace_length;
  gint64 room; /* see hv_otf2_archive_read_definitions() */
  guint64 n_unknown;

  HvOtf2Table strings;    /* HvOtf2Name */
  HvOtf2Table attributes; /* HvOtf2Name */
  HvOtf2Table parameters; /* HvOtf2Name */
  HvOtf2Table io_files;   /* HvOtf2Name */
  HvOtf2Table hosts;      /* HvOtf2Name: the nodes that are declared to share memory */
  HvOtf2Table nodes;
  HvOtf2Table location_groups;
  HvOtf2Table locations;
  HvOtf2Table regions;
  HvOtf2Table source_locations;
  HvOtf2Table calling_contexts;
  HvOtf2Table generators;
  HvOtf2Table groups;
  HvOtf2Table worlds; /* the COMM_LOCATIONS groups, by paradigm: EZTrace gives them another group's id */
  HvOtf2Table comms;
  HvOtf2Table windows;
  HvOtf2Table io_handles;
  HvOtf2Table metric_members;
  HvOtf2Table metrics;
  HvOtf2Table dimensions;
  HvOtf2Table topologies;
  HvOtf2Table coordinates;
} HvOtf2Definitions;

/* Clear it also when this fails. */
gboolean hv_otf2_definitions_read (HvOtf2Definitions *self, HvOtf2Archive *archive, HvWriter *writer,
                                   GError **error);
void hv_otf2_definitions_clear (HvOtf2Definitions *self);

/* The text of an item in a table of HvOtf2Name; 0 when there is none. */
static inline HvStringId
hv_otf2_find_name (const HvOtf2Table *names, guint64 id)
{
  const HvOtf2Name *name = hv_otf2_table_find (names, id);

  return name != NULL ? name->text : 0;
}

static inline HvStringId
hv_otf2_find_string (const HvOtf2Definitions *self, OTF2_StringRef id)
{
  return hv_otf2_find_name (&self->strings, id);
}

/* "" when there is none. */
static inline const char *
hv_otf2_find_text (const HvOtf2Definitions *self, OTF2_StringRef id)
{
  return hv_writer_get_string (self->writer, hv_otf2_find_string (self, id));
}

/* Counts a reference to something that is not defined; `what` is like "region". */
void hv_otf2_note_undefined (HvWriter *writer, guint64 count, const char *what);
