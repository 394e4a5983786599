/* Buffered output to stdout or to a file. A file appears whole or not at all. */
#pragma once

#include "db/db.h"

typedef struct _HvOutput HvOutput;

HvOutput *hv_output_new_stdout (GCancellable *cancellable);
/* What has that name is replaced by hv_output_finish(); a device or pipe is written to as it is. */
HvOutput *hv_output_new_file (const char *path, GCancellable *cancellable, GError **error);
/* The same for an export of `db`, with "-" for stdout. Refuses to replace a database or a file of the run. */
HvOutput *hv_output_new_export (const char *path, HvDb *db, GCancellable *cancellable, GError **error);
/* Hands each part to `func`. */
typedef gboolean (*HvOutputFunc) (const char *text, gsize size, gpointer data, GError **error);
HvOutput *hv_output_new_func (HvOutputFunc func, gpointer data, GCancellable *cancellable);
/* A whole export that is at hand as text. */
gboolean hv_output_write_text (const char *path, HvDb *db, const char *text, GCancellable *cancellable,
                               GError **error);
/* Without hv_output_finish(), this leaves no file behind. */
void hv_output_free (HvOutput *self);

/* Whether any output of this process has gone where it cannot be taken back, such as to stdout. */
gboolean hv_output_any_has_left (void);

/* Append to this, and call hv_output_drain() after each row or so. */
GString *hv_output_get_buffer (HvOutput *self);
/* Writes the buffer if it has grown large. FALSE after a failed write or when cancelled. A reader that has
 * closed its pipe gives G_IO_ERROR_BROKEN_PIPE. */
gboolean hv_output_drain (HvOutput *self, GError **error);
/* Writes the rest, syncs a file and gives it its name. */
gboolean hv_output_finish (HvOutput *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvOutput, hv_output_free)
