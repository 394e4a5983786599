/* What every GtkSourceView of the window needs. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Before a template that has one is made. */
void hv_code_view_register (void);
/* Colours the buffer for the light or dark theme, from now on. */
void hv_code_view_follow_theme (GtkSourceBuffer *buffer);
/* By a file's name; plain text when that tells nothing. */
void hv_code_view_set_language (GtkSourceBuffer *buffer, const char *path);
