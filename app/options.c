#include "app/options.h"

#include "app/environment.h"
#include "app/panes.h"
#include "base/error.h"

#define MAX_THREADS 4096

static HvWindowOptions options;

static gboolean
check_page (const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++) {
    if (pane->place != HV_PLACE_PAGE)
      continue;
    if (g_str_equal (pane->name, name))
      return TRUE;
    g_string_append_printf (names, "%s%s", names->len > 0 ? "|" : "", pane->name);
  }
  return hv_fail (error, HV_ERROR_INVALID, "--page takes %s, not '%s'", names->str, name);
}

/* The subcommands take "-j4" and "-Isrc", which GOption does not. */
static GStrv
dup_with_values_apart (char **argv)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (; *argv != NULL && !g_str_equal (*argv, "--"); argv++)
    if (g_regex_match_simple ("^-[SIRj].", *argv, G_REGEX_RAW, 0))
      g_strv_builder_add_many (words, (char[]){'-', (*argv)[1], '\0'}, *argv + 2, NULL);
    else
      g_strv_builder_add (words, *argv);
  g_strv_builder_addv (words, (const char **) argv);
  return g_strv_builder_end (words);
}

gboolean
hv_window_options_parse (char **argv, GError **error)
{
  static const char *const no_paths[] = {NULL};
  static GStrv paths, structure_files, include_dirs, replacements;
  static char *ssh, *remote_program, *page;
  int n_threads = 0;
  const GOptionEntry entries[] = {
      {"structure", 'S', 0, G_OPTION_ARG_FILENAME_ARRAY, &structure_files,
       "Attribute hpcrun's addresses by this .hpcstruct", "FILE"},
      {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &include_dirs, "Look for source files in DIR", "DIR"},
      {"replace-path", 'R', 0, G_OPTION_ARG_FILENAME_ARRAY, &replacements,
       "Replace the start of source files' paths", "OLD=NEW"},
      {"jobs", 'j', 0, G_OPTION_ARG_INT, &n_threads, "Import on N threads", "N"},
      {"page", 0, 0, G_OPTION_ARG_STRING, &page, "Open runs on this page", "NAME"},
      {"ssh", 0, 0, G_OPTION_ARG_FILENAME, &ssh, "Reach remote runs with this command", "COMMAND"},
      {"remote-program", 0, 0, G_OPTION_ARG_FILENAME, &remote_program, "Where hpcview is on their hosts",
       "PATH"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, "[PATH...]"},
      {NULL},
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) arguments = dup_with_values_apart (argv);

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, &arguments, error))
    return FALSE;
  if (n_threads < 0 || n_threads > MAX_THREADS)
    return hv_fail (error, HV_ERROR_INVALID, "-j takes a number from 1 to %d", MAX_THREADS);
  for (guint i = 0; replacements != NULL && replacements[i] != NULL; i++)
    if (strchr (replacements[i], '=') == NULL || *replacements[i] == '=')
      return hv_fail (error, HV_ERROR_INVALID, "-R takes OLD=NEW, not '%s'", replacements[i]);

  if (page != NULL && !check_page (page, error))
    return FALSE;

  options.page = page;
  options.paths = paths != NULL ? (const char *const *) paths : no_paths;
  options.load.structure_files = (const char *const *) structure_files;
  options.load.include_dirs = (const char *const *) include_dirs;
  options.load.replacements = (const char *const *) replacements;
  options.load.child_program = hv_environment_find_command ();
  options.n_threads = n_threads;
  options.ssh = ssh;
  options.remote_program = remote_program;
  return TRUE;
}

const HvWindowOptions *
hv_window_options_get (void)
{
  return &options;
}
