/* For imports that go through scratch space. */
#pragma once

#include "db/writer.h"

/* Like hv_writer_new(), for a database that is never committed. Its file lies beside `path`, without a name.
 */
HvWriter *hv_writer_new_scratch (const char *path, HvJob *job, GError **error);

/* Keeps bytes for as long as the writer lives: the first megabytes in memory, the rest in a file beside the
 * database. Returns the offset to read them from. Any thread. */
guint64 hv_writer_park (HvWriter *self, const void *data, gsize size);
gboolean hv_writer_read_parked (HvWriter *self, guint64 offset, void *out, gsize size, GError **error);

/* Puts `name` for the path `folder` in the notes and properties so far, as when that folder will not last. */
void hv_writer_rename_folder (HvWriter *self, const char *folder, const char *name);
