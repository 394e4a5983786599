/* timeline-pictures FILE.hpcdb cold|warm TRIES QUESTION...
 *
 * Prints, as JSON, the wall and CPU seconds of each question at zooms from the whole run to a 16384th.
 * Pictures are 1920x1080, read and drawn with their arrows and names. Each figure is the fastest of some
 * tries on a newly opened database: a cold one has read nothing of the trace, and a warm one has drawn the
 * whole run, as a window does first. */
#include "base/error.h"
#include "db/statistics/functions.h"
#include "db/statistics/matrix.h"
#include "db/statistics/messages.h"
#include "db/statistics/processes.h"
#include "db/statistics/stacks.h"
#include "views/matrix/matrix-chart.h"
#include "views/statistics/listings.h"
#include "views/strips/strips.h"
#include "views/timeline/master.h"
#include "views/timeline/sheet.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define WIDTH 1920
#define HEIGHT 1080
#define MAX_ZOOM 16384
#define ROW_HEIGHT 18
#define MAX_MESSAGES 1000

typedef struct _Question Question;

struct _Question {
  const char *name;
  gboolean (*ask) (const Question *self, HvDb *db, HvTimeRange range, GError **error);
  const HvStripKind *strip;
  gboolean in_haste;
  double row_height; /* 0: all rows fit; otherwise it is scrolled halfway */
};

static gboolean
paint (const HvChart *sheet, GError **error)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (surface);
  HvCanvas *canvas = hv_canvas_new (cr, hv_theme_get (FALSE));

  hv_canvas_fill (canvas, (HvRect){0, 0, WIDTH, HEIGHT}, canvas->theme->background);
  hv_chart_draw (canvas, sheet);
  hv_canvas_free (canvas);

  cairo_status_t status = cairo_status (cr);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
  return status == CAIRO_STATUS_SUCCESS ||
         hv_fail (error, HV_ERROR_IO, "%s", cairo_status_to_string (status));
}

static gboolean
ask_strip (const Question *self, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);
  g_autoptr (HvColoring) coloring = hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION});
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, all, &(HvArrangement){0});
  HvStripQuestion question = {.db = db,
                              .range = range,
                              .locations = all,
                              .selected = HV_NONE,
                              .coloring = coloring,
                              .theme = hv_theme_get (FALSE),
                              .width = WIDTH,
                              .label_width = lanes->label_width,
                              .top = self->row_height * lanes->n / 2,
                              .in_haste = self->in_haste,
                              .master = {lanes, self->row_height, .arrow_colors = HV_ARROWS_BY_SIZE}};

  if (!hv_trace_get_info (db, &question.trace, error))
    return FALSE;
  question.height = HEIGHT - hv_sheet_get_frame_height (self->strip, &question);

  g_autoptr (HvChart) sheet = hv_sheet_new (self->strip, &question, NULL, error);
  return sheet != NULL && paint (sheet, error);
}

static gboolean
ask_function_figures (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){.range = range}, error);
  g_autoptr (GArray) costs =
      profile != NULL
          ? hv_summarise_functions (profile, hv_profile_get_time_metric (profile), NULL, NULL, error)
          : NULL;

  return costs != NULL;
}

static gboolean
ask_functions (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){.range = range}, error);
  g_autoptr (HvColoring) coloring = hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION});
  HvListingQuestion question = {profile, coloring, HV_NONE, -1};
  g_autoptr (HvListing) listing =
      profile != NULL ? hv_listing_new (&hv_function_listing, &question, NULL, error) : NULL;
  g_autoptr (HvChart) chart =
      listing != NULL ? hv_listing_chart_new (listing, HV_NO_MARKS, (HvViewport){WIDTH, HEIGHT}) : NULL;

  return chart != NULL && paint (chart, error);
}

static gboolean
ask_matrix_figures (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvParties) ranks = hv_parties_new (db, NULL, HV_BY_RANK);
  HvMatrixSide side = hv_matrix_side (ranks, 0, HV_NONE, HEIGHT);
  g_autoptr (HvMatrix) matrix = hv_matrix_new (db, range, &side, &side, NULL, error);

  return matrix != NULL;
}

static gboolean
ask_matrix (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){.range = range}, error);
  HvViewport viewport = {.width = WIDTH, .height = HEIGHT};
  g_autoptr (HvChart) chart =
      profile != NULL ? hv_matrix_chart_new (profile, &(HvMatrixOptions){0}, viewport, NULL, error) : NULL;

  return chart != NULL && paint (chart, error);
}

