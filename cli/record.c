#include "cli/commands.h"

#include "base/error.h"
#include "base/scratch.h"
#include "cli/input.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "record/events.h"
#include "record/record.h"

#include <stdlib.h>
#include <unistd.h>

#define DATABASE_SUFFIX ".hpcdb"
#define NOT_RUN (-1)

typedef struct {
  HvRecording recording;
  const char *output;
  HvInput *input;
  HvJob *job;
  int status;
} Session;

static gboolean
store_event (const HvOption *option, const char *value, GError **error)
{
  g_autoptr (GError) fault = NULL;
  g_autofree char *translated = hv_event_translate (value, &fault);

  if (translated == NULL)
    return hv_fail_usage (error, "%s", fault->message);
  for (GStrv earlier = *(GStrv *) option->target; earlier != NULL && *earlier != NULL; earlier++)
    if (hv_events_are_same (*earlier, value))
      return hv_fail_usage (error, "%s and %s are the same event, which would count twice", *earlier, value);
  return hv_option_list (option, value, error);
}

static gboolean
store_call_graph (const HvOption *option, const char *value, GError **error)
{
  if (!g_regex_match_simple ("^(dwarf(,\\d+)?|fp|lbr|none)$", value, G_REGEX_RAW, 0))
    return hv_fail_usage (error, "--call-graph takes dwarf, dwarf,BYTES, fp, lbr or none, not '%s'", value);
  return hv_option_text (option, value, error);
}

/* A bare number is seconds, as in hpcrun. */
static gboolean
store_seconds (const HvOption *option, const char *value, GError **error)
{
  g_autofree char *time =
      g_strconcat (value, g_regex_match_simple ("\\d$", value, G_REGEX_RAW, 0) ? "s" : "", NULL);

  return hv_option_time (option, time, error);
}

static gboolean
answer_list (const HvOption *option, G_GNUC_UNUSED const char *value, GError **error)
{
  g_autofree char *text = hv_events_describe (option->target, error);

  if (text != NULL)
    g_set_error_literal (error, HV_USAGE_ERROR, HV_USAGE_ANSWERED, text);
  return FALSE;
}

static void
add_time (GStrvBuilder *words, const char *option, gint64 ns)
{
  g_autofree char *word = g_strdup_printf ("%s=%" G_GINT64_FORMAT "ns", option, ns);

  if (ns > 0)
    g_strv_builder_add (words, word);
}

/* This command again, for a launcher to run as each rank. */
static GStrv
list_recorder (const HvRecording *recording)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *absolute = g_canonicalize_filename (recording->folder, NULL);

  g_strv_builder_add_many (words, program != NULL ? program : "hpcview", "record", "-o", absolute, NULL);
  for (const char *const *event = recording->events; event != NULL && *event != NULL; event++)
    g_strv_builder_add_many (words, "-e", *event, NULL);
  if (recording->call_graph != NULL)
    g_strv_builder_add_many (words, "--call-graph", recording->call_graph, NULL);
  add_time (words, "--delay", recording->delay);
  add_time (words, "--duration", recording->duration);
  if (recording->traces_mpi)
    g_strv_builder_add (words, "--mpi");
  g_strv_builder_add (words, "--");
  return g_strv_builder_end (words);
}

static gboolean
record_into_folder (Session *self, const char *folder, GError **error)
{
  self->recording.folder = folder;

  g_auto (GStrv) recorder = list_recorder (&self->recording);
  return hv_record (&self->recording, (const char *const *) recorder, self->job, &self->status, error);
}

/* Before the run, which may take hours. */
static gboolean
check_database (const char *path, GError **error)
{
  if (access (path, F_OK) != 0)
    return TRUE;
  if (!hv_db_recognise (path))
    return hv_fail (error, HV_ERROR_IO, "%s: exists and is not an hpcview database, so it is not replaced",
                    path);
  return access (path, W_OK) == 0 || hv_fail_errno (error, path, "write");
}

static gboolean
is_empty (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  return listing == NULL || g_dir_read_name (listing) == NULL;
}

