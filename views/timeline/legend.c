#include "views/timeline/legend.h"

#include "views/chart/palette.h"
#include "views/common/widgets.h"
#include "views/timeline/details.h"
#include "views/timeline/key.h"
#include "views/timeline/overlay.h"

struct _HvLegend {
  AdwBin parent;
  HvRun *run;
  guint refill; /* a source */

  GtkGrid *groups, *signs;
  GtkBox *rules;
  GtkEditable *pattern, *group;
  GtkWidget *restore;
};

G_DEFINE_FINAL_TYPE (HvLegend, hv_legend, ADW_TYPE_BIN)

static GtkWidget *
make_label (const char *text)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                       PANGO_ELLIPSIZE_END, NULL);
}

/* --- The key --- */

static void
on_color_set (HvLegend *self, GtkColorChooser *button)
{
  GdkRGBA color;

  gtk_color_chooser_get_rgba (button, &color);
  hv_timeline_set_group_color (hv_timeline_get (self->run), g_object_get_data (G_OBJECT (button), "group"),
                               &(HvColor){color.red, color.green, color.blue});
}

static void
on_restore (HvLegend *self)
{
  hv_timeline_set_group_color (hv_timeline_get (self->run), NULL, NULL);
}

static GtkWidget *
make_color_button (HvLegend *self, const HvKeyEntry *entry)
{
  GdkRGBA color = {(float) entry->color.red, (float) entry->color.green, (float) entry->color.blue, 1};
  g_autofree char *label = g_strconcat ("Colour of ", entry->title, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_COLOR_BUTTON, "rgba", &color, "title", label, "tooltip-text",
                                    label, "valign", GTK_ALIGN_CENTER, NULL);

  hv_widget_set_label (gtk_widget_get_first_child (button), label);
  g_object_set_data_full (G_OBJECT (button), "group",
                          g_strdup (hv_grouping_get_name (hv_run_get_grouping (self->run), entry->group)),
                          g_free);
  g_signal_connect_object (button, "color-set", G_CALLBACK (on_color_set), self, G_CONNECT_SWAPPED);
  return button;
}

static void
draw_sign (GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width G_GNUC_UNUSED, int height,
           gpointer entry)
{
  g_autoptr (HvCanvas) canvas = hv_canvas_new (cr, hv_theme_get (FALSE));
  int middle = height / 2;

  hv_key_draw_swatch (canvas, entry, 0, middle);
}

static GtkWidget *
make_sign (const HvKeyEntry *entry)
{
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", HV_SWATCH_WIDTH, "content-height",
                                  16, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw_sign, g_memdup2 (entry, sizeof *entry),
                                  g_free);
  return area;
}

static void
fill_grid (HvLegend *self, GtkGrid *grid, const GArray *entries)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (grid))) != NULL;)
    gtk_grid_remove (grid, child);
  for (guint i = 0; i < entries->len; i++) {
    const HvKeyEntry *entry = &g_array_index (entries, HvKeyEntry, i);
    GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);

    gtk_box_append (GTK_BOX (box),
                    entry->group != HV_NONE ? make_color_button (self, entry) : make_sign (entry));
    gtk_box_append (GTK_BOX (box), make_label (entry->title));
    gtk_grid_attach (grid, box, (int) i % 2, (int) i / 2, 1, 1);
  }
  gtk_widget_set_visible (GTK_WIDGET (grid), entries->len > 0);
}

/* --- The patterns --- */

static GArray *
dup_rules (HvLegend *self)
{
  GArray *rules = g_array_new (FALSE, FALSE, sizeof (HvGroupRule));
  guint n;
  const HvGroupRule *now = hv_grouping_get_rules (hv_run_get_grouping (self->run), &n);

  return g_array_append_vals (rules, now, n);
}

static void
set_rules (HvLegend *self, const GArray *rules)
{
  hv_run_set_group_rules (self->run, (const HvGroupRule *) (gpointer) rules->data, rules->len);
}

/* What the user calls "GPU kernel" has another name inside. */
static const char *
find_group_name (const char *title)
{
  for (HvGroup group = 0; group < HV_N_GROUPS; group++)
    if (g_ascii_strcasecmp (title, hv_palette_group_title (group)) == 0)
      return hv_group_name (group);
  return title;
}

static const char *
find_group_title (const char *name)
{
  for (HvGroup group = 0; group < HV_N_GROUPS; group++)
    if (g_str_equal (name, hv_group_name (group)))
      return hv_palette_group_title (group);
  return name;
}

static gboolean
matches_any (HvDb *db, const char *pattern)
{
  g_autoptr (GPatternSpec) spec = g_pattern_spec_new (pattern);
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);

  for (guint32 i = 0; i < n; i++)
    if (g_pattern_spec_match_string (spec, hv_db_get_string (db, functions[i].name)))
      return TRUE;
  return FALSE;
}

