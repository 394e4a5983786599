#include "views/summary/summary-page.h"

#include "views/common/access.h"
#include "views/common/asker.h"
#include "views/common/pieces.h"
#include "views/common/widgets.h"
#include "views/summary/cards.h"
#include "views/summary/progress.h"
#include "views/summary/summary-query.h"

#define MAX_WIDTH 1480
#define SPACING 14
/* What heights are compared at, which is a column's on a laptop. */
#define COLUMN_WIDTH 650
/* A smaller profile is summarised in full as quickly as anyone could glance at it. */
#define MANY_CONTEXTS 50000

struct _HvSummaryPage {
  AdwBin parent;
  HvRun *run;
  HvAsker *asker;
  HvSummary *summary; /* NULL until the first answer */
  gboolean has_glanced, has_asked;
  GtkWidget *viewport; /* has the focus at first, since Tab would leave a scrolled window that had it */
  GtkBox *sheet;
};

G_DEFINE_FINAL_TYPE (HvSummaryPage, hv_summary_page, ADW_TYPE_BIN)

/* Two columns, filled so that they end about level. */
typedef struct {
  GtkBox *boxes[2];
  int heights[2];
} Columns;

static void
place_in (Columns *columns, guint side, GtkWidget *card)
{
  int least_width, height;

  gtk_box_append (columns->boxes[side], card);
  gtk_widget_measure (card, GTK_ORIENTATION_HORIZONTAL, -1, &least_width, NULL, NULL, NULL);
  gtk_widget_measure (card, GTK_ORIENTATION_VERTICAL, MAX (least_width, COLUMN_WIDTH), NULL, &height, NULL,
                      NULL);
  columns->heights[side] += height + SPACING;
}

/* `findings` stands at the top left, and the first card after the headline beside it. */
static void
fill_sheet (HvSummaryPage *self, GtkWidget *findings)
{
  GtkBox *both = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "");
  Columns columns = {{hv_piece_box_new (GTK_ORIENTATION_VERTICAL, SPACING, ""),
                      hv_piece_box_new (GTK_ORIENTATION_VERTICAL, SPACING, "")}};

  gtk_box_set_homogeneous (both, TRUE);
  gtk_box_append (both, GTK_WIDGET (columns.boxes[0]));
  gtk_box_append (both, GTK_WIDGET (columns.boxes[1]));
  gtk_box_append (self->sheet, GTK_WIDGET (both));
  place_in (&columns, 0, findings);
  if (self->summary == NULL)
    return;
  if (self->summary->remarks->len > 0)
    place_in (&columns, 0, hv_remarks_card_new (self->summary));
  HV_SUMMARY_FOR_EACH (HvSummaryCard, card, self->summary->cards) {
    if (card->kind == HV_CARD_HEADLINE)
      gtk_box_prepend (self->sheet, hv_summary_card_new (self->run, card));
    else if (hv_summary_card_is_shown (card))
      place_in (&columns, columns.heights[1] <= columns.heights[0], hv_summary_card_new (self->run, card));
  }
}

static void
replace_summary (HvSummaryPage *self, HvSummary *summary)
{
  GtkWidget *focus = gtk_widget_get_focus_child (GTK_WIDGET (self->sheet));

  if (focus != NULL)
    gtk_widget_grab_focus (self->viewport);
  hv_box_clear (self->sheet);
  if (summary != NULL) {
    g_clear_pointer (&self->summary, hv_summary_free);
    self->summary = summary;
  }
}

static GtkWidget *
create_pending_card (HvSummaryPage *self)
{
  return hv_pending_card_new (NULL,
                              hv_run_is_analysing (self->run) ? hv_analysis_progress_new (self->run) : NULL);
}

static gpointer
glance (gpointer db, GCancellable *cancellable, GError **error)
{
  return hv_fetch_summary (db, FALSE, cancellable, error);
}

static void
show_glance (gpointer owner, gpointer summary, G_GNUC_UNUSED const GError *error)
{
  replace_summary (owner, summary);
  fill_sheet (owner, create_pending_card (owner));
}

