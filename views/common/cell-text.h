/* Text from a run as a cell of tab-separated lines, which the clipboard takes to a spreadsheet. */
#pragma once

#include <glib.h>

/* After `indent` blanks. It stays one cell, and is not taken for a formula. */
void hv_append_cell_text (GString *out, const char *text, guint indent);
