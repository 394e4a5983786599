#include "loader/helpers.h"

#include "base/error.h"
#include "base/guard.h"
#include "db/scratch.h"
#include "db/sharing.h"
#include "importers/registry.h"

#include <unistd.h>

/* A rank holds definitions from files that only the others have opened, so those that it opens say nothing
 * about the memory that it needs. */
#define TEAM_INPUT_SIZE ((guint64) 1 << 40)

typedef struct {
  guint32 importer; /* its place in the registry; HV_NONE dismisses */
  guint n_threads;
  char *folder;  /* that paths are relative to */
  char *scratch; /* the name of a database that is never committed */
  GStrv paths;
} Order;

static void
order_clear (Order *self)
{
  g_free (self->folder);
  g_free (self->scratch);
  g_strfreev (self->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Order, order_clear)

static void
pack_order (GByteArray *parcel, gpointer data)
{
  const Order *self = data;

  HV_PUT (parcel, self->importer);
  HV_PUT (parcel, self->n_threads);
  hv_parcel_put_string (parcel, self->folder);
  hv_parcel_put_string (parcel, self->scratch);
  for (GStrv path = self->paths; path != NULL && *path != NULL; path++)
    hv_parcel_put_string (parcel, *path);
}

static void
unpack_order (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  Order *self = data;
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  HV_TAKE (parcel, self->importer);
  HV_TAKE (parcel, self->n_threads);
  self->folder = g_strdup (hv_parcel_take_string (parcel));
  self->scratch = g_strdup (hv_parcel_take_string (parcel));
  while (hv_cursor_get_remaining (parcel) > 0)
    g_strv_builder_add (paths, hv_parcel_take_string (parcel));
  self->paths = g_strv_builder_end (paths);
}

gboolean
hv_summon_helpers (const HvImporter *importer, const HvImportRequest *request, const HvLoadOptions *options,
                   HvWriter *writer, GError **error)
{
  if (options->team == NULL || options->team->size == 1 || !importer->shares_work)
    return TRUE;

  const char *output = hv_writer_get_path (writer);
  g_autofree char *name = g_path_get_basename (output);
  g_auto (Order) order = {
      .n_threads = hv_job_get_n_threads (hv_writer_get_job (writer)),
      .folder = g_get_current_dir (),
      .scratch =
          options->scratch != NULL ? g_build_filename (options->scratch, name, NULL) : g_strdup (output),
      .paths = g_strdupv ((GStrv) request->paths),
  };

  while (hv_get_importers ()[order.importer] != importer)
    order.importer++;
  hv_guard_count_input (TEAM_INPUT_SIZE);
  hv_writer_set_team (writer, options->team);
  return hv_team_broadcast (options->team, pack_order, unpack_order, &order, error);
}

gboolean
hv_dismiss_helpers (HvTeam *team, GError **error)
{
  return hv_team_broadcast (team, pack_order, unpack_order, &(Order){.importer = HV_NONE}, error);
}

static gboolean
obey (const Order *order, HvTeam *team, GCancellable *cancellable, GError **error)
{
  const HvImporter *importer = hv_get_importers ()[order->importer];
  g_autoptr (HvJob) job = hv_job_new (order->n_threads, cancellable);
  g_autoptr (GPtrArray) consulted = g_ptr_array_new_with_free_func (g_free);
  HvImportRequest request = {.paths = (const char *const *) order->paths, .consulted = consulted};

  /* Absolute paths work where the folder is not shared. */
  if (chdir (order->folder) != 0 && !g_path_is_absolute (order->paths[0]))
    return hv_fail_errno (error, order->folder, "enter");

  g_autoptr (HvWriter) writer = hv_writer_new_scratch (order->scratch, job, error);
  if (writer == NULL)
    return FALSE;
  hv_writer_set_team (writer, team);
  hv_guard_start (order->paths[0], order->n_threads);
  hv_guard_count_input (TEAM_INPUT_SIZE);

  gboolean ok = hv_importer_run (importer, &request, writer, error) && hv_writer_hand_over (writer, error);
  hv_guard_stop ();
  return ok;
}

gboolean
hv_help (HvTeam *team, GCancellable *cancellable, GError **error)
{
  for (;;) {
    g_auto (Order) order = {.importer = HV_NONE};

    if (!hv_team_broadcast (team, pack_order, unpack_order, &order, error))
      return FALSE;
    if (order.importer == HV_NONE)
      return TRUE;
    if (!obey (&order, team, cancellable, error))
      return FALSE;
  }
}