/* A new pattern comes first, since it is usually an exception to the older ones. */
static void
on_add (HvLegend *self)
{
  g_autofree char *pattern = g_strstrip (g_strdup (gtk_editable_get_text (self->pattern)));
  g_autofree char *title = g_strstrip (g_strdup (gtk_editable_get_text (self->group)));
  g_autoptr (GArray) rules = dup_rules (self);
  HvGroupRule rule = {pattern, find_group_name (*title != '\0' ? title : pattern)};

  if (*pattern == '\0')
    return;
  if (!matches_any (hv_run_get_db (self->run), pattern)) {
    hv_run_toast (self->run, "No function matches “%s”. A pattern covers the whole name; * is any text.",
                  pattern);
    return;
  }
  for (guint i = rules->len; i-- > 0;)
    if (g_str_equal (g_array_index (rules, HvGroupRule, i).pattern, pattern))
      g_array_remove_index (rules, i);
  g_array_prepend_val (rules, rule);
  set_rules (self, rules);
  gtk_editable_set_text (self->pattern, "");
  gtk_editable_set_text (self->group, "");
}

static void
on_remove (HvLegend *self, GObject *button)
{
  g_autoptr (GArray) rules = dup_rules (self);
  guint index = GPOINTER_TO_UINT (g_object_get_data (button, "index"));

  if (index >= rules->len)
    return;
  g_array_remove_index (rules, index);
  set_rules (self, rules);
}

static void
fill_rules (HvLegend *self)
{
  g_autoptr (GArray) rules = dup_rules (self);

  hv_box_clear (self->rules);
  for (guint i = 0; i < rules->len; i++) {
    const HvGroupRule *rule = &g_array_index (rules, HvGroupRule, i);
    g_autofree char *text = g_strdup_printf ("%s → %s", rule->pattern, find_group_title (rule->group));
    g_autofree char *label = g_strconcat ("Remove ", rule->pattern, NULL);
    GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
    GtkWidget *remove = hv_icon_button_new ("window-close-symbolic", label);

    g_object_set_data (G_OBJECT (remove), "index", GUINT_TO_POINTER (i));
    g_signal_connect_object (remove, "clicked", G_CALLBACK (on_remove), self, G_CONNECT_SWAPPED);
    gtk_box_append (GTK_BOX (row), make_label (text));
    gtk_box_append (GTK_BOX (row), remove);
    gtk_box_append (self->rules, row);
  }
  gtk_widget_set_visible (GTK_WIDGET (self->rules), rules->len > 0);
}

static gboolean
fill (gpointer data)
{
  HvLegend *self = data;
  HvTimeline *timeline = hv_timeline_get (self->run);
  HvMasterOptions options = hv_details_get_event_options (hv_details_get (self->run));
  g_autoptr (GArray) entries =
      hv_key_list_groups (hv_run_get_db (self->run), hv_timeline_get_coloring (timeline));

  self->refill = 0;
  fill_grid (self, self->groups, entries);
  g_array_set_size (entries, 0);
  hv_overlay_add_key (entries, hv_run_get_db (self->run), &options);
  hv_key_add_signs (entries, hv_run_get_trace_info (self->run), &options);
  fill_grid (self, self->signs, entries);
  fill_rules (self);
  gtk_widget_set_visible (self->restore, hv_timeline_has_group_colors (timeline));
  return G_SOURCE_REMOVE;
}

/* Not at once: a colour button must outlive its own signal. */
static void
fill_soon (HvLegend *self)
{
  if (self->refill == 0)
    self->refill = g_idle_add (fill, self);
}

static void
dispose (GObject *object)
{
  HvLegend *self = HV_LEGEND (object);

  g_clear_handle_id (&self->refill, g_source_remove);
  g_clear_object (&self->run);
  G_OBJECT_CLASS (hv_legend_parent_class)->dispose (object);
}

static void
hv_legend_class_init (HvLegendClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/legend.ui");
  gtk_widget_class_bind_template_child (widget_class, HvLegend, groups);
  gtk_widget_class_bind_template_child (widget_class, HvLegend, signs);
  gtk_widget_class_bind_template_child (widget_class, HvLegend, rules);
  gtk_widget_class_bind_template_child (widget_class, HvLegend, pattern);
  gtk_widget_class_bind_template_child (widget_class, HvLegend, group);
  gtk_widget_class_bind_template_child (widget_class, HvLegend, restore);
  gtk_widget_class_bind_template_callback (widget_class, on_add);
  gtk_widget_class_bind_template_callback (widget_class, on_restore);
}

static void
hv_legend_init (HvLegend *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hv_widget_set_label (self, "Legend");
}

GtkWidget *
hv_legend_new (HvRun *run)
{
  HvLegend *self = g_object_new (HV_TYPE_LEGEND, NULL);

  self->run = g_object_ref (run);
  g_signal_connect_object (hv_timeline_get (run), "coloring-changed", G_CALLBACK (fill_soon), self,
                           G_CONNECT_SWAPPED);
  fill (self);
  return GTK_WIDGET (self);
}
