#include "importers/hpctoolkit/xml/experiment.h"

#include "base/error.h"
#include "importers/hpctoolkit/sources.h"
#include "importers/hpctoolkit/xml/costs.h"
#include "importers/hpctoolkit/xml/per-thread.h"

#define MICROSECONDS 1000000
#define MAX_TICKS_PER_SECOND G_GUINT64_CONSTANT (1000000000000000)

typedef enum {
  BEFORE_ROOT,
  IN_HEADER,
  IN_TREE,
  AFTER_TREE
} Stage;

/* An entry of the table of modules, files or procedures. */
typedef struct {
  HvStringId name;
  /* Of a procedure, once it was called: */
  gboolean called;
  HvStringId file, module;
  HvHpcProcedure procedure;
} Entry;

typedef struct {
  GArray *entries;
  HvIdMap ids;
} Table;

/* An open element of the tree. */
typedef struct {
  HvScopeId scope;
  HvStringId file, module; /* inherited by children that name none */
  gboolean inlining;       /* the call site of an inlined call */
} Level;

typedef struct {
  HvWriter *writer;
  char *folder;
  Stage stage;
  HvXmlColumns *columns;
  Table modules, files, procedures;
  char *trace_glob;
  guint64 ticks_per_second;

  HvScopes *scopes;
  HvPerThread *per_thread;
  GError *side_file_error; /* kept apart, because it is about no line of the XML */
  HvXmlCosts *costs;
  GArray *levels;
  gboolean in_value; /* inside an <M> */
  HvIdMap statements, trace_ids;
} Experiment;

static gboolean
read_entry (Experiment *self, Table *table, const HvXmlElement *element, GError **error)
{
  const char *name = hv_xml_require (element, "n", error);
  guint64 id;

  if (name == NULL || !hv_xml_require_uint (element, "i", G_MAXUINT32, &id, error))
    return FALSE;

  Entry entry = {.name = hv_writer_intern (self->writer, name)};
  hv_id_map_add (&table->ids, (guint32) id, table->entries->len);
  g_array_append_val (table->entries, entry);
  return TRUE;
}

static gboolean
read_root (Experiment *self, const HvXmlElement *element, GError **error)
{
  if (!g_str_equal (element->name, "HPCToolkitExperiment"))
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "not an HPCToolkit experiment: it starts with <%s>",
                    element->name);

  const char *version = hv_xml_require (element, "version", error);
  if (version == NULL)
    return FALSE;

  g_autofree char *shown = g_strescape (version, NULL);
  if (!g_str_has_prefix (version, "2."))
    return hv_fail (
        error, HV_ERROR_UNSUPPORTED,
        "version %.20s of the XML format is not supported; run a released hpcprof on the measurements",
        shown);

  g_autofree char *format = g_strdup_printf ("HPCToolkit XML %.20s", shown);
  hv_writer_set_property (self->writer, "format", format);
  self->stage = IN_HEADER;
  return TRUE;
}

static gboolean
read_trace_db (Experiment *self, const HvXmlElement *element, GError **error)
{
  const char *glob = hv_xml_get (element, "db-glob");

  g_free (self->trace_glob);
  self->trace_glob = g_strdup (glob != NULL ? glob : "*.hpctrace");
  if (!hv_xml_get_uint (element, "u", MAX_TICKS_PER_SECOND, &self->ticks_per_second, error))
    return FALSE;
  return self->ticks_per_second > 0 || hv_fail (error, HV_ERROR_CORRUPT, "<TraceDB> has 0 ticks in a second");
}

static void
enter (Experiment *self, HvElementKind kind, const Level *level)
{
  g_array_append_vals (self->levels, level, 1);
  hv_xml_costs_enter (self->costs, kind, level->scope);
}

