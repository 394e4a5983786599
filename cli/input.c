#include "cli/input.h"

#include "analysis/trace/plan.h"
#include "base/error.h"
#include "base/guard.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "db/trace/trace.h"
#include "db/waits/analysed.h"
#include "loader/comparison.h"
#include "remote/link.h"

#include <string.h>

#define MAX_THREADS 1024
#define MAX_NAMED_RUNS 10

struct _HvInput {
  HvParser *parser;
  gboolean stores_analysis;
  GCancellable *cancellable;
  gboolean warns;
  gboolean takes_remote;
  const char *ssh;
  const char *remote_program;
  guint n_threads;
  HvTeam *team;
  const char *scratch;
  GStrv include_dirs;
  GStrv replacements;
  GStrv structure_files;
  GStrv derived;
  const char *ranks;
  const char *threads;
  gint64 from, to; /* negative when not given */
  GArray *filters;
  gboolean fold_recursion;
};

static gboolean
store_assignment (const HvOption *option, const char *value, GError **error)
{
  const char *sign = strchr (value, '=');

  if (sign == NULL || sign == value)
    return hv_fail_usage (error, "--%s takes %s, not '%s'", option->name, option->argument, value);
  return hv_option_list (option, value, error);
}

static gboolean
store_numbers (const HvOption *option, const char *value, GError **error)
{
  if (!g_regex_match_simple ("^ *\\d+(-\\d+)?( *, *\\d+(-\\d+)?)* *$", value, G_REGEX_RAW, 0))
    return hv_fail_usage (error, "--%s takes a list like 0-3,8, not '%s'", option->name, value);
  return hv_option_text (option, value, error);
}

static gboolean
store_filter (const HvOption *option, const char *value, GError **error)
{
  HvFilter filter = {HV_FILTER_FOLD, value};

  if (!g_utf8_validate (value, -1, NULL))
    return hv_fail_usage (error, "the pattern of --%s is not UTF-8", option->name);
  if (g_str_equal (option->name, "fold-children"))
    filter.action = HV_FILTER_FOLD_CHILDREN;
  else if (g_str_equal (option->name, "drop"))
    filter.action = HV_FILTER_DROP;
  g_array_append_val (option->target, filter);
  return TRUE;
}

HvInput *
hv_input_new (HvParser *parser, HvInputOptions options, GCancellable *cancellable)
{
  HvInput *self = g_new0 (HvInput, 1);

  self->parser = parser;
  self->cancellable = cancellable;
  self->from = self->to = -1;
  self->warns = !(options & HV_INPUT_NO_WARNINGS);
  self->takes_remote = (options & HV_INPUT_REMOTE) != 0;
  self->filters = g_array_new (FALSE, FALSE, sizeof (HvFilter));

  const HvOption derive[] = {
      {"derive", 0, "NAME=EXPR", store_assignment, &self->derived,
       "add a metric, like 'per_call=time/visits'"},
      {NULL},
  };
  const HvOption locations[] = {
      {"ranks", 0, "LIST", store_numbers, &self->ranks, "only these ranks, like 0-3,8"},
      {"threads", 0, "LIST", store_numbers, &self->threads, "only these threads of each rank"},
      {NULL},
  };
  const HvOption range[] = {
      {"from", 0, "TIME", hv_option_time, &self->from, "only from this time of a trace, like 1.5s or 20ms"},
      {"to", 0, "TIME", hv_option_time, &self->to, "only until just before this time"},
      {NULL},
  };
  const HvOption filters[] = {
      {"fold", 0, "PATTERN", store_filter, self->filters, "fold matching functions into their callers"},
      {"fold-children", 0, "PATTERN", store_filter, self->filters, "fold what they call into them"},
      {"drop", 0, "PATTERN", store_filter, self->filters, "leave them out, with all that they call"},
      {"fold-recursion", 0, NULL, hv_option_flag, &self->fold_recursion,
       "join recursive calls to the outermost"},
      {NULL},
  };
  const HvOption remote[] = {
      {"ssh", 0, "COMMAND", hv_option_text, &self->ssh, "reach an ssh://HOST/PATH with this (default: ssh)"},
      {"remote-program", 0, "PATH", hv_option_text, &self->remote_program, "where hpcview is on that host"},
      {NULL},
  };
  const HvOption loading[] = {
      {"jobs", 'j', "N", hv_option_count, &self->n_threads, "import on N threads (default: all cores)"},
      {"structure", 'S', "FILE", hv_option_list, &self->structure_files,
       "attribute hpcrun's addresses by this .hpcstruct"},
      {"include", 'I', "DIR", hv_option_list, &self->include_dirs,
       "take source files from DIR, or from all below DIR/+"},
      {"replace-path", 'R', "OLD=NEW", store_assignment, &self->replacements,
       "take sources and binaries under OLD from NEW"},
      {NULL},
  };

  if (options & HV_INPUT_DERIVE)
    hv_parser_add (parser, derive);
  if (options & HV_INPUT_LOCATIONS)
    hv_parser_add (parser, locations);
  if (options & HV_INPUT_RANGE)
    hv_parser_add (parser, range);
  if (options & HV_INPUT_FILTERS)
    hv_parser_add (parser, filters);
  if (options & HV_INPUT_REMOTE)
    hv_parser_add (parser, remote);
  hv_parser_add (parser, loading);
  return self;
}

