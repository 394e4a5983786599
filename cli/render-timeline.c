/* The master timeline and the strips under it, as views of `render`. */
#include "analysis/trace/plan.h"
#include "base/error.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include "db/waits/analysed.h"
#include "views/timeline/master.h"
#include "views/timeline/overlay.h"
#include "views/timeline/sheet.h"
#include "views/timeline/worst.h"

#define MAX_KINDS 16
#define MIN_HEIGHT 16
#define FITTED_ROW_HEIGHT 28
#define MAX_FITTED_HEIGHT 960

typedef struct {
  guint color_by;
  guint depth;
  guint arrows;
  const char *waits;
  gboolean critical_path;
  guint worst;
  const char *choices[MAX_KINDS][HV_STRIP_MAX_OPTIONS];
} Options;

/* In the order of --arrows. */
static const HvMasterOptions arrows[] = {
    {.arrow_colors = HV_ARROWS_BY_SIZE},
    {.arrow_colors = HV_ARROWS_BY_TAG},
    {.arrow_colors = HV_ARROWS_PLAIN},
    {.hidden = 1U << HV_EVENT_MESSAGE},
};

/* NULL after the last. */
static const HvStripKind *
get_kind (guint index)
{
  g_assert (index < MAX_KINDS);
  return index == 0 ? &hv_master_strip : hv_strip_kinds[index - 1];
}

static guint
find_kind (const char *view)
{
  guint index = 0;

  while (!g_str_equal (get_kind (index)->name, view))
    index++;
  return index;
}

/* Strips share an option by giving it the same name. Returns its index, or -1. */
static int
find_option (const HvStripKind *kind, const char *name)
{
  for (int k = 0; k < HV_STRIP_MAX_OPTIONS; k++)
    if (g_strcmp0 (kind->options[k].name, name) == 0)
      return k;
  return -1;
}

/* The first kind that has it, whose place in `choices` holds what was given. */
static guint
find_owner (const char *name)
{
  guint index = 0;

  while (find_option (get_kind (index), name) < 0)
    index++;
  return index;
}

static const char *
get_given (const Options *options, const char *name)
{
  return name != NULL ? options->choices[find_owner (name)][find_option (get_kind (find_owner (name)), name)]
                      : NULL;
}

static void
list_views (GString *names)
{
  for (guint i = 0; get_kind (i) != NULL; i++)
    g_string_append_printf (names, "|%s", get_kind (i)->name);
}

static void
add_options (HvParser *parser, gpointer data)
{
  Options *options = data;
  const HvOption table[] = {
      {"color-by", 0, "function|group", hv_option_choice, &options->color_by,
       "timelines: what has a colour of its own (default: function)"},
      {"depth", 0, "N", hv_option_count, &options->depth,
       "timeline: show the frame at this depth (default: the innermost)"},
      {"arrows", 0, "size|tag|black|none", hv_option_choice, &options->arrows,
       "timeline: how to colour messages (default: size)"},
      {"waits", 0, "PATTERN", hv_option_text, &options->waits,
       "timeline: mark these waits, like late_sender, or all"},
      {"critical-path", 0, NULL, hv_option_flag, &options->critical_path, "timeline: mark the critical path"},
      {"worst", 0, "N", hv_option_count, &options->worst, "timeline: zoom to the Nth longest of those waits"},
      {NULL},
  };

  hv_parser_add (parser, table);
  for (guint i = 0; get_kind (i) != NULL; i++)
    for (guint k = 0; k < HV_STRIP_MAX_OPTIONS && get_kind (i)->options[k].name != NULL; k++) {
      const HvStripOption *option = &get_kind (i)->options[k];

      if (find_owner (option->name) != i)
        continue;
      hv_parser_add (parser,
                     (const HvOption[]){
                         {option->name, 0, "NAME", hv_option_text, &options->choices[i][k], option->help},
                         {NULL},
                     });
    }
}

static const char *
get_wait_metric (const Options *options)
{
  return options->waits == NULL || g_str_equal (options->waits, "all") ? HV_METRIC_WAITING : options->waits;
}

static gboolean
has_overlay (const Options *options)
{
  return options->waits != NULL || options->critical_path || options->worst > 0;
}

static gboolean
check (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *options = data;

  if (job->metric != NULL)
    return hv_fail_usage (error, "--metric is not for --view %s", job->view);
  if (find_kind (job->view) > 0 && (options->depth > 0 || options->arrows > 0))
    return hv_fail_usage (error, "--depth and --arrows are for --view timeline");
  if (find_kind (job->view) > 0 && has_overlay (options))
    return hv_fail_usage (error, "--waits, --critical-path and --worst are for --view timeline");
  if (hv_overlay_find_waits (get_wait_metric (options)) == 0)
    return hv_fail_usage (error, "--waits takes all, or a pattern like late_sender, not '%s'",
                          options->waits);
  for (guint i = 0; get_kind (i) != NULL; i++)
    for (guint k = 0; k < HV_STRIP_MAX_OPTIONS; k++)
      if (options->choices[i][k] != NULL &&
          find_option (get_kind (find_kind (job->view)), get_kind (i)->options[k].name) < 0)
        return hv_fail_usage (error, "--%s is for --view %s", get_kind (i)->options[k].name,
                              get_kind (i)->name);
  return TRUE;
}

static gboolean
is_spelling_of (const char *given, const char *choice)
{
  g_autofree char *left = g_strdelimit (g_strdup (given), " ", '-');
  g_autofree char *right = g_strdelimit (g_strdup (choice), " ", '-');

  return g_ascii_strcasecmp (left, right) == 0;
}

