/* Linux perf, in three forms: the text of `perf script`, perf.data, and the folders of `hpcview record`. */
#include "importers/importer.h"

#include "base/error.h"
#include "base/file.h"
#include "importers/folder.h"
#include "importers/perf/profile.h"
#include "importers/perf/recording.h"
#include "importers/perf/tool.h"

#include <fnmatch.h>
#include <string.h>

#define DATA_RICHNESS (HV_RICHNESS_TRACE - 2)
#define TEXT_RICHNESS (HV_RICHNESS_TRACE - 4)
/* For what is claimed only to tell the user what is wrong. */
#define DOUBTFUL_RICHNESS 1

typedef gboolean (*ReadFunc) (HvPerfProfile *profile, const char *path, GError **error);

static gboolean
is_frame (const char *line)
{
  HvPerfFrameLine frame;

  return line != NULL && (line[0] == '\t' || hv_perf_line_is_loose_frame (line)) &&
         hv_perf_frame_line_parse (line, &frame);
}

/* Of a frame in a stack, or of one on its sample's line, which is never a small number. */
static gboolean
has_padded_address (const char *line)
{
  return line != NULL && g_regex_match_simple ("(^\t[ 0-9a-f]{16}| [ 0-9a-f]{10}[0-9a-f]{6}) [A-Za-z_[]",
                                               line, G_REGEX_RAW, 0);
}

/* With few fields, it takes perf's padding of addresses, and symbols, to tell it from a table of numbers. */
static gboolean
begins_sample (const char *line, const char *next)
{
  HvPerfHeading heading = hv_perf_heading_parse (line);
  const char *first = heading.frame != NULL ? heading.frame : is_frame (next) ? next : NULL;
  int n_fields = heading.has_tid + heading.has_time + (heading.event.length > 0);
  HvPerfFrameLine frame;

  if (n_fields == 3 && (heading.command.length > 0 || heading.has_period))
    return TRUE;
  if (first == NULL || !hv_perf_frame_line_parse (first, &frame))
    return FALSE;
  return n_fields >= 2 || frame.has_offset ||
         (frame.module.length > 0 && strchr ("/[", frame.module.start[0]) != NULL) ||
         (has_padded_address (next) && (first == next || has_padded_address (line)));
}

static guint
recognise_script (G_GNUC_UNUSED const char *path, const guint8 *head, gsize size)
{
  g_autofree char *start = hv_text_dup_head (head, size);
  g_auto (GStrv) lines = g_strsplit (start, "\n", -1);
  guint n_looks = 0;

  for (GStrv line = lines; *line != NULL && n_looks < 8; line++) {
    if (**line == '#')
      continue;
    n_looks++;
    if (begins_sample (g_strchomp (*line), line[1] != NULL ? g_strchomp (line[1]) : NULL))
      return TEXT_RICHNESS;
  }
  if (!g_str_has_prefix (start, "# ========\n# captured on"))
    return 0;
  return n_looks <= 1 ? TEXT_RICHNESS : DOUBTFUL_RICHNESS;
}

/* perf renames an earlier file to "perf.data.old". */
static guint
recognise_data (const char *path, const guint8 *head, gsize size)
{
  if (size < 8 || (memcmp (head, "PERFILE2", 8) != 0 && memcmp (head, "2ELIFREP", 8) != 0))
    return 0;
  return hv_perf_check_installed (NULL) ? DATA_RICHNESS - g_str_has_suffix (path, ".old") : DOUBTFUL_RICHNESS;
}

static gboolean
is_rank_file (const char *path)
{
  return fnmatch ("*/" HV_RECORDING_PREFIX "*" HV_RECORDING_SUFFIX, path, 0) == 0 ||
         fnmatch (HV_RECORDING_PREFIX "*" HV_RECORDING_SUFFIX, path, 0) == 0;
}

static guint
recognise_recording (const char *path, const guint8 *head, gsize size)
{
  g_autofree char *start = is_rank_file (path) ? hv_text_dup_head (head, size) : NULL;

  return start != NULL && g_str_has_prefix (start, HV_RECORDING_RANK) ? HV_RICHNESS_TRACE : 0;
}

