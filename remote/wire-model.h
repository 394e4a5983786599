/* The model's things on a wire. A question starts with its database or profile, and the ids in the rest of it
 * and in the answer are checked against that. */
#pragma once

#include "db/outline/outline.h"
#include "db/statistics/grouping.h"
#include "loader/loader.h"
#include "loader/output.h"
#include "remote/wire.h"

typedef enum {
  HV_ID_CONTEXT, /* of the profile's tree; without a profile, of the database's */
  HV_ID_DB_CONTEXT,
  HV_ID_FUNCTION,
  HV_ID_METRIC,
  HV_ID_LOCATION,
  HV_ID_STRING,
  HV_ID_OR_NONE = 1 << 4, /* with one of those */
} HvIdKind;

/* How many ids of a kind there are. Carries nothing. */
guint32 hv_wire_count_ids (HvWire *self, HvIdKind kind);
void hv_wire_id (HvWire *self, guint32 *id, HvIdKind kind);
/* `kind` is for the metric: HV_ID_METRIC, with HV_ID_OR_NONE or without. */
void hv_wire_measure (HvWire *self, HvMeasure *measure, HvIdKind kind);
void hv_wire_column (HvWire *self, HvColumn *column, HvIdKind kind);
/* An HvWireFunc for an HvColumn that has a metric. */
void hv_wire_column_item (HvWire *self, gpointer column);
/* The whole run, or a range that is not empty. */
void hv_wire_range (HvWire *self, HvTimeRange *range);
/* It may be NULL. */
void hv_wire_locations (HvWire *self, HvLocationSet **locations);

/* --- In questions. These name a thing, and the server makes its own, which it keeps for later questions. ---
 */

void hv_wire_db (HvWire *self, HvDb **db);
void hv_wire_profile (HvWire *self, HvProfile **profile);
/* It may be NULL. */
void hv_wire_grouping (HvWire *self, HvGrouping **grouping);
/* The one that was named last; NULL after a fault. */
HvDb *hv_wire_get_db (HvWire *self);

/* For other things that are slow to make. Call hv_wire_tell(), carry what describes the thing, and on the
 * server look it up by that description. Things are GLib's atomic reference-counted boxes, and both functions
 * return a borrowed one. hv_wire_shelve() takes `thing`. */
gsize hv_wire_tell (HvWire *self);
gpointer hv_wire_recall (HvWire *self, const char *kind, gsize start);
gpointer hv_wire_shelve (HvWire *self, const char *kind, gsize start, gpointer thing, GDestroyNotify unref);

/* --- In questions too. These carry nothing, and give the server a thing of its own. --- */

/* Its progress shows in the caller's job. */
void hv_wire_job (HvWire *self, HvJob **job);
/* What is written to it goes to the caller's output, which the caller finishes. */
void hv_wire_output (HvWire *self, HvOutput **output);
/* Those of the server's command line. A client cannot choose where the server looks for files. */
void hv_wire_load_options (HvWire *self, const HvLoadOptions **options);
