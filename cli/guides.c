#include "cli/guides.h"

struct _HvGuides {
  const guint32 *depths;
  guint max_levels;
  guint next_row;
  guint8 *has_next_sibling; /* by row */
  guint8 *goes_on;          /* by depth: the same for the current row's ancestors */
};

HvGuides *
hv_guides_new (const guint32 *depths, guint n_rows, guint max_levels)
{
  HvGuides *self = g_new (HvGuides, 1);

  *self = (HvGuides){depths, max_levels, 0, g_new (guint8, n_rows), g_new0 (guint8, n_rows + 1)};
  for (guint row = n_rows; row-- > 0;) {
    self->has_next_sibling[row] = self->goes_on[depths[row]];
    self->goes_on[depths[row]] = TRUE;
    self->goes_on[depths[row] + 1] = FALSE;
  }
  return self;
}

void
hv_guides_free (HvGuides *self)
{
  g_free (self->has_next_sibling);
  g_free (self->goes_on);
  g_free (self);
}

void
hv_guides_append_next (HvGuides *self, GString *out)
{
  guint32 depth = self->depths[self->next_row];

  self->goes_on[depth] = self->has_next_sibling[self->next_row++];
  if (depth == 0)
    return;

  guint32 left_out = (depth - 1) / self->max_levels * self->max_levels;
  if (left_out > 0)
    g_string_append_printf (out, "+%u ", left_out);
  for (guint32 level = left_out + 1; level < depth; level++)
    g_string_append (out, self->goes_on[level] ? "│ " : "  ");
  g_string_append (out, self->goes_on[depth] ? "├ " : "└ ");
}