void
hv_input_set_team (HvInput *self, HvTeam *team)
{
  const HvOption options[] = {
      {"scratch", 0, "DIR", hv_option_text, &self->scratch,
       "where ranks above 0 keep scratch files (default: beside the output)"},
      {NULL},
  };

  self->team = team;
  self->n_threads = team->n_threads;
  hv_parser_add (self->parser, options);
}

void
hv_input_free (HvInput *self)
{
  g_strfreev (self->include_dirs);
  g_strfreev (self->replacements);
  g_strfreev (self->structure_files);
  g_strfreev (self->derived);
  g_array_unref (self->filters);
  g_free (self);
}

HvRemoteOptions
hv_input_get_options (HvInput *self)
{
  HvLoadOptions load = {(const char *const *) self->include_dirs,
                        (const char *const *) self->replacements,
                        (const char *const *) self->structure_files,
                        .team = self->team,
                        .scratch = self->scratch,
                        .analyse = self->stores_analysis};

  return (HvRemoteOptions){self->ssh, self->remote_program, load, MIN (self->n_threads, MAX_THREADS)};
}

static HvJob *
make_job (HvInput *self)
{
  return hv_job_new (hv_input_get_options (self).n_threads, self->cancellable);
}

static void
tell_of_others (const char *path, GStrv others)
{
  guint n = others != NULL ? g_strv_length (others) : 0;

  if (n > 0)
    hv_say ("%s holds %u runs, and the richest is taken; name another to read that:", path, n + 1);
  for (guint i = 0; i < MIN (n, MAX_NAMED_RUNS); i++)
    hv_say ("  %s", others[i]);
  if (n > MAX_NAMED_RUNS)
    hv_say ("  and %u more", n - MAX_NAMED_RUNS);
}

static void
tell_of_warnings (HvDb *db)
{
  guint32 n;
  const HvNote *notes = hv_db_get_notes (db, &n);

  for (guint32 i = 0; i < n; i++)
    if (notes[i].severity == HV_SEVERITY_WARNING)
      hv_say ("warning: %s (%s: %" G_GUINT64_FORMAT ")", notes[i].message, notes[i].name, notes[i].count);
}

/* Into the cache, or with an `output` into that. */
static HvDb *
load (HvInput *self, const char *const *paths, const char *output, GError **error)
{
  const char *path = paths[0];
  HvRemoteOptions options = hv_input_get_options (self);
  g_autoptr (HvJob) job = make_job (self);
  HvProgress *progress = hv_progress_start (job);
  g_auto (GStrv) others = NULL;
  HvDb *db = NULL;

  if (!hv_path_is_remote (path))
    hv_guard_start (path, hv_job_get_n_threads (job));
  if (hv_path_is_remote (path) && self->takes_remote)
    db = hv_load_remote (path, &options, job, &others, error);
  else if (hv_path_is_remote (path))
    hv_fail (error, HV_ERROR_UNSUPPORTED,
             "%s: only the window, render and export take an address; run this command on the host", path);
  else if (output == NULL)
    db = hv_load (path, &options.load, job, &others, error);
  else if (hv_import (paths, output, &options.load, job, &others, error))
    db = hv_db_open (output, error);
  hv_guard_stop ();
  hv_progress_stop (progress);

  if (db != NULL && hv_link_get_for_db (db) != NULL && hv_link_get_warning (hv_link_get_for_db (db)) != NULL)
    hv_say ("warning: %s", hv_link_get_warning (hv_link_get_for_db (db)));
  tell_of_others (path, others);
  /* Whoever names a database was warned when it was made. */
  if (db != NULL && self->warns && !g_str_equal (path, hv_db_get_path (db)))
    tell_of_warnings (db);
  return db;
}

static HvDb *
derive (HvDb *db, const char *assignment, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (assignment, -1);
  g_auto (GStrv) sides = g_strsplit (valid, "=", 2);
  HvDb *derived = hv_db_derive (db, g_strstrip (sides[0]), sides[1], NULL, error);

  if (derived == NULL)
    g_prefix_error (error, "--derive %s: ", valid);
  return derived;
}

static HvDb *
open_derived (HvInput *self, const char *path, GError **error)
{
  HvDb *db = load (self, (const char *const[]){path, NULL}, NULL, error);

  for (GStrv assignment = self->derived; db != NULL && assignment != NULL && *assignment != NULL;
       assignment++) {
    g_autoptr (HvDb) before = db;

    db = derive (before, *assignment, error);
  }
  return db;
}

