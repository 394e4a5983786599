#include "views/summary/cards.h"

#include "views/common/pieces.h"
#include "views/common/timeline.h"
#include "views/common/widgets.h"

#include <math.h>

#define BAR_WIDTH 84
#define BAR_HEIGHT 6
#define WHOLE_BAR_HEIGHT 14
#define DOT_SIZE 10
#define SPACING 12
#define INDENT 14

/* The labels of a card that line up. */
typedef struct {
  GtkSizeGroup *values[HV_SUMMARY_MAX_COLUMNS];
  GtkSizeGroup *shares;
  gboolean has_bars;
} Columns;

static void
choose_scope (HvRun *run, const HvSummaryLink *link)
{
  g_autoptr (HvLocationSet) ranks =
      link->ranks != NULL ? hv_location_set_parse (hv_run_get_db (run), link->ranks, NULL, NULL) : NULL;

  if (ranks != NULL || hv_run_get_scope (run).locations != NULL)
    hv_run_set_locations (run, ranks);
  if (hv_time_range_is_whole (link->range))
    hv_run_clear_range (run);
  else
    hv_run_set_range (run, link->range);
}

static void
mark_spot (HvRun *run, const HvSummarySpot *spot)
{
  HvTimeline *timeline = hv_timeline_get (run);
  HvTimeRange range = hv_run_get_range (run);
  HvPick pick = {HV_PICK_CALL, spot->location, spot->time, spot->frame, (range.to - range.from) / 2};

  if (spot->frame == HV_ROOT)
    pick = (HvPick){HV_PICK_NOTHING, HV_NONE, spot->time};
  hv_timeline_set_pick (timeline, &pick);
  hv_timeline_reveal_location (timeline, spot->location);
}

static void
follow_link (GtkButton *button, HvRun *run)
{
  const HvSummaryLink *link = g_object_get_data (G_OBJECT (button), "link");
  HvMetricId metric = link->metric != NULL ? hv_run_lookup_metric (run, link->metric) : HV_NONE;

  choose_scope (run, link);
  if (metric != HV_NONE)
    hv_run_set_measure (run, (HvMeasure){metric, link->function != 0 ? HV_EXCLUSIVE : HV_INCLUSIVE});

  HvProfile *profile = hv_run_get_profile (run);
  HvContextId context = hv_profile_map_context (profile, link->context);
  g_autoptr (HvTarget) target = link->function != 0
                                    ? hv_target_new_function (profile, link->function)
                                    : hv_target_new_context (profile, context != HV_NONE ? context : HV_ROOT);
  hv_run_reveal_target (run, target, button);
  hv_run_show_view (run, link->view);
  if (link->spot.is_set && hv_run_get_trace_info (run)->present)
    mark_spot (run, &link->spot);
}

static GtkWidget *
make_link (GtkWidget *button, HvRun *run, const HvSummaryLink *link)
{
  g_object_set_data (G_OBJECT (button), "link", (gpointer) link);
  g_signal_connect_object (button, "clicked", G_CALLBACK (follow_link), run, 0);
  return button;
}

/* `content`, in a button if the row leads anywhere. */
static GtkWidget *
wrap_row (HvRun *run, const HvSummaryCard *card, const HvSummaryRow *row, GtkBox *content, const char *style)
{
  GtkWidget *widget = GTK_WIDGET (content);

  if (row->link.view != NULL) {
    g_autofree char *label =
        g_strdup_printf ("%s: %s, %s", card->title, row->name, hv_summary_format (card, row, 0).text);

    widget = make_link (g_object_new (GTK_TYPE_BUTTON, "child", content, "has-frame", FALSE, NULL), run,
                        &row->link);
    hv_widget_set_label (widget, label);
  }
  gtk_widget_add_css_class (widget, style);
  return widget;
}

