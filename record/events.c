#include "record/events.h"

#include "base/error.h"
#include "importers/perf/tool.h"

#include <string.h>

/* As in hpcrun. */
#define DEFAULT_MICROSECONDS 5000
#define DEFAULT_FREQUENCY 300
#define MAX_PERIOD (G_MAXINT64 / 1000)

static const char *const aliases[][2] = {
    {HV_DEFAULT_EVENT, "cpu-clock"},
    {"PAPI_TOT_CYC", "cycles"},
    {"PAPI_TOT_INS", "instructions"},
    {"PAPI_REF_CYC", "ref-cycles"},
    {"PAPI_BR_INS", "branches"},
    {"PAPI_BR_MSP", "branch-misses"},
    {"PAPI_L1_DCM", "L1-dcache-load-misses"},
    {"PAPI_L3_TCM", "cache-misses"},
    {"PAGE-FAULTS-MIN", "minor-faults"},
    {"PAGE-FAULTS-MAJ", "major-faults"},
};

/* hpcrun also has "CYCLES", "perf::PAGE-FAULTS" and "PERF_COUNT_HW_CACHE_MISSES". */
static char *
dup_perf_name (const char *name)
{
  static const char *const prefixes[] = {"perf::", "PERF_COUNT_HW_", "PERF_COUNT_SW_"};
  g_autofree char *upper = g_ascii_strup (name, -1);
  const char *rest = name;

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (rest, prefixes[i]))
      rest += strlen (prefixes[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (rest, aliases[i][0]))
      return g_strdup (aliases[i][1]);
  if (rest == name && (!g_str_equal (name, upper) || strpbrk (name, "_./") != NULL))
    return g_strdup (name);
  return g_strdelimit (g_ascii_strdown (rest, -1), "_", '-');
}

static char *
dup_rate (const char *event, const char *name, const char *rate, GError **error)
{
  gboolean in_microseconds = g_str_equal (name, HV_DEFAULT_EVENT);
  gboolean is_frequency = rate != NULL ? *rate == 'f' : !in_microseconds;
  guint64 number = is_frequency ? DEFAULT_FREQUENCY : DEFAULT_MICROSECONDS;

  if (rate != NULL && !g_ascii_string_to_unsigned (rate + is_frequency, 10, 1, MAX_PERIOD, &number, NULL)) {
    hv_fail (error, HV_ERROR_INVALID, "%s: after '@' comes a period like 5000, or a frequency like f300",
             event);
    return NULL;
  }
  return g_strdup_printf ("%s=%" G_GUINT64_FORMAT, is_frequency ? "freq" : "period",
                          in_microseconds && !is_frequency ? number * 1000 : number);
}

/* Unlike "cycles:u". */
static gboolean
is_tracepoint (const char *name)
{
  const char *colon = strchr (name, ':');

  return colon != NULL && colon[1 + strspn (colon + 1, "ukhIGHpPSDWe")] != '\0';
}

/* The terms go between slashes: "cycles/TERMS/u" for "cycles:u", and "cpu/event=1,TERMS/" for "cpu/event=1/".
 */
static char *
dup_with_rate (const char *name, const char *rate)
{
  const char *slash = strrchr (name, '/');
  const char *colon = strrchr (name, ':');

  if (slash != NULL) {
    g_autofree char *label = g_strdelimit (g_strdup (name), "/", ':');

    return g_strdup_printf ("%.*s,%s,name='%s'%s", (int) (slash - name), name, rate, label, slash);
  }
  if (colon != NULL)
    return g_strdup_printf ("%.*s/%s,name='%s'/%s", (int) (colon - name), name, rate, name, colon + 1);
  return g_strdup_printf ("%s/%s,name='%s'/", name, rate, name);
}

char *
hv_event_translate (const char *event, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (event, "@", 2);

  if (parts[0] == NULL || *parts[0] == '\0') {
    hv_fail (error, HV_ERROR_INVALID, "'%s' names no event; -L lists them", event);
    return NULL;
  }
  if (g_str_equal (parts[0], "REALTIME") || g_str_equal (parts[0], "WALLCLOCK")) {
    hv_fail (
        error, HV_ERROR_INVALID,
        "%s: perf samples a thread only while it runs; use CPUTIME, and the timeline shows the rest as idle",
        event);
    return NULL;
  }

  g_autofree char *name = dup_perf_name (parts[0]);
  if (is_tracepoint (name) && parts[1] != NULL && !g_str_equal (parts[1], "1")) {
    hv_fail (error, HV_ERROR_INVALID, "%s: a tracepoint takes no period, as each of its events is a sample",
             event);
    return NULL;
  }
  if (is_tracepoint (name))
    return g_steal_pointer (&name);

  g_autofree char *rate = dup_rate (event, parts[0], parts[1], error);
  return rate != NULL ? dup_with_rate (name, rate) : NULL;
}

static char *
dup_name_without_rate (const char *event)
{
  g_autofree char *name = g_strndup (event, strcspn (event, "@"));

  return dup_perf_name (name);
}

gboolean
hv_events_are_same (const char *a, const char *b)
{
  g_autofree char *name_a = dup_name_without_rate (a);
  g_autofree char *name_b = dup_name_without_rate (b);

  return g_str_equal (name_a, name_b);
}

static gboolean
append_lines (HvText *text, gpointer out, GError **error)
{
  for (const char *line; (line = hv_text_next (text)) != NULL;)
    if (*line != '\0' && strstr (line, "[Tool event]") == NULL)
      g_string_append_printf (out, "%s\n", line);
  return hv_text_finish (text, error);
}

/* Without hardware counters, `perf record` samples the clock when it is asked for cycles. */
gboolean
hv_event_check_available (const char *translated, HvJob *job, GError **error)
{
  static const char *const arguments[] = {"stat", "--log-fd", "1", "-x,", "-e", "cycles:u", "true", NULL};
  g_autoptr (GString) answer = g_string_new (NULL);

  if (!g_str_has_prefix (translated, "cycles/") && !g_str_has_prefix (translated, "cpu-cycles/"))
    return TRUE;
  hv_perf_read (arguments, "cycles", append_lines, answer, job, NULL);
  return !g_str_has_prefix (answer->str, "<not supported>") ||
         hv_fail (error, HV_ERROR_UNSUPPORTED, "cycles: this machine has no hardware counters; use CPUTIME");
}

char *
hv_events_describe (HvJob *job, GError **error)
{
  static const char *const arguments[] = {"list", "--no-desc", "sw", "hw", "cache", "pmu", NULL};
  g_autoptr (GString) text = g_string_new (
      "Choose events with -e NAME@PERIOD, or -e NAME@fFREQUENCY for so many samples a second.\n\n"
      "  " HV_DEFAULT_EVENT
      "                                            [CPU time; the period is in microseconds]\n");

  if (!hv_perf_read (arguments, "listing events", append_lines, text, job, error))
    return NULL;
  g_string_append (text,
                   "\nTracepoints such as sched:sched_switch work too; 'perf list tracepoint' has them.\n");
  return g_string_free (g_steal_pointer (&text), FALSE);
}
