#include "importers/hpcrun/sharing.h"

gboolean
hv_measurement_check_same (HvMeasurement *self, GError **error)
{
  guint64 sum = self->members->len;

  for (guint i = 0; i < self->members->len; i++)
    sum = sum * 1000003 + g_str_hash (g_array_index (self->members, HvHpcrunMember, i).path);
  for (guint i = 0; i < self->traces->len; i++)
    sum = sum * 1000003 + g_str_hash (self->traces->pdata[i]);
  return hv_team_check_same (hv_writer_get_team (self->writer), sum, error);
}

static void
pack_table (GByteArray *parcel, const HvMetricTable *table)
{
  HV_PUT (parcel, table->n);
  for (guint32 i = 0; i < table->n; i++) {
    const HvProfileMetric *metric = &table->metrics[i];

    hv_parcel_put_string (parcel, metric->name);
    hv_parcel_put_string (parcel, metric->description);
    hv_parcel_put_string (parcel, metric->formula);
    HV_PUT (parcel, metric->first);
    HV_PUT (parcel, metric->of_frame);
    HV_PUT (parcel, metric->hidden);
  }
}

static HvMetricTable *
unpack_table (HvCursor *parcel, HvMetricTables *tables)
{
  g_autoptr (GArray) metrics = g_array_new (FALSE, TRUE, sizeof (HvProfileMetric));
  guint32 n;

  HV_TAKE (parcel, n);
  g_array_set_size (metrics, n);
  for (guint32 i = 0; i < n; i++) {
    HvProfileMetric *metric = &g_array_index (metrics, HvProfileMetric, i);

    metric->name = hv_parcel_take_string (parcel);
    metric->description = hv_parcel_take_string (parcel);
    metric->formula = hv_parcel_take_string (parcel);
    HV_TAKE (parcel, metric->first);
    HV_TAKE (parcel, metric->of_frame);
    HV_TAKE (parcel, metric->hidden);
  }
  return hv_metric_tables_add (tables, &(HvProfileFile){.metrics = metrics});
}

/* A table of metrics goes with the first member that has it, and the others name that member. */
static void
pack_members (GByteArray *parcel, gpointer data)
{
  const HvMeasurement *self = data;
  g_autoptr (GHashTable) holders = g_hash_table_new (NULL, NULL);

  HV_PUT (parcel, self->share);
  for (gsize i = self->share.first; i < self->share.end; i++) {
    const HvHpcrunMember *member = &g_array_index (self->members, HvHpcrunMember, i);

    hv_parcel_put_error (parcel, member->fault);
    if (member->fault != NULL)
      continue;
    if (!g_hash_table_contains (holders, member->metrics))
      g_hash_table_insert (holders, member->metrics, GSIZE_TO_POINTER (i));

    gsize holder = GPOINTER_TO_SIZE (g_hash_table_lookup (holders, member->metrics));
    HV_PUT (parcel, member->version);
    HV_PUT (parcel, member->end_time);
    HV_PUT (parcel, member->thread);
    hv_parcel_put_string (parcel, member->program);
    HV_PUT (parcel, holder);
    if (holder == i)
      pack_table (parcel, member->metrics);
  }
}

static void
unpack_members (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  HvMeasurement *self = data;
  HvTeamShare share;

  HV_TAKE (parcel, share);
  for (gsize i = share.first; i < share.end; i++) {
    HvHpcrunMember *member = &g_array_index (self->members, HvHpcrunMember, i);
    gsize holder;

    member->fault = hv_parcel_take_error (parcel);
    if (member->fault != NULL)
      continue;
    HV_TAKE (parcel, member->version);
    HV_TAKE (parcel, member->end_time);
    HV_TAKE (parcel, member->thread);
    member->program = g_strdup (hv_parcel_take_string (parcel));
    HV_TAKE (parcel, holder);
    member->metrics = holder == i ? unpack_table (parcel, self->metrics)
                                  : g_array_index (self->members, HvHpcrunMember, holder).metrics;
  }
}

static void
pack_paths (GByteArray *parcel, gpointer data)
{
  const HvHpcrunPaths *paths = data;

  HV_PUT (parcel, paths->tree.n);
  hv_parcel_put (parcel, paths->tree.steps, paths->tree.n * sizeof (HvStep));
  for (guint i = 0; i < paths->modules->len; i++)
    hv_parcel_put_string (parcel, paths->modules->pdata[i]);
}

/* Another rank's paths are merged as if they were one profile's. */
static void
unpack_paths (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer paths)
{
  g_autoptr (GPtrArray) modules = g_ptr_array_new ();
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 n;

  HV_TAKE (parcel, n);

  g_autofree HvStep *steps = g_new (HvStep, n);
  hv_cursor_copy (parcel, steps, n * sizeof *steps);
  while (hv_cursor_get_remaining (parcel) > 0)
    g_ptr_array_add (modules, (gpointer) hv_parcel_take_string (parcel));
  hv_hpcrun_paths_merge (paths, &(HvProfileFile){.modules = modules, .steps = steps, .n_steps = n}, numbers);
}

gboolean
hv_measurement_swap_surveys (HvMeasurement *self, GError **error)
{
  HvTeam *team = hv_writer_get_team (self->writer);

  return hv_team_swap (team, pack_members, unpack_members, self, error) &&
         hv_team_unite (team, pack_paths, unpack_paths, &self->paths, error);
}

static void
pack_attributions (GByteArray *parcel, gpointer data)
{
  const GArray *modules = data;

  for (guint m = 0; m < modules->len; m++) {
    const HvAttribution *module = &g_array_index (modules, HvAttribution, m);

    hv_parcel_put (parcel, module->ranges, module->n * sizeof *module->ranges);
    HV_PUT (parcel, module->sites->len);
    for (guint i = 0; i < module->sites->len; i++) {
      const HvSite *site = &g_array_index (module->sites, HvSite, i);

      HV_PUT (parcel, site->kind);
      HV_PUT (parcel, site->line);
      HV_PUT (parcel, site->call_line);
      hv_parcel_put_string (parcel, site->name);
      hv_parcel_put_string (parcel, site->file);
      hv_parcel_put_string (parcel, site->call_file);
    }
  }
}

static void
unpack_attributions (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  GArray *modules = data;

  for (guint m = 0; m < modules->len; m++) {
    HvAttribution *module = &g_array_index (modules, HvAttribution, m);
    guint n_sites;

    hv_cursor_copy (parcel, module->ranges, module->n * sizeof *module->ranges);
    HV_TAKE (parcel, n_sites);
    for (guint i = 0; i < n_sites; i++) {
      HvSite site = {0};

      HV_TAKE (parcel, site.kind);
      HV_TAKE (parcel, site.line);
      HV_TAKE (parcel, site.call_line);
      site.name = hv_parcel_take_string (parcel);
      site.file = hv_parcel_take_string (parcel);
      site.call_file = hv_parcel_take_string (parcel);
      hv_attribution_keep (module, &site, 1);
    }
  }
}

gboolean
hv_attributions_broadcast (HvTeam *team, GArray *modules, GError **error)
{
  return hv_team_broadcast (team, pack_attributions, unpack_attributions, modules, error);
}
