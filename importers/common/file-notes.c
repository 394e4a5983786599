#include "importers/common/file-notes.h"

#define MAX_NAMED 20

void
hv_note_files (HvWriter *writer, HvSeverity severity, const char *name, const char *summary,
               const GPtrArray *faults)
{
  g_autoptr (GString) message = g_string_new (summary);

  for (guint i = 0; i < MIN (faults->len, MAX_NAMED); i++)
    g_string_append_printf (message, "%s %s", i == 0 ? ":" : ";", (const char *) faults->pdata[i]);
  if (faults->len > MAX_NAMED)
    g_string_append_printf (message, "; and %u more", faults->len - MAX_NAMED);
  hv_writer_note (writer, severity, name, faults->len, "%s", message->str);
}