static gboolean
ask_processes (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){.range = range}, error);

  if (profile == NULL)
    return FALSE;

  HvProcessQuestion question = {hv_profile_get_time_metric (profile), NULL, HV_BY_RANK, 40, 32};
  g_autoptr (HvProcessSummary) summary = hv_summarise_processes (profile, &question, NULL, error);
  return summary != NULL;
}

static gboolean
ask_classes (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (GArray) classes = hv_summarise_messages (db, &(HvMessageFilter){range}, HV_BY_SIZE, NULL, error);

  return classes != NULL;
}

static gboolean
ask_slowest (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (GArray) list =
      hv_list_slowest_messages (db, &(HvMessageFilter){range}, MAX_MESSAGES, NULL, error);

  return list != NULL;
}

static gboolean
ask_moment (const Question *self G_GNUC_UNUSED, HvDb *db, HvTimeRange range, GError **error)
{
  g_autoptr (HvStacks) stacks = hv_stacks_new (db, NULL, range.from, NULL, error);
  g_autoptr (GArray) open =
      stacks != NULL ? hv_list_open_messages (db, NULL, range.from, MAX_MESSAGES, NULL, NULL, error) : NULL;

  return open != NULL;
}

static const Question questions[] = {
    {"timeline", ask_strip, &hv_master_strip},
    {"timeline, draft", ask_strip, &hv_master_strip, TRUE},
    {"scrolled timeline", ask_strip, &hv_master_strip, FALSE, ROW_HEIGHT},
    {"scrolled timeline, draft", ask_strip, &hv_master_strip, TRUE, ROW_HEIGHT},
    {"summary timeline", ask_strip, &hv_summary_strip},
    {"summary timeline, draft", ask_strip, &hv_summary_strip, TRUE},
    {"function summary", ask_functions},
    {"function summary, figures alone", ask_function_figures},
    {"process summary", ask_processes},
    {"matrix", ask_matrix},
    {"matrix, figures alone", ask_matrix_figures},
    {"message summary", ask_classes},
    {"slowest transfers", ask_slowest},
    {"stacks and messages in flight", ask_moment},
};

static gboolean
try_once (const char *path, const Question *question, gboolean is_warm, gint64 zoom, double *wall,
          double *cpu, GError **error)
{
  g_autoptr (HvDb) db = hv_db_open (path, error);
  HvTraceInfo trace;

  if (db == NULL || !hv_trace_get_info (db, &trace, error) ||
      (is_warm && !ask_strip (questions, db, (HvTimeRange){trace.start, trace.end + 1}, error)))
    return FALSE;

  gint64 length = MAX ((trace.end + 1 - trace.start) / zoom, 1);
  gint64 from = trace.start + (trace.end + 1 - trace.start - length) / 3;
  gint64 start = g_get_monotonic_time ();
  clock_t start_cpu = clock ();
  if (!question->ask (question, db, (HvTimeRange){from, from + length}, error))
    return FALSE;
  *wall = fmin (*wall, (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC);
  *cpu = fmin (*cpu, (double) (clock () - start_cpu) / CLOCKS_PER_SEC);
  return TRUE;
}

static gboolean
print_times (const char *path, const char *name, gboolean is_warm, guint64 n_tries, GError **error)
{
  const Question *question = questions;

  while (strcmp (question->name, name) != 0)
    if (++question == questions + G_N_ELEMENTS (questions))
      return hv_fail (error, HV_ERROR_INVALID, "there is no question '%s'", name);
  for (gint64 zoom = 1; zoom <= MAX_ZOOM; zoom *= 2) {
    double wall = INFINITY, cpu = INFINITY;

    for (guint64 i = 0; i < n_tries; i++)
      if (!try_once (path, question, is_warm, zoom, &wall, &cpu, error))
        return FALSE;
    g_print ("%s[%.4f, %.4f]", zoom > 1 ? ", " : "", wall, cpu);
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  guint64 n_tries;

  if (argc < 5 || !g_ascii_string_to_unsigned (argv[3], 10, 1, G_MAXUINT, &n_tries, NULL)) {
    g_printerr ("usage: timeline-pictures FILE.hpcdb cold|warm TRIES QUESTION...\n");
    return 2;
  }
  for (int i = 4; i < argc; i++) {
    g_print ("%s\"%s\": [", i == 4 ? "{" : "],\n ", argv[i]);
    if (!print_times (argv[1], argv[i], strcmp (argv[2], "warm") == 0, n_tries, &error)) {
      g_printerr ("timeline-pictures: %s\n", error->message);
      return 1;
    }
  }
  g_print ("]}\n");
  return 0;
}
