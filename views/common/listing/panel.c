#include "views/common/listing/panel.h"

#include "views/common/access.h"
#include "views/common/chart-area.h"
#include "views/common/listing/kind.h"
#include "views/common/timeline.h"
#include "views/common/widgets.h"

/* A message that is shown on the timeline gets this much around it at least. */
#define MIN_MARGIN_NS 500

struct _HvListingPanel {
  GtkBox parent;

  HvRun *run;
  const HvListingKind *kind;
  HvChartArea *area;
  GtkDropDown *options[HV_LISTING_MAX_OPTIONS];
  HvListingQuestion messages; /* only the parts about those */
  HvListing *listing;         /* kept for scrolling; NULL when it is out of date */
};

G_DEFINE_FINAL_TYPE (HvListingPanel, hv_listing_panel, GTK_TYPE_BOX)

typedef struct {
  const HvListingKind *kind;
  HvListingQuestion question;
  HvListing *listing; /* or NULL */
  HvListingMarks marks;
} Question;

static void
question_free (gpointer data)
{
  Question *self = data;

  hv_listing_question_clear (&self->question);
  g_clear_pointer (&self->listing, hv_listing_unref);
  g_free (self);
}

static gpointer
ask (gpointer view)
{
  HvListingPanel *self = view;
  HvTimeline *timeline = hv_timeline_get (self->run);
  HvTarget *target = hv_run_get_target (self->run);
  HvListingQuestion borrowed = self->messages;
  Question *question = g_new (Question, 1);

  borrowed.profile = hv_run_get_profile (self->run);
  borrowed.coloring = self->kind->colored ? hv_timeline_get_coloring (timeline) : NULL;
  borrowed.metric = HV_NONE;
  borrowed.cursor = hv_run_get_cursor (self->run);
  for (guint i = 0; i < HV_LISTING_MAX_OPTIONS && self->options[i] != NULL; i++)
    borrowed.choices[i] = gtk_drop_down_get_selected (self->options[i]);
  *question = (Question){
      self->kind,
      hv_listing_question_copy (&borrowed),
      self->listing != NULL ? hv_listing_ref (self->listing) : NULL,
      {target != NULL ? hv_target_get_row (target)->function : HV_NONE, hv_timeline_get_location (timeline)}};
  return question;
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;
  g_autoptr (HvListing) listing =
      question->listing != NULL ? hv_listing_ref (question->listing)
                                : hv_listing_new (question->kind, &question->question, cancellable, error);

  return listing != NULL ? hv_listing_chart_new (listing, question->marks, viewport) : NULL;
}

static void
shown (gpointer view, HvChart *chart)
{
  HvListingPanel *self = view;

  if (self->listing == NULL)
    self->listing = hv_listing_ref (hv_listing_chart_get_listing (chart));
}

static void
reread (HvListingPanel *self)
{
  g_clear_pointer (&self->listing, hv_listing_unref);
  hv_chart_area_reload (self->area);
}

static void
reread_from_top (HvListingPanel *self)
{
  hv_chart_area_scroll_to_top (self->area);
  reread (self);
}

/* --- Acting on a row --- */

static HvTimeRange
get_message_times (const HvMessageEntry *message)
{
  return (HvTimeRange){message->fate == HV_MESSAGE_NOT_SENT ? message->received : message->sent,
                       message->fate == HV_MESSAGE_NOT_RECEIVED ? message->sent : message->received};
}

static void
pick_message (HvListingPanel *self, const HvMessageEntry *message, gint64 time)
{
  HvTimeRange times = get_message_times (message);
  HvPick pick = {HV_PICK_NOTHING, message->receiver, time};

  if (message->fate != HV_MESSAGE_NOT_SENT) {
    pick.kind = HV_PICK_EVENT;
    pick.location = message->sender;
    pick.event = (HvEvent){.kind = HV_EVENT_MESSAGE,
                           .location = message->sender,
                           .peer = message->receiver,
                           .begin = times.from,
                           .end = times.to,
                           .bytes = message->bytes,
                           .number = message->tag,
                           .communicator = message->communicator,
                           .unmatched = message->fate == HV_MESSAGE_NOT_RECEIVED};
  }
  hv_timeline_set_pick (hv_timeline_get (self->run), &pick);
}

static void
show_message (HvListingPanel *self, const HvMessageEntry *message)
{
  HvTimeRange times = get_message_times (message);
  gint64 first = MIN (times.from, times.to), last = MAX (times.from, times.to);
  gint64 margin = MAX ((last - first) / 4, MIN_MARGIN_NS);

  hv_run_set_range (self->run, (HvTimeRange){first - margin, last + margin});
  hv_run_show_view (self->run, "timeline");
  pick_message (self, message, times.from);
}

static void
choose_function (HvListingPanel *self, const HvListing *listing, HvFunctionId function, gboolean highlights)
{
  g_autoptr (HvTarget) target = hv_target_new_function (hv_run_get_profile (self->run), function);

  hv_run_reveal_target (self->run, target, self);
  if (highlights)
    hv_run_set_search_text (self->run, hv_listing_get_name (listing, FALSE, function));
}

