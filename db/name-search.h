/* Finding a text in names, whatever the case. Private to db/. */
#pragma once

#include <glib.h>

typedef struct {
  char *text; /* folded */
  char *word; /* the letters that the text starts with; NULL when short names need not be tried */
} HvNameSearch;

HvNameSearch hv_name_search_make (const char *text);
void hv_name_search_clear (HvNameSearch *self);

gboolean hv_name_search_finds (const HvNameSearch *self, const char *name);
/* In the whole name, or in the short one that displays show. */
gboolean hv_name_search_finds_function (const HvNameSearch *self, const char *name);

char *hv_fold_case (const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvNameSearch, hv_name_search_clear)