static gboolean
find_choice (HvDb *db, const HvStripOption *option, const char *given, guint *index, GError **error)
{
  g_auto (GStrv) choices = option->dup_choices (db);
  gboolean is_exact = g_strv_contains ((const char *const *) choices, given);

  for (*index = 0; choices[*index] != NULL; ++*index)
    if (is_exact ? g_str_equal (given, choices[*index]) : is_spelling_of (given, choices[*index]))
      return TRUE;

  g_autofree char *all = g_strjoinv (", ", choices);
  return hv_fail (error, HV_ERROR_INVALID, "--%s cannot be \"%s\"; there are: %s", option->name, given, all);
}

/* The profile's range is known to overlap the trace. */
static gboolean
choose_range (const HvRenderJob *job, HvStripQuestion *question, GError **error)
{
  HvTimeRange wanted = hv_time_range_spell_out (hv_profile_get_range (job->profile));
  const HvTraceInfo *trace = &question->trace;

  if (!hv_trace_get_info (hv_profile_get_db (job->profile), &question->trace, error))
    return FALSE;
  if (!trace->present)
    return hv_fail (error, HV_ERROR_INVALID, "the run has no trace, which --view %s needs", job->view);
  question->range = (HvTimeRange){MAX (wanted.from, trace->start), MIN (wanted.to, trace->end + 1)};
  return TRUE;
}

static gboolean
finds_any (HvDb *db, HvColoring *coloring)
{
  const HvContextId *found = hv_coloring_get_found (coloring);

  for (HvContextId c = 0; found != NULL && c < hv_db_get_tree (db)->n; c++)
    if (found[c] != HV_ROOT)
      return TRUE;
  return found == NULL;
}

static gboolean
zoom_to_worst (const HvRenderJob *job, guint place, HvStripQuestion *question, GError **error)
{
  g_autoptr (GArray) waits =
      hv_fetch_worst_waits (question->db, question->master.waits, job->cancellable, error);

  if (waits == NULL)
    return FALSE;
  if (place > waits->len)
    return hv_fail (error, HV_ERROR_INVALID, "--worst %u: only %u such waits are listed", place, waits->len);

  const HvWaitInstance *wait = &g_array_index (waits, HvWaitInstance, place - 1);
  gint64 room = (wait->end - wait->start) / 4 + 1;
  g_autofree char *text = hv_worst_waits_describe (waits, place - 1, question->db);

  question->range = (HvTimeRange){MAX (wait->start - room, question->trace.start), wait->end + room};
  hv_say ("%s", text);
  return TRUE;
}

static gboolean
add_overlay (const HvRenderJob *job, const Options *options, HvStripQuestion *question, GError **error)
{
  if (options->waits != NULL || options->worst > 0)
    question->master.waits = hv_overlay_find_waits (get_wait_metric (options));
  question->master.critical_path = options->critical_path;
  return hv_plan_check_metric (question->db, get_wait_metric (options), error) &&
         (!options->critical_path || hv_plan_check_metric (question->db, HV_METRIC_CRITICAL_PATH, error)) &&
         (options->worst == 0 || zoom_to_worst (job, options->worst, question, error));
}

static HvChart *
make (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *options = data;
  guint index = find_kind (job->view);
  const HvStripKind *kind = get_kind (index);
  HvDb *opened = hv_profile_get_db (job->profile);
  g_autoptr (HvDb) db =
      has_overlay (options) ? hv_db_analyse_quietly (opened, job->cancellable, error) : hv_db_ref (opened);
  if (db == NULL)
    return NULL;

  HvLocationSet *locations = hv_profile_get_locations (job->profile);
  HvColoringSpec spec = {options->color_by == 0 ? HV_COLOR_BY_FUNCTION : HV_COLOR_BY_GROUP, options->depth,
                         job->search};
  g_autoptr (HvColoring) coloring = hv_coloring_new (db, job->grouping, &spec);
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, locations, &(HvArrangement){0});
  HvStripQuestion question = {
      .db = db,
      .locations = locations,
      .selected = locations->n > 0 ? locations->ids[0] : HV_NONE,
      .coloring = coloring,
      .theme = job->theme,
      .width = (int) job->viewport.width,
      .label_width = MIN (lanes->label_width, (int) job->viewport.width / 2),
      .master = {lanes, 0, arrows[options->arrows].hidden, arrows[options->arrows].arrow_colors}};

  if (!choose_range (job, &question, error) || !add_overlay (job, options, &question, error))
    return NULL;
  if (!finds_any (db, coloring)) {
    hv_fail (error, HV_ERROR_INVALID, "no function's name holds \"%s\"", job->search);
    return NULL;
  }
  for (guint k = 0; k < HV_STRIP_MAX_OPTIONS; k++)
    if (get_given (options, kind->options[k].name) != NULL &&
        !find_choice (db, &kind->options[k], get_given (options, kind->options[k].name), &question.choices[k],
                      error))
      return NULL;

  int frame = hv_sheet_get_frame_height (kind, &question);
  question.height = job->is_sized ? MAX ((int) job->viewport.height - frame, MIN_HEIGHT) : 2 * kind->height;
  if (!job->is_sized && kind == &hv_master_strip)
    question.height = (int) MIN (MAX (lanes->n, 1) * FITTED_ROW_HEIGHT, MAX_FITTED_HEIGHT);
  return hv_sheet_new (kind, &question, job->cancellable, error);
}

const HvRenderFamily hv_render_timeline = {list_views, sizeof (Options), add_options, check, make};
