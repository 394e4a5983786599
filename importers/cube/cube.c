/* The reports of Score-P and Scalasca: .cubex, and Cube 3's .cube and .cube.gz. */
#include "importers/common/text.h"
#include "importers/cube/clusters.h"
#include "importers/cube/cubepl/script.h"
#include "importers/importer.h"

#include <string.h>

static gboolean
is_gzip (const guint8 *head, gsize size)
{
  return size >= 2 && head[0] == 0x1f && head[1] == 0x8b;
}

/* The first digit of the version when this is XML whose root is <cube>, otherwise 0. Gaussian's grids are
 * also called .cube, so the name tells nothing. */
static char
sniff_xml_version (const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);

  if (text[strspn (text, " \t\n")] != '<')
    return 0;

  g_autoptr (GRegex) start =
      g_regex_new ("^(?>\\s+|<\\?.*?\\?>|<!--.*?-->)*<cube\\s+version\\s*=\\s*[\"']([0-9])",
                   G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int at = 0;

  if (!g_regex_match (start, text, 0, &match))
    return 0;
  g_match_info_fetch_pos (match, 1, &at, NULL);
  return text[at];
}

/* Scalasca leaves these beside profile.cubex, each with more metrics than the one before. */
static guint
get_richness (const char *path)
{
  static const char *const names[] = {"summary", "scout.", "trace"};
  g_autofree char *name = g_path_get_basename (path);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_has_prefix (name, names[i]))
      return HV_RICHNESS_PROCESSED_PROFILE + i;
  return HV_RICHNESS_PROFILE;
}

static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  char version = sniff_xml_version (head, size);

  /* The anchor of an unpacked .cubex is claimed only to tell the user what to open. */
  if (version == '4')
    return 1;
  if (version != 0 || hv_cube_archive_recognise (head, size) ||
      (g_str_has_suffix (path, ".cubex") && !is_gzip (head, size)))
    return get_richness (path);
  return 0;
}

static gboolean
import_archive (HvCubeImport *self, GError **error)
{
  self->archive = hv_cube_archive_open (self->path, error);
  if (self->archive == NULL)
    return FALSE;
  if (self->archive->may_be_cut)
    hv_writer_note (self->writer, HV_SEVERITY_WARNING, "archive_unterminated", 1,
                    "The archive has no end mark: if it was cut short, some metrics lack their values.");

  const HvCubeMember *anchor = hv_cube_archive_find (self->archive, HV_CUBE_ANCHOR);
  hv_job_begin (self->job, "Reading definitions", anchor->size);
  if (!hv_cube_report_read (self->report, self->archive->file, anchor->offset, anchor->size, NULL, NULL,
                            self->job, error))
    return FALSE;
  hv_cube_define_system (self);
  hv_cube_define_contexts (self);
  return hv_cube_define_metrics (self, error) && hv_cube_write_values (self, error);
}

static void
set_properties (const HvCubeImport *self)
{
  static const char *const keys[][2] = {
      {"Creator", "creator"},
      {"description", "description"},
      {HV_CUBE_PROGRAM_ARGUMENTS, "program_arguments"},
      {"Score-P::DefinitionCounters::Parameter", "defined_parameters"},
      {"Score-P::DefinitionCounters::CallingContext", "defined_calling_contexts"},
      {"Score-P::DefinitionCounters::InterruptGenerator", "defined_interrupt_generators"},
  };
  g_autofree char *format = g_strconcat ("Cube ", self->report->version, NULL);
  g_autofree char *n_regions = g_strdup_printf ("%u", self->report->regions->len);

  hv_writer_set_property (self->writer, "format", format);
  hv_writer_set_property (self->writer, "defined_regions", n_regions);
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++) {
    const char *value = g_hash_table_lookup (self->report->attributes, keys[i][0]);

    if (value != NULL)
      hv_writer_set_property (self->writer, keys[i][1], value);
  }
}

static gboolean
import (const char *path, HvWriter *writer, GError **error)
{
  guint8 head[4096];
  gsize size = hv_file_peek (path, head, sizeof head);
  g_autoptr (HvCubeReport) report = hv_cube_report_new ();
  g_autoptr (GArray) shares = g_array_new (FALSE, FALSE, sizeof (HvCubeShare));
  g_autoptr (GArray) outputs = g_array_new (FALSE, FALSE, sizeof (HvCubeOutput));
  HvCubeImport self = {path,   writer,           hv_writer_get_job (writer),
                       report, .shares = shares, .outputs = outputs};
  gboolean ok = sniff_xml_version (head, size) != 0 ? hv_cube_import_text (&self, error)
                                                    : import_archive (&self, error);

  if (ok)
    set_properties (&self);
  g_clear_pointer (&self.script, hv_cube_script_free);
  g_clear_pointer (&self.clusters, hv_cube_clusters_free);
  g_clear_pointer (&self.archive, hv_cube_archive_free);
  g_free (self.inclusive_order);
  g_free (self.columns);
  return ok;
}

const HvImporter hv_cube_importer = {.name = "Cube", .version = 3, .recognise = recognise, .import = import};