static gboolean
begin_tree (Experiment *self, GError **error)
{
  guint32 repeated;

  /* A repeated id can only affect a name, so it is let through. */
  hv_id_map_seal (&self->modules.ids, &repeated);
  hv_id_map_seal (&self->files.ids, &repeated);
  hv_id_map_seal (&self->procedures.ids, &repeated);
  if (!hv_xml_columns_define (self->columns, self->writer, error))
    return FALSE;
  self->per_thread =
      hv_per_thread_new (self->writer, self->folder, self->columns, self->trace_glob, &self->side_file_error);
  if (self->per_thread == NULL)
    return hv_fail (error, HV_ERROR_CORRUPT, "a side file is damaged");

  self->costs = hv_xml_costs_new (self->writer, self->scopes, hv_xml_columns_get_series (self->columns));
  self->stage = IN_TREE;
  enter (self, HV_ELEMENT_ROOT, &(Level){.scope = HV_SCOPE_ROOT});
  return TRUE;
}

static gboolean
read_header_element (Experiment *self, const HvXmlElement *element, GError **error)
{
  const char *name = element->name;

  if (g_str_equal (name, "Procedure"))
    return read_entry (self, &self->procedures, element, error);
  if (g_str_equal (name, "File"))
    return read_entry (self, &self->files, element, error);
  if (g_str_equal (name, "LoadModule"))
    return read_entry (self, &self->modules, element, error);
  if (g_str_equal (name, "TraceDB"))
    return read_trace_db (self, element, error);
  if (g_str_equal (name, "SecCallPathProfileData"))
    return begin_tree (self, error);
  if (g_str_equal (name, "SecFlatProfileData"))
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "the flat profiles of hpcprof-flat are not supported");
  if (g_str_equal (name, "Header") && hv_xml_get (element, "n") != NULL)
    hv_writer_set_property (self->writer, "title", hv_xml_get (element, "n"));
  return hv_xml_columns_read (self->columns, element, error);
}

static Entry *
find_entry (const Table *table, const HvXmlElement *element, const char *attribute, GError **error)
{
  guint64 id;

  if (!hv_xml_require_uint (element, attribute, G_MAXUINT32, &id, error))
    return NULL;

  guint32 index = hv_id_map_get (&table->ids, (guint32) id);
  if (index != HV_NONE)
    return &g_array_index (table->entries, Entry, index);
  hv_fail (error, HV_ERROR_CORRUPT, "%s=\"%u\" of <%s> is not declared", attribute, (guint) id,
           element->name);
  return NULL;
}

/* The attribute is an id into the table or, in a file without that table, the name itself. */
static gboolean
read_name (Experiment *self, const Table *table, const HvXmlElement *element, const char *attribute,
           HvStringId *name, GError **error)
{
  const char *text = hv_xml_get (element, attribute);

  if (text == NULL)
    return TRUE;
  if (table->entries->len == 0) {
    *name = hv_writer_intern (self->writer, text);
    return TRUE;
  }

  const Entry *entry = find_entry (table, element, attribute, error);
  if (entry != NULL)
    *name = entry->name;
  return entry != NULL;
}

/* "12", or the range "12-15". */
static gboolean
read_line (const HvXmlElement *element, guint32 *line, GError **error)
{
  const char *text = hv_xml_get (element, "l");
  guint64 number = 0;

  if (text != NULL && g_ascii_isdigit (text[0]) && strchr (text, '-') != NULL)
    number = g_ascii_strtoull (text, NULL, 10);
  else if (!hv_xml_get_uint (element, "l", G_MAXUINT32, &number, error))
    return FALSE;
  *line = number <= G_MAXINT32 ? (guint32) number : 0;
  return TRUE;
}

static HvHpcProcedure
define_procedure (Experiment *self, HvStringId name, const Level *level, guint32 line)
{
  return hv_hpc_procedure_define (self->writer, hv_writer_get_string (self->writer, name), level->file, line,
                                  level->module);
}

/* Without program structure, the line of a frame is wherever it was hit. It is one function all the same. */
static gboolean
open_frame (Experiment *self, const HvXmlElement *element, Level *level, guint32 line, GError **error)
{
  Entry unlisted = {0};
  Entry *entry = &unlisted;

  if (self->procedures.entries->len > 0)
    entry = find_entry (&self->procedures, element, "n", error);
  else
    unlisted.name = hv_writer_intern (self->writer, hv_xml_get (element, "n"));
  if (entry == NULL)
    return FALSE;
  if (!entry->called || entry->file != level->file || entry->module != level->module)
    *entry = (Entry){entry->name, TRUE, level->file, level->module,
                     define_procedure (self, entry->name, level, line)};

  level->scope = hv_scopes_add_frame (self->scopes, level->scope, &entry->procedure, FALSE);
  level->inlining = FALSE;
  enter (self, HV_ELEMENT_FRAME, level);
  return TRUE;
}

