#include "remote/wire-model.h"

#include "base/error.h"
#include "db/waits/analysed.h"
#include "remote/wire-private.h"

#include <string.h>

/* Of derived metrics, filters and group rules, each of which costs a pass over the run. */
#define MAX_RULES 4096

guint32
hv_wire_count_ids (HvWire *self, HvIdKind kind)
{
  guint32 n = 0;

  if (self->db == NULL)
    return 0;
  if (kind == HV_ID_CONTEXT && self->profile != NULL)
    return hv_profile_get_tree (self->profile)->n;
  if (kind == HV_ID_CONTEXT || kind == HV_ID_DB_CONTEXT)
    return hv_db_get_tree (self->db)->n;
  if (kind == HV_ID_STRING)
    return hv_db_get_n_strings (self->db);
  if (kind == HV_ID_FUNCTION)
    hv_db_get_functions (self->db, &n);
  else if (kind == HV_ID_METRIC)
    hv_db_get_metrics (self->db, &n);
  else
    hv_db_get_locations (self->db, &n);
  return n;
}

/* HV_NONE wraps around to 0. */
void
hv_wire_id (HvWire *self, guint32 *id, HvIdKind kind)
{
  guint32 shift = (kind & HV_ID_OR_NONE) != 0;
  guint32 shifted = *id + shift;

  hv_wire_below (self, &shifted, (guint64) hv_wire_count_ids (self, kind & ~HV_ID_OR_NONE) + shift);
  if (hv_wire_is_reading (self))
    *id = shifted - shift;
}

void
hv_wire_measure (HvWire *self, HvMeasure *measure, HvIdKind kind)
{
  hv_wire_id (self, &measure->metric, kind);
  HV_WIRE_ENUM (self, &measure->flavour, HV_EXCLUSIVE);
  hv_wire_boolean (self, &measure->own);
}

void
hv_wire_column (HvWire *self, HvColumn *column, HvIdKind kind)
{
  hv_wire_measure (self, &column->measure, kind);
  HV_WIRE_ENUM (self, &column->statistic, HV_STATISTIC_IMBALANCE);
}

void
hv_wire_column_item (HvWire *self, gpointer column)
{
  hv_wire_column (self, column, HV_ID_METRIC);
}

void
hv_wire_range (HvWire *self, HvTimeRange *range)
{
  hv_wire_int64 (self, &range->from);
  hv_wire_offset (self, &range->to, range->from);
  hv_wire_require (self, hv_time_range_is_whole (*range) || (range->from >= 0 && range->from < range->to));
}

void
hv_wire_locations (HvWire *self, HvLocationSet **locations)
{
  gboolean reads = hv_wire_is_reading (self), is_set = *locations != NULL;
  guint32 n = is_set ? (*locations)->n : 0;

  hv_wire_boolean (self, &is_set);
  if (!is_set)
    return;
  hv_wire_count (self, &n, sizeof (HvLocationId));

  g_autofree HvLocationId *ids = reads ? g_new (HvLocationId, n) : NULL;
  hv_wire_steps (self, reads ? ids : (*locations)->ids, n, hv_wire_count_ids (self, HV_ID_LOCATION));
  if (hv_wire_has_read (self))
    *locations = hv_wire_keep (self, hv_location_set_new (ids, n), (GDestroyNotify) hv_location_set_unref);
}

/* --- What the server makes and keeps --- */

gsize
hv_wire_tell (HvWire *self)
{
  return self->in.pos;
}

static GBytes *
dup_key (HvWire *self, gsize start)
{
  GByteArray *key = g_byte_array_new ();

  if (self->db_key != NULL)
    g_byte_array_append (key, g_bytes_get_data (self->db_key, NULL), (guint) g_bytes_get_size (self->db_key));
  return g_byte_array_free_to_bytes (
      g_byte_array_append (key, self->in.data + start, (guint) (self->in.pos - start)));
}

gpointer
hv_wire_recall (HvWire *self, const char *kind, gsize start)
{
  g_autoptr (GBytes) key = dup_key (self, start);
  GDestroyNotify unref;
  gpointer thing = hv_shelf_find (self->shelf, kind, key, &unref);

  return thing != NULL ? hv_wire_keep (self, thing, unref) : NULL;
}

gpointer
hv_wire_shelve (HvWire *self, const char *kind, gsize start, gpointer thing, GDestroyNotify unref)
{
  g_autoptr (GBytes) key = dup_key (self, start);

  return hv_wire_keep (self, hv_shelf_add (self->shelf, kind, key, thing, unref), unref);
}

static void
wire_formula (HvWire *self, gpointer data)
{
  HvMetric *metric = data;

  hv_wire_const_text (self, &metric->name);
  hv_wire_const_text (self, &metric->formula);
  hv_wire_const_text (self, &metric->unit);
  hv_wire_require (self, metric->name != NULL && metric->formula != NULL);
}

static HvDb *
make_db (HvWire *self, gboolean is_analysed, const HvMetric *derived, guint32 n, GError **error)
{
  g_autoptr (HvDb) opened = hv_shelf_dup_db (self->shelf);

  if (opened == NULL) {
    hv_fail (error, HV_ERROR_INVALID, "the run has not been opened");
    return NULL;
  }

  HvDb *db = is_analysed ? hv_db_analyse_quietly (opened, self->cancellable, error) : hv_db_ref (opened);
  for (guint32 i = 0; db != NULL && i < n; i++) {
    g_autoptr (HvDb) before = db;

    db = hv_db_derive (before, derived[i].name, derived[i].formula, derived[i].unit, error);
  }
  return db;
}

