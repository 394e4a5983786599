#include "record/rank-file.h"

#include "base/error.h"
#include "base/replacement.h"
#include "importers/binary/elf-file.h"
#include "importers/common/scan.h"
#include "importers/perf/recording.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

struct _HvRankFile {
  char *path;
  HvReplacement *file;
  gzFile out;
  GHashTable *modules;
};

/* The others each replace their own. */
static void
remove_further_ranks (const char *folder, guint64 n_ranks)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  guint64 rank;

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    const char *at = name;

    if (hv_scan_word (&at, HV_RECORDING_PREFIX) && hv_scan_uint (&at, &rank) && rank >= n_ranks &&
        g_str_equal (at, HV_RECORDING_SUFFIX)) {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      unlink (path);
    }
  }
}

static void
write_heading (HvRankFile *self, HvRank rank, const char *const *command)
{
  g_autofree char *words = g_strdelimit (g_strjoinv (" ", (GStrv) command), "\r\n", ' ');
  g_autofree char *heading = g_strdup_printf (
      HV_RECORDING_RANK "%d of %d\n" HV_RECORDING_CLOCK "%" G_GINT64_FORMAT "\n" HV_RECORDING_COMMAND "%s\n",
      rank.rank, rank.n_ranks, (g_get_real_time () - g_get_monotonic_time ()) * 1000, words);

  gzputs (self->out, heading);
}

HvRankFile *
hv_rank_file_new (const HvRecording *recording, GError **error)
{
  g_autoptr (HvRankFile) self = g_new0 (HvRankFile, 1);
  HvRank rank = recording->rank.rank >= 0 ? recording->rank : (HvRank){0, 1};

  self->modules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->path =
      g_strdup_printf ("%s/" HV_RECORDING_PREFIX "%06d" HV_RECORDING_SUFFIX, recording->folder, rank.rank);
  self->file = rank.rank == 0 ? hv_replacement_new (self->path, error)
                              : hv_replacement_new_in_crowd (self->path, error);
  if (self->file == NULL)
    return NULL;
  self->out = gzdopen (fcntl (hv_replacement_get_fd (self->file), F_DUPFD_CLOEXEC, 0), "wb3");
  if (self->out == NULL) {
    hv_fail_errno (error, self->path, "write");
    return NULL;
  }
  unlink (self->path);
  if (rank.rank == 0 && rank.n_ranks > 0)
    remove_further_ranks (recording->folder, (guint64) rank.n_ranks);
  write_heading (self, rank, recording->command);
  return g_steal_pointer (&self);
}

void
hv_rank_file_free (HvRankFile *self)
{
  g_clear_pointer (&self->out, gzclose);
  g_clear_pointer (&self->file, hv_replacement_free);
  g_hash_table_unref (self->modules);
  g_free (self->path);
  g_free (self);
}

/* Link names hold no blanks, so the first bracket after one opens the module. */
static void
note_module (HvRankFile *self, char *line)
{
  char *module = g_str_has_suffix (line, ")") ? strstr (line, " (/") : NULL;

  if (module == NULL)
    return;
  module += strlen (" (");
  module[strlen (module) - 1] = '\0';
  if (!g_hash_table_contains (self->modules, module))
    g_hash_table_add (self->modules, g_strdup (module));
}

gboolean
hv_rank_file_write (HvText *text, gpointer data, GError **error)
{
  HvRankFile *self = data;

  for (char *line; (line = hv_text_next (text)) != NULL;) {
    if (gzputs (self->out, line) < 0 || gzputc (self->out, '\n') < 0)
      return hv_fail_errno (error, self->path, "write");
    note_module (self, line);
  }
  return hv_text_finish (text, error);
}

static void
write_build_id (gpointer path, G_GNUC_UNUSED gpointer value, gpointer data)
{
  const HvRankFile *self = data;
  g_autoptr (HvElfFile) binary = hv_elf_file_open (path, NULL);
  g_autofree char *id = binary != NULL ? hv_elf_file_dup_build_id (binary) : NULL;

  if (id != NULL)
    gzprintf (self->out, HV_RECORDING_BUILD_ID "%s %s\n", id, (const char *) path);
}

gboolean
hv_rank_file_commit (HvRankFile *self, GError **error)
{
  g_hash_table_foreach (self->modules, write_build_id, self);
  if (gzclose (g_steal_pointer (&self->out)) != Z_OK)
    return hv_fail_errno (error, self->path, "write");
  return hv_replacement_commit (self->file, error);
}
