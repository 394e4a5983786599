#include "tests/fuzz/program.h"

#include <ftw.h>
#include <getopt.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#define NAME_START "\n==> "
#define NAME_END " <==\n"
#define MAX_NAME 200

static const char *const commands[] = {
    "info",
    "report --stats",
    "report --view bottom-up --depth 4",
    "report --view flat --ranks 0 --fold-recursion",
    "report --from 1ns --to 50ms",
    "report --view functions --from 20ns",
    "report --view processes",
    "report --view matrix --from 20ns",
    "report --view messages --by tag",
    "report --view messages --list slowest",
    "report --view stacks",
    "export --format callgrind -o -",
    "export --format folded -o -",
    "export --format chrome -o -",
    "render --view flame --size 300x200 -o out.svg",
    "render --view call-graph --size 300x200 -o out.svg",
    "render --view topology --size 300x200 -o out.svg",
    "render --view timeline --size 300x200 -o out.svg",
    "render --view timeline --from 10ns --to 2us --size 300x200 -o out.svg",
    "render --view process --size 300x200 -o out.svg",
    "render --view counter --size 300x200 -o out.svg",
    "render --view summary --size 300x200 -o out.svg",
    "score",
    "query 'SELECT * FROM location_profile LIMIT 999'",
    "query 'SELECT * FROM functions LIMIT 999'",
    "query 'SELECT * FROM lines LIMIT 999'",
    "query 'SELECT * FROM slices LIMIT 999'",
    "query 'SELECT * FROM samples LIMIT 999'",
    "query 'SELECT * FROM messages LIMIT 999'",
    "query 'SELECT * FROM collectives LIMIT 999'",
    "query 'SELECT * FROM counters LIMIT 999'",
};

static char *scratch;

GCancellable *__wrap_hv_signals_watch (void);

/* The real one is for a process that runs one command. */
GCancellable *
__wrap_hv_signals_watch (void)
{
  return NULL;
}

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
              G_GNUC_UNUSED struct FTW *place)
{
  return remove (path);
}

static void
remove_tree (const char *path)
{
  nftw (path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void
remove_scratch (void)
{
  remove_tree (scratch);
}

void
fuzz_enter_scratch (void)
{
  scratch = g_dir_make_tmp ("hpcview-fuzz-XXXXXX", NULL);
  if (scratch == NULL || g_chdir (scratch) != 0)
    g_error ("cannot make a scratch folder");
  g_setenv ("XDG_CACHE_HOME", scratch, TRUE);
  g_setenv ("HPCVIEW_CACHE_MB", "1", TRUE);
  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  atexit (remove_scratch);
}

/* The database is the first operand. */
static gboolean
run (const char *command, const char *path)
{
  gsize n = strcspn (command, " ");
  g_autofree char *line = g_strdup_printf ("hpcview %.*s %s -j 1%s", (int) n, command, path, command + n);
  g_auto (GStrv) words = NULL;
  int argc;

  g_shell_parse_argv (line, &argc, &words, NULL);
  g_autofree char **argv = g_memdup2 (words, (argc + 1) * sizeof *words);
  optind = 0;
  return __real_main (argc, argv) == EXIT_SUCCESS;
}

static void
write_member (const guint8 *name, gsize name_size, const guint8 *data, gsize size)
{
  g_autofree char *path = g_strdup_printf ("run/%.*s", (int) MIN (name_size, MAX_NAME), (const char *) name);
  g_autofree char *folder = g_path_get_dirname (path);

  if (strstr (path, "..") == NULL && g_mkdir_with_parents (folder, 0700) == 0)
    g_file_set_contents_full (path, (const char *) data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static const guint8 *
find_text (const guint8 *from, const guint8 *end, const char *text)
{
  const guint8 *found = from < end ? memmem (from, end - from, text, strlen (text)) : NULL;

  return found != NULL ? found : end;
}

gboolean
fuzz_import_bundle (const guint8 *data, gsize size, const char *database)
{
  g_autofree char *command = g_strconcat ("import -o ", database, NULL);
  const guint8 *end = data + size;

  remove_tree ("run");
  for (const guint8 *at = find_text (data, end, NAME_START); at < end;) {
    const guint8 *name = at + strlen (NAME_START), *name_end = find_text (name, end, NAME_END);
    const guint8 *start = name_end < end ? name_end + strlen (NAME_END) : end;

    at = find_text (start, end, NAME_START);
    write_member (name, name_end - name, start, at - start);
  }
  return run (command, "run");
}

static GPtrArray *
import_samples (void)
{
  GPtrArray *databases = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) folder = g_dir_open (FUZZ_INPUTS "/runs", 0, NULL);
  g_autofree char *example = g_shell_quote (FUZZ_INPUTS "/../../../data/example");

  if (!run ("import -o 0.hpcdb", example))
    g_error ("the example does not import");
  g_ptr_array_add (databases, g_strdup ("0.hpcdb"));
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;) {
    g_autofree char *path = g_build_filename (FUZZ_INPUTS "/runs", name, NULL);
    g_autofree char *bundle = NULL;
    char *database = g_strconcat (name, ".hpcdb", NULL);
    gsize size;

    if (!g_file_get_contents (path, &bundle, &size, NULL) ||
        !fuzz_import_bundle ((const guint8 *) bundle, size, database))
      g_error ("%s does not import", path);
    g_ptr_array_add (databases, database);
  }
  return databases;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

const char *
fuzz_get_sample (guint choice)
{
  static GPtrArray *databases;

  if (databases == NULL) {
    databases = import_samples ();
    g_ptr_array_sort (databases, compare_names);
  }
  return databases->pdata[choice % databases->len];
}

void
fuzz_read_database (const char *database, guint choice)
{
  run (commands[choice % G_N_ELEMENTS (commands)], database);
}
