#include "app/record-dialog.h"

#include "app/record-task.h"
#include "views/common/widgets.h"

#include <string.h>

#define GROUP "record"
#define MAX_OUTPUT_CHARACTERS 100000

typedef enum {
  FIELD_COMMAND,
  FIELD_FOLDER,
  FIELD_EVENTS,
  FIELD_DELAY,
  FIELD_DURATION,
  N_FIELDS
} Field;

/* In the template and in the state. */
static const char *const field_names[N_FIELDS] = {"command", "folder", "events", "delay", "duration"};

struct _HvRecordDialog {
  AdwWindow parent;
  HvState *state;
  GtkFileChooserNative *chooser;
  HvRecordTask *task; /* the last, whose output may come after its end */
  gboolean is_running, was_stopped;
  char *database;

  GtkEditable *fields[N_FIELDS];
  GtkCheckButton *mpi;
  GtkWidget *form;
  GtkButton *record_button;
  GtkSpinner *spinner;
  GtkLabel *status;
  GtkTextView *output;
};

G_DEFINE_FINAL_TYPE (HvRecordDialog, hv_record_dialog, ADW_TYPE_WINDOW)

static const char *
get_text (HvRecordDialog *self, Field field)
{
  return gtk_editable_get_text (self->fields[field]);
}

static void
show_status (HvRecordDialog *self, const char *text, gboolean is_error)
{
  gtk_label_set_text (self->status, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->status),
                              (const char *[]){is_error ? "error" : "dim-label", NULL});
}

static void
update (HvRecordDialog *self)
{
  GtkWidget *button = GTK_WIDGET (self->record_button);

  for (Field field = FIELD_EVENTS; field < N_FIELDS; field++)
    gtk_widget_set_sensitive (GTK_WIDGET (self->fields[field]), !gtk_check_button_get_active (self->mpi));
  gtk_widget_set_sensitive (self->form, !self->is_running);
  gtk_widget_set_sensitive (button, self->is_running || *get_text (self, FIELD_COMMAND) != '\0');
  gtk_button_set_label (self->record_button, !self->is_running   ? "Record"
                                             : self->was_stopped ? "Kill"
                                                                 : "Stop");
  gtk_widget_remove_css_class (button, self->is_running ? "suggested-action" : "destructive-action");
  gtk_widget_add_css_class (button, self->is_running ? "destructive-action" : "suggested-action");
  gtk_widget_set_visible (GTK_WIDGET (self->spinner), self->is_running);
}

static void
on_printed (gpointer data, const char *text)
{
  HvRecordDialog *self = data;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->output);
  GtkTextIter start, end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, text, -1);
  gtk_text_buffer_place_cursor (buffer, &end);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_get_iter_at_offset (
      buffer, &end, MAX (gtk_text_buffer_get_char_count (buffer) - MAX_OUTPUT_CHARACTERS, 0));
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_view_scroll_mark_onscreen (self->output, gtk_text_buffer_get_insert (buffer));
}

static void
on_ended (gpointer data, int status)
{
  HvRecordDialog *self = data;
  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));
  gboolean has_result = g_file_test (self->database, G_FILE_TEST_IS_REGULAR);
  gboolean went_well = has_result && (status == 0 || self->was_stopped);
  g_autofree char *name = g_filename_display_basename (self->database);
  g_autofree char *text =
      went_well    ? g_strdup_printf ("Saved as %s", name)
      : has_result ? g_strdup_printf ("The program ended with status %d. Saved as %s", status, name)
                   : g_strdup ("Nothing was recorded");

  self->is_running = FALSE;
  update (self);
  show_status (self, text, !went_well);
  gtk_widget_set_visible (GTK_WIDGET (self), !went_well);
  if (has_result)
    gtk_widget_activate_action (GTK_WIDGET (parent), "win.open-path", "^ay", self->database);
}

static GStrv
list_options (HvRecordDialog *self)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) events = g_strsplit (get_text (self, FIELD_EVENTS), " ", -1);

  g_strv_builder_add_many (words, "-o", self->database, NULL);
  if (gtk_check_button_get_active (self->mpi)) {
    g_strv_builder_add (words, "--mpi");
    return g_strv_builder_end (words);
  }
  for (GStrv event = events; *event != NULL; event++)
    if (**event != '\0')
      g_strv_builder_add_many (words, "-e", *event, NULL);
  if (*get_text (self, FIELD_DELAY) != '\0')
    g_strv_builder_add_many (words, "--delay", get_text (self, FIELD_DELAY), NULL);
  if (*get_text (self, FIELD_DURATION) != '\0')
    g_strv_builder_add_many (words, "--duration", get_text (self, FIELD_DURATION), NULL);
  return g_strv_builder_end (words);
}

static char *
dup_folder (HvRecordDialog *self)
{
  const char *text = get_text (self, FIELD_FOLDER);

  return text[0] == '~' ? g_build_filename (g_get_home_dir (), text + 1, NULL)
                        : g_canonicalize_filename (text, NULL);
}