static HvDb *
analyse (HvInput *self, HvDb *db, GError **error)
{
  g_autoptr (HvJob) job = make_job (self);
  HvProgress *progress = hv_progress_start (job);
  HvDb *analysed = hv_db_analyse (db, job, error);

  hv_progress_stop (progress);
  return analysed;
}

HvDb *
hv_input_open (HvInput *self, const char *path, GError **error)
{
  g_autoptr (HvDb) db = open_derived (self, path, error);
  gboolean is_needed = FALSE;
  guint32 n, position = 0;

  if (db == NULL)
    return NULL;

  const HvMetric *metrics = hv_db_get_metrics (db, &n);
  for (const char *name; (name = hv_parser_next_value (self->parser, "metric", &position)) != NULL;) {
    HvMetricId named = hv_db_find_metric (db, name, NULL);

    if (!hv_plan_check_metric (db, name, error))
      return NULL;
    is_needed |= named != HV_NONE && metrics[named].pending;
  }
  for (HvMetricId m = 0; m < n; m++)
    is_needed |= metrics[m].origin == HV_ORIGIN_USER && metrics[m].pending;
  return is_needed ? analyse (self, db, error) : g_steal_pointer (&db);
}

HvDb *
hv_input_open_analysed (HvInput *self, const char *path, GError **error)
{
  g_autoptr (HvDb) db = hv_input_open (self, path, error);

  return db != NULL ? analyse (self, db, error) : NULL;
}

void
hv_input_offer_analysis (HvInput *self)
{
  hv_parser_add (self->parser, (const HvOption[]){{"analyze", 0, NULL, hv_option_flag, &self->stores_analysis,
                                                   "also store the trace's wait states and critical path"},
                                                  {NULL}});
}

gboolean
hv_input_import (HvInput *self, const char *const *paths, const char *output, GError **error)
{
  g_autoptr (HvDb) db = load (self, paths, output, error);

  return db != NULL;
}

static gboolean
choose_range (const HvInput *self, HvDb *db, HvTimeRange *range, GError **error)
{
  HvTraceInfo trace;

  if (self->from < 0 && self->to < 0)
    return TRUE;
  if (self->to >= 0 && self->to <= MAX (self->from, 0))
    return hv_fail_usage (error, "the range is empty: --to must be later than %s",
                          self->from >= 0 ? "--from" : "0");
  if (!hv_trace_get_info (db, &trace, error))
    return FALSE;
  if (!trace.present)
    return hv_fail (error, HV_ERROR_INVALID, "--from and --to need a trace, and this run is a profile");

  *range = (HvTimeRange){MAX (self->from, 0), self->to >= 0 ? self->to : trace.end + 1};
  return (range->from <= trace.end && range->to > trace.start) ||
         hv_fail (error, HV_ERROR_INVALID, "the range is outside the trace, which lasts from %s to %s",
                  hv_format_instant (trace.start).text, hv_format_instant (trace.end).text);
}

HvProfile *
hv_input_make_profile (HvInput *self, HvDb *db, GError **error)
{
  g_autoptr (HvLocationSet) locations = NULL;

  if (self->ranks != NULL || self->threads != NULL) {
    locations = hv_location_set_parse (db, self->ranks, self->threads, error);
    if (locations == NULL)
      return NULL;
  }

  HvScope scope = {.locations = locations,
                   .filters = (const HvFilter *) self->filters->data,
                   .n_filters = self->filters->len,
                   .fold_recursion = self->fold_recursion};
  return choose_range (self, db, &scope.range, error) ? hv_profile_new (db, &scope, error) : NULL;
}

static HvProfile *
open_quietly (HvInput *self, const char *path, GError **error)
{
  HvInput quiet = *self;

  quiet.warns = quiet.takes_remote = FALSE;

  g_autoptr (HvDb) db = hv_input_open (&quiet, path, error);
  HvProfile *profile = db != NULL ? hv_input_make_profile (self, db, error) : NULL;
  if (profile == NULL && error != NULL && g_error_matches (*error, HV_ERROR, HV_ERROR_INVALID))
    g_prefix_error (error, "%s: ", path);
  return profile;
}

/* The comparison has the warnings of its runs. */
HvDb *
hv_input_compare (HvInput *self, const char *const *paths, const char *const *metrics, const char *output,
                  GError **error)
{
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_profile_unref);

  for (const char *const *path = paths; *path != NULL; path++) {
    HvProfile *profile = open_quietly (self, *path, error);

    if (profile == NULL)
      return NULL;
    g_ptr_array_add (profiles, profile);
  }

  HvComparisonSpec spec = {profiles->len, (HvProfile *const *) profiles->pdata, paths, metrics,
                           output != NULL};
  g_autoptr (HvJob) job = make_job (self);
  HvProgress *progress = hv_progress_start (job);
  HvDb *db = hv_write_comparison (&spec, output, job, error);

  hv_progress_stop (progress);
  if (db != NULL)
    tell_of_warnings (db);
  return db;
}