static gpointer
summarise (gpointer db, GCancellable *cancellable, GError **error)
{
  return hv_fetch_summary (db, TRUE, cancellable, error);
}

static void
show_summary (gpointer owner, gpointer summary, const GError *error)
{
  HvSummaryPage *self = owner;

  replace_summary (self, summary);
  fill_sheet (self, summary != NULL ? hv_findings_card_new (self->run, summary)
                                    : hv_pending_card_new (error, NULL));
}

static gpointer
repeat_error (gpointer cause, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  g_propagate_error (error, g_error_copy (cause));
  return NULL;
}

/* The findings wait for the run's own analysis, which leaves the processors to the other pages. Its error
 * goes through the asker, so that it is shown after the glance. */
static void
ask (HvSummaryPage *self)
{
  static const HvQuestionKind glancing = {glance, show_glance, (GDestroyNotify) hv_db_unref,
                                          (GDestroyNotify) hv_summary_free};
  static const HvQuestionKind summarising = {summarise, show_summary, (GDestroyNotify) hv_db_unref,
                                             (GDestroyNotify) hv_summary_free};
  static const HvQuestionKind failing = {repeat_error, show_summary, (GDestroyNotify) g_error_free};

  if (self->has_asked || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  HvDb *db = hv_run_get_db (self->run);
  const GError *failure = hv_run_get_analysis_error (self->run);
  gboolean waits = hv_run_is_analysing (self->run);
  if (!self->has_glanced && (waits || failure != NULL || hv_db_get_tree (db)->n > MANY_CONTEXTS))
    hv_asker_ask (self->asker, &glancing, hv_db_ref (db));
  self->has_glanced = TRUE;
  self->has_asked = !waits;
  if (failure != NULL)
    hv_asker_ask (self->asker, &failing, g_error_copy (failure));
  else if (!waits)
    hv_asker_ask (self->asker, &summarising, hv_db_ref (db));
}

static void
hv_summary_page_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (hv_summary_page_parent_class)->map (widget);
  ask (HV_SUMMARY_PAGE (widget));
}

static gboolean
hv_summary_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (HV_SUMMARY_PAGE (widget)->viewport);
}

static void
hv_summary_page_dispose (GObject *object)
{
  HvSummaryPage *self = HV_SUMMARY_PAGE (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  G_OBJECT_CLASS (hv_summary_page_parent_class)->dispose (object);
  g_clear_pointer (&self->summary, hv_summary_free);
  g_clear_object (&self->run);
}

static void
hv_summary_page_class_init (HvSummaryPageClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hv_summary_page_dispose;
  GTK_WIDGET_CLASS (class)->map = hv_summary_page_map;
  GTK_WIDGET_CLASS (class)->focus = hv_container_focus;
  GTK_WIDGET_CLASS (class)->grab_focus = hv_summary_page_grab_focus;
}

static void
hv_summary_page_init (HvSummaryPage *self)
{
  self->asker = hv_asker_new_serial (self);
  self->sheet = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, SPACING, "summary-sheet");

  GtkWidget *clamp = g_object_new (ADW_TYPE_CLAMP, "maximum-size", MAX_WIDTH, "tightening-threshold",
                                   MAX_WIDTH, "child", self->sheet, NULL);
  self->viewport =
      g_object_new (GTK_TYPE_VIEWPORT, "scroll-to-focus", TRUE, "focusable", TRUE, "child", clamp, NULL);
  hv_widget_set_label (self->viewport, "Summary of the whole run");
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->viewport,
                                                   "focusable", FALSE, NULL));
}

GtkWidget *
hv_summary_page_new (HvRun *run)
{
  HvSummaryPage *self = g_object_new (HV_TYPE_SUMMARY_PAGE, NULL);

  self->run = g_object_ref (run);
  fill_sheet (self, create_pending_card (self));
  g_signal_connect_object (run, "analysis-ended", G_CALLBACK (ask), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
