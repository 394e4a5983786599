#include "views/timeline/context-pane.h"

#include "base/names.h"
#include "views/common/widgets.h"
#include "views/timeline/details.h"

/* Of a deeper stack, the middle is left out. */
#define INNER_FRAMES 40
#define OUTER_FRAMES 8

struct _HvContextPane {
  AdwBin parent;
  HvRun *run;
  GtkBox *box;
};

G_DEFINE_FINAL_TYPE (HvContextPane, hv_context_pane, ADW_TYPE_BIN)

static GtkWidget *
make_label (const char *text, const char *style)
{
  g_autoptr (GString) shown = g_string_new (NULL);

  hv_chart_append_name (shown, text);

  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", shown->str, "xalign", 0.0, "yalign", 0.0, "wrap",
                                   TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
  gtk_widget_add_css_class (label, style);
  return label;
}

static GtkWidget *
make_grid (const HvFacts *facts)
{
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 2, NULL);

  for (guint i = 0; i < facts->facts->len; i++) {
    const HvFact *fact = &g_array_index (facts->facts, HvFact, i);
    GtkWidget *name = make_label (fact->name, "dim-label");
    GtkWidget *value = make_label (fact->value, "numeric");

    g_object_set (name, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 16,
                  "width-chars", (int) MIN (g_utf8_strlen (gtk_label_get_text (GTK_LABEL (name)), -1), 12),
                  NULL);
    g_object_set (value, "selectable", TRUE, "can-focus", FALSE, "hexpand", TRUE, NULL);
    gtk_grid_attach (GTK_GRID (grid), name, 0, (int) i, 1, 1);
    gtk_grid_attach (GTK_GRID (grid), value, 1, (int) i, 1, 1);
  }
  return grid;
}

static void
on_frame_clicked (HvContextPane *self, GObject *button)
{
  HvTimeline *timeline = hv_timeline_get (self->run);
  const HvFacts *facts = hv_details_get_facts (hv_details_get (self->run));
  HvPick pick = {HV_PICK_CALL, facts->call.location,
                 facts->call.begin + (facts->call.end - facts->call.begin) / 2,
                 GPOINTER_TO_UINT (g_object_get_data (button, "frame"))};
  gint64 cursor = hv_run_get_cursor (self->run);

  pick.time = cursor >= facts->call.begin && cursor < facts->call.end ? cursor : pick.time;
  hv_timeline_set_pick (timeline, &pick);
}

static GtkWidget *
make_frame (HvContextPane *self, HvContextId frame)
{
  HvDb *db = hv_run_get_db (self->run);
  const HvTree *tree = hv_db_get_tree (db);
  HvColor color = hv_coloring_get_function_color (hv_timeline_get_coloring (hv_timeline_get (self->run)),
                                                  tree->function[frame]);
  g_autofree char *whole = hv_db_dup_context_name (db, tree, frame);
  g_autofree char *name = hv_name_shorten (whole);
  g_autoptr (GString) text = g_string_new (NULL);

  hv_chart_append_name (text, name);

  g_autofree char *markup = g_markup_printf_escaped ("<span color=\"#%06x\">■</span> %s",
                                                     hv_color_to_pixel (color) & 0xffffff, text->str);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", markup, "use-markup", TRUE, "xalign", 0.0,
                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "focus-on-click", FALSE, NULL);

  hv_widget_set_label (button, text->str);
  g_string_truncate (text, 0);
  hv_chart_append_name (text, whole);
  gtk_widget_set_tooltip_text (button, text->str);
  g_object_set_data (G_OBJECT (button), "frame", GUINT_TO_POINTER (frame));
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_frame_clicked), self, G_CONNECT_SWAPPED);
  return button;
}

static GtkWidget *
make_stack (HvContextPane *self, HvContextId innermost)
{
  const HvTree *tree = hv_db_get_tree (hv_run_get_db (self->run));
  GtkWidget *stack = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "accessible-role",
                                   GTK_ACCESSIBLE_ROLE_LIST, NULL);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HvContextId));

  hv_widget_set_label (stack, "Call stack");
  gtk_widget_add_css_class (stack, "call-stack");
  for (HvContextId c = innermost; c != HV_ROOT; c = tree->parent[c])
    if (hv_context_kind_is_frame (tree->kind[c]))
      g_array_append_val (frames, c);
  for (guint i = 0; i < frames->len; i++) {
    if (i == INNER_FRAMES && frames->len - i > OUTER_FRAMES + 1) {
      g_autofree char *gap = g_strdup_printf ("%u more frames", frames->len - i - OUTER_FRAMES);

      gtk_box_append (GTK_BOX (stack), make_label (gap, "dim-label"));
      i = frames->len - OUTER_FRAMES;
    }
    gtk_box_append (GTK_BOX (stack), make_frame (self, g_array_index (frames, HvContextId, i)));
  }
  return stack;
}

static void
fill (HvContextPane *self)
{
  const HvFacts *facts = hv_details_get_facts (hv_details_get (self->run));

  hv_box_clear (self->box);
  if (facts == NULL) {
    gtk_box_append (self->box, make_label ("Context", "heading"));
    gtk_box_append (self->box, make_label ("Click a call or a message to see it here.", "dim-label"));
    gtk_box_append (
        self->box, make_label ("Drag to zoom, or use the wheel and W A S D. Drag along the ruler to measure.",
                               "dim-label"));
    return;
  }
  gtk_box_append (self->box, make_label (facts->title, "heading"));
  gtk_box_append (self->box, make_grid (facts));
  if (facts->call.frame != HV_NONE) {
    gtk_box_append (self->box, make_label ("Call stack", "caption-heading"));
    gtk_box_append (self->box, make_stack (self, facts->call.frame));
  }
}

static void
finalize (GObject *object)
{
  g_object_unref (HV_CONTEXT_PANE (object)->run);
  G_OBJECT_CLASS (hv_context_pane_parent_class)->finalize (object);
}

static void
hv_context_pane_class_init (HvContextPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_context_pane_init (HvContextPane *self)
{
  self->box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 8));
  gtk_widget_add_css_class (GTK_WIDGET (self->box), "side-panel");
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->box, "hscrollbar-policy",
                                   GTK_POLICY_NEVER, "min-content-height", 90, NULL));
  hv_widget_set_label (adw_bin_get_child (ADW_BIN (self)), "Context");
}

GtkWidget *
hv_context_pane_new (HvRun *run)
{
  HvContextPane *self = g_object_new (HV_TYPE_CONTEXT_PANE, NULL);

  self->run = g_object_ref (run);
  g_signal_connect_object (hv_details_get (run), "facts-changed", G_CALLBACK (fill), self, G_CONNECT_SWAPPED);
  fill (self);
  return GTK_WIDGET (self);
}
