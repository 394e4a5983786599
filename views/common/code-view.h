/* What every GtkSourceView of the window needs. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Before a template that has one is made. */
void hv_code_view_register (void);
/* For a view in a scrolled window. From now on its colours follow the light or dark theme. */
void hv_code_view_set_up (GtkSourceView *view);
/* By a file's name; plain text when that tells nothing. */
void hv_code_view_set_language (GtkSourceBuffer *buffer, const char *path);
