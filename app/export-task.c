#include "app/export-task.h"

#include "loader/output.h"
#include "remote/exports.h"
#include "views/chart/image.h"
#include "views/summary/summary-query.h"
#include "views/summary/summary-text.h"

void
hv_export_task_free (gpointer data)
{
  HvExportTask *task = data;

  hv_profile_unref (task->profile);
  g_ptr_array_unref (task->offers);
  g_free (task->path);
  g_free (task);
}

/* Every row, with the columns and in the order that are on the screen. */
static gboolean
write_tree (const HvExportTask *task, GPtrArray *warnings, GCancellable *cancellable, GError **error)
{
  const HvExportOffer *offer = task->offer;
  gboolean by_column = offer->sort.measure.metric != HV_NONE;
  HvExportSpec spec = {.view = {.view = offer->view,
                                .flattening = offer->flattening,
                                .order = by_column ? HV_ORDER_BY_COLUMN : HV_ORDER_BY_NAME,
                                .reversed = offer->descending != by_column,
                                .sort_column = offer->sort,
                                .columns = (const HvColumn *) (gpointer) offer->columns->data,
                                .n_columns = offer->columns->len}};

  return hv_fetch_export (offer->profile, &spec, task->path, warnings, cancellable, error);
}

static void
replay (HvCanvas *canvas, gconstpointer recording)
{
  cairo_set_source_surface (canvas->cr, (cairo_surface_t *) recording, 0, 0);
  cairo_paint (canvas->cr);
}

/* It is recorded first, so that no file is begun for a chart that fails. */
static gboolean
write_picture (const HvExportTask *task, GCancellable *cancellable, GError **error)
{
  const HvExportOffer *offer = task->offer;
  int width = MAX (offer->width, HV_IMAGE_MIN_SIZE);
  int height = MAX (offer->height, HV_IMAGE_MIN_SIZE);
  cairo_surface_t *recording =
      cairo_recording_surface_create (CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, width, height});
  cairo_t *cr = cairo_create (recording);
  gboolean written =
      offer->draw (offer->data, cr, width, height, cancellable, error) &&
      hv_image_write (task->path, width, height, hv_theme_get (task->dark), replay, recording, error);

  cairo_destroy (cr);
  cairo_surface_destroy (recording);
  return written;
}

static gboolean
write_summary (const HvExportTask *task, GCancellable *cancellable, GError **error)
{
  HvDb *db = hv_profile_get_db (task->profile);
  g_autoptr (HvSummary) summary = hv_fetch_summary (db, TRUE, cancellable, error);
  g_autofree char *text = summary != NULL ? hv_summary_dup_text (summary) : NULL;

  return text != NULL && hv_output_write_text (task->path, db, text, cancellable, error);
}

static gboolean
write_file (const HvExportTask *task, GPtrArray *warnings, GCancellable *cancellable, GError **error)
{
  switch (task->kind) {
  case HV_TASK_TREE_CSV:
    return write_tree (task, warnings, cancellable, error);
  case HV_TASK_QUERY_CSV:
    return hv_fetch_query_export (task->offer->db, task->offer->sql, task->path, cancellable, error);
  case HV_TASK_PICTURE:
    return write_picture (task, cancellable, error);
  case HV_TASK_SUMMARY:
    return write_summary (task, cancellable, error);
  case HV_TASK_CALLGRIND:
    return hv_fetch_export (task->profile, &(HvExportSpec){HV_EXPORT_CALLGRIND}, task->path, warnings,
                            cancellable, error);
  case HV_TASK_CHROME:
    return hv_fetch_export (task->profile, &(HvExportSpec){HV_EXPORT_CHROME}, task->path, warnings,
                            cancellable, error);
  default:
    return hv_fetch_export (task->profile,
                            &(HvExportSpec){HV_EXPORT_FOLDED, &task->metric, task->metric != HV_NONE},
                            task->path, warnings, cancellable, error);
  }
}

gpointer
hv_export_task_run (gpointer data, GCancellable *cancellable, GError **error)
{
  const HvExportTask *task = data;
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *name = g_filename_display_basename (task->path);

  if (!write_file (task, warnings, cancellable, error))
    return NULL;
  if (warnings->len > 0)
    return g_strdup_printf ("Exported %s, but %s", name, (const char *) warnings->pdata[0]);
  return g_strconcat ("Exported ", name, NULL);
}
