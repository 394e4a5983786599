/* timeline-pictures FILE.hpcdb
 *
 * Prints, as JSON, the wall and CPU seconds of a master timeline of 1920x1080, read and drawn with its arrows
 * and names, of a function summary and of a communication matrix, at zooms from the whole run to a 16384th.
 * Each is the fastest of a few tries on a newly opened database, so nothing is decoded beforehand. */
#include "base/error.h"
#include "db/statistics/functions.h"
#include "db/statistics/matrix.h"
#include "views/timeline/master.h"
#include "views/timeline/sheet.h"

#include <math.h>
#include <time.h>

#define WIDTH 1920
#define HEIGHT 1080
#define MAX_ZOOM 16384
#define N_TRIES 3

typedef gboolean (*Question) (HvDb *db, const HvTraceInfo *trace, HvTimeRange range, GError **error);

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
ask_timeline (HvDb *db, const HvTraceInfo *trace, HvTimeRange range, GError **error)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);
  g_autoptr (HvColoring) coloring = hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION});
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, all, &(HvArrangement){0});
  HvStripQuestion question = {.db = db,
                              .trace = *trace,
                              .range = range,
                              .locations = all,
                              .selected = HV_NONE,
                              .coloring = coloring,
                              .theme = hv_theme_get (FALSE),
                              .width = WIDTH,
                              .label_width = lanes->label_width,
                              .master = {lanes, .arrow_colors = HV_ARROWS_BY_SIZE}};

  question.height = HEIGHT - hv_sheet_get_frame_height (&hv_master_strip, &question);

  g_autoptr (HvChart) sheet = hv_sheet_new (&hv_master_strip, &question, NULL, error);
  return sheet != NULL && paint (sheet, error);
}

static gboolean
ask_functions (HvDb *db, const HvTraceInfo *trace G_GNUC_UNUSED, HvTimeRange range, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){.range = range}, error);
  g_autoptr (GArray) costs =
      profile != NULL
          ? hv_summarise_functions (profile, hv_profile_get_time_metric (profile), NULL, NULL, error)
          : NULL;

  return costs != NULL;
}

static gboolean
ask_matrix (HvDb *db, const HvTraceInfo *trace G_GNUC_UNUSED, HvTimeRange range, GError **error)
{
  g_autoptr (HvParties) ranks = hv_parties_new (db, NULL, HV_BY_RANK);
  HvMatrixSide side = hv_matrix_side (ranks, 0, HV_NONE, HEIGHT);
  g_autoptr (HvMatrix) matrix = hv_matrix_new (db, range, &side, &side, NULL, error);

  return matrix != NULL;
}

static gboolean
try_once (const char *path, Question question, gint64 zoom, double *wall, double *cpu, GError **error)
{
  g_autoptr (HvDb) db = hv_db_open (path, error);
  HvTraceInfo trace;

  if (db == NULL || !hv_trace_get_info (db, &trace, error))
    return FALSE;

  gint64 length = MAX ((trace.end + 1 - trace.start) / zoom, 1);
  gint64 from = trace.start + (trace.end + 1 - trace.start - length) / 3;
  gint64 start = g_get_monotonic_time ();
  clock_t start_cpu = clock ();
  if (!question (db, &trace, (HvTimeRange){from, from + length}, error))
    return FALSE;
  *wall = fmin (*wall, (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC);
  *cpu = fmin (*cpu, (double) (clock () - start_cpu) / CLOCKS_PER_SEC);
  return TRUE;
}

static gboolean
print_times (const char *path, Question question, GError **error)
{
  for (gint64 zoom = 1; zoom <= MAX_ZOOM; zoom *= 2) {
    double wall = INFINITY, cpu = INFINITY;

    for (guint i = 0; i < N_TRIES; i++)
      if (!try_once (path, question, zoom, &wall, &cpu, error))
        return FALSE;
    g_print ("%s[%.4f, %.4f]", zoom > 1 ? ", " : "", wall, cpu);
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    Question ask;
  } questions[] = {{"timeline", ask_timeline}, {"function summary", ask_functions}, {"matrix", ask_matrix}};
  g_autoptr (GError) error = NULL;

  if (argc != 2) {
    g_printerr ("usage: timeline-pictures FILE.hpcdb\n");
    return 2;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (questions); i++) {
    g_print ("%s\"%s\": [", i == 0 ? "{" : "],\n ", questions[i].name);
    if (!print_times (argv[1], questions[i].ask, &error)) {
      g_printerr ("timeline-pictures: %s\n", error->message);
      return 1;
    }
  }
  g_print ("]}\n");
  return 0;
}
