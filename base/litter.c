#include "base/litter.h"

#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Kind, machine, process and chance. */
#define NAME_PATTERN "^\\" HV_LITTER_PREFIX "[a-z]+-([0-9a-f]{12})-([0-9]{1,10})-[0-9a-f]{8}$"
#define MACHINE_LENGTH 12
/* Long, since a job may be suspended and clocks may differ. */
#define ABANDONED_SECONDS ((time_t) 24 * 3600)
#define TOUCH_INTERVAL G_TIME_SPAN_HOUR
#define MAX_OPEN_FOLDERS 16

struct _HvLease {
  char *path;
  GThread *thread;
  GAsyncQueue *stop;
};

/* Equal for the processes that can look each other up in /proc: those of one boot and one container. */
static gpointer
name_machine (G_GNUC_UNUSED gpointer data)
{
  static char name[MACHINE_LENGTH + 1];
  g_autofree char *pids = g_file_read_link ("/proc/self/ns/pid", NULL);
  g_autofree char *own_pid = g_file_read_link ("/proc/self", NULL);
  g_autofree char *boot = NULL;
  gboolean is_known = pids != NULL && own_pid != NULL && g_ascii_strtoll (own_pid, NULL, 10) == getpid () &&
                      g_file_get_contents ("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
  g_autofree char *text = is_known ? g_strconcat (boot, pids, NULL) : g_uuid_string_random ();
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);

  g_strlcpy (name, hash, sizeof name);
  return name;
}

static const char *
get_machine (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, name_machine, NULL);
}

char *
hv_litter_dup_path (const char *folder, const char *kind)
{
  g_autofree char *name = g_strdup_printf (HV_LITTER_PREFIX "%s-%s-%d-%08x", kind, get_machine (),
                                           (int) getpid (), g_random_int ());

  return g_build_filename (folder, name, NULL);
}

/* A container may have nobody to bury its orphans, so a zombie has ended too. */
static gboolean
has_ended (const char *pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%s/stat", pid);
  g_autofree char *status = NULL;
  g_autoptr (GError) error = NULL;

  if (!g_file_get_contents (path, &status, NULL, &error))
    return g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT);

  const char *after_name = strrchr (status, ')');
  return after_name != NULL && g_str_has_prefix (after_name, ") Z");
}

static gboolean
is_abandoned (const char *path, const char *name)
{
  g_auto (GStrv) parts = g_regex_split_simple (NAME_PATTERN, name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
  struct stat status;

  /* A match splits the name into nothing and the two groups. */
  if (g_strv_length (parts) < 3 || lstat (path, &status) != 0 || status.st_uid != geteuid ())
    return FALSE;
  return g_str_equal (parts[1], get_machine ()) ? has_ended (parts[2])
                                                : time (NULL) - status.st_mtime > ABANDONED_SECONDS;
}

void
hv_litter_sweep (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *path =
        g_str_has_prefix (name, HV_LITTER_PREFIX) ? g_build_filename (folder, name, NULL) : NULL;

    if (path != NULL && is_abandoned (path, name))
      hv_litter_remove (path);
  }
}

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *status, int type,
              G_GNUC_UNUSED struct FTW *walk)
{
  unlinkat (AT_FDCWD, path, type == FTW_DP ? AT_REMOVEDIR : 0);
  return 0;
}

void
hv_litter_remove (const char *path)
{
  nftw (path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static gpointer
touch_until_stopped (gpointer data)
{
  HvLease *self = data;

  while (g_async_queue_timeout_pop (self->stop, TOUCH_INTERVAL) == NULL)
    utimensat (AT_FDCWD, self->path, NULL, 0);
  return NULL;
}

HvLease *
hv_lease_new (const char *path)
{
  HvLease *self = g_new0 (HvLease, 1);

  self->path = g_strdup (path);
  self->stop = g_async_queue_new ();
  self->thread = g_thread_try_new ("lease", touch_until_stopped, self, NULL);
  return self;
}

void
hv_lease_free (HvLease *self)
{
  g_async_queue_push (self->stop, self);
  if (self->thread != NULL)
    g_thread_join (self->thread);
  g_async_queue_unref (self->stop);
  g_free (self->path);
  g_free (self);
}

int
hv_open_nameless_file (const char *folder)
{
  int fd = open (folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (fd >= 0)
    return fd;

  g_autofree char *path = hv_litter_dup_path (folder, "file");
  fd = open (path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (fd >= 0)
    unlink (path);
  return fd;
}
