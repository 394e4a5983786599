#include "views/score/score-view.h"

#include "loader/output.h"
#include "views/common/asker.h"
#include "views/common/pieces.h"
#include "views/common/widgets.h"
#include "views/score/region-list.h"
#include "views/score/score-query.h"

#define STATE_GROUP "score"
/* Of the buffer, for a class to be named. */
#define LEAST_SHARE 0.01

typedef enum {
  TRACE_SIZE,
  LARGEST_BUFFER,
  MEMORY,
  N_ESTIMATES
} Estimate;

struct _HvScoreView {
  AdwBin parent;
  HvRun *run;
  HvDb *db;
  HvAsker *asker;
  char *base; /* the filter that the ticks start from; NULL until the view is first shown */
  GtkFileChooserNative *chooser;

  HvRegionList *list;
  GtkLabel *values[N_ESTIMATES];
  GtkLabel *remarks[N_ESTIMATES];
  GtkLabel *classes;
};

G_DEFINE_FINAL_TYPE (HvScoreView, hv_score_view, ADW_TYPE_BIN)

typedef struct {
  HvDb *db;
  char *filter;
  char *path; /* to read the filter from, or to write it to */
  gboolean propose;
} Question;

static void
question_free (gpointer data)
{
  Question *self = data;

  hv_db_unref (self->db);
  g_free (self->filter);
  g_free (self->path);
  g_free (self);
}

static void
ask (HvScoreView *self, const HvQuestionKind *kind, const char *filter, const char *path, gboolean propose)
{
  Question question = {hv_db_ref (self->db), g_strdup (filter), g_strdup (path), propose};

  hv_asker_ask (self->asker, kind, g_memdup2 (&question, sizeof question));
}

static char *
dup_filter (HvScoreView *self)
{
  GString *filter = g_string_new (self->base);

  hv_region_list_append_rules (self->list, filter);
  return g_string_free (filter, FALSE);
}

static gpointer
score (gpointer data, GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  if (question->path == NULL)
    return hv_fetch_score (question->db, question->filter, question->propose, cancellable, error);

  g_autofree char *text = hv_score_filter_read (question->path, error);
  g_autoptr (HvScoreFilter) checked =
      text != NULL ? hv_score_filter_parse (text, question->path, error) : NULL;
  g_autofree char *valid = checked != NULL ? g_utf8_make_valid (text, -1) : NULL;
  return valid != NULL ? hv_fetch_score (question->db, valid, FALSE, cancellable, error) : NULL;
}

static void
show_classes (HvScoreView *self, const HvScoreAnswer *answer)
{
  g_autoptr (GString) text = g_string_new ("Buffer:");

  for (HvScoreClass type = HV_SCORE_USR; type < HV_N_SCORE_CLASSES; type++)
    if (answer->score->remaining[type].max_buf > LEAST_SHARE * answer->score->remaining[HV_SCORE_ALL].max_buf)
      g_string_append_printf (text, "   %s %s", hv_score_class_name (type),
                              hv_score_format_size (answer->score->remaining[type].max_buf).text);
  if (answer->n_regions > answer->score->regions->len)
    g_string_append_printf (text, "   (the largest %u of %u regions are listed)", answer->score->regions->len,
                            answer->n_regions);
  gtk_label_set_text (self->classes, text->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->classes), text->str);
}

