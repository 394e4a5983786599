#include "tests/outline/sample.h"

#include <glib/gstdio.h>
#include <string.h>

#define N_RANKS 3

static char *database_path;

static void
remove_database (gpointer data)
{
  g_autofree char *path = data;
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (folder));
}

HvWriter *
sample_begin (guint n_locations)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvJob) job = hv_job_new (1, NULL);
  g_autofree char *folder = g_dir_make_tmp ("hpcview-outline-XXXXXX", NULL);

  database_path = g_build_filename (folder, "run.hpcdb", NULL);
  g_test_queue_destroy (remove_database, database_path);
  HvWriter *writer = hv_writer_new (database_path, job, &error);
  g_assert_no_error (error);

  HvNodeId machine = hv_writer_add_node (writer, HV_NONE, HV_NODE_MACHINE, "machine");
  for (guint rank = 0; rank < n_locations; rank++) {
    HvNodeId process = hv_writer_add_node (writer, machine, HV_NODE_PROCESS, "rank");
    hv_writer_add_location (writer, &(HvLocation){process, HV_LOCATION_THREAD, "thread", rank, 0, TRUE});
  }
  hv_writer_add_metric (writer, &(HvMetric){.name = "time", .unit = "s", .parent = HV_NONE});
  return writer;
}

HvDb *
sample_end (HvWriter *writer)
{
  g_autoptr (GError) error = NULL;

  hv_writer_commit (writer, &error);
  g_assert_no_error (error);
  hv_writer_free (writer);

  HvDb *db = hv_db_open (database_path, &error);
  g_assert_no_error (error);
  return db;
}

static HvStringId
intern (HvWriter *writer, const char *text)
{
  return strcmp (text, "-") == 0 ? 0 : hv_writer_intern (writer, text);
}

HvFunctionId
sample_add_function (HvWriter *writer, const char *name, const char *file, const char *module)
{
  HvFunction function = {.name = intern (writer, name)};

  function.file = intern (writer, file);
  function.module = intern (writer, module);
  return hv_writer_add_function (writer, &function);
}

typedef struct {
  HvContextId context;
  HvStringId file; /* that its children stand in */
} Level;

static void
parse_line (HvWriter *writer, HvValueSink *sink, const char *line, Level *levels)
{
  static const char *const kinds[] = {"root", "call", "inline", "loop", "line", "other"};
  Level *level = &levels[strspn (line, " ") / 2];
  g_auto (GStrv) words = g_strsplit (line + strspn (line, " "), " ", -1);
  HvContextSpec spec = {.parent = level->context, .file = level->file};
  char **word = words + 1;

  while (strcmp (kinds[spec.kind], words[0]) != 0)
    spec.kind++;
  level[1].file = level->file;
  if (hv_context_kind_is_frame (spec.kind)) {
    spec.function = sample_add_function (writer, word[0], word[1], word[2]);
    level[1].file = intern (writer, word[1]);
    word += 3;
  }
  spec.line = g_ascii_strtoull (*word++, NULL, 10);
  level[1].context = hv_writer_add_context (writer, &spec);

  if (hv_context_kind_is_frame (spec.kind))
    hv_value_sink_add (sink, 1, level[1].context, 0, 1);
  for (guint rank = 0; *word != NULL && word[rank + 1] != NULL; rank++)
    hv_value_sink_add (sink, 0, level[1].context, rank, g_ascii_strtod (word[rank + 1], NULL));
}

HvProfile *
sample_parse (const char *text)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  HvWriter *writer = sample_begin (N_RANKS);
  Level levels[16] = {{HV_ROOT, 0}};

  hv_writer_add_metric (writer, &(HvMetric){.name = "visits", .parent = HV_NONE});
  hv_writer_add_metric (writer, &(HvMetric){.name = "each", .formula = "time / visits", .parent = HV_NONE});
  HvValueSink *sink = hv_value_sink_new (writer);
  for (char **line = lines; *line != NULL && **line != '\0'; line++)
    parse_line (writer, sink, *line, levels);
  hv_value_sink_close (sink);

  g_autoptr (HvDb) db = sample_end (writer);
  HvProfile *profile = hv_profile_new (db, NULL, &error);
  g_assert_no_error (error);
  return profile;
}

char *
sample_print (HvOutline *outline, const HvColumn *columns, guint n_columns)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvPage) page = hv_outline_read_page (outline, 0, G_MAXUINT32, columns, n_columns, NULL, &error);
  GString *text = g_string_new (NULL);

  g_assert_no_error (error);
  for (guint32 i = 0; i < page->n_rows; i++) {
    const HvRow *row = &page->rows[i];

    g_string_append_printf (text, "%*s%s", 2 * (int) row->depth, "", row->name);
    if (row->kind == HV_ROW_INLINED)
      g_string_append (text, " (inlined)");
    if (row->call_line != 0)
      g_string_append_printf (text, " @%u", row->call_line);
    for (guint c = 0; c < n_columns; c++)
      g_string_append_printf (text, " %.3g", page->values[i * n_columns + c]);
    g_string_append (text, row->hot ? " *\n" : "\n");
  }
  return g_string_free (text, FALSE);
}

HvRowId
sample_get_row (HvOutline *outline, const char *name)
{
  g_autoptr (HvPage) page = hv_outline_read_page (outline, 0, G_MAXUINT32, NULL, 0, NULL, NULL);

  for (guint32 i = 0; i < page->n_rows; i++)
    if (strcmp (page->rows[i].name, name) == 0)
      return page->rows[i].id;
  g_assert_not_reached ();
}
