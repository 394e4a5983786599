#include "loader/cache-folder.h"

#include "base/error.h"
#include "base/litter.h"
#include "base/setting.h"
#include "db/db.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_MEGABYTES 8000
#define KEY_LENGTH 32
#define DATABASE_SUFFIX ".hpcdb"
#define STAMP_SUFFIX ".stamp"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

static GHashTable *discarded;
static guint n_discardings;
static GMutex discarded_lock;

char *
hv_cache_dup_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "hpcview", NULL);
}

char *
hv_cache_dup_path (const char *key)
{
  g_autofree char *folder = hv_cache_dup_folder ();

  return g_strdup_printf ("%s/%.*s" DATABASE_SUFFIX, folder, KEY_LENGTH, key);
}

char *
hv_cache_dup_stamp_path (const char *entry)
{
  return g_strdup_printf ("%.*s" STAMP_SUFFIX, (int) (strrchr (entry, '.') - entry), entry);
}

double
hv_cache_get_capacity (void)
{
  return 1e6 * hv_get_setting ("HPCVIEW_CACHE_MB", DEFAULT_MEGABYTES);
}

static gboolean
is_named (const char *name, const char *suffix)
{
  return strspn (name, "0123456789abcdef") == KEY_LENGTH && g_str_equal (name + KEY_LENGTH, suffix);
}

static gboolean
stat_regular (const char *path, struct stat *status)
{
  return lstat (path, status) == 0 && S_ISREG (status->st_mode);
}

/* Damage may have taken the database's header, and a kill its stamp; a file with neither is not ours. */
static void
add_entry (GArray *entries, const char *name)
{
  g_autofree char *path = hv_cache_dup_path (name);
  g_autofree char *stamp = hv_cache_dup_stamp_path (path);
  struct stat status, stamp_status;
  gboolean is_stamped = stat_regular (stamp, &stamp_status);

  if (!stat_regular (path, &status) || (!is_stamped && !hv_db_recognise (path)))
    return;

  struct timespec used = is_stamped ? stamp_status.st_mtim : status.st_mtim;
  HvCacheEntry entry = {g_steal_pointer (&path), status.st_size,
                        (gint64) used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000};
  g_array_append_val (entries, entry);
}

static void
entry_clear (gpointer entry)
{
  g_free (((HvCacheEntry *) entry)->path);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const HvCacheEntry *first = a, *second = b;

  if (first->used != second->used)
    return first->used < second->used ? 1 : -1;
  return strcmp (first->path, second->path);
}

GArray *
hv_cache_list (GError **error)
{
  g_autofree char *folder = hv_cache_dup_folder ();
  g_autoptr (DIR) listing = opendir (folder);

  if (listing == NULL && errno != ENOENT && errno != ENOTDIR) {
    hv_fail_errno (error, folder, "list");
    return NULL;
  }

  GArray *entries = g_array_new (FALSE, FALSE, sizeof (HvCacheEntry));
  g_array_set_clear_func (entries, entry_clear);
  for (const struct dirent *file; listing != NULL && (file = readdir (listing)) != NULL;)
    if (is_named (file->d_name, DATABASE_SUFFIX))
      add_entry (entries, file->d_name);
  g_array_sort (entries, compare_newest_first);
  return entries;
}

static void
remove_stamp (const char *entry)
{
  g_autofree char *stamp = hv_cache_dup_stamp_path (entry);
  struct stat status;

  if (stat_regular (stamp, &status))
    unlink (stamp);
}

gboolean
hv_cache_remove (const char *entry, GError **error)
{
  if (unlink (entry) != 0 && errno != ENOENT)
    return hv_fail_errno (error, entry, "remove");
  remove_stamp (entry);
  return TRUE;
}

void
hv_cache_tidy (void)
{
  g_autofree char *folder = hv_cache_dup_folder ();
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  hv_litter_sweep (folder);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *entry = is_named (name, STAMP_SUFFIX) ? hv_cache_dup_path (name) : NULL;

    if (entry != NULL && access (entry, F_OK) != 0)
      remove_stamp (entry);
  }
}

void
hv_cache_trim (const char *kept)
{
  g_autoptr (GArray) entries = hv_cache_list (NULL);
  double room = hv_cache_get_capacity ();

  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    const HvCacheEntry *entry = &g_array_index (entries, HvCacheEntry, i);

    room -= (double) entry->size;
    if (room < 0 && !g_str_equal (entry->path, kept))
      hv_cache_remove (entry->path, NULL);
  }
}

void
hv_cache_discard (const char *entry)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&discarded_lock);

  if (discarded == NULL)
    discarded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add (discarded, g_strdup (entry))) {
    hv_cache_remove (entry, NULL);
    g_atomic_int_inc (&n_discardings);
  }
}

guint
hv_cache_count_discardings (void)
{
  return g_atomic_int_get (&n_discardings);
}

gboolean
hv_cache_is_discarded (const char *entry)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&discarded_lock);

  return discarded != NULL && g_hash_table_contains (discarded, entry);
}

void
hv_cache_forget_discarding (const char *entry)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&discarded_lock);

  if (discarded != NULL)
    g_hash_table_remove (discarded, entry);
}