/* An inlined call is a <Pr> without a name, the call site, around one with a name. Any other <Pr> only says
 * that the code inside comes from another file. */
static gboolean
open_alien (Experiment *self, const HvXmlElement *element, Level *level, guint32 line, GError **error)
{
  HvStringId name = 0;

  if (!read_name (self, &self->procedures, element, "n", &name, error))
    return FALSE;

  gboolean is_frame =
      level->inlining && name != 0 && !g_str_equal (hv_writer_get_string (self->writer, name), "<inline>");
  if (is_frame) {
    HvHpcProcedure procedure = define_procedure (self, name, level, line);

    level->scope = hv_scopes_add_frame (self->scopes, level->scope, &procedure, TRUE);
  } else {
    level->scope = hv_scopes_add_line (self->scopes, level->scope, level->file, line);
  }
  level->inlining = name == 0;
  enter (self, is_frame ? HV_ELEMENT_FRAME : HV_ELEMENT_FILE_SWITCH, level);
  return TRUE;
}

static gboolean
open_code (Experiment *self, const HvXmlElement *element, Level *level, guint32 line, GError **error)
{
  guint64 id = 0;
  guint64 trace_id = G_MAXUINT64;

  level->inlining = FALSE;
  if (element->name[0] == 'L') {
    level->scope = hv_scopes_add_loop (self->scopes, level->scope, level->file, line);
    enter (self, HV_ELEMENT_LOOP, level);
    return TRUE;
  }

  if (!hv_xml_get_uint (element, "i", G_MAXUINT32, &id, error) ||
      !hv_xml_get_uint (element, "it", G_MAXUINT32, &trace_id, error))
    return FALSE;
  level->scope = hv_scopes_add_line (self->scopes, level->scope, level->file, line);
  if (element->name[0] == 'S' && id != 0)
    hv_id_map_add (&self->statements, (guint32) id, level->scope);
  if (trace_id != G_MAXUINT64)
    hv_id_map_add (&self->trace_ids, (guint32) trace_id, level->scope);
  enter (self, element->name[0] == 'S' ? HV_ELEMENT_STATEMENT : HV_ELEMENT_CALL, level);
  return TRUE;
}

static gboolean
read_value (Experiment *self, const HvXmlElement *element, GError **error)
{
  guint64 id;
  double value;

  if (!hv_xml_require_uint (element, "n", G_MAXUINT32, &id, error))
    return FALSE;

  const HvXmlColumn *column = hv_xml_columns_find (self->columns, (guint32) id);
  if (column == NULL)
    return hv_fail (error, HV_ERROR_CORRUPT, "n=\"%u\" of <M> is not declared", (guint) id);
  if (column->use == HV_COLUMN_UNUSED)
    return TRUE;
  if (!hv_xml_require_double (element, "v", &value, error))
    return FALSE;
  hv_xml_costs_add (self->costs, column, value);
  return TRUE;
}

static gboolean
read_tree_element (Experiment *self, const HvXmlElement *element, GError **error)
{
  static const char *const scope_names[] = {"S", "C", "PF", "L", "Pr", NULL};
  const char *name = element->name;
  Level level = g_array_index (self->levels, Level, self->levels->len - 1);
  guint32 line;

  if (self->in_value)
    return hv_fail (error, HV_ERROR_CORRUPT, "<%s> is inside an <M>", name);
  if (name[0] == 'M' && name[1] == '\0') {
    self->in_value = TRUE;
    return read_value (self, element, error);
  }
  if (!g_strv_contains (scope_names, name))
    return hv_fail (error, HV_ERROR_CORRUPT, "<%s> does not belong in the tree", name);

  if (!read_line (element, &line, error) ||
      !read_name (self, &self->files, element, "f", &level.file, error) ||
      !read_name (self, &self->modules, element, "lm", &level.module, error))
    return FALSE;
  if (name[0] != 'P')
    return open_code (self, element, &level, line, error);
  return name[1] == 'F' ? open_frame (self, element, &level, line, error)
                        : open_alien (self, element, &level, line, error);
}

