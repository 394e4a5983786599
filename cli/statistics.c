#include "cli/statistics.h"

#include "base/error.h"
#include "cli/groups.h"
#include "cli/terminal.h"
#include "db/trace/trace.h"

#define TABLE_LIMIT 40

enum {
  TAKES_COSTS = 1 << 0, /* --by function|group, --group, --metric */
  TAKES_PER = 1 << 1,
  TAKES_MESSAGES = 1 << 2, /* --by size|tag|communicator, --list */
  TAKES_AT = 1 << 3,
  TAKES_LIMIT = 1 << 4,
};

typedef struct {
  const char *name;
  guint takes;
  gboolean (*print) (const HvStatistics *self, GError **error);
} View;

static const View views[] = {
    {"functions", TAKES_COSTS | TAKES_LIMIT, hv_report_functions},
    {"processes", TAKES_COSTS | TAKES_PER | TAKES_LIMIT, hv_report_processes},
    {"matrix", TAKES_PER | TAKES_LIMIT, hv_report_matrix},
    {"messages", TAKES_MESSAGES | TAKES_AT | TAKES_LIMIT, hv_report_messages},
    {"stacks", TAKES_AT, hv_report_stacks},
};

HvStatistics *
hv_statistics_new (HvParser *parser)
{
  HvStatistics *self = g_new (HvStatistics, 1);
  const HvOption options[] = {
      {"by", 0, "function|group|size|tag|communicator", hv_option_choice, &self->by,
       "functions, processes, messages: what to sum up by"},
      {"group", 0, "NAME=PATTERN", hv_option_group, &self->groups, "put matching functions into this group"},
      {"per", 0, "thread|rank|node", hv_option_choice, &self->per,
       "processes, matrix: what a row is (default: rank)"},
      {"list", 0, "first|slowest", hv_option_choice, &self->list, "messages: list single ones"},
      {"at", 0, "TIME", hv_option_time, &self->at, "stacks, messages: the moment to look at"},
      {"limit", 0, "N", hv_option_count, &self->limit, "at most N rows of a summary; 0 is all"},
      {NULL},
  };

  *self = (HvStatistics){HV_UNSET, HV_UNSET, HV_UNSET, HV_UNSET, -1};
  hv_parser_add (parser, options);
  return self;
}

void
hv_statistics_free (HvStatistics *self)
{
  g_strfreev (self->groups);
  g_free (self);
}

static gboolean
check_fit (const HvStatistics *self, guint takes, GError **error)
{
  const struct {
    gboolean given;
    guint needs;
    const char *message;
  } rules[] = {
      {self->by <= HV_KEY_GROUP, TAKES_COSTS,
       "--by function and group are for --view functions and processes"},
      {self->by > HV_KEY_GROUP && self->by != HV_UNSET, TAKES_MESSAGES,
       "--by size, tag and communicator are for --view messages"},
      {self->groups != NULL, TAKES_COSTS, "--group is for --view functions and processes"},
      {self->per != HV_UNSET, TAKES_PER, "--per is for --view processes and matrix"},
      {self->list != HV_UNSET, TAKES_MESSAGES, "--list is for --view messages"},
      {self->at >= 0, TAKES_AT, "--at is for --view stacks and messages"},
      {self->limit != HV_UNSET, TAKES_LIMIT,
       "--limit is for --view functions, processes, matrix and messages"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (rules[i].given && !(takes & rules[i].needs))
      return hv_fail_usage (error, "%s", rules[i].message);
  if ((self->by != HV_UNSET) + (self->list != HV_UNSET) + (self->at >= 0) > 1)
    return hv_fail_usage (error, "give only one of --by, --list and --at");
  return TRUE;
}

gboolean
hv_statistics_check (const HvStatistics *self, const HvViewOptions *view, GError **error)
{
  if (view->view < HV_FIRST_STATISTICS_VIEW)
    return check_fit (self, 0, error);

  const View *chosen = &views[view->view - HV_FIRST_STATISTICS_VIEW];
  guint n_metrics = view->metric_names != NULL ? g_strv_length (view->metric_names) : 0;
  HvViewOptions as_tree = *view;

  as_tree.view = HV_VIEW_TOP_DOWN;
  if (hv_view_options_shape_rows (&as_tree))
    return hv_fail_usage (error, "--depth, --group-by, --stats and --sort are not for --view %s",
                          chosen->name);
  if (n_metrics > (chosen->takes & TAKES_COSTS ? 1 : 0))
    return hv_fail_usage (error, "--view %s takes %s --metric", chosen->name,
                          chosen->takes & TAKES_COSTS ? "one" : "no");
  return check_fit (self, chosen->takes, error);
}

static gboolean
check_trace (HvStatistics *self, const View *view, GError **error)
{
  HvTimeRange range = hv_profile_get_range (self->profile);
  HvTraceInfo trace;

  if (!hv_trace_get_info (self->db, &trace, error))
    return FALSE;
  if (!trace.present)
    return hv_fail (error, HV_ERROR_INVALID, "--view %s needs a trace, and this run is a profile",
                    view->name);
  if (self->at >= 0 && !hv_time_range_is_whole (range) && (self->at < range.from || self->at > range.to))
    return hv_fail_usage (error, "--at lies outside the range of --from and --to");
  if (self->at < 0 && view->print == hv_report_stacks)
    self->at = hv_time_range_is_whole (range) ? trace.start + (trace.end - trace.start) / 2 : range.from;
  if (view->print != hv_report_stacks &&
      trace.n_messages + trace.n_unmatched_sends + trace.n_unmatched_receives == 0)
    hv_say ("the trace records no messages; an instrumented run of an MPI program has them");
  return self->at <= trace.end ||
         hv_fail (error, HV_ERROR_INVALID, "--at is after the trace, which lasts from %s to %s",
                  hv_format_instant (trace.start).text, hv_format_instant (trace.end).text);
}

gboolean
hv_statistics_print (HvStatistics *self, const HvViewOptions *view, GError **error)
{
  const View *chosen = &views[view->view - HV_FIRST_STATISTICS_VIEW];

  self->db = hv_profile_get_db (self->profile);
  self->metric_name = view->metric_names != NULL ? view->metric_names[0] : NULL;
  if (self->per == HV_UNSET)
    self->per = HV_BY_RANK;
  return (chosen->takes & TAKES_COSTS || check_trace (self, chosen, error)) && chosen->print (self, error);
}

void
hv_statistics_print_heading (const HvStatistics *self, const char *format, ...)
{
  va_list arguments;

  if (self->format != HV_FORMAT_TABLE)
    return;
  va_start (arguments, format);
  g_autofree char *title = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  hv_print_scope_heading (self->output, title, self->profile);
}

void
hv_statistics_print_left_out (const HvStatistics *self, guint64 n_shown, guint64 n_all)
{
  g_autofree char *text = g_strdup_printf (
      "These are %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " rows; --limit 0 shows all.", n_shown, n_all);

  if (self->format == HV_FORMAT_TABLE && n_shown < n_all)
    hv_append_paragraph (g_string_append_c (hv_output_get_buffer (self->output), '\n'), text);
}

guint
hv_statistics_get_limit (const HvStatistics *self)
{
  if (self->limit != HV_UNSET)
    return self->limit > 0 ? self->limit : G_MAXUINT;
  return self->format == HV_FORMAT_TABLE || self->list != HV_UNSET ? TABLE_LIMIT : G_MAXUINT;
}
