/* Score-P's filter files. */
#pragma once

#include <glib.h>

typedef struct _HvScoreFilter HvScoreFilter;

/* A syntax error starts with "ORIGIN:LINE:". */
HvScoreFilter *hv_score_filter_parse (const char *text, const char *origin, GError **error);
void hv_score_filter_free (HvScoreFilter *self);

/* A region is left out if either of these says so. */
gboolean hv_score_filter_excludes_file (const HvScoreFilter *self, const char *file);
gboolean hv_score_filter_excludes_name (const HvScoreFilter *self, const char *name, const char *mangled);

/* The text of a file, which is not yet parsed. */
char *hv_score_filter_read (const char *path, GError **error);

/* These add a block of region rules to the text of a filter, which may be empty. */
void hv_score_filter_begin_block (GString *text);
void hv_score_filter_end_block (GString *text);
/* Appends the pattern that matches just `name`. */
void hv_score_filter_append_pattern (GString *out, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvScoreFilter, hv_score_filter_free)
