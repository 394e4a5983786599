#include "views/common/cell-text.h"

#include <string.h>

void
hv_append_cell_text (GString *out, const char *text, guint indent)
{
  gsize start = out->len;

  g_string_append_printf (out, "%*s", (int) indent, "");
  for (; *text != '\0'; text = g_utf8_next_char (text)) {
    gunichar c = g_utf8_get_char (text);

    g_string_append_unichar (out, g_unichar_iscntrl (c) ? ' ' : c);
  }

  /* A spreadsheet would run such text as a formula, or take its quote for the start of a quoted field. */
  char first = out->str[start + strspn (out->str + start, " ")];
  if (first != '\0' && strchr ("=+-@\"", first) != NULL)
    g_string_insert_c (out, (gssize) start, '\'');
}
