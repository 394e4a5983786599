#include "views/score/region-list.h"

#include "base/names.h"
#include "views/common/access.h"
#include "views/common/pieces.h"
#include "views/common/widgets.h"

#define SPACING 12
#define BAR_WIDTH 64
#define BAR_HEIGHT 6
#define CHECK_WIDTH 28

static const struct {
  const char *title;
  int width; /* in characters */
} columns[] = {{"Class", 7}, {"Visits", 8}, {"Time", 8}, {"Per visit", 8}, {"Buffer", 8}};

typedef struct {
  HvScoreRegion region; /* with the state that the filter gave it */
  GtkCheckButton *check;
} Entry;

struct _HvRegionList {
  AdwBin parent;
  GArray *entries;
  GtkListBox *rows;
  gboolean is_ticking; /* of its own accord */
};

G_DEFINE_FINAL_TYPE (HvRegionList, hv_region_list, ADW_TYPE_BIN)

static guint ticked_signal, chosen_signal;

static Entry *
get_entry (HvRegionList *self, guint index)
{
  return &g_array_index (self->entries, Entry, index);
}

static gboolean
can_be_ticked (const HvScoreRegion *region)
{
  return region->state == HV_SCORE_KEPT || region->state == HV_SCORE_EXCLUDED_BY_NAME;
}

/* A rule goes by name, so regions of one name go together. */
static void
on_toggled (HvRegionList *self, GtkCheckButton *check)
{
  if (self->is_ticking)
    return;

  GtkWidget *row = gtk_widget_get_ancestor (GTK_WIDGET (check), GTK_TYPE_LIST_BOX_ROW);
  const char *name =
      get_entry (self, (guint) gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)))->region.mangled;
  self->is_ticking = TRUE;
  for (guint i = 0; i < self->entries->len; i++)
    if (can_be_ticked (&get_entry (self, i)->region) &&
        g_str_equal (get_entry (self, i)->region.mangled, name))
      gtk_check_button_set_active (get_entry (self, i)->check, gtk_check_button_get_active (check));
  self->is_ticking = FALSE;
  g_signal_emit (self, ticked_signal, 0);
}

static void
on_row_selected (HvRegionList *self, GtkListBoxRow *row)
{
  if (row != NULL)
    g_signal_emit (self, chosen_signal, 0,
                   get_entry (self, (guint) gtk_list_box_row_get_index (row))->region.function);
}

static void
on_row_activated (HvRegionList *self, GtkListBoxRow *row)
{
  const Entry *entry = get_entry (self, (guint) gtk_list_box_row_get_index (row));

  if (can_be_ticked (&entry->region))
    gtk_check_button_set_active (entry->check, !gtk_check_button_get_active (entry->check));
}

static GtkWidget *
create_line (GtkWidget *check, const char *name, const char *const *cells, GtkWidget *bar)
{
  GtkBox *line = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "score-line");
  GtkWidget *label = hv_piece_label_new (name, "");

  gtk_widget_set_size_request (check, CHECK_WIDTH, -1);
  gtk_widget_set_hexpand (label, TRUE);
  gtk_box_append (line, check);
  gtk_box_append (line, label);
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++) {
    GtkWidget *cell = hv_piece_number_new (cells[i], "", NULL);

    gtk_label_set_width_chars (GTK_LABEL (cell), columns[i].width);
    gtk_box_append (line, cell);
  }
  gtk_widget_set_size_request (bar, BAR_WIDTH, -1);
  gtk_box_append (line, bar);
  return GTK_WIDGET (line);
}

static void
add_entry (HvRegionList *self, const HvScoreRegion *region, double max_buf)
{
  const HvScoreCost *cost = &region->cost;
  g_autofree char *name = hv_name_shorten (region->name);
  g_autofree char *label = g_strconcat ("Filter ", name, NULL);
  const HvNumberText numbers[] = {hv_format_value (cost->visits, ""), hv_format_value (cost->time, "s"),
                                  hv_format_value (cost->time / cost->visits, "s"),
                                  hv_score_format_size (cost->max_buf)};
  const char *cells[] = {hv_score_class_name (region->type), numbers[0].text, numbers[1].text,
                         numbers[2].text, numbers[3].text};
  HvBarPart part = {cost->max_buf / max_buf,
                    region->state == HV_SCORE_FIXED ? HV_TONE_PLAIN : HV_TONE_USEFUL};
  Entry entry = {*region, GTK_CHECK_BUTTON (gtk_check_button_new ())};
  GtkWidget *line =
      create_line (GTK_WIDGET (entry.check), name, cells, hv_piece_bar_new (&part, 1, BAR_WIDTH, BAR_HEIGHT));

  hv_widget_set_label (entry.check, label);
  gtk_widget_set_can_focus (GTK_WIDGET (entry.check), FALSE);
  g_signal_connect_object (entry.check, "toggled", G_CALLBACK (on_toggled), self, G_CONNECT_SWAPPED);
  g_array_append_val (self->entries, entry);
  gtk_list_box_append (self->rows, line);
  hv_widget_set_label (gtk_widget_get_parent (line), name);
}

