#include "tests/fuzz/program.h"

#include "base/litter.h"
#include "base/order.h"
#include "tests/fuzz/bundle.h"

#include <getopt.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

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
    "analyze",
    "query 'SELECT * FROM waits LIMIT 999'",
    "render --view timeline --waits all --critical-path --size 300x200 -o out.svg",
    "diff ITSELF --view flat",
    "diff 0.hpcdb --view bottom-up --depth 3",
    "diff ITSELF --view strong-scaling --sizes 1,2",
    "export --format csv -o -",
    "render --view histogram --size 300x200 -o out.svg",
    "render --view thread-map --size 300x200 -o out.svg",
    "render --view counter-map --size 300x200 -o out.svg",
    "render --view matrix --size 300x200 -o out.svg",
};

static char *scratch;

GCancellable *__wrap_hv_signals_watch (void);

/* The real one is for a process that runs one command. */
GCancellable *
__wrap_hv_signals_watch (void)
{
  return NULL;
}

static void
remove_scratch (void)
{
  hv_litter_remove (scratch);
}

void
fuzz_enter_scratch (void)
{
  scratch = g_dir_make_tmp ("hpcview-fuzz-XXXXXX", NULL);
  if (scratch == NULL || g_chdir (scratch) != 0)
    g_error ("cannot make a scratch folder");
  g_setenv ("XDG_CACHE_HOME", scratch, TRUE);
  g_setenv ("HPCVIEW_CACHE_MB", "1", TRUE);
  g_setenv ("HPCVIEW_UNPACK_MB", "20", TRUE);
  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  atexit (remove_scratch);
}

/* The database is the first operand. */
static gboolean
run (const char *command, const char *path)
{
  gsize n = strcspn (command, " ");
  g_autoptr (GString) line = g_string_new (NULL);
  g_auto (GStrv) words = NULL;
  int argc;

  g_string_printf (line, "hpcview %.*s %s -j 1%s", (int) n, command, path, command + n);
  g_string_replace (line, "ITSELF", path, 0);
  g_shell_parse_argv (line->str, &argc, &words, NULL);
  g_autofree char **argv = g_memdup2 (words, (argc + 1) * sizeof *words);
  optind = 0;
  return __real_main (argc, argv) == EXIT_SUCCESS;
}

gboolean
fuzz_import_bundle (const guint8 *data, gsize size, const char *database)
{
  g_autofree char *command = g_strconcat ("import -o ", database, NULL);

  hv_litter_remove ("run");
  fuzz_write_bundle (data, size, "run");
  return run (command, g_file_test ("run/archive", G_FILE_TEST_EXISTS) ? "run/archive" : "run");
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

static const GPtrArray *
get_samples (void)
{
  static GPtrArray *databases;

  if (databases == NULL) {
    databases = import_samples ();
    g_ptr_array_sort (databases, hv_compare_strings);
  }
  return databases;
}

guint
fuzz_count_samples (void)
{
  return get_samples ()->len;
}

const char *
fuzz_get_sample (guint choice)
{
  return get_samples ()->pdata[choice % fuzz_count_samples ()];
}

void
fuzz_read_database (const char *database, guint choice)
{
  run (commands[choice % G_N_ELEMENTS (commands)], database);
}

void
fuzz_save_input (const char *prefix, const guint8 *data, gsize size)
{
  g_autofree char *hash = g_compute_checksum_for_data (G_CHECKSUM_SHA1, data, size);
  g_autofree char *path = g_strconcat (prefix, hash, NULL);

  if (!g_file_set_contents_full (path, (const char *) data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0644,
                                 NULL))
    g_error ("cannot write %s", path);
}