/* A server has one run. What differs is whether it is analysed, and the user's metrics, which come last. */
void
hv_wire_db (HvWire *self, HvDb **db)
{
  gsize start = hv_wire_tell (self);
  const HvMetric *derived = NULL;
  gboolean is_analysed = !hv_wire_is_reading (self) && !hv_db_needs_analysis (*db);
  guint32 n = 0, n_all;
  GError *error = NULL;

  if (!hv_wire_is_reading (self)) {
    derived = hv_db_get_metrics (*db, &n_all);
    for (derived += n_all; n < n_all && derived[-1].origin == HV_ORIGIN_USER; derived--)
      n++;
  }
  hv_wire_boolean (self, &is_analysed);
  HV_WIRE_ITEMS (self, &derived, &n, wire_formula);
  if (hv_wire_require (self, n <= MAX_RULES) && hv_wire_is_reading (self)) {
    g_clear_pointer (&self->db_key, g_bytes_unref);
    *db = hv_wire_recall (self, "database", start);

    HvDb *made = *db == NULL ? make_db (self, is_analysed, derived, n, &error) : NULL;
    if (made != NULL)
      *db = hv_wire_shelve (self, "database", start, made, (GDestroyNotify) hv_db_unref);
    self->db_key = dup_key (self, start);
  }
  if (error != NULL)
    hv_wire_fail (self, error);
  self->db = *db;
  self->profile = NULL;
}

HvDb *
hv_wire_get_db (HvWire *self)
{
  return self->in.overrun ? NULL : self->db;
}

static void
wire_filter (HvWire *self, gpointer data)
{
  HvFilter *filter = data;

  HV_WIRE_ENUM (self, &filter->action, HV_FILTER_DROP);
  hv_wire_const_text (self, &filter->pattern);
  hv_wire_require (self, filter->pattern != NULL);
}

void
hv_wire_profile (HvWire *self, HvProfile **profile)
{
  gboolean reads = hv_wire_is_reading (self);
  HvScope scope = reads ? (HvScope){0} : hv_profile_get_scope (*profile);
  HvDb *db = reads ? NULL : hv_profile_get_db (*profile);
  GError *error = NULL;

  hv_wire_db (self, &db);

  gsize start = hv_wire_tell (self);
  hv_wire_locations (self, &scope.locations);
  HV_WIRE_ITEMS (self, &scope.filters, &scope.n_filters, wire_filter);
  hv_wire_boolean (self, &scope.fold_recursion);
  hv_wire_range (self, &scope.range);
  if (hv_wire_require (self, scope.n_filters <= MAX_RULES) && reads &&
      (*profile = hv_wire_recall (self, "profile", start)) == NULL) {
    HvProfile *made = hv_profile_new (db, &scope, &error);

    if (made != NULL)
      *profile = hv_wire_shelve (self, "profile", start, made, (GDestroyNotify) hv_profile_unref);
    else
      hv_wire_fail (self, error);
  }
  self->profile = *profile;
}

static void
wire_rule (HvWire *self, gpointer data)
{
  HvGroupRule *rule = data;

  hv_wire_const_text (self, &rule->pattern);
  hv_wire_const_text (self, &rule->group);
  hv_wire_require (self, rule->pattern != NULL && rule->group != NULL);
}

void
hv_wire_grouping (HvWire *self, HvGrouping **grouping)
{
  gsize start = hv_wire_tell (self);
  gboolean is_set = *grouping != NULL;
  guint n = 0;
  const HvGroupRule *rules = is_set ? hv_grouping_get_rules (*grouping, &n) : NULL;

  hv_wire_boolean (self, &is_set);
  if (!is_set)
    return;
  HV_WIRE_ITEMS (self, &rules, &n, wire_rule);
  if (hv_wire_require (self, n <= MAX_RULES) && hv_wire_is_reading (self) &&
      (*grouping = hv_wire_recall (self, "grouping", start)) == NULL)
    *grouping = hv_wire_shelve (self, "grouping", start, hv_grouping_new (self->db, rules, n),
                                (GDestroyNotify) hv_grouping_unref);
}

/* --- What each side has of its own --- */

void
hv_wire_job (HvWire *self, HvJob **job)
{
  if (hv_wire_is_reading (self)) {
    *job = hv_wire_keep (self, hv_job_new (hv_shelf_get_setup (self->shelf)->n_threads, self->cancellable),
                         (GDestroyNotify) hv_job_unref);
    self->watch_job (*job, self->server_data);
  }
  self->job = *job;
}

void
hv_wire_output (HvWire *self, HvOutput **output)
{
  if (hv_wire_is_reading (self))
    *output =
        hv_wire_keep (self, hv_output_new_func (self->send_output, self->server_data, self->cancellable),
                      (GDestroyNotify) hv_output_free);
  self->output = *output;
}

void
hv_wire_load_options (HvWire *self, const HvLoadOptions **options)
{
  if (hv_wire_is_reading (self))
    *options = &hv_shelf_get_setup (self->shelf)->options;
}