static void
show_estimates (HvScoreView *self, const HvScoreAnswer *answer)
{
  const HvScoreCost *all = &answer->score->classes[HV_SCORE_ALL],
                    *rest = &answer->score->remaining[HV_SCORE_ALL];
  const double values[] = {rest->bytes, rest->max_buf, hv_score_get_memory (answer->score)};
  gboolean fits = values[MEMORY] <= HV_SCORE_MAX_MEMORY;

  for (Estimate i = 0; i < N_ESTIMATES; i++)
    gtk_label_set_text (self->values[i], hv_score_format_size (values[i]).text);
  for (Estimate i = 0; i < MEMORY; i++) {
    g_autofree char *before = g_strconcat (
        hv_score_format_size (i == TRACE_SIZE ? all->bytes : all->max_buf).text, " unfiltered", NULL);

    gtk_label_set_text (self->remarks[i], rest->bytes < all->bytes ? before
                                          : i == TRACE_SIZE        ? "of all processes"
                                                                   : "of one process");
  }
  gtk_label_set_text (self->remarks[MEMORY], fits ? "avoids flushes" : "more than Score-P takes");
  (fits ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (GTK_WIDGET (self->values[MEMORY]),
                                                                   "warning");
  show_classes (self, answer);
  hv_state_set_string (hv_run_get_state (self->run), STATE_GROUP, "filter",
                       *answer->filter != '\0' ? answer->filter : NULL);
}

static void
deliver_estimates (gpointer owner, gpointer data, const GError *error)
{
  HvScoreView *self = owner;
  g_autoptr (HvScoreAnswer) answer = data;

  if (answer != NULL)
    show_estimates (self, answer);
  else
    hv_run_report_error (self->run, error);
}

static void
deliver_filter (gpointer owner, gpointer data, const GError *error)
{
  HvScoreView *self = owner;
  HvScoreAnswer *answer = data;

  if (answer != NULL) {
    g_free (self->base);
    self->base = g_strdup (answer->filter);
    hv_region_list_show (self->list, answer->score);
  }
  deliver_estimates (self, answer, error);
}

static void
deliver_proposal (gpointer owner, gpointer data, const GError *error)
{
  HvScoreView *self = owner;
  g_autofree char *before = dup_filter (self);

  if (data != NULL && g_str_equal (((HvScoreAnswer *) data)->filter, before))
    hv_run_toast (self->run, "No further region is both frequent and short");
  deliver_filter (self, data, error);
}

static gpointer
write_filter (gpointer data, GCancellable *cancellable, GError **error)
{
  const Question *question = data;
  g_autofree char *name = g_filename_display_basename (question->path);

  if (!hv_output_write_text (question->path, question->db, question->filter, cancellable, error))
    return NULL;
  return g_strdup_printf ("Saved %s; name it in SCOREP_FILTERING_FILE", name);
}

static void
deliver_written (gpointer owner, gpointer data, const GError *error)
{
  HvScoreView *self = owner;
  g_autofree char *message = data;

  if (message != NULL)
    hv_run_toast (self->run, "%s", message);
  else
    hv_run_report_error (self->run, error);
}

static const HvQuestionKind estimating = {score, deliver_estimates, question_free,
                                          (GDestroyNotify) hv_score_answer_free, .supersedes = TRUE};
static const HvQuestionKind loading = {score, deliver_filter, question_free,
                                       (GDestroyNotify) hv_score_answer_free};
static const HvQuestionKind proposing = {score, deliver_proposal, question_free,
                                         (GDestroyNotify) hv_score_answer_free};
static const HvQuestionKind saving = {write_filter, deliver_written, question_free, g_free};

static void
on_ticked (HvScoreView *self)
{
  g_autofree char *filter = dup_filter (self);

  ask (self, &estimating, filter, NULL, FALSE);
}

static void
on_chosen (HvScoreView *self, guint function)
{
  g_autoptr (HvTarget) target = hv_target_new_function (hv_run_get_profile (self->run), function);

  hv_run_select_target (self->run, target, self);
}

static void
propose (HvScoreView *self)
{
  g_autofree char *filter = dup_filter (self);

  ask (self, &proposing, filter, NULL, TRUE);
}

static void
clear (HvScoreView *self)
{
  ask (self, &loading, "", NULL, FALSE);
}

static void
on_file_chosen (HvScoreView *self, int response)
{
  g_autoptr (GtkFileChooserNative) native = g_steal_pointer (&self->chooser);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (native);
  g_autoptr (GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;
  g_autofree char *filter = dup_filter (self);

  if (file != NULL && g_file_peek_path (file) == NULL)
    hv_run_toast (self->run, "A filter must be a local file");
  else if (file != NULL)
    ask (self, gtk_file_chooser_get_action (chooser) == GTK_FILE_CHOOSER_ACTION_SAVE ? &saving : &loading,
         filter, g_file_peek_path (file), FALSE);
}

static void
choose_file (HvScoreView *self, const char *title, GtkFileChooserAction action)
{
  if (self->chooser != NULL)
    return;
  self->chooser = gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
                                               action, NULL, NULL);
  if (action == GTK_FILE_CHOOSER_ACTION_SAVE)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (self->chooser), "scorep.filter");
  g_signal_connect_object (self->chooser, "response", G_CALLBACK (on_file_chosen), self, G_CONNECT_SWAPPED);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

static void
open_filter (HvScoreView *self)
{
  choose_file (self, "Open Filter", GTK_FILE_CHOOSER_ACTION_OPEN);
}

static void
save_filter (HvScoreView *self)
{
  choose_file (self, "Save Filter", GTK_FILE_CHOOSER_ACTION_SAVE);
}

static GtkWidget *
create_estimates (HvScoreView *self)
{
  static const char *const titles[N_ESTIMATES] = {"Trace size", "Largest buffer", "SCOREP_TOTAL_MEMORY"};
  GtkBox *box = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, 12, "score-estimates");

  gtk_box_set_homogeneous (box, TRUE);
  for (Estimate i = 0; i < N_ESTIMATES; i++) {
    GtkBox *tile = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, 0, "");

    self->values[i] = GTK_LABEL (hv_piece_label_new ("…", "summary-big numeric"));
    self->remarks[i] = GTK_LABEL (hv_piece_label_new ("", "dim-label summary-small"));
    gtk_box_append (tile, hv_piece_label_new (titles[i], "summary-small"));
    gtk_box_append (tile, GTK_WIDGET (self->values[i]));
    gtk_box_append (tile, GTK_WIDGET (self->remarks[i]));
    gtk_box_append (box, GTK_WIDGET (tile));
  }
  return GTK_WIDGET (box);
}

