#include "views/matrix/messages-page.h"

#include "views/common/access.h"
#include "views/common/chart-area.h"
#include "views/common/listing/panel.h"
#include "views/common/widgets.h"
#include "views/matrix/matrix-chart.h"

#define STATE_GROUP "matrix"
#define SIDE_WIDTH 520
#define SUMMARY_HEIGHT 270

struct _HvMessagesPage {
  AdwBin parent;

  HvRun *run;
  HvChartArea *area;
  GtkDropDown *figure, *level, *scale;
  GtkWidget *back_button;
  HvListingPanel *summary, *list;

  HvChart *chart;           /* the last one shown; NULL when it numbers its parties otherwise */
  HvLocationSet *locations; /* among which the blocks count their parties */
  GArray *zooms;            /* HvMatrixBlock; the last is the present one */
  HvMatrixBlock selected;
};

G_DEFINE_FINAL_TYPE (HvMessagesPage, hv_messages_page, ADW_TYPE_BIN)

typedef struct {
  HvProfile *profile;
  HvMatrixOptions options;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  hv_profile_unref (question->profile);
  g_clear_pointer (&question->options.earlier, hv_chart_unref);
  g_free (question);
}

static HvMatrixBlock
get_zoom (HvMessagesPage *self)
{
  return self->zooms->len > 0 ? g_array_index (self->zooms, HvMatrixBlock, self->zooms->len - 1)
                              : (HvMatrixBlock){0};
}

static gpointer
ask (gpointer view)
{
  HvMessagesPage *self = view;
  Question *question = g_new (Question, 1);

  *question = (Question){hv_profile_ref (hv_run_get_profile (self->run)),
                         {gtk_drop_down_get_selected (self->level), gtk_drop_down_get_selected (self->figure),
                          gtk_drop_down_get_selected (self->scale) == 1, get_zoom (self), self->selected,
                          self->chart != NULL ? hv_chart_ref (self->chart) : NULL}};
  return question;
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  return hv_matrix_chart_new (question->profile, &question->options, viewport, cancellable, error);
}

static void
shown (gpointer view, HvChart *chart)
{
  HvMessagesPage *self = view;

  g_clear_pointer (&self->chart, hv_chart_unref);
  self->chart = hv_chart_ref (chart);
}

/* After a change of the zoom or the selection. */
static void
show_block (HvMessagesPage *self)
{
  HvMatrixBlock block = hv_matrix_block_is_set (self->selected) ? self->selected : get_zoom (self);
  g_autoptr (HvLocationSet) senders = NULL;
  g_autoptr (HvLocationSet) receivers = NULL;
  g_autofree char *pair = NULL;

  if (hv_matrix_block_is_set (block)) {
    const HvMatrix *matrix = hv_matrix_chart_get_matrix (self->chart);

    senders = hv_parties_dup_locations (matrix->senders.parties, block.senders.first, block.senders.end);
    receivers =
        hv_parties_dup_locations (matrix->receivers.parties, block.receivers.first, block.receivers.end);
    pair = hv_matrix_chart_describe_block (self->chart, block);
  }
  hv_listing_panel_set_pair (self->summary, senders, receivers, pair);
  hv_listing_panel_set_pair (self->list, senders, receivers, pair);
  gtk_widget_set_sensitive (self->back_button, hv_matrix_block_is_set (block));
  hv_chart_area_reload (self->area);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvMessagesPage *self = view;
  HvMatrixBlock block = hv_matrix_chart_get_block (chart, choice.from, choice.to);
  gboolean zooms = choice.from != choice.to || choice.adds;

  if (chart != self->chart)
    return;
  if (zooms)
    g_array_append_val (self->zooms, block);
  self->selected = zooms || memcmp (&block, &self->selected, sizeof block) == 0 ? (HvMatrixBlock){0} : block;
  show_block (self);
}

static gboolean
go_back (gpointer view)
{
  HvMessagesPage *self = view;

  if (hv_matrix_block_is_set (self->selected))
    self->selected = (HvMatrixBlock){0};
  else if (self->zooms->len > 0)
    g_array_set_size (self->zooms, self->zooms->len - 1);
  else
    return FALSE;
  show_block (self);
  return TRUE;
}

static void
forget_blocks (HvMessagesPage *self)
{
  g_clear_pointer (&self->chart, hv_chart_unref);
  g_array_set_size (self->zooms, 0);
  self->selected = (HvMatrixBlock){0};
  show_block (self);
}

static void
on_profile_changed (HvMessagesPage *self)
{
  g_autoptr (HvLocationSet) old = self->locations;

  self->locations = hv_location_set_ref (hv_profile_get_locations (hv_run_get_profile (self->run)));
  if (old == NULL || !hv_location_set_equal (old, self->locations))
    forget_blocks (self);
  else
    hv_chart_area_reload (self->area);
}

static void
on_figure_changed (HvMessagesPage *self)
{
  hv_listing_panel_set_figure (self->summary, gtk_drop_down_get_selected (self->figure));
  hv_chart_area_reload (self->area);
}

