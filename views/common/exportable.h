/* How a view tells the export menu what it shows. The view describes; the menu asks for a file name and
 * writes on a worker thread, so an offer holds plain values and references that outlive the view. */
#pragma once

#include "db/outline/outline.h"

#include <gtk/gtk.h>

/* It may run on any thread. `data` is the offer's. */
typedef gboolean (*HvOfferDrawFunc) (gpointer data, cairo_t *cr, int width, int height,
                                     GCancellable *cancellable, GError **error);

/* Any of the three parts may be missing. */
typedef struct {
  const char *name;  /* static, for the file's name: "top-down" */
  const char *title; /* static, for the menu: "Top-down" */

  /* A tree, when `profile` is set. */
  HvProfile *profile;
  HvTreeView view;
  GArray *columns; /* HvColumn, as shown */
  HvColumn sort;   /* by name when its metric is HV_NONE */
  gboolean descending;
  guint flattening;

  /* A picture, with its size on the screen. */
  HvOfferDrawFunc draw;
  int width;
  int height;

  /* The result of a query, when `sql` is set. */
  HvDb *db;
  char *sql;

  gpointer data;
  GDestroyNotify free_data;
} HvExportOffer;

HvExportOffer *hv_export_offer_new (const char *name, const char *title);
void hv_export_offer_free (HvExportOffer *self);

#define HV_TYPE_EXPORTABLE (hv_exportable_get_type ())
G_DECLARE_INTERFACE (HvExportable, hv_exportable, HV, EXPORTABLE, GtkWidget)

struct _HvExportableInterface {
  GTypeInterface parent;
  /* Cheap, since it is called when the menu opens. NULL when there is nothing to export just now. */
  HvExportOffer *(*make_offer) (HvExportable *self);
};

/* The offers of all views that are on the screen in the window of `widget`. */
GPtrArray *hv_exportable_collect_offers (GtkWidget *widget);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvExportOffer, hv_export_offer_free)