/* After the first word that is a path, which passes over a launcher; never the name of an earlier run. */
static char *
dup_database_path (const char *folder, const char *const *command)
{
  const char *const *word = command;
  char *path = NULL;

  while (*word != NULL && (strchr (*word, '/') == NULL || strpbrk (*word, "=; ") != NULL))
    word++;

  g_autofree char *name = g_path_get_basename (*word != NULL ? *word : command[0]);
  for (guint n = 1; path == NULL || g_file_test (path, G_FILE_TEST_EXISTS); n++) {
    g_free (path);
    path = g_strdup_printf ("%s/%s-%u.hpcdb", folder, name, n);
  }
  return path;
}

static gboolean
start (HvRecordDialog *self, GError **error)
{
  static const HvRecordListener listener = {on_printed, on_ended};
  g_autofree char *folder = dup_folder (self);
  g_auto (GStrv) command = NULL;

  g_clear_pointer (&self->task, hv_record_task_free);
  g_clear_pointer (&self->database, g_free);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->output), "", 0);
  if (!g_shell_parse_argv (get_text (self, FIELD_COMMAND), NULL, &command, error))
    return FALSE;
  self->database = dup_database_path (folder, (const char *const *) command);

  g_auto (GStrv) options = list_options (self);
  self->task = hv_record_task_new ((const char *const *) options, (const char *const *) command, folder,
                                   &listener, self, error);
  return self->task != NULL;
}

static void
record_or_stop (HvRecordDialog *self)
{
  g_autoptr (GError) error = NULL;

  self->was_stopped = self->is_running;
  if (self->is_running) {
    hv_record_task_stop (self->task);
    show_status (self, "Stopping…", FALSE);
  } else {
    for (Field field = 0; field < N_FIELDS; field++)
      hv_state_set_string (self->state, GROUP, field_names[field], get_text (self, field));
    hv_state_set_boolean (self->state, GROUP, "mpi", gtk_check_button_get_active (self->mpi));
    self->is_running = start (self, &error);
    show_status (self, self->is_running ? "Recording…" : error->message, !self->is_running);
    gtk_widget_grab_focus (GTK_WIDGET (self->record_button));
  }
  update (self);
}

static void
on_folder_chosen (HvRecordDialog *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (chooser));
  g_autoptr (GFile) file = response == GTK_RESPONSE_ACCEPT ? g_list_model_get_item (files, 0) : NULL;
  g_autofree char *name = file != NULL ? g_file_get_parse_name (file) : NULL;

  if (name != NULL)
    gtk_editable_set_text (self->fields[FIELD_FOLDER], name);
}

static void
choose_folder (HvRecordDialog *self)
{
  if (self->chooser != NULL)
    return;
  self->chooser = hv_chooser_show (GTK_WINDOW (self), "Working Folder", "_Select", TRUE);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_folder_chosen), self);
}

static void
hv_record_dialog_dispose (GObject *object)
{
  HvRecordDialog *self = HV_RECORD_DIALOG (object);

  g_clear_pointer (&self->task, hv_record_task_free);
  g_clear_pointer (&self->database, g_free);
  g_clear_object (&self->chooser);
  g_clear_object (&self->state);
  G_OBJECT_CLASS (hv_record_dialog_parent_class)->dispose (object);
}

static void
hv_record_dialog_class_init (HvRecordDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_record_dialog_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/record-dialog.ui");
  for (Field field = 0; field < N_FIELDS; field++)
    gtk_widget_class_bind_template_child_full (
        widget_class, field_names[field], FALSE,
        (gssize) (offsetof (HvRecordDialog, fields) + field * sizeof (gpointer)));
  gtk_widget_class_bind_template_child (widget_class, HvRecordDialog, mpi);
  gtk_widget_class_bind_template_child (widget_class, HvRecordDialog, form);
  gtk_widget_class_bind_template_child (widget_class, HvRecordDialog, record_button);
  gtk_widget_class_bind_template_child (widget_class, HvRecordDialog, spinner);
  gtk_widget_class_bind_template_child (widget_class, HvRecordDialog, status);
  gtk_widget_class_bind_template_child (widget_class, HvRecordDialog, output);
  gtk_widget_class_bind_template_callback (widget_class, update);
  gtk_widget_class_bind_template_callback (widget_class, record_or_stop);
  gtk_widget_class_bind_template_callback (widget_class, choose_folder);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
hv_record_dialog_init (HvRecordDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static HvRecordDialog *
create (GtkWindow *parent, HvState *state)
{
  HvRecordDialog *self = g_object_new (HV_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
  g_autofree char *current = g_get_current_dir ();
  g_autofree char *here = g_filename_display_name (current);

  self->state = g_object_ref (state);
  for (Field field = 0; field < N_FIELDS; field++) {
    g_autofree char *text = hv_state_dup_string (state, GROUP, field_names[field]);

    gtk_editable_set_text (self->fields[field], text != NULL ? text : field == FIELD_FOLDER ? here : "");
  }
  gtk_check_button_set_active (self->mpi, hv_state_get_boolean (state, GROUP, "mpi", FALSE));
  update (self);
  return self;
}

void
hv_record_dialog_present (GtkWindow *parent, HvState *state)
{
  HvRecordDialog *self = g_object_get_data (G_OBJECT (parent), "record-dialog");

  if (self == NULL) {
    self = create (parent, state);
    g_object_set_data (G_OBJECT (parent), "record-dialog", self);
  }
  gtk_widget_grab_focus (GTK_WIDGET (self->fields[FIELD_COMMAND]));
  gtk_window_present (GTK_WINDOW (self));
}