static gboolean
on_start (const HvXmlElement *element, gpointer data, GError **error)
{
  Experiment *self = data;

  if (self->stage == IN_TREE)
    return read_tree_element (self, element, error);
  if (self->stage == IN_HEADER)
    return read_header_element (self, element, error);
  if (self->stage == BEFORE_ROOT)
    return read_root (self, element, error);
  if (g_str_has_suffix (element->name, "ProfileData"))
    hv_writer_note (self->writer, HV_SEVERITY_WARNING, "extra_profile", 1,
                    "only the file's first profile was read");
  return TRUE;
}

static gboolean
on_end (G_GNUC_UNUSED const char *name, gpointer data, G_GNUC_UNUSED GError **error)
{
  Experiment *self = data;

  if (self->in_value) {
    self->in_value = FALSE;
  } else if (self->stage == IN_TREE) {
    hv_xml_costs_leave (self->costs);
    g_array_set_size (self->levels, self->levels->len - 1);
    if (self->levels->len == 0)
      self->stage = AFTER_TREE;
  }
  return TRUE;
}

static gboolean
parse (Experiment *self, const char *path, GError **error)
{
  static const HvXmlHandler handler = {.start = on_start, .end = on_end};
  g_autoptr (HvFile) file = hv_file_open (path, error);
  HvJob *job = hv_writer_get_job (self->writer);

  if (file == NULL)
    return FALSE;
  hv_job_begin (job, "Reading the tree", hv_file_get_size (file));
  if (hv_xml_parse (file, 0, hv_file_get_size (file), &handler, self, job, error))
    return self->stage == AFTER_TREE || hv_fail_corrupt (error, path, "it holds no call path profile");
  if (self->side_file_error != NULL) {
    g_clear_error (error);
    g_propagate_error (error, g_steal_pointer (&self->side_file_error));
  }
  return FALSE;
}

static gboolean
read_other_files (Experiment *self, GError **error)
{
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (HvStringId));
  guint32 repeated;

  g_clear_pointer (&self->costs, hv_xml_costs_free);
  hv_id_map_seal (&self->statements, &repeated);
  hv_id_map_seal (&self->trace_ids, &repeated);
  for (guint i = 0; i < self->files.entries->len; i++)
    g_array_append_val (files, g_array_index (self->files.entries, Entry, i).name);
  return hv_hpctoolkit_add_sources (self->writer, self->folder, files, error) &&
         hv_per_thread_add_values (self->per_thread, self->scopes, &self->statements, error) &&
         hv_per_thread_add_traces (self->per_thread, self->scopes, &self->trace_ids, self->ticks_per_second,
                                   error);
}

static void
init_table (Table *table)
{
  table->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  hv_id_map_init (&table->ids);
}

static void
clear_table (Table *table)
{
  g_array_unref (table->entries);
  hv_id_map_clear (&table->ids);
}

gboolean
hv_experiment_import (const char *path, HvWriter *writer, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (HvXmlColumns) columns = hv_xml_columns_new ();
  g_autoptr (HvScopes) scopes = hv_scopes_new (writer);
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (Level));
  Experiment self = {
      .writer = writer,
      .folder = folder,
      .columns = columns,
      .ticks_per_second = MICROSECONDS,
      .scopes = scopes,
      .levels = levels,
  };

  init_table (&self.modules);
  init_table (&self.files);
  init_table (&self.procedures);
  hv_id_map_init (&self.statements);
  hv_id_map_init (&self.trace_ids);

  gboolean ok = parse (&self, path, error) && read_other_files (&self, error);

  g_clear_pointer (&self.costs, hv_xml_costs_free);
  g_clear_pointer (&self.per_thread, hv_per_thread_free);
  g_free (self.trace_glob);
  clear_table (&self.modules);
  clear_table (&self.files);
  clear_table (&self.procedures);
  hv_id_map_clear (&self.statements);
  hv_id_map_clear (&self.trace_ids);
  return ok;
}
