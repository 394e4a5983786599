/* A regular file, open for reading at any offset from any thread. It is not mapped: memory stays small, and a
 * file that shrinks meanwhile gives an error rather than a signal. Errors name the file. */
#pragma once

#include <glib.h>

typedef struct _HvFile HvFile;

/* Refuses folders, devices and pipes, on which a read could wait for ever. */
HvFile *hv_file_open (const char *path, GError **error);
void hv_file_close (HvFile *self);

const char *hv_file_get_path (const HvFile *self);
guint64 hv_file_get_size (const HvFile *self);

/* Exactly `size` bytes, or an error that says the file is truncated. */
gboolean hv_file_read (const HvFile *self, guint64 offset, void *out, gsize size, GError **error);
/* The same into new memory, allocated only after the range is known to lie in the file. */
GBytes *hv_file_read_bytes (const HvFile *self, guint64 offset, guint64 size, GError **error);
/* It will be read from start to end, so the system may read further ahead. */
void hv_file_expect_sequence (const HvFile *self);
/* The system need not keep these bytes in its cache. */
void hv_file_release (const HvFile *self, guint64 offset, guint64 size);

/* For recognising a format: up to `size` bytes from the start of `path`; 0 when it cannot be read. */
gsize hv_file_peek (const char *path, void *out, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvFile, hv_file_close)
