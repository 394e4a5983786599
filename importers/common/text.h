/* Streams a text file line by line, in memory that depends only on the longest line. The file may be
 * compressed by gzip, start with a UTF-8 byte order mark, and end its lines with LF or CRLF.
 *
 *     while ((line = hv_text_next (text)) != NULL)
 *       if (!is_good (line))
 *         return hv_text_fail (text, error, "a number is missing");
 *     return hv_text_finish (text, error);
 */
#pragma once

#include "base/job.h"

typedef struct _HvText HvText;

/* `job`, which may be NULL, can cancel it and advances by the file's size in all; the caller begins the
 * phase. */
HvText *hv_text_open (const char *path, HvJob *job, GError **error);
/* The same for what a program writes to `fd`, which is copied. Errors name `path`, and the job stands still.
 */
HvText *hv_text_open_pipe (int fd, const char *path, HvJob *job, GError **error);
void hv_text_close (HvText *self);
/* A NUL byte is taken for damage, unless this was called: it then reads as a blank. */
void hv_text_allow_nul (HvText *self);

/* The next line without the blanks and the line break at its end. The caller may change it, and it lives
 * until the next call. NULL at the end, and after a failure. */
char *hv_text_next (HvText *self);
/* In its place, for a format that has no lines: the next bytes as they are, at least one. */
const char *hv_text_next_block (HvText *self, gsize *size);
/* FALSE when hv_text_next() stopped for a failure: a read error, damage, or cancellation. */
gboolean hv_text_finish (HvText *self, GError **error);

const char *hv_text_get_path (const HvText *self);
/* Of the last line that was returned, from 1. */
guint64 hv_text_get_line_number (const HvText *self);
/* Whether that line ends the file without a line break, as when the writer was stopped. */
gboolean hv_text_is_cut (const HvText *self);
/* HV_ERROR_CORRUPT with "PATH: line N: cause". Returns FALSE. */
gboolean hv_text_fail (const HvText *self, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The total of a phase that reads these files. */
guint64 hv_text_sum_sizes (const GPtrArray *paths);

/* For recognising a format: a file's first bytes as a string, unpacked, without byte order mark and carriage
 * returns. Its last line may be cut, and a NUL ends it. */
char *hv_text_dup_head (const guint8 *head, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvText, hv_text_close)
