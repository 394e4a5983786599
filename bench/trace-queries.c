/* trace-queries FILE.hpcdb
 *
 * Prints, as JSON, the CPU seconds of the questions behind a timeline, a function summary and a communication
 * matrix over all locations, at zooms from the whole run to a 4096th. Each is asked of a newly opened
 * database, so nothing is decoded beforehand. */
#include "db/trace/trace.h"

#include <time.h>

#define N_PIXELS 1920
#define MAX_ZOOM 4096

typedef gboolean (*Question) (HvDb *db, const HvPixels *pixels, GError **error);

static gboolean
ask_timeline (HvDb *db, const HvPixels *pixels, GError **error)
{
  HvContextId contexts[N_PIXELS];
  guint32 n;

  hv_db_get_locations (db, &n);
  for (HvLocationId location = 0; location < n; location++)
    if (!hv_trace_sample_contexts (db, location, pixels, contexts, error))
      return FALSE;
  return TRUE;
}

static gboolean
ask_functions (HvDb *db, const HvPixels *pixels, GError **error)
{
  g_autofree gint64 *time = g_new0 (gint64, hv_db_get_tree (db)->n);
  g_autofree gint64 *visits = g_new0 (gint64, hv_db_get_tree (db)->n);

  return hv_trace_sum_contexts (db, NULL, pixels->from, pixels->to, time, visits, NULL, error);
}

static gboolean
ask_matrix (HvDb *db, const HvPixels *pixels, GError **error)
{
  guint32 n;

  hv_db_get_locations (db, &n);
  for (HvLocationId location = 0; location < n; location++) {
    g_autoptr (GArray) traffic = hv_trace_sum_traffic (db, location, pixels->from, pixels->to, error);

    if (traffic == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean
print_times (const char *path, Question question, GError **error)
{
  for (gint64 zoom = 1; zoom <= MAX_ZOOM; zoom *= 2) {
    g_autoptr (HvDb) db = hv_db_open (path, error);
    HvTraceInfo info;
    gint64 length, from;
    clock_t start;

    if (db == NULL || !hv_trace_get_info (db, &info, error))
      return FALSE;
    length = (info.end + 1 - info.start) / zoom;
    from = info.start + (info.end + 1 - info.start - length) / 3;
    start = clock ();
    if (!question (db, &(HvPixels){from, from + length, N_PIXELS}, error))
      return FALSE;
    g_print ("%s%.6f", zoom > 1 ? ", " : "", (double) (clock () - start) / CLOCKS_PER_SEC);
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    Question ask;
  } questions[] = {{"timeline", ask_timeline}, {"functions", ask_functions}, {"matrix", ask_matrix}};
  g_autoptr (GError) error = NULL;

  if (argc != 2) {
    g_printerr ("usage: trace-queries FILE.hpcdb\n");
    return 2;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (questions); i++) {
    g_print ("%s\"%s\": [", i == 0 ? "{" : "],\n ", questions[i].name);
    if (!print_times (argv[1], questions[i].ask, &error)) {
      g_printerr ("trace-queries: %s\n", error->message);
      return 1;
    }
  }
  g_print ("]}\n");
  return 0;
}
