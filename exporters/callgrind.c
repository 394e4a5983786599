#include "exporters/callgrind.h"

#include "exporters/call-graph.h"
#include "exporters/whole-costs.h"

#include <math.h>

/* KCachegrind skips a file with more. */
#define MAX_EVENTS 200
#define MAX_CALLS 1e18

typedef struct {
  char *name;
  char *title;
  guint64 total;
  guint64 *costs; /* for each entry */
} Event;

typedef struct {
  HvProfile *profile;
  HvDb *db;
  GString *out;
  HvCallGraph *graph;
  Event events[MAX_EVENTS];
  guint n_events;
  double *n_calls; /* for each entry; NULL when they were not counted */

  /* The format has a table of names for each of these; a name is spelled out at its first use. */
  HvNumbering *modules;
  HvNumbering *files;
  HvNumbering *functions;
} Exporter;

static void
exporter_clear (Exporter *self)
{
  for (guint i = 0; i < self->n_events; i++) {
    g_free (self->events[i].name);
    g_free (self->events[i].title);
    g_free (self->events[i].costs);
  }
  g_free (self->n_calls);
  hv_call_graph_free (self->graph);
  hv_numbering_free (self->modules);
  hv_numbering_free (self->files);
  hv_numbering_free (self->functions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exporter, exporter_clear)

static gboolean
has_event (const Exporter *self, const char *name)
{
  for (guint i = 0; i < self->n_events; i++)
    if (g_str_equal (self->events[i].name, name))
      return TRUE;
  return FALSE;
}

/* A letter, then letters, digits and underscores: anything else splits the name or loses its title. */
static char *
dup_event_name (const Exporter *self, const char *title)
{
  GString *name = g_string_new (g_ascii_isalpha (*title) ? "" : "m");

  for (const char *c = title; *c != '\0'; c++)
    if (g_ascii_isalnum (*c))
      g_string_append_printf (name, "%s%c", c == title || g_ascii_isalnum (c[-1]) ? "" : "_", *c);

  gsize length = name->len;
  for (guint copy = 2; has_event (self, name->str); copy++)
    g_string_append_printf (g_string_truncate (name, length), "_%u", copy);
  return g_string_free (name, FALSE);
}

/* "time (ns)"; a unit that the name carries, as in "CPUTIME (sec)", no longer holds. */
static char *
dup_event_title (const HvMetric *metric, const char *scale)
{
  g_autofree char *own_unit = g_strdup_printf (" (%s)", metric->unit);
  gsize length = strlen (metric->name) - (g_str_has_suffix (metric->name, own_unit) ? strlen (own_unit) : 0);

  return *scale == '\0' ? g_strdup (metric->name)
                        : g_strdup_printf ("%.*s (%s)", (int) length, metric->name, scale);
}

static gboolean
add_event (Exporter *self, HvMetricId metric, GPtrArray *warnings, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvWholeCosts) costs = hv_whole_costs_read (self->profile, metric, warnings, cancellable, error);
  if (costs == NULL)
    return FALSE;

  Event event = {.title = dup_event_title (&hv_db_get_metrics (self->db, NULL)[metric], costs->scale),
                 .costs = hv_call_graph_sum_costs (self->graph, costs->self, costs->calls)};
  event.name = dup_event_name (self, event.title);
  for (HvContextId context = 0; context < self->graph->tree->n; context++)
    event.total += costs->self[context];
  self->events[self->n_events++] = event;
  return TRUE;
}

static gboolean
count_calls (Exporter *self, GCancellable *cancellable, GError **error)
{
  HvMetricId visits = hv_db_find_metric (self->db, "visits", NULL);
  guint32 n = self->graph->tree->n;

  if (visits == HV_NONE || hv_db_get_metrics (self->db, NULL)[visits].empty)
    return TRUE;

  g_autofree double *counts = g_new (double, n);
  if (!hv_profile_read_contexts (self->profile, (HvMeasure){visits, HV_EXCLUSIVE}, NULL, n, counts,
                                 cancellable, error))
    return FALSE;
  self->n_calls = g_new0 (double, hv_numbering_get_size (self->graph->entries));
  for (HvContextId context = 0; context < n; context++)
    if (self->graph->call_entry[context] != HV_NONE && counts[context] > 0)
      self->n_calls[self->graph->call_entry[context]] += counts[context];
  return TRUE;
}

static void
write_line (Exporter *self, const char *start, const char *text)
{
  hv_append_one_line (g_string_append (self->out, start), text);
  g_string_append_c (self->out, '\n');
}

static void
write_totals (Exporter *self, const char *key)
{
  g_string_append (self->out, key);
  for (guint i = 0; i < self->n_events; i++)
    g_string_append_printf (self->out, " %" G_GUINT64_FORMAT, self->events[i].total);
  g_string_append_c (self->out, '\n');
}

/* Readers need `events:` after all other header lines, and `summary:` after that. */
static void
write_header (Exporter *self, GPtrArray *warnings)
{
  const char *input = hv_db_get_property (self->db, "input");

  g_string_append (self->out, "# callgrind format\nversion: 1\ncreator: hpcview " HV_VERSION "\n");
  if (input != NULL)
    write_line (self, "cmd: ", input);
  if (self->n_calls == NULL)
    write_line (self, "desc: Calls: ", "not measured; each call site counts as 1");
  for (guint i = 0; i < warnings->len; i++)
    write_line (self, "desc: Warning: ", warnings->pdata[i]);
  g_string_append (self->out, "positions: line\n");
  for (guint i = 0; i < self->n_events; i++) {
    g_string_append_printf (self->out, "event: %s", self->events[i].name);
    write_line (self, " : ", self->events[i].title);
  }
  g_string_append (self->out, "events:");
  for (guint i = 0; i < self->n_events; i++)
    g_string_append_printf (self->out, " %s", self->events[i].name);
  write_totals (self, "\nsummary:");
}