static GtkBox *
begin_card (const char *title, const char *subtitle)
{
  GtkBox *card = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, 0, "card summary-card");
  GtkBox *head = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "summary-head");
  GtkWidget *heading = hv_piece_label_new (title, "heading");

  gtk_label_set_ellipsize (GTK_LABEL (heading), PANGO_ELLIPSIZE_NONE);
  gtk_widget_set_valign (heading, GTK_ALIGN_BASELINE);
  gtk_box_append (head, heading);
  if (subtitle != NULL) {
    GtkWidget *label = hv_piece_label_new (subtitle, "dim-label summary-small");

    gtk_widget_set_valign (label, GTK_ALIGN_BASELINE);
    gtk_box_append (head, label);
  }
  gtk_box_append (card, GTK_WIDGET (head));
  return card;
}

static GtkWidget *
create_headline (HvRun *run, const HvSummaryCard *card)
{
  GtkBox *tiles = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, 0, "card summary-tiles");

  gtk_box_set_homogeneous (tiles, TRUE);
  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows) {
    if (row->quiet)
      continue;

    GtkBox *tile = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, 0, "");
    gtk_box_append (tile, hv_piece_label_new (row->name, "summary-small"));
    gtk_box_append (tile, hv_piece_label_new (hv_summary_format (card, row, 0).text, "summary-big numeric"));
    gtk_box_append (tile, hv_piece_label_new (row->detail, "dim-label summary-small"));
    gtk_box_append (tiles, wrap_row (run, card, row, tile, "summary-tile"));
  }
  return GTK_WIDGET (tiles);
}

static GtkWidget *
create_name (const HvSummaryCard *card, const HvSummaryRow *row)
{
  GtkBox *box = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, 8, "");
  g_autofree char *detail = hv_summary_row_describe (row);
  gboolean is_whole = card->kind == HV_CARD_PARTS && row->depth == 0;
  int indent = card->kind == HV_CARD_PARTS ? DOT_SIZE + 8 : INDENT;

  if (is_whole)
    gtk_box_append (box, hv_piece_bar_new (&(HvBarPart){1, row->tone}, 1, DOT_SIZE, DOT_SIZE));
  gtk_box_append (box, hv_piece_label_new (row->name, is_whole ? "summary-whole" : ""));
  if (*detail != '\0') {
    GtkWidget *label = hv_piece_label_new (detail, "dim-label summary-small");

    /* It ends in the line's number. */
    if (row->place != NULL)
      gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_START);

    /* It gets only the room that the name leaves. */
    gtk_label_set_max_width_chars (GTK_LABEL (label), 1);
    gtk_widget_set_hexpand (label, TRUE);
    gtk_box_append (box, label);
  }
  if (card->kind == HV_CARD_LIST) {
    g_autofree char *tip = g_strconcat (row->name, *detail != '\0' ? "\n" : "", detail, NULL);

    gtk_widget_set_tooltip_text (GTK_WIDGET (box), tip);
  }
  gtk_widget_set_margin_start (GTK_WIDGET (box), (int) row->depth * indent);
  gtk_widget_set_hexpand (GTK_WIDGET (box), TRUE);
  return GTK_WIDGET (box);
}

static GtkWidget *
create_row (HvRun *run, const HvSummaryCard *card, const HvSummaryRow *row, const Columns *columns)
{
  GtkBox *box = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "");
  /* Such a figure stands where the shares of others do. */
  gboolean is_share = isfinite (row->share) && g_strcmp0 (row->unit, HV_UNIT_SHARE) == 0;

  gtk_box_append (box, create_name (card, row));
  for (guint i = hv_summary_card_count_columns (card); i-- > 0;)
    gtk_box_append (box, hv_piece_number_new (is_share ? "" : hv_summary_format (card, row, i).text,
                                              i > 0 ? "dim-label" : "", columns->values[i]));
  if (columns->has_bars) {
    GtkWidget *bar = hv_piece_bar_new (&(HvBarPart){row->share, row->tone}, 1, BAR_WIDTH, BAR_HEIGHT);

    gtk_widget_set_opacity (bar, isfinite (row->share));
    gtk_box_append (box, bar);
  }
  if (columns->shares != NULL)
    gtk_box_append (box, hv_piece_number_new (hv_format_percent (row->share).text,
                                              is_share ? "summary-share" : "dim-label summary-share",
                                              columns->shares));
  return wrap_row (run, card, row, box, "summary-row");
}