static void
list_rank_files (const char *folder, GPtrArray *paths)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (is_rank_file (strrchr (entries->pdata[i], '/')))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
}

static gboolean
read_text (HvPerfProfile *profile, const char *path, GError **error)
{
  g_autoptr (HvText) text = hv_text_open (path, hv_writer_get_job (profile->writer), error);

  hv_perf_profile_begin_input (profile);
  return text != NULL && hv_perf_profile_read_script (profile, text, error);
}

static void
note_missing_ranks (const HvPerfProfile *profile)
{
  g_autoptr (GHashTable) present = g_hash_table_new (NULL, NULL);
  gint32 n_ranks = 0, first = 0;

  for (guint i = 0; i < profile->inputs->len; i++) {
    const HvPerfInput *input = &g_array_index (profile->inputs, HvPerfInput, i);

    n_ranks = MAX (n_ranks, input->n_ranks);
    g_hash_table_add (present, GINT_TO_POINTER (input->rank));
  }
  while (g_hash_table_contains (present, GINT_TO_POINTER (first)))
    first++;
  if (first < n_ranks)
    hv_writer_note (profile->writer, HV_SEVERITY_WARNING, "missing_rank",
                    (guint64) MAX (n_ranks - (gint32) g_hash_table_size (present), 1),
                    "of %d ranks some left no recording, first rank %d", n_ranks, first);
}

/* A program that was too quick to be sampled has not failed. */
static gboolean
accept_empty (HvPerfProfile *profile, const char *path, GError **error)
{
  if (profile->inputs->len == 0 || hv_perf_profile_get_input (profile)->rank < 0)
    return hv_fail_corrupt (error, path, "holds no samples");
  hv_writer_note (
      profile->writer, HV_SEVERITY_WARNING, "no_samples", 1,
      "the program ended before its first sample; let it run longer, or choose a shorter period or delay");
  return TRUE;
}

static gboolean
import_files (const HvImportRequest *request, const char *format, ReadFunc read, HvWriter *writer,
              GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_auto (HvPerfProfile) profile;

  hv_perf_profile_init (&profile, writer);
  for (const char *const *path = request->paths; *path != NULL; path++)
    if (g_file_test (*path, G_FILE_TEST_IS_DIR))
      list_rank_files (*path, files);
    else
      g_ptr_array_add (files, g_strdup (*path));

  hv_writer_set_property (writer, "format", format);
  hv_writer_note (writer, HV_SEVERITY_WARNING, "unused_structure", request->structure_files != NULL,
                  "-S has no effect on perf runs");
  hv_job_begin (hv_writer_get_job (writer), "Reading samples", hv_text_sum_sizes (files));
  for (guint i = 0; i < files->len; i++)
    if (!read (&profile, files->pdata[i], error))
      return FALSE;
  note_missing_ranks (&profile);
  if (hv_sorter_count (profile.samples) == 0)
    return accept_empty (&profile, request->paths[0], error);
  return hv_perf_profile_resolve (&profile, request, error) && hv_perf_profile_write (&profile, error);
}

static gboolean
import_script (const HvImportRequest *request, HvWriter *writer, GError **error)
{
  return import_files (request, "perf script", read_text, writer, error);
}

static gboolean
import_data (const HvImportRequest *request, HvWriter *writer, GError **error)
{
  return import_files (request, "perf.data", hv_perf_profile_read_data, writer, error);
}

static gboolean
import_recording (const HvImportRequest *request, HvWriter *writer, GError **error)
{
  return import_files (request, "hpcview record", read_text, writer, error);
}

const HvImporter hv_perf_script_importer = {
    .name = "perf script",
    .version = 2,
    .recognise = recognise_script,
    .import_request = import_script,
};

const HvImporter hv_perf_data_importer = {
    .name = "perf.data",
    .version = 2,
    .recognise = recognise_data,
    .list_files = hv_perf_list_sample_files,
    .import_request = import_data,
};

const HvImporter hv_perf_recording_importer = {
    .name = "hpcview record",
    .version = 2,
    .recognise = recognise_recording,
    .list_files = list_rank_files,
    .import_request = import_recording,
    .run_is_folder = TRUE,
};
