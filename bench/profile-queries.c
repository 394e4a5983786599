/* Times what a user does with the three trees of a database from generate-profile, in the engine. Each step
 * includes reading the page that a window would then show. Prints one JSON object: for each step, the
 * milliseconds on the clock and of the processor. */
#include "db/outline/outline.h"

#include <stdio.h>
#include <time.h>

#define PAGE_ROWS 60
#define N_COLUMNS 4
#define DISPATCH_ROW 2

static const HvColumn usual_columns[N_COLUMNS] = {
    {{0, HV_INCLUSIVE}}, {{0, HV_EXCLUSIVE}}, {{1, HV_INCLUSIVE}}, {{1, HV_EXCLUSIVE}}};
static const HvColumn statistic_columns[N_COLUMNS] = {{{0, HV_INCLUSIVE}, HV_STATISTIC_MAX},
                                                      {{0, HV_INCLUSIVE}, HV_STATISTIC_IMBALANCE},
                                                      {{0, HV_EXCLUSIVE}, HV_STATISTIC_MAX},
                                                      {{0, HV_EXCLUSIVE}, HV_STATISTIC_STDDEV}};

typedef struct {
  HvOutline *outline;
  const char *view;
  const HvColumn *columns;
  GError *error;
  gint64 wall;
  clock_t cpu;
  guint n_steps;
} Bench;

static void
check (const Bench *self)
{
  if (self->error == NULL)
    return;
  g_printerr ("%s\n", self->error->message);
  exit (1);
}

static void
start_clock (Bench *self)
{
  self->wall = g_get_monotonic_time ();
  self->cpu = clock ();
}

static void
end_step (Bench *self, const char *name)
{
  check (self);
  hv_page_free (
      hv_outline_read_page (self->outline, 0, PAGE_ROWS, self->columns, N_COLUMNS, NULL, &self->error));
  check (self);
  printf ("%s\n  \"%s: %s\": {\"wall_ms\": %.1f, \"cpu_ms\": %.1f}", self->n_steps++ > 0 ? "," : "{",
          self->view, name, (g_get_monotonic_time () - self->wall) / 1e3,
          (clock () - self->cpu) * 1e3 / CLOCKS_PER_SEC);
  start_clock (self);
}

static void
sort (Bench *self, const HvColumn *column)
{
  hv_outline_sort (self->outline, column, column != NULL, NULL, &self->error);
  check (self);
}

static void
search (Bench *self, const char *text, const char *name)
{
  HvMatch match;

  hv_outline_find (self->outline, text, HV_NONE, FALSE, &match, NULL, &self->error);
  end_step (self, name);
}

static void
unfold (Bench *self, HvTreeView view)
{
  if (view == HV_VIEW_TOP_DOWN) {
    hv_outline_expand (self->outline, DISPATCH_ROW, 1, NULL, &self->error);
    end_step (self, "expand the widest row");
  } else if (view == HV_VIEW_FLAT) {
    hv_outline_set_flattening (self->outline, 2, NULL, &self->error);
    end_step (self, "flatten to functions");
  } else {
    g_autoptr (HvPage) page = hv_outline_read_page (self->outline, 1, 5, NULL, 0, NULL, NULL);

    for (guint32 i = 0; i < page->n_rows && self->error == NULL; i++)
      hv_outline_expand (self->outline, page->rows[i].id, 1, NULL, &self->error);
    end_step (self, "expand the five costliest rows");
  }
}

static void
time_view (Bench *self, HvProfile *profile, HvTreeView view)
{
  static const char *const names[] = {"top-down", "bottom-up", "flat"};
  g_autoptr (HvOutline) outline = hv_outline_new (profile, view);

  self->outline = outline;
  self->view = names[view];
  self->columns = usual_columns;
  sort (self, &usual_columns[view == HV_VIEW_BOTTOM_UP]);
  end_step (self, view == HV_VIEW_TOP_DOWN ? "reopen" : "change to this view");
  hv_outline_open_hot_path (outline, 0, usual_columns[0].measure, 0.2, NULL, NULL, &self->error);
  end_step (self, "hot path");
  unfold (self, view);
  sort (self, &usual_columns[3]);
  end_step (self, "sort");
  sort (self, &(HvColumn){{2 + view, HV_INCLUSIVE}});
  end_step (self, "sort by a metric not yet read");
  sort (self, NULL);
  end_step (self, "sort by name");
  search (self, "HALO_101", "search for a function");
  search (self, "cpp:", "search for every loop and line");

  self->columns = statistic_columns;
  end_step (self, "show statistics");
  sort (self, &statistic_columns[1]);
  end_step (self, "sort by inclusive imbalance");
  sort (self, &statistic_columns[2]);
  end_step (self, "sort by exclusive maximum");
}

int
main (int argc, char **argv)
{
  Bench self = {0};
  guint32 n_metrics;

  if (argc != 2) {
    g_printerr ("Usage: %s FILE.hpcdb\n", argv[0]);
    return 2;
  }

  start_clock (&self);
  g_autoptr (HvDb) db = hv_db_open (argv[1], &self.error);
  check (&self);
  hv_db_get_metrics (db, &n_metrics);
  if (n_metrics < 5) {
    g_printerr ("%s: needs at least 5 metrics\n", argv[1]);
    return 1;
  }

  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, &self.error);
  check (&self);
  for (HvTreeView view = HV_VIEW_TOP_DOWN; view <= HV_VIEW_FLAT; view++) {
    time_view (&self, profile, view);
    start_clock (&self);
  }
  printf ("\n}\n");
  return 0;
}
