/* Callgrind and cachegrind, and the other tools that write their format. */
#include "importers/importer.h"

#include "base/error.h"
#include "importers/callgrind/files.h"
#include "importers/callgrind/profile.h"
#include "importers/common/text.h"

static void
profile_clear (HvCallgrindProfile *self)
{
  g_ptr_array_unref (self->events);
  g_array_unref (self->counted);
  g_array_unref (self->names);
  g_ptr_array_unref (self->parts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvCallgrindProfile, profile_clear)

static gboolean
read_run (HvCallgrindProfile *profile, const char *path, guint32 run, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (paths, g_strdup (path));
  hv_callgrind_list_files (path, paths);
  hv_job_begin (hv_writer_get_job (profile->writer), "Reading costs", hv_text_sum_sizes (paths));
  for (guint i = 0; i < paths->len; i++)
    if (!hv_callgrind_read (profile, paths->pdata[i], run, error))
      return FALSE;
  return TRUE;
}

static gboolean
import (const HvImportRequest *request, HvWriter *writer, GError **error)
{
  g_auto (HvCallgrindProfile) profile = {
      .writer = writer,
      .events = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_callgrind_event_free),
      .counted = g_array_new (FALSE, FALSE, sizeof (guint32)),
      .names = g_array_new (FALSE, FALSE, sizeof (HvCallgrindName)),
      .parts = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_callgrind_part_free),
  };

  hv_writer_set_property (writer, "format", "Callgrind");
  for (guint32 run = 0; request->paths[run] != NULL; run++)
    if (!read_run (&profile, request->paths[run], run, error))
      return FALSE;
  if (profile.counted->len == 0)
    return hv_fail_corrupt (error, request->paths[0], "the line \"events:\" is missing");
  hv_writer_note (writer, HV_SEVERITY_WARNING, "no_costs", profile.parts->len == 0,
                  "The file has no costs: nothing was collected");
  return hv_callgrind_write (&profile, error);
}

const HvImporter hv_callgrind_importer = {
    .name = "Callgrind",
    .version = 2,
    .recognise = hv_callgrind_recognise,
    .find_main_file = hv_callgrind_find_main_file,
    .list_files = hv_callgrind_list_files,
    .import_request = import,
};