static GtkWidget *
make_controls (HvMessagesPage *self)
{
  static const char *const scales[] = {"Linear scale", "Log scale", NULL};
  const char *figures[HV_N_FLOW_FIGURES + 1] = {NULL};
  GtkBox *bar = hv_option_bar_new ();

  for (guint i = 0; i < HV_N_FLOW_FIGURES; i++)
    figures[i] = hv_flow_figures[i].title;
  self->figure =
      hv_option_drop_down_new (self->run, STATE_GROUP, &(HvListingOption){"figure", "Figure", figures});
  self->level = hv_option_drop_down_new (
      self->run, STATE_GROUP, &(HvListingOption){"level", "Ranks, threads or nodes", hv_party_choice_titles});
  self->scale =
      hv_option_drop_down_new (self->run, STATE_GROUP, &(HvListingOption){"scale", "Colour scale", scales});
  self->back_button = hv_icon_button_new ("go-previous-symbolic", "Back to the previous zoom");
  gtk_box_append (bar, self->back_button);
  gtk_box_append (bar, GTK_WIDGET (self->figure));
  gtk_box_append (bar, GTK_WIDGET (self->level));
  gtk_box_append (bar, GTK_WIDGET (self->scale));

  GtkWidget *hint =
      g_object_new (GTK_TYPE_LABEL, "label", "Drag to zoom; click a cell for its messages", "ellipsize",
                    PANGO_ELLIPSIZE_END, "hexpand", TRUE, "xalign", 1.0, "margin-end", 4, NULL);
  gtk_widget_add_css_class (hint, "dim-label");
  gtk_widget_add_css_class (hint, "caption");
  gtk_box_append (bar, hint);

  g_signal_connect_object (self->back_button, "clicked", G_CALLBACK (go_back), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->figure, "notify::selected", G_CALLBACK (on_figure_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->level, "notify::selected", G_CALLBACK (forget_blocks), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->scale, "notify::selected", G_CALLBACK (hv_chart_area_reload), self->area,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (bar);
}

static GtkWidget *
make_displays (HvMessagesPage *self)
{
  static const HvChartSource source = {ask, answer, question_free, shown, choose, TRUE, go_back};
  GtkWidget *matrix = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
  hv_chart_area_set_name (self->area, "matrix", "Communication matrix");
  gtk_widget_set_vexpand (GTK_WIDGET (self->area), TRUE);
  gtk_box_append (GTK_BOX (matrix), make_controls (self));
  gtk_box_append (GTK_BOX (matrix), GTK_WIDGET (self->area));

  self->summary = HV_LISTING_PANEL (hv_listing_panel_new (self->run, &hv_message_summary_listing));
  self->list = HV_LISTING_PANEL (hv_listing_panel_new (self->run, &hv_message_listing));
  GtkWidget *side =
      g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "start-child", self->summary,
                    "end-child", self->list, "position", SUMMARY_HEIGHT, "shrink-start-child", FALSE,
                    "shrink-end-child", FALSE, "width-request", SIDE_WIDTH, NULL);
  return g_object_new (GTK_TYPE_PANED, "start-child", matrix, "end-child", side, "resize-end-child", FALSE,
                       "shrink-start-child", FALSE, NULL);
}

static GtkWidget *
make_advice (const GError *error)
{
  g_autofree char *sentence = g_strconcat (error->message, ".", NULL);

  sentence[0] = g_ascii_toupper (sentence[0]);
  g_autofree char *markup = hv_markup_from_text (sentence);
  return g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", "hv-messages-symbolic", "title", "No Messages",
                       "description", markup, NULL);
}

static void
finalize (GObject *object)
{
  HvMessagesPage *self = HV_MESSAGES_PAGE (object);

  g_clear_pointer (&self->chart, hv_chart_unref);
  g_clear_pointer (&self->locations, hv_location_set_unref);
  g_array_unref (self->zooms);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_messages_page_parent_class)->finalize (object);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  HvChartArea *area = HV_MESSAGES_PAGE (widget)->area;

  return area != NULL && gtk_widget_grab_focus (GTK_WIDGET (area));
}

static void
hv_messages_page_class_init (HvMessagesPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->focus = hv_container_focus;
  GTK_WIDGET_CLASS (klass)->grab_focus = grab_focus;
}

static void
hv_messages_page_init (HvMessagesPage *self)
{
  self->zooms = g_array_new (FALSE, FALSE, sizeof (HvMatrixBlock));
}

GtkWidget *
hv_messages_page_new (HvRun *run)
{
  HvMessagesPage *self = g_object_new (HV_TYPE_MESSAGES_PAGE, NULL);
  g_autoptr (GError) error = NULL;

  self->run = g_object_ref (run);
  if (!hv_check_has_messages (hv_run_get_trace_info (run), &error)) {
    adw_bin_set_child (ADW_BIN (self), make_advice (error));
    return GTK_WIDGET (self);
  }
  adw_bin_set_child (ADW_BIN (self), make_displays (self));
  on_figure_changed (self);
  on_profile_changed (self);
  g_signal_connect_object (run, "profile-changed", G_CALLBACK (on_profile_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

GtkWidget *
hv_open_message_panel_new (HvRun *run)
{
  return hv_listing_panel_new_with_toolbar (run, &hv_open_message_listing);
}