static GtkWidget *
create_foot (HvScoreView *self)
{
  const struct {
    const char *label, *tooltip;
    GCallback act;
  } buttons[] = {
      {"Propose", "Tick the short regions that fill the buffer", G_CALLBACK (propose)},
      {"Clear", "Start again without a filter", G_CALLBACK (clear)},
      {"Open…", "Start from a Score-P filter file", G_CALLBACK (open_filter)},
      {"Save Filter…", "Write the ticks as a Score-P filter file", G_CALLBACK (save_filter)},
  };
  GtkBox *foot = hv_piece_box_new (GTK_ORIENTATION_HORIZONTAL, 6, "score-foot summary-links");

  self->classes = GTK_LABEL (hv_piece_label_new ("", "dim-label summary-small"));
  gtk_widget_set_hexpand (GTK_WIDGET (self->classes), TRUE);
  gtk_box_append (foot, GTK_WIDGET (self->classes));
  for (guint i = 0; i < G_N_ELEMENTS (buttons); i++) {
    GtkWidget *button =
        g_object_new (GTK_TYPE_BUTTON, "label", buttons[i].label, "tooltip-text", buttons[i].tooltip, NULL);

    g_signal_connect_object (button, "clicked", buttons[i].act, self, G_CONNECT_SWAPPED);
    gtk_box_append (foot, button);
  }
  return GTK_WIDGET (foot);
}

static GtkWidget *
create_content (HvScoreView *self)
{
  GtkBox *box = hv_piece_box_new (GTK_ORIENTATION_VERTICAL, 0, "");

  self->list = g_object_new (HV_TYPE_REGION_LIST, NULL);
  g_signal_connect_object (self->list, "ticked", G_CALLBACK (on_ticked), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->list, "chosen", G_CALLBACK (on_chosen), self, G_CONNECT_SWAPPED);
  gtk_box_append (box, create_estimates (self));
  gtk_box_append (box, GTK_WIDGET (self->list));
  gtk_box_append (box, create_foot (self));
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", box, "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
}

static void
on_map (HvScoreView *self)
{
  if (adw_bin_get_child (ADW_BIN (self)) != NULL)
    return;
  if (!hv_score_applies (self->db)) {
    adw_bin_set_child (ADW_BIN (self),
                       g_object_new (ADW_TYPE_STATUS_PAGE, "title", "No Visits to Score", "css-classes",
                                     (const char *[]){"compact", NULL}, "description",
                                     "Scoring estimates the size of a Score-P trace from the calls that a "
                                     "profile counts. Open a profile.cubex.",
                                     NULL));
    return;
  }

  g_autofree char *saved = hv_state_dup_string (hv_run_get_state (self->run), STATE_GROUP, "filter");
  g_autoptr (HvScoreFilter) checked = saved != NULL ? hv_score_filter_parse (saved, "", NULL) : NULL;
  adw_bin_set_child (ADW_BIN (self), create_content (self));
  ask (self, &loading, checked != NULL ? saved : "", NULL, FALSE);
}

static void
hv_score_view_dispose (GObject *object)
{
  HvScoreView *self = HV_SCORE_VIEW (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_object (&self->chooser);
  G_OBJECT_CLASS (hv_score_view_parent_class)->dispose (object);
  g_clear_pointer (&self->base, g_free);
  g_clear_pointer (&self->db, hv_db_unref);
  g_clear_object (&self->run);
}

static void
hv_score_view_class_init (HvScoreViewClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hv_score_view_dispose;
}

static void
hv_score_view_init (HvScoreView *self)
{
  self->asker = hv_asker_new_serial (self);
  g_signal_connect (self, "map", G_CALLBACK (on_map), NULL);
}

GtkWidget *
hv_score_view_new (HvRun *run)
{
  HvScoreView *self = g_object_new (HV_TYPE_SCORE_VIEW, NULL);

  self->run = g_object_ref (run);
  self->db = hv_db_ref (hv_run_get_db (run));
  return GTK_WIDGET (self);
}