static char *
dup_tooltip (const HvScoreRegion *region)
{
  return g_strconcat (region->name, *region->file != '\0' ? "\n" : "", region->file,
                      region->state == HV_SCORE_FIXED              ? "\nScore-P cannot filter this region"
                      : region->state == HV_SCORE_EXCLUDED_BY_FILE ? "\nThe filter excludes its whole file"
                                                                   : "",
                      NULL);
}

void
hv_region_list_show (HvRegionList *self, const HvScore *score)
{
  self->is_ticking = TRUE;
  for (guint i = 0; i < score->regions->len; i++) {
    const HvScoreRegion *region = &g_array_index (score->regions, HvScoreRegion, i);
    g_autofree char *tooltip = dup_tooltip (region);

    if (i == self->entries->len)
      add_entry (self, region, score->classes[HV_SCORE_ALL].max_buf);

    Entry *entry = get_entry (self, i);
    entry->region.state = region->state;
    gtk_check_button_set_active (entry->check, hv_score_state_is_excluded (region->state));
    gtk_widget_set_sensitive (GTK_WIDGET (entry->check), can_be_ticked (region));
    gtk_widget_set_opacity (GTK_WIDGET (entry->check), region->state != HV_SCORE_FIXED);
    gtk_widget_set_tooltip_text (gtk_widget_get_parent (GTK_WIDGET (entry->check)), tooltip);
  }
  self->is_ticking = FALSE;
}

void
hv_region_list_append_rules (HvRegionList *self, GString *filter)
{
  gboolean is_begun = FALSE;

  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = get_entry (self, i);
    gboolean is_ticked = gtk_check_button_get_active (entry->check);

    if (is_ticked == hv_score_state_is_excluded (entry->region.state))
      continue;
    if (!is_begun)
      hv_score_filter_begin_block (filter);
    is_begun = TRUE;
    hv_score_filter_append_pattern (
        g_string_append (filter, is_ticked ? "  EXCLUDE MANGLED " : "  INCLUDE MANGLED "),
        entry->region.mangled);
    g_string_append_c (filter, '\n');
  }
  if (is_begun)
    hv_score_filter_end_block (filter);
}

static void
hv_region_list_finalize (GObject *object)
{
  g_array_unref (HV_REGION_LIST (object)->entries);
  G_OBJECT_CLASS (hv_region_list_parent_class)->finalize (object);
}

static void
hv_region_list_class_init (HvRegionListClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_region_list_finalize;
  ticked_signal =
      g_signal_new ("ticked", HV_TYPE_REGION_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  chosen_signal = g_signal_new ("chosen", HV_TYPE_REGION_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hv_region_list_init (HvRegionList *self)
{
  GtkBox *box = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, 0, "view score-list");
  const char *titles[G_N_ELEMENTS (columns)];

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    titles[i] = columns[i].title;

  GtkWidget *head = create_line (adw_bin_new (), "Tick the regions to filter", titles, adw_bin_new ());
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->rows = g_object_new (GTK_TYPE_LIST_BOX, "activate-on-single-click", FALSE, NULL);
  hv_widget_set_label (self->rows, "Regions");
  hv_list_take_one_tab_stop (self->rows);
  g_signal_connect_object (self->rows, "row-selected", G_CALLBACK (on_row_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->rows, "row-activated", G_CALLBACK (on_row_activated), self,
                           G_CONNECT_SWAPPED);

  GtkWidget *viewport = g_object_new (GTK_TYPE_VIEWPORT, "scroll-to-focus", TRUE, "child", self->rows, NULL);
  gtk_widget_add_css_class (head, "score-head");
  gtk_box_append (box, head);
  gtk_box_append (box, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", viewport, "vexpand", TRUE, NULL));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
}