static void
choose_locations (HvListingPanel *self, const HvListing *listing, const HvListingSubject *subject)
{
  HvTimeline *timeline = hv_timeline_get (self->run);
  HvLocationId location = hv_timeline_get_location (timeline);

  if (!hv_location_set_contains (subject->locations, location))
    location = subject->locations->ids[0];
  if (subject->context != HV_NONE)
    hv_timeline_set_pick (timeline,
                          &(HvPick){HV_PICK_CALL, location, listing->question.cursor, subject->context});
  else
    hv_timeline_select_location (timeline, location);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvListingPanel *self = view;
  const HvListing *listing = hv_listing_chart_get_listing (chart);
  HvListingSubject subject =
      hv_listing_get_subject (listing, (guint) g_array_index (chart->items, HvChartItem, choice.to).key);
  g_autoptr (HvLocationSet) locations = subject.locations;

  if (subject.message != NULL && self->kind->at_cursor && !choice.adds)
    pick_message (self, subject.message, listing->question.cursor);
  else if (subject.message != NULL)
    show_message (self, subject.message);
  else if (subject.function != HV_NONE)
    choose_function (self, listing, subject.function, choice.adds);
  else if (locations != NULL && locations->n > 0 && choice.adds)
    hv_run_set_locations (self->run, locations);
  else if (locations != NULL && locations->n > 0)
    choose_locations (self, listing, &subject);
}

/* --- The widget --- */

static void
save_choice (GtkDropDown *drop_down, GParamSpec *spec G_GNUC_UNUSED, HvRun *run)
{
  hv_state_set_int (hv_run_get_state (run), g_object_get_data (G_OBJECT (drop_down), "state-group"),
                    g_object_get_data (G_OBJECT (drop_down), "state-key"),
                    (int) gtk_drop_down_get_selected (drop_down));
}

GtkDropDown *
hv_option_drop_down_new (HvRun *run, const char *group, const HvListingOption *option)
{
  int last = (int) g_strv_length ((GStrv) option->choices) - 1;
  GtkDropDown *list =
      hv_drop_down_new (option->choices, option->title,
                        hv_state_get_int (hv_run_get_state (run), group, option->name, 0, 0, last));

  g_object_set_data (G_OBJECT (list), "state-group", (gpointer) group);
  g_object_set_data (G_OBJECT (list), "state-key", (gpointer) option->name);
  g_signal_connect_object (list, "notify::selected", G_CALLBACK (save_choice), run, 0);
  return list;
}

GtkBox *
hv_option_bar_new (void)
{
  GtkWidget *bar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

  gtk_widget_add_css_class (bar, "bar");
  return GTK_BOX (bar);
}

static void
follow (HvListingPanel *self, gpointer object, const char *signal, void (*handler) (HvListingPanel *self))
{
  g_signal_connect_object (object, signal, G_CALLBACK (handler), self, G_CONNECT_SWAPPED);
}

static void
add_options (HvListingPanel *self, GtkBox *bar)
{
  for (guint i = 0; i < HV_LISTING_MAX_OPTIONS && self->kind->options[i].name != NULL; i++) {
    self->options[i] = hv_option_drop_down_new (self->run, self->kind->name, &self->kind->options[i]);
    follow (self, self->options[i], "notify::selected", reread_from_top);
    gtk_box_append (bar, GTK_WIDGET (self->options[i]));
  }
}

static void
redraw (HvListingPanel *self)
{
  hv_chart_area_reload (self->area);
}

static void
finalize (GObject *object)
{
  HvListingPanel *self = HV_LISTING_PANEL (object);

  g_clear_pointer (&self->listing, hv_listing_unref);
  hv_listing_question_clear (&self->messages);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_listing_panel_parent_class)->finalize (object);
}

static void
hv_listing_panel_class_init (HvListingPanelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_listing_panel_init (HvListingPanel *self)
{
  static const HvChartSource source = {ask, answer, question_free, shown, choose};

  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
}

static GtkWidget *
make_panel (HvRun *run, const HvListingKind *kind, GtkBox *bar)
{
  HvListingPanel *self = g_object_new (HV_TYPE_LISTING_PANEL, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->run = g_object_ref (run);
  self->kind = kind;
  hv_chart_area_set_name (self->area, kind->name, kind->title);
  add_options (self, bar);
  gtk_box_append (GTK_BOX (self), hv_chart_area_wrap (self->area));

  follow (self, run, "profile-changed", reread);
  if (kind->at_cursor)
    follow (self, run, "cursor-changed", reread);
  if (kind->colored) {
    follow (self, hv_timeline_get (run), "coloring-changed", reread);
    follow (self, hv_timeline_get (run), "location-changed", redraw);
    follow (self, run, "target-changed", redraw);
  }
  return GTK_WIDGET (self);
}

GtkWidget *
hv_listing_panel_new (HvRun *run, const HvListingKind *kind)
{
  GtkBox *bar = hv_option_bar_new ();
  GtkWidget *self = make_panel (run, kind, bar);

  gtk_box_prepend (GTK_BOX (self), GTK_WIDGET (bar));
  return self;
}

GtkWidget *
hv_listing_panel_new_with_toolbar (HvRun *run, const HvListingKind *kind)
{
  GtkWidget *toolbar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *self = make_panel (run, kind, GTK_BOX (toolbar));

  hv_view_set_toolbar (self, toolbar);
  return self;
}

void
hv_listing_panel_set_figure (HvListingPanel *self, HvFlowFigure figure)
{
  self->messages.figure = figure;
  reread (self);
}

void
hv_listing_panel_set_pair (HvListingPanel *self, HvLocationSet *senders, HvLocationSet *receivers,
                           const char *pair)
{
  hv_listing_question_clear (&self->messages);
  self->messages.senders = senders != NULL ? hv_location_set_ref (senders) : NULL;
  self->messages.receivers = receivers != NULL ? hv_location_set_ref (receivers) : NULL;
  self->messages.pair = g_strdup (pair);
  reread_from_top (self);
}