/* The scratch folder lies beside the database, where the ranks of other nodes reach it too. */
static gboolean
record_into_database (Session *self, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (HvScratch) scratch = check_database (path, error) ? hv_scratch_new (parent, error) : NULL;

  if (scratch == NULL || !record_into_folder (self, hv_scratch_get_path (scratch), error))
    return FALSE;
  if (is_empty (self->recording.folder))
    return hv_fail (error, HV_ERROR_IO, "%s: left no recording", self->recording.command[0]);
  if (!hv_input_import (self->input, (const char *const[]){self->recording.folder, NULL}, path, error)) {
    hv_say ("what was recorded is kept in %s", hv_scratch_keep (scratch));
    return FALSE;
  }
  hv_say ("recorded; open it with 'hpcview %s'", path);
  return TRUE;
}

static gboolean
wants_folder (const char *output, HvRank rank)
{
  if (output == NULL)
    return rank.rank >= 0 && rank.n_ranks != 1;
  return g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR) ||
         (rank.rank >= 0 && !g_str_has_suffix (output, DATABASE_SUFFIX));
}

static gboolean
record (Session *self, GError **error)
{
  HvRecording *recording = &self->recording;
  const char *const *command = recording->command;
  gboolean launches = hv_launch_recognise (command);

  recording->rank = launches ? (HvRank){-1, 0} : hv_rank_find ();
  if (recording->traces_mpi && (recording->events != NULL || recording->call_graph != NULL ||
                                recording->delay > 0 || recording->duration > 0))
    return hv_fail_usage (error,
                          "--mpi traces all MPI calls, and takes no -e, --call-graph, --delay or --duration");

  gboolean to_folder = wants_folder (self->output, recording->rank);
  if (!to_folder && recording->rank.rank >= 0 && recording->rank.n_ranks != 1)
    return hv_fail_usage (error,
                          "the ranks of a parallel run record into a folder: give -o DIR, and open that");

  g_autofree char *name = g_path_get_basename (command[launches ? hv_launch_find_program (command) : 0]);
  g_autofree char *output = self->output != NULL
                                ? g_strdup (self->output)
                                : g_strconcat (name, to_folder ? ".recording" : DATABASE_SUFFIX, NULL);
  if (!to_folder)
    return record_into_database (self, output, error);
  if (self->output == NULL && recording->rank.rank == 0)
    hv_say ("recording; afterwards, open it with 'hpcview %s'", output);
  return record_into_folder (self, output, error);
}

/* Sets `status` once the program has run. */
static gboolean
parse_and_record (HvParser *parser, GCancellable *cancellable, int *status, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (1, cancellable);
  g_auto (GStrv) events = NULL;
  Session self = {{.watch = hv_signals_forward}, .job = job, .status = NOT_RUN};
  HvRecording *recording = &self.recording;
  const HvOption options[] = {
      {"output", 'o', "FILE.hpcdb|DIR", hv_option_text, &self.output,
       "the database to write, or the folder that ranks share"},
      {"event", 'e', "NAME[@PERIOD]", store_event, &events,
       "sample this event (default: CPUTIME@5000, in µs)"},
      {"list-events", 'L', NULL, answer_list, job, "list the events of this machine"},
      {"delay", 0, "TIME", store_seconds, &recording->delay, "start measuring after this time, like 1.5s"},
      {"duration", 0, "TIME", store_seconds, &recording->duration,
       "measure for this long; the program goes on"},
      {"call-graph", 0, "METHOD", store_call_graph, &recording->call_graph,
       "unwind by dwarf[,BYTES] (default), fp, lbr or none"},
      {"mpi", 0, NULL, hv_option_flag, &recording->traces_mpi, "trace MPI calls with EZTrace instead"},
      {NULL},
  };

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = self.input = hv_input_new (parser, HV_INPUT_PLAIN, cancellable);
  recording->command = hv_parser_run (parser, error);
  recording->events = (const char *const *) events;

  gboolean ok = recording->command != NULL && record (&self, error);
  *status = self.status;
  return ok;
}

/* The program's own failure goes before ours. */
static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  int status;
  gboolean ok = parse_and_record (parser, cancellable, &status, error);

  if (status == NOT_RUN || status == EXIT_SUCCESS)
    return ok;
  if (!ok)
    hv_say ("%s", (*error)->message);
  exit (status);
}

const HvCommand hv_record_command = {"record", HV_COMMAND_OPERANDS, "Run a program and measure it", run};