static void
write_name (Exporter *self, const char *key, HvNumbering *table, guint32 thing, HvStringId name)
{
  guint32 n_known = hv_numbering_get_size (table);
  guint32 number = hv_numbering_add (table, (HvTuple){{thing}});
  const char *text = name == HV_NONE ? "<all>" : hv_db_get_string (self->db, name);

  g_string_append_printf (self->out, "%s=(%u)", key, number + 1);
  if (number < n_known)
    g_string_append_c (self->out, '\n');
  else
    write_line (self, " ", text[strspn (text, " \t\r\n")] != '\0' ? text : "???");
}

/* All three every time: a reader would otherwise look for a callee in its caller's file. */
static void
write_function (Exporter *self, guint32 function, gboolean as_callee)
{
  const guint32 *parts = hv_numbering_get_key (self->graph->functions, function)->parts;

  write_name (self, as_callee ? "cob" : "ob", self->modules, parts[HV_FUNCTION_MODULE],
              parts[HV_FUNCTION_MODULE]);
  write_name (self, as_callee ? "cfi" : "fl", self->files, parts[HV_FUNCTION_FILE], parts[HV_FUNCTION_FILE]);
  write_name (self, as_callee ? "cfn" : "fn", self->functions, function, parts[HV_FUNCTION_NAME]);
}

static guint
count_costs (const Exporter *self, guint32 entry)
{
  guint n = self->n_events;

  while (n > 0 && self->events[n - 1].costs[entry] == 0)
    n--;
  return n;
}

static void
write_entry (Exporter *self, guint32 entry)
{
  const guint32 *parts = hv_numbering_get_key (self->graph->entries, entry)->parts;
  guint32 callee = parts[HV_ENTRY_CALLEE];
  guint n_costs = count_costs (self, entry);

  if (callee != HV_NONE) {
    /* With 0 calls, callgrind_annotate takes the cost for the caller's own. */
    double n_calls = self->n_calls != NULL ? CLAMP (round (self->n_calls[entry]), 1, MAX_CALLS) : 1;

    write_function (self, callee, TRUE);
    g_string_append_printf (self->out, "calls=%" G_GUINT64_FORMAT " %u\n", (guint64) n_calls,
                            g_array_index (self->graph->first_lines, guint32, callee));
  }
  g_string_append_printf (self->out, "%u", parts[HV_ENTRY_LINE]);
  for (guint i = 0; i < MAX (n_costs, 1); i++)
    g_string_append_printf (self->out, " %" G_GUINT64_FORMAT, self->events[i].costs[entry]);
  g_string_append_c (self->out, '\n');
}

static gboolean
write_body (Exporter *self, HvOutput *output, GError **error)
{
  g_autofree guint32 *entries = hv_numbering_dup_sorted (self->graph->entries);
  guint32 function = HV_NONE;
  HvStringId home = 0;
  HvStringId file = 0;

  for (guint32 i = 0; i < hv_numbering_get_size (self->graph->entries); i++) {
    const guint32 *parts = hv_numbering_get_key (self->graph->entries, entries[i])->parts;

    if (parts[HV_ENTRY_CALLEE] == HV_NONE && count_costs (self, entries[i]) == 0)
      continue;
    if (parts[HV_ENTRY_FUNCTION] != function) {
      function = parts[HV_ENTRY_FUNCTION];
      home = file = hv_numbering_get_key (self->graph->functions, function)->parts[HV_FUNCTION_FILE];
      g_string_append_c (self->out, '\n');
      write_function (self, function, FALSE);
    }
    if (parts[HV_ENTRY_FILE] != file) {
      file = parts[HV_ENTRY_FILE];
      write_name (self, file == home ? "fe" : "fi", self->files, file, file);
    }
    write_entry (self, entries[i]);
    if (!hv_output_drain (output, error))
      return FALSE;
  }
  write_totals (self, "\ntotals:");
  return TRUE;
}

gboolean
hv_export_callgrind (HvProfile *profile, const HvMetricId *metrics, guint n_metrics, HvOutput *output,
                     GPtrArray *warnings, GCancellable *cancellable, GError **error)
{
  g_auto (Exporter) self = {
      .profile = profile,
      .db = hv_profile_get_db (profile),
      .out = hv_output_get_buffer (output),
      .graph = hv_call_graph_new (profile),
      .modules = hv_numbering_new (),
      .files = hv_numbering_new (),
      .functions = hv_numbering_new (),
  };

  if (n_metrics > MAX_EVENTS)
    g_ptr_array_add (warnings,
                     g_strdup_printf ("only the first %d of %u metrics are written, since KCachegrind "
                                      "reads no more",
                                      MAX_EVENTS, n_metrics));
  for (guint i = 0; i < MIN (n_metrics, MAX_EVENTS); i++)
    if (!add_event (&self, metrics[i], warnings, cancellable, error))
      return FALSE;
  if (!count_calls (&self, cancellable, error))
    return FALSE;
  write_header (&self, warnings);
  return write_body (&self, output, error);
}
