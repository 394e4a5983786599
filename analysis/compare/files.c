/* Two builds of a program seldom lie in one folder, so files and modules are matched by their last name,
 * unless a run has several of that name. The latest run's path and text stand for all. */
#include "analysis/compare/compare-private.h"
#include "base/path.h"

#include <string.h>

/* Until the writer's ids are known. */
#define USED HV_NONE

typedef struct {
  const char *path;
  HvRunSet runs;
  gboolean is_ambiguous;
} Namesakes;

static void
mark_files (HvSide *side)
{
  side->files = g_new0 (HvStringId, hv_db_get_n_strings (side->db));
  for (HvFunctionId f = 0; f < side->n_functions; f++)
    side->files[side->functions[f].file] = side->files[side->functions[f].module] = USED;
  for (HvContextId c = 0; c < side->tree->n; c++)
    side->files[side->tree->file[c]] = USED;
  side->files[0] = 0;
}

static void
add_path (GHashTable *by_name, const char *path, HvRunSet run)
{
  Namesakes *namesakes = g_hash_table_lookup (by_name, hv_path_skip_folders (path));

  if (namesakes == NULL)
    g_hash_table_insert (by_name, (gpointer) hv_path_skip_folders (path), namesakes = g_new0 (Namesakes, 1));
  namesakes->is_ambiguous |= (namesakes->runs & run) != 0;
  namesakes->runs |= run;
  namesakes->path = path;
}

void
hv_comparer_match_files (HvComparer *self)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (HvSide *side = self->sides; side < self->sides + self->n_sides; side++) {
    mark_files (side);
    for (HvStringId id = 0; id < hv_db_get_n_strings (side->db); id++)
      if (side->files[id] == USED)
        add_path (by_name, hv_db_get_string (side->db, id), side->bit);
  }
  for (HvSide *side = self->sides; side < self->sides + self->n_sides; side++)
    for (HvStringId id = 0; id < hv_db_get_n_strings (side->db); id++)
      if (side->files[id] == USED) {
        const char *path = hv_db_get_string (side->db, id);
        const Namesakes *namesakes = g_hash_table_lookup (by_name, hv_path_skip_folders (path));

        side->files[id] = hv_writer_intern (self->writer, namesakes->is_ambiguous ? path : namesakes->path);
      }
}

gboolean
hv_comparer_carry_sources (HvComparer *self, GError **error)
{
  g_autoptr (GHashTable) carried = g_hash_table_new (NULL, NULL);

  for (guint run = self->n_sides; run-- > 0;) {
    const HvSide *side = &self->sides[run];

    for (HvStringId id = 0; id < hv_db_get_n_strings (side->db); id++) {
      if (side->files[id] == 0 || g_hash_table_contains (carried, GUINT_TO_POINTER (side->files[id])))
        continue;

      GError *failure = NULL;
      g_autoptr (GBytes) text = hv_db_read_source (side->db, id, &failure);
      if (failure != NULL) {
        g_propagate_error (error, failure);
        return FALSE;
      }
      if (text != NULL) {
        hv_writer_add_source (self->writer, side->files[id], text);
        g_hash_table_add (carried, GUINT_TO_POINTER (side->files[id]));
      }
    }
  }
  return TRUE;
}
