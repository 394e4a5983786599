/* remote-probe PATH ADDRESS SEARCH
 *
 * Shows each view of a run at 1920x1080, from the file and through ssh, and prints a line of JSON for each:
 * the seconds that both took, the round trips and bytes, and whether they showed the same. */
#include "bench/view-scenes.h"
#include "db/trace/trace.h"
#include "remote/link.h"

#include <stdio.h>

#define WIDTH 1920
#define HEIGHT 1080

static void
print_line (const char *name, double local, double remote, HvLinkTraffic before, HvLink *link,
            gboolean is_same)
{
  HvLinkTraffic after = hv_link_get_traffic (link);

  printf ("{\"view\": \"%s\", \"local\": %g, \"remote\": %g, \"trips\": %" G_GUINT64_FORMAT
          ", \"bytes\": %" G_GUINT64_FORMAT ", \"same\": %s}\n",
          name, local, remote, after.n_calls - before.n_calls,
          after.sent + after.received - before.sent - before.received, is_same ? "true" : "false");
}

/* A view that has nothing to show says why, and that counts as what it shows. */
static char *
play (HvStage *stage, const HvViewScene *scene, double *seconds)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (GError) error = NULL;
  char *seen = hv_stage_play (stage, scene, &error);

  *seconds = g_timer_elapsed (timer, NULL);
  return seen != NULL ? seen : g_strdup (error->message);
}

static gboolean
compare_views (HvDb *local, HvDb *remote, const char *search, GError **error)
{
  g_autoptr (HvProfile) here = hv_profile_new (local, NULL, NULL);
  g_autoptr (HvProfile) there = hv_profile_new (remote, NULL, NULL);
  g_autoptr (HvStage) near = hv_stage_new (here, WIDTH, HEIGHT, search);
  g_autoptr (HvStage) far = hv_stage_new (there, WIDTH, HEIGHT, search);
  HvLink *link = hv_link_get_for_db (remote);
  HvTraceInfo trace;

  if (!hv_trace_get_info (local, &trace, error))
    return FALSE;
  for (const HvViewScene *scene = hv_view_scenes; scene->name != NULL; scene++) {
    HvLinkTraffic before = hv_link_get_traffic (link);
    double seconds[2];

    if (scene->needs_trace && !trace.present)
      continue;

    g_autofree char *expected = play (near, scene, &seconds[0]);
    g_autofree char *found = play (far, scene, &seconds[1]);
    print_line (scene->name, seconds[0], seconds[1], before, link, g_str_equal (expected, found));
  }
  return TRUE;
}

static gboolean
probe (char **arguments, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (0, NULL);
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (HvDb) local = hv_load (arguments[0], &(HvLoadOptions){0}, job, NULL, error);
  double seconds = g_timer_elapsed (timer, NULL);
  g_autoptr (HvDb) remote =
      local != NULL ? hv_load_remote (arguments[1], &(HvRemoteOptions){0}, job, NULL, error) : NULL;

  if (remote == NULL)
    return FALSE;
  print_line ("opening", seconds, g_timer_elapsed (timer, NULL) - seconds, (HvLinkTraffic){0},
              hv_link_get_for_db (remote), hv_db_get_tree (local)->n == hv_db_get_tree (remote)->n);
  return compare_views (local, remote, arguments[2], error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc == 4 && probe (argv + 1, &error))
    return 0;
  g_printerr ("remote-probe: %s\n", error != NULL ? error->message : "takes PATH ADDRESS SEARCH");
  return 1;
}
