#include "views/system/wide-profile.h"

struct _HvWideProfile {
  HvDb *db;
  HvScope scope;
  HvFilter *filters;
  GStringChunk *patterns;

  GMutex lock;
  HvProfile *profile;
};

HvWideProfile *
hv_wide_profile_new (HvProfile *shared)
{
  HvScope scope = hv_profile_get_scope (shared);
  HvWideProfile *self = g_atomic_rc_box_new0 (HvWideProfile);

  self->db = hv_db_ref (hv_profile_get_db (shared));
  self->filters = g_new (HvFilter, scope.n_filters);
  self->patterns = g_string_chunk_new (64);
  for (guint i = 0; i < scope.n_filters; i++)
    self->filters[i] =
        (HvFilter){scope.filters[i].action, g_string_chunk_insert (self->patterns, scope.filters[i].pattern)};
  self->scope = scope;
  self->scope.filters = self->filters;
  self->scope.locations = NULL;
  g_mutex_init (&self->lock);
  if (scope.locations == NULL)
    self->profile = hv_profile_ref (shared);
  return self;
}

HvWideProfile *
hv_wide_profile_ref (HvWideProfile *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  HvWideProfile *self = data;

  g_clear_pointer (&self->profile, hv_profile_unref);
  g_mutex_clear (&self->lock);
  g_string_chunk_free (self->patterns);
  g_free (self->filters);
  hv_db_unref (self->db);
}

void
hv_wide_profile_unref (HvWideProfile *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
hv_wide_profile_fits (HvWideProfile *self, HvProfile *shared)
{
  HvScope scope = hv_profile_get_scope (shared);
  gboolean fits = hv_profile_get_db (shared) == self->db && scope.n_filters == self->scope.n_filters &&
                  scope.fold_recursion == self->scope.fold_recursion &&
                  hv_time_range_equal (scope.range, self->scope.range);

  for (guint i = 0; fits && i < scope.n_filters; i++)
    fits = scope.filters[i].action == self->filters[i].action &&
           g_str_equal (scope.filters[i].pattern, self->filters[i].pattern);
  return fits;
}

HvProfile *
hv_wide_profile_get (HvWideProfile *self, GError **error)
{
  g_mutex_lock (&self->lock);
  if (self->profile == NULL)
    self->profile = hv_profile_new (self->db, &self->scope, error);

  HvProfile *profile = self->profile;
  g_mutex_unlock (&self->lock);
  return profile;
}
