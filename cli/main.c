/* Picks the subcommand, and turns its error into a message and an exit status. */
#include "cli/commands.h"
#include "cli/parts.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "loader/cache-folder.h"
#include "loader/output.h"

#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2
#define EXIT_LIMIT 3
#define MAX_TYPOS 2

/* clang-format off */
static const HvCommand *const commands[] = {
    &hv_import_command,
    &hv_info_command,
    &hv_query_command,
    &hv_report_command,
    &hv_export_command,
    &hv_render_command,
    &hv_record_command,
    &hv_diff_command,
    &hv_analyze_command,
    &hv_score_command,
    &hv_cache_command,
    &hv_serve_command,
};
/* clang-format on */

static gboolean
print (const char *text, GError **error)
{
  g_autoptr (HvOutput) output = hv_output_new_stdout (NULL);

  g_string_append (hv_output_get_buffer (output), text);
  return hv_output_finish (output, error);
}

static gboolean
print_help (GError **error)
{
  g_autoptr (GString) help = g_string_new ("Usage: hpcview [PATH...]\n"
                                           "       hpcview COMMAND ARGUMENT... [OPTION...]\n"
                                           "Look at the profiles and traces of parallel programs.\n\n"
                                           "Without a command it opens the window. The commands:\n");

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (help, "  %-8s %-10s %s\n", commands[i]->name, commands[i]->operands,
                            commands[i]->summary);
  g_string_append (help,
                   "\nPATH is a tool's output folder, any file of a run, or a .hpcdb database.\n"
                   "The window, render and export also take ssh://HOST/PATH.\n"
                   "'hpcview COMMAND --help' lists a command's options. Without a command:\n\n"
                   "      --page summary|profile|timeline|messages|sql\n"
                   "                              open runs on this page\n"
                   "      --ssh COMMAND           reach an ssh://HOST/PATH with this (default: ssh)\n"
                   "      --remote-program PATH   where hpcview is on that host\n"
                   "  -j, --jobs N                import on N threads (default: all cores)\n"
                   "  -S, --structure FILE        attribute hpcrun's addresses by this .hpcstruct\n"
                   "  -I, --include DIR           take source files from DIR, or from all below DIR/+\n"
                   "  -R, --replace-path OLD=NEW  take sources and binaries under OLD from NEW\n"
                   "      --sqlite-extension      print the path of the extension for sqlite3 and Python\n"
                   "  -h, --help                  show this help\n"
                   "      --version               show the version\n");
  return print (help->str, error);
}

static gboolean
print_extension (GError **error)
{
  g_autofree char *path = hv_find_extension (error);
  g_autofree char *line = path != NULL ? g_strconcat (path, "\n", NULL) : NULL;

  return line != NULL && print (line, error);
}

static const HvCommand *
find_command (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i]->name, name))
      return commands[i];
  return NULL;
}

/* The edit distance. */
static gsize
count_typos (const char *typed, const char *meant)
{
  gsize n = strlen (meant);
  g_autofree gsize *row = g_new (gsize, n + 1);

  for (gsize k = 0; k <= n; k++)
    row[k] = k;
  for (; *typed != '\0'; typed++) {
    gsize diagonal = row[0]++;

    for (gsize k = 1; k <= n; k++) {
      gsize replaced = diagonal + (g_ascii_tolower (*typed) != meant[k - 1]);

      diagonal = row[k];
      row[k] = MIN (replaced, MIN (row[k], row[k - 1]) + 1);
    }
  }
  return row[n];
}

static gboolean
fail_unknown_command (const char *word, GError **error)
{
  const char *nearest = NULL;
  gsize fewest = MAX_TYPOS + 1;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    gsize typos = count_typos (word, commands[i]->name);

    if (typos < fewest) {
      fewest = typos;
      nearest = commands[i]->name;
    }
  }
  if (nearest != NULL)
    return hv_fail_usage (error, "'%s' is neither a command nor a file; did you mean '%s'?", word, nearest);
  return hv_fail_usage (error, "'%s' is neither a command nor a file", word);
}

static gboolean
run_without_command (char **argv, GError **error)
{
  const char *word = argv[1];

  if (word == NULL || g_file_test (word, G_FILE_TEST_EXISTS))
    return hv_exec_window (argv, error);
  if (g_str_equal (word, "--help") || g_str_equal (word, "-h") || g_str_equal (word, "help"))
    return print_help (error);
  if (g_str_equal (word, "--version"))
    return print ("hpcview " HV_VERSION "\n", error);
  if (g_str_equal (word, "--sqlite-extension"))
    return print_extension (error);
  if (*word != '-' && strpbrk (word, "/.:") == NULL)
    return fail_unknown_command (word, error);
  /* The window takes only the options of an import, and a few of its own. */
  if (*word == '-' &&
      !g_regex_match_simple (
          "^(-[SIRj]|--structure|--include|--replace-path|--jobs|--page|--ssh|--remote-program|--$)", word,
          G_REGEX_RAW, 0))
    return hv_fail_usage (error, "unknown option '%s'; a command's options follow the command", word);
  return hv_exec_window (argv, error);
}

static gboolean
run_once (const HvCommand *command, int argc, char **argv, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvParser) parser = hv_parser_new (command->operands, command->summary, argc, argv);

  return command->run (parser, cancellable, error);
}

/* Each of the runs and analyses that a command reads from the cache may turn out to be damaged. */
static gboolean
run_past_damage (const HvCommand *command, int argc, char **argv, GError **error)
{
  GCancellable *cancellable = hv_signals_watch ();

  for (int tries = 2 * argc;; tries--) {
    g_autoptr (GError) failure = NULL;
    guint n_discarded = hv_cache_count_discardings ();

    if (run_once (command, argc, argv, cancellable, &failure))
      return TRUE;
    if (tries == 0 || hv_cache_count_discardings () == n_discarded || hv_output_any_has_left () ||
        g_cancellable_is_cancelled (cancellable)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    hv_say ("the cache was damaged, so the run is read again");
  }
}

static gboolean
run_command (const HvCommand *command, int argc, char **argv, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (run_past_damage (command, argc, argv, &failure))
    return TRUE;
  if (g_error_matches (failure, HV_USAGE_ERROR, HV_USAGE_ANSWERED))
    return print (failure->message, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

int
main (int argc, char **argv)
{
  const HvCommand *command = argc > 1 ? find_command (argv[1]) : NULL;
  g_autoptr (GError) error = NULL;

  if (command != NULL ? run_command (command, argc - 1, argv + 1, &error)
                      : run_without_command (argv, &error))
    return EXIT_SUCCESS;

  /* After `| head` or Ctrl-C, the user knows why. */
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE) &&
      !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    hv_say ("%s", error->message);
  if (error->domain != HV_USAGE_ERROR)
    return EXIT_FAILURE;
  if (error->code == HV_USAGE_LIMIT)
    return EXIT_LIMIT;
  hv_say ("try 'hpcview %s%s--help'", command != NULL ? command->name : "", command != NULL ? " " : "");
  return EXIT_USAGE;
}
