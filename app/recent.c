#include "app/recent.h"

#include "app/path-list.h"
#include "app/state-file.h"
#include "remote/address.h"
#include "views/common/asker.h"

#define FILE_NAME "recent.ini"
#define MAX_KEPT 30
#define MAX_SHOWN 6

struct _HvRecentList {
  AdwBin parent;
  HvAsker *asker;
};

G_DEFINE_FINAL_TYPE (HvRecentList, hv_recent_list, ADW_TYPE_BIN)

static GStrv
dup_paths (HvState *state)
{
  g_autoptr (GVariant) paths = hv_state_dup_variant (state, "recent", "paths", "aay");

  return paths != NULL ? g_variant_dup_bytestring_array (paths, NULL) : g_new0 (char *, 1);
}

/* The file is read anew each time, since other windows add to it too. */
void
hv_recent_add (const char *path)
{
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (HvState) state = hv_state_file_read (FILE_NAME);
  g_auto (GStrv) old = dup_paths (state);
  const char *paths[MAX_KEPT] = {path};
  guint n = 1;

  for (guint i = 0; old[i] != NULL && n < MAX_KEPT; i++)
    if (!g_str_equal (old[i], path))
      paths[n++] = old[i];
  hv_state_set_variant (state, "recent", "paths", g_variant_new_bytestring_array (paths, n));
  hv_state_file_write (FILE_NAME, state);
}

static gpointer
list_existing (G_GNUC_UNUSED gpointer question, G_GNUC_UNUSED GCancellable *cancellable,
               G_GNUC_UNUSED GError **error)
{
  g_autoptr (HvState) state = hv_state_file_read (FILE_NAME);
  g_auto (GStrv) paths = dup_paths (state);
  GStrv existing = g_new0 (char *, MAX_SHOWN + 1);

  for (guint i = 0, n = 0; paths[i] != NULL && n < MAX_SHOWN; i++)
    if (hv_path_is_remote (paths[i]) || g_file_test (paths[i], G_FILE_TEST_EXISTS))
      existing[n++] = g_strdup (paths[i]);
  return existing;
}

static void
show_paths (gpointer owner, gpointer answer, G_GNUC_UNUSED const GError *error)
{
  g_auto (GStrv) paths = answer;

  adw_bin_set_child (owner, paths[0] != NULL ? hv_path_list_new ("Recent Runs", paths) : NULL);
}

static void
hv_recent_list_map (GtkWidget *widget)
{
  static const HvQuestionKind kind = {list_existing, show_paths, NULL, (GDestroyNotify) g_strfreev};

  GTK_WIDGET_CLASS (hv_recent_list_parent_class)->map (widget);
  hv_asker_ask (HV_RECENT_LIST (widget)->asker, &kind, NULL);
}

static void
hv_recent_list_dispose (GObject *object)
{
  g_clear_pointer (&HV_RECENT_LIST (object)->asker, hv_asker_free);
  G_OBJECT_CLASS (hv_recent_list_parent_class)->dispose (object);
}

static void
hv_recent_list_class_init (HvRecentListClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hv_recent_list_dispose;
  GTK_WIDGET_CLASS (class)->map = hv_recent_list_map;
}

static void
hv_recent_list_init (HvRecentList *self)
{
  self->asker = hv_asker_new (self);
}
