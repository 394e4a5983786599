#include "loader/output.h"

#include "base/error.h"
#include "base/replacement.h"
#include "db/comparison/comparison.h"
#include "db/path-property.h"
#include "importers/found-run.h"
#include "loader/archived-run.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define BUFFER_SIZE 65536

struct _HvOutput {
  GString *buffer;
  GCancellable *cancellable;
  int fd;
  gboolean owns_fd;
  char *name;          /* in messages */
  HvReplacement *file; /* NULL when the bytes go straight to their place */
  HvOutputFunc func;   /* in place of `fd` */
  gpointer data;
};

static gboolean any_has_left;

static HvOutput *
output_new (const char *name, GCancellable *cancellable)
{
  HvOutput *self = g_new0 (HvOutput, 1);

  self->buffer = g_string_sized_new (BUFFER_SIZE);
  self->name = g_strdup (name);
  self->fd = -1;
  g_set_object (&self->cancellable, cancellable);
  return self;
}

HvOutput *
hv_output_new_stdout (GCancellable *cancellable)
{
  HvOutput *self = output_new ("standard output", cancellable);

  self->fd = STDOUT_FILENO;
  return self;
}

HvOutput *
hv_output_new_func (HvOutputFunc func, gpointer data, GCancellable *cancellable)
{
  HvOutput *self = output_new (NULL, cancellable);

  self->func = func;
  self->data = data;
  return self;
}

HvOutput *
hv_output_new_file (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvOutput) self = output_new (path, cancellable);
  struct stat status;

  if (stat (path, &status) != 0 || S_ISREG (status.st_mode)) {
    self->file = hv_replacement_new (path, error);
    if (self->file == NULL)
      return NULL;
    self->fd = hv_replacement_get_fd (self->file);
    return g_steal_pointer (&self);
  }

  self->fd = open (path, O_WRONLY | O_CLOEXEC);
  self->owns_fd = self->fd >= 0;
  if (!self->owns_fd) {
    hv_fail_errno (error, path, "write");
    return NULL;
  }
  return g_steal_pointer (&self);
}

typedef struct {
  struct stat status;
  gboolean found;
} Wanted;

static void
compare_file (G_GNUC_UNUSED const char *path, const struct stat *status, gpointer data)
{
  Wanted *wanted = data;

  wanted->found |= status->st_dev == wanted->status.st_dev && status->st_ino == wanted->status.st_ino;
}

/* Takes `main_file`, which may be NULL. */
static gboolean
search_input (char *main_file, Wanted *wanted, GCancellable *cancellable, GError **error)
{
  g_autofree char *input = main_file;
  g_autoptr (HvFoundRun) run = input != NULL ? hv_found_run_new_for_main_file (input) : NULL;
  g_autoptr (HvArchive) archive = input != NULL ? hv_archive_find (input) : NULL;
  struct stat status;

  if (archive != NULL && stat (hv_archive_get_path (archive), &status) == 0)
    compare_file (NULL, &status, wanted);
  return run == NULL || hv_found_run_for_each_file (run, compare_file, wanted, cancellable, error);
}

static gboolean
check_replaceable (const char *path, HvDb *db, GCancellable *cancellable, GError **error)
{
  Wanted wanted = {0};

  if (stat (path, &wanted.status) != 0 || !S_ISREG (wanted.status.st_mode))
    return TRUE;
  if (hv_db_recognise (path))
    return hv_fail (error, HV_ERROR_IO, "%s: is a database, which an export never replaces", path);
  if (!search_input (hv_db_dup_path_property (db, "input"), &wanted, cancellable, error))
    return FALSE;
  for (guint run = 0; run < hv_db_count_compared_runs (db); run++)
    if (!search_input (hv_db_dup_compared_input (db, run), &wanted, cancellable, error))
      return FALSE;
  return !wanted.found ||
         hv_fail (error, HV_ERROR_IO, "%s: is a file of the input, which is never written to", path);
}

HvOutput *
hv_output_new_export (const char *path, HvDb *db, GCancellable *cancellable, GError **error)
{
  if (g_str_equal (path, "-"))
    return hv_output_new_stdout (cancellable);
  return check_replaceable (path, db, cancellable, error) ? hv_output_new_file (path, cancellable, error)
                                                          : NULL;
}

gboolean
hv_output_write_text (const char *path, HvDb *db, const char *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvOutput) self = hv_output_new_export (path, db, cancellable, error);

  if (self == NULL)
    return FALSE;
  g_string_append (self->buffer, text);
  return hv_output_finish (self, error);
}

void
hv_output_free (HvOutput *self)
{
  if (self->owns_fd)
    close (self->fd);
  g_clear_pointer (&self->file, hv_replacement_free);
  g_string_free (self->buffer, TRUE);
  g_clear_object (&self->cancellable);
  g_free (self->name);
  g_free (self);
}

GString *
hv_output_get_buffer (HvOutput *self)
{
  return self->buffer;
}

gboolean
hv_output_any_has_left (void)
{
  return g_atomic_int_get (&any_has_left);
}

static gboolean
write_buffer (HvOutput *self, GError **error)
{
  if (self->file == NULL)
    g_atomic_int_set (&any_has_left, TRUE);
  if (self->func != NULL && !self->func (self->buffer->str, self->buffer->len, self->data, error))
    return FALSE;
  if (self->func != NULL || hv_write_all (self->fd, self->buffer->str, self->buffer->len)) {
    g_string_truncate (self->buffer, 0);
    return TRUE;
  }
  if (errno != EPIPE)
    return hv_fail_errno (error, self->name, "write");
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "%s: the reader has gone", self->name);
  return FALSE;
}

gboolean
hv_output_drain (HvOutput *self, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  return self->buffer->len < BUFFER_SIZE || write_buffer (self, error);
}

gboolean
hv_output_finish (HvOutput *self, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error) || !write_buffer (self, error))
    return FALSE;
  return self->file == NULL || hv_replacement_commit (self->file, error);
}
