#include "db/name-search.h"

#include "base/names.h"

#include <string.h>

char *
hv_fold_case (const char *text)
{
  char *folded = g_strdup (text);
  guchar seen = 0;

  for (char *c = folded; *c != '\0'; c++) {
    seen |= *c;
    *c += *c >= 'A' && *c <= 'Z' ? 'a' - 'A' : 0;
  }
  if (seen < 0x80 || !g_utf8_validate (text, -1, NULL))
    return folded;
  g_free (folded);
  return g_utf8_casefold (text, -1);
}

HvNameSearch
hv_name_search_make (const char *text)
{
  HvNameSearch self = {hv_fold_case (text)};

  /* Only with these can a short name hold what the whole one does not. */
  if (strpbrk (text, ":(<") != NULL || strstr (text, "…") != NULL)
    self.word = g_strndup (self.text, strspn (self.text, "abcdefghijklmnopqrstuvwxyz"));
  return self;
}

void
hv_name_search_clear (HvNameSearch *self)
{
  g_free (self->text);
  g_free (self->word);
}

gboolean
hv_name_search_finds (const HvNameSearch *self, const char *name)
{
  g_autofree char *folded = hv_fold_case (name);

  return strstr (folded, self->text) != NULL;
}

gboolean
hv_name_search_finds_function (const HvNameSearch *self, const char *name)
{
  g_autofree char *folded = hv_fold_case (name);

  if (strstr (folded, self->text) != NULL)
    return TRUE;
  if (self->word == NULL || strstr (folded, self->word) == NULL)
    return FALSE;

  g_autofree char *shown = hv_name_shorten (name);
  return hv_name_search_finds (self, shown);
}