static GtkWidget *
create_column_titles (const HvSummaryCard *card, const Columns *columns)
{
  GtkBox *box = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "summary-titles dim-label");

  gtk_widget_set_halign (GTK_WIDGET (box), GTK_ALIGN_END);
  for (guint i = hv_summary_card_count_columns (card); i-- > 0;)
    gtk_box_append (box, hv_piece_number_new (card->columns[i].title, "summary-small", columns->values[i]));
  if (columns->has_bars)
    gtk_box_append (box, g_object_new (ADW_TYPE_BIN, "width-request", BAR_WIDTH, NULL));
  if (columns->shares != NULL)
    gtk_box_append (box, hv_piece_number_new ("", "summary-share", columns->shares));
  return GTK_WIDGET (box);
}

static GtkWidget *
create_whole_bar (const HvSummaryCard *card)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (HvBarPart));

  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows)
    if (row->depth == 0 && !row->quiet)
      g_array_append_vals (parts, &(HvBarPart){row->share, row->tone}, 1);

  GtkWidget *bar = hv_piece_bar_new ((const HvBarPart *) parts->data, parts->len, 0, WHOLE_BAR_HEIGHT);
  gtk_widget_add_css_class (bar, "summary-whole-bar");
  return bar;
}

GtkWidget *
hv_summary_card_new (HvRun *run, const HvSummaryCard *card)
{
  if (card->kind == HV_CARD_HEADLINE)
    return create_headline (run, card);

  GtkBox *box = begin_card (card->title, card->subtitle);
  g_autoptr (GtkSizeGroup) shares = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  Columns columns = {0};

  for (guint i = 0; i < HV_SUMMARY_MAX_COLUMNS; i++)
    columns.values[i] = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows) {
    columns.has_bars |= isfinite (row->share) && card->kind != HV_CARD_PARTS;
    if (isfinite (row->share))
      columns.shares = shares;
  }
  if (card->kind == HV_CARD_PARTS)
    gtk_box_append (box, create_whole_bar (card));
  if (hv_summary_card_count_columns (card) > 1)
    gtk_box_append (box, create_column_titles (card, &columns));
  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows)
    if (!row->quiet)
      gtk_box_append (box, create_row (run, card, row, &columns));
  for (guint i = 0; i < HV_SUMMARY_MAX_COLUMNS; i++)
    g_object_unref (columns.values[i]);
  return GTK_WIDGET (box);
}

static void
add_finding_button (GtkBox *box, HvRun *run, const HvSummaryLink *link, const char *text, guint number)
{
  if (link->view == NULL)
    return;

  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", gtk_label_new (text), NULL);
  g_autofree char *label = g_strdup_printf ("Finding %u: %s", number, text);
  hv_widget_set_label (button, label);
  gtk_box_append (box, make_link (button, run, link));
}

static GtkWidget *
create_finding_foot (HvRun *run, const HvFinding *finding, guint number)
{
  GtkBox *foot = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "summary-links");

  add_finding_button (foot, run, &finding->link,
                      g_strcmp0 (finding->link.view, "score") == 0 ? "Make a Filter" : "Show in Profile",
                      number);
  add_finding_button (foot, run, &finding->moment, "Show in Timeline", number);
  if (finding->place != NULL) {
    g_autofree char *brief = hv_summary_row_describe (&(HvSummaryRow){.place = finding->place});
    GtkWidget *place = hv_piece_label_new (brief, "dim-label summary-small");

    g_object_set (place, "hexpand", TRUE, "xalign", 1.0, "tooltip-text", finding->place, NULL);
    gtk_box_append (foot, place);
  }
  return GTK_WIDGET (foot);
}

