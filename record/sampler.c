#include "record/sampler.h"

#include "base/error.h"
#include "record/events.h"

#include <string.h>
#include <unistd.h>

/* Twice perf's own number of bytes from the top of the stack, since numerical code has large frames. */
#define DEFAULT_CALL_GRAPH "dwarf,16384"
#define PARANOID_PATH "/proc/sys/kernel/perf_event_paranoid"
/* The highest that lets users measure their own programs. */
#define PARANOID_NEEDED 2
#define REFUSAL "perf_event_paranoid|No permission to enable|Operation not permitted"
/* perf starts this once it is ready, and stops when it ends: which it also does if we are killed. */
#define TIMER "trap '' TERM; echo >&0; read line; exit 0"

/* What is given up when perf cannot start with it. */
typedef struct {
  gboolean is_old;       /* perf before 5.3 */
  gboolean lacks_memory; /* many ranks share what a user may lock */
  gboolean lacks_kernel; /* perf leaves it out by itself, but not of call chains */
} Limits;

static void
add_number (GStrvBuilder *words, const char *option, gint64 number)
{
  g_autofree char *word = g_strdup_printf ("%s=%" G_GINT64_FORMAT, option, number);

  g_strv_builder_add (words, word);
}

static GStrv
list_event_arguments (const HvRecording *recording, HvJob *job, GError **error)
{
  static const char *const defaults[] = {HV_DEFAULT_EVENT, NULL};
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (const char *const *event = recording->events != NULL ? recording->events : defaults; *event != NULL;
       event++) {
    g_autofree char *translated = hv_event_translate (*event, error);

    if (translated == NULL || !hv_event_check_available (translated, job, error))
      return NULL;
    g_strv_builder_add_many (words, "-e", translated, NULL);
  }
  return g_strv_builder_end (words);
}

static GStrv
list_arguments (const HvRecording *recording, GStrv events, GPid pid, Limits limits)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  const char *call_graph = recording->call_graph != NULL ? recording->call_graph : DEFAULT_CALL_GRAPH;

  g_strv_builder_add_many (words, "record", "-o", "-", "--no-buildid", "--no-buildid-cache",
                           "--clockid=CLOCK_MONOTONIC", NULL);
  g_strv_builder_addv (words, (const char **) events);
  add_number (words, "--pid", pid);
  if (!g_str_equal (call_graph, "none"))
    g_strv_builder_add_many (words, "--call-graph", call_graph, NULL);
  if (recording->delay > 0)
    add_number (words, "--delay", CLAMP (recording->delay / 1000000, 1, G_MAXINT32));
  if (!limits.is_old)
    g_strv_builder_add (words, "--no-bpf-event");
  if (limits.lacks_kernel)
    g_strv_builder_add (words, "--all-user");
  if (limits.lacks_kernel && !limits.is_old)
    g_strv_builder_add (words, "--user-callchains");
  if (limits.lacks_memory)
    g_strv_builder_add (words, "--mmap-pages=128K");
  g_strv_builder_add_many (words, "--", "/bin/sh", "-c", TIMER, NULL);
  return g_strv_builder_end (words);
}

static HvPerfCall *
start (GStrv arguments, const char *subject, HvSpool *spool, HvJob *job, GError **error)
{
  g_autoptr (HvPerfCall) call = hv_perf_call_start ((const char *const *) arguments, subject, job, error);
  char ready;

  if (call == NULL)
    return NULL;
  hv_spool_start (spool, hv_perf_call_get_output (call));
  if (read (hv_perf_call_get_input (call), &ready, 1) == 1)
    return g_steal_pointer (&call);
  if (hv_perf_call_finish (call, error))
    hv_fail (error, HV_ERROR_IO, "%s: perf ended before it measured anything", subject);
  hv_spool_finish (spool, NULL);
  return NULL;
}

static void
explain_refusal (GError **error)
{
  g_autofree char *setting = NULL;

  if (g_file_get_contents (PARANOID_PATH, &setting, NULL, NULL) &&
      g_ascii_strtoll (g_strchomp (setting), NULL, 10) <= PARANOID_NEEDED)
    hv_fail (
        error, HV_ERROR_IO,
        "the kernel forbids perf to measure this, though kernel.perf_event_paranoid is %s; events of "
        "the kernel need 'sudo sysctl kernel.perf_event_paranoid=1', and a container needs --cap-add PERFMON",
        setting);
  else
    hv_fail (error, HV_ERROR_IO,
             "the kernel forbids perf to measure, as kernel.perf_event_paranoid is %s; allow it with "
             "'sudo sysctl kernel.perf_event_paranoid=%d', or ask an administrator to",
             setting != NULL ? setting : "not readable", PARANOID_NEEDED);
}

static gboolean
mentions (const GError *error, const char *pattern)
{
  return g_regex_match_simple (pattern, error->message, G_REGEX_RAW, 0);
}

/* FALSE when there is nothing more to give up. */
static gboolean
adapt (Limits *limits, const GError *fault)
{
  gboolean *limit = mentions (fault, "unknown option")  ? &limits->is_old
                    : mentions (fault, "mapping pages") ? &limits->lacks_memory
                    : mentions (fault, REFUSAL)         ? &limits->lacks_kernel
                                                        : NULL;

  if (limit == NULL || *limit)
    return FALSE;
  *limit = TRUE;
  return TRUE;
}

static void
explain (const GError *fault, GError **error)
{
  if (mentions (fault, REFUSAL))
    explain_refusal (error);
  else if (mentions (fault, "event syntax error|not supported|doesn't support sampling"))
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s; 'hpcview record -L' lists the events", fault->message);
  else
    g_propagate_error (error, g_error_copy (fault));
}

/* --all-user would turn an event like "cycles:k" into another. */
static gboolean
asks_for_kernel (GStrv events)
{
  while (*events != NULL && !g_regex_match_simple ("/[a-zA-Z]*k[a-zA-Z]*$", *events, G_REGEX_RAW, 0))
    events++;
  return *events != NULL;
}

HvPerfCall *
hv_sampler_attach (const HvRecording *recording, GPid pid, HvSpool *spool, HvJob *job, GError **error)
{
  g_auto (GStrv) events = list_event_arguments (recording, job, error);

  for (Limits limits = {0}; events != NULL;) {
    g_auto (GStrv) arguments = list_arguments (recording, events, pid, limits);
    g_autoptr (GError) fault = NULL;
    HvPerfCall *call = start (arguments, recording->command[0], spool, job, &fault);

    if (call != NULL)
      return call;
    if (!adapt (&limits, fault) || (limits.lacks_kernel && asks_for_kernel (events))) {
      explain (fault, error);
      break;
    }
  }
  return NULL;
}
