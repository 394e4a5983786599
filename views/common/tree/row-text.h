/* The words and numbers of a row: on the screen, in its tooltip, for screen readers and on the clipboard. */
#pragma once

#include "base/units.h"
#include "db/outline/outline.h"

/* The shortened name. */
char *hv_row_text_dup_name (const HvRow *row);
/* What follows it in grey: parameters, where a lambda is, that it is inlined, the call site. May be "". */
char *hv_row_text_dup_detail (const HvRow *row, HvDb *db);
/* Pango markup with the whole name and all places. `call_site` is what the view calls one: "Called at". */
char *hv_row_text_dup_tooltip (const HvRow *row, HvDb *db, const char *call_site);

/* Tab-separated lines at full precision, which paste into a spreadsheet. */
void hv_row_text_append_heading (GString *text, HvDb *db, const HvColumn *columns, guint n_columns);
void hv_row_text_append_page (GString *text, const HvPage *page, gboolean indent);