static GtkWidget *
create_advice (const char *advice)
{
  g_autofree char *markup = g_markup_printf_escaped ("<b>Try:</b> %s", advice);
  GtkWidget *label = hv_piece_paragraph_new ("", "summary-text");

  gtk_label_set_markup (GTK_LABEL (label), markup);
  return label;
}

static GtkWidget *
create_finding (HvRun *run, const HvSummary *summary, const HvFinding *finding, guint number)
{
  GtkBox *row = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "summary-finding");
  GtkBox *body = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, 5, "");
  g_autofree char *digits = g_strdup_printf ("%u", number);
  g_autofree char *saving = g_strdup_printf ("Could save up to %s, %s of the run",
                                             hv_format_value (finding->saving, summary->unit).text,
                                             hv_format_percent (finding->share).text);

  GtkWidget *badge = g_object_new (GTK_TYPE_LABEL, "label", digits, "valign", GTK_ALIGN_START, NULL);

  gtk_widget_add_css_class (badge, "summary-badge");
  gtk_box_append (body, hv_piece_paragraph_new (finding->title, "heading"));
  gtk_box_append (body, hv_piece_label_new (saving, "accent summary-saving"));
  gtk_box_append (body, hv_piece_paragraph_new (finding->evidence, "summary-text"));
  gtk_box_append (body, create_advice (finding->advice));
  gtk_box_append (body, create_finding_foot (run, finding, number));
  gtk_widget_set_hexpand (GTK_WIDGET (body), TRUE);
  gtk_box_append (row, badge);
  gtk_box_append (row, GTK_WIDGET (body));
  return GTK_WIDGET (row);
}

static GtkWidget *
create_notice (GtkWidget *sign, const char *text)
{
  GtkBox *card = begin_card ("Findings", NULL);
  GtkBox *notice = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING, "summary-notice");

  gtk_box_append (notice, sign);
  gtk_box_append (notice, hv_piece_paragraph_new (text, "summary-text"));
  gtk_box_append (card, GTK_WIDGET (notice));
  return GTK_WIDGET (card);
}

static GtkWidget *
create_sign (const char *icon, const char *style)
{
  GtkWidget *image = gtk_image_new_from_icon_name (icon);

  gtk_widget_add_css_class (image, style);
  return image;
}

GtkWidget *
hv_findings_card_new (HvRun *run, const HvSummary *summary)
{
  guint number = 0;

  if (summary->findings->len == 0)
    return create_notice (summary->judged ? create_sign ("object-select-symbolic", "success")
                                          : create_sign ("dialog-information-symbolic", "dim-label"),
                          hv_summary_explain_no_findings (summary));

  GtkBox *card = begin_card ("Findings", "By the time that they could save");
  HV_SUMMARY_FOR_EACH (HvFinding, finding, summary->findings)
    gtk_box_append (card, create_finding (run, summary, finding, ++number));
  return GTK_WIDGET (card);
}

GtkWidget *
hv_pending_card_new (const GError *error, GtkWidget *progress)
{
  if (error == NULL) {
    GtkWidget *sign = progress != NULL ? create_sign ("dialog-information-symbolic", "dim-label")
                                       : g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, NULL);
    GtkWidget *card = create_notice (sign, "Analysing the run. The other pages can be used meanwhile.");

    if (progress != NULL)
      gtk_box_append (GTK_BOX (card), progress);
    return card;
  }

  g_autofree char *message = g_utf8_make_valid (error->message, -1);
  return create_notice (create_sign ("dialog-warning-symbolic", "error"), message);
}

GtkWidget *
hv_remarks_card_new (const HvSummary *summary)
{
  GtkBox *card = begin_card ("Remarks", NULL);

  for (guint i = 0; i < summary->remarks->len; i++)
    gtk_box_append (card, hv_piece_paragraph_new (g_array_index (summary->remarks, const char *, i),
                                                  "summary-text summary-remark"));
  return GTK_WIDGET (card);
}
