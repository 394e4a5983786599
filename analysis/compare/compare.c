#include "analysis/compare/compare-private.h"

#include "base/error.h"
#include "db/path-property.h"

static void
comparer_clear (HvComparer *self)
{
  for (HvSide *side = self->sides; side < self->sides + self->n_sides; side++) {
    g_free (side->files);
    g_free (side->matches);
    g_free (side->fates);
    g_free (side->hosts);
    g_free (side->merged);
  }
  g_free (self->matches);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvComparer, comparer_clear)

static gboolean
add_side (HvComparer *self, HvProfile *profile, const char *path, GError **error)
{
  HvSide *side = &self->sides[self->n_sides];

  *side = (HvSide){path, 1U << self->n_sides, profile, hv_profile_get_db (profile),
                   hv_profile_get_tree (profile)};
  side->functions = hv_db_get_functions (side->db, &side->n_functions);
  self->all |= side->bit;
  self->n_sides++;
  for (HvContextId c = 0; c < side->tree->n; c++) {
    self->with_kind[side->tree->kind[c]] |= side->bit;
    self->with_labels |= side->tree->label[c] != 0 ? side->bit : 0;
  }
  return hv_db_count_compared_runs (side->db) == 0 ||
         hv_fail (error, HV_ERROR_INVALID, "%s: is a comparison itself, and not a run", path);
}

/* A run on GPUs alone is as large as its streams. */
static guint32
measure_size (const HvSide *side)
{
  const HvLocationSet *chosen = hv_profile_get_locations (side->profile);
  const HvLocation *locations = hv_db_get_locations (side->db, NULL);
  guint32 n_threads = 0;

  for (guint32 i = 0; i < chosen->n; i++)
    n_threads += locations[chosen->ids[i]].kind == HV_LOCATION_THREAD;
  return n_threads > 0 ? n_threads : chosen->n;
}

static void
carry_warnings (HvComparer *self, guint run)
{
  guint32 n;
  const HvNote *notes = hv_db_get_notes (self->sides[run].db, &n);

  for (const HvNote *note = notes; note < notes + n; note++) {
    g_autofree char *name = g_strdup_printf ("%c_%s", g_ascii_tolower (hv_run_letter (run)), note->name);

    if (note->severity == HV_SEVERITY_WARNING)
      hv_writer_note (self->writer, note->severity, name, note->count, "%c: %s", hv_run_letter (run),
                      note->message);
  }
}

static void
describe_runs (HvComparer *self)
{
  HvComparedRun runs[HV_MAX_COMPARED_RUNS];
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (g_free);

  for (guint run = 0; run < self->n_sides; run++) {
    const HvSide *side = &self->sides[run];

    g_ptr_array_add (inputs, hv_db_dup_path_property (side->db, "input"));
    runs[run] = (HvComparedRun){side->path, inputs->pdata[run], hv_db_get_property (side->db, "format"),
                                measure_size (side)};
    carry_warnings (self, run);
  }
  hv_writer_describe_compared_runs (self->writer, runs, self->n_sides);
}

gboolean
hv_compare (HvWriter *writer, const HvComparisonSpec *spec, GError **error)
{
  g_auto (HvComparer) self = {writer};
  HvJob *job = hv_writer_get_job (writer);

  if (spec->n_runs < 2 || spec->n_runs > HV_MAX_COMPARED_RUNS)
    return hv_fail (error, HV_ERROR_INVALID, "a comparison takes from 2 to %d runs, not %u",
                    HV_MAX_COMPARED_RUNS, spec->n_runs);
  for (guint run = 0; run < spec->n_runs; run++)
    if (!add_side (&self, spec->profiles[run], spec->paths[run], error))
      return FALSE;

  g_autoptr (GArray) pairs = hv_comparer_pair_metrics (&self, spec, error);
  if (pairs == NULL)
    return FALSE;

  describe_runs (&self);
  hv_comparer_describe_call_paths (&self);
  hv_job_begin (job, "Matching call paths", 0);
  hv_comparer_match_files (&self);
  hv_comparer_match_functions (&self);
  hv_comparer_align_entries (&self);
  hv_comparer_write_functions (&self);
  return hv_comparer_merge_contexts (&self, error) && hv_comparer_write_metrics (&self, pairs, error) &&
         (!spec->all_metrics || hv_comparer_carry_sources (&self, error));
}
