/* Makes one function of each match. It has the shortest of the names, which is the one with the least of a
 * tool's decoration, and the place that the latest run knows, whose source is the one at hand. */
#include "analysis/compare/compare-private.h"

#include <string.h>

typedef struct {
  const char *name;
  const char *other_name; /* any that differs */
  HvFunction function;
} Draft;

static gboolean
is_plainer (const char *name, const char *other)
{
  return strlen (name) != strlen (other) ? strlen (name) < strlen (other) : strcmp (name, other) < 0;
}

static void
take_text (HvComparer *self, const HvSide *side, HvStringId text, HvStringId *field)
{
  if (text != 0)
    *field = hv_writer_intern (self->writer, hv_db_get_string (side->db, text));
}

static void
take_name (Draft *draft, const char *name)
{
  if (draft->name == NULL || is_plainer (name, draft->name)) {
    draft->other_name = draft->name;
    draft->name = name;
  } else if (!g_str_equal (name, draft->name)) {
    draft->other_name = name;
  }
}

static void
take_function (HvComparer *self, const HvSide *side, HvFunctionId id, Draft *draft)
{
  const HvFunction *given = &side->functions[id];
  HvFunction *function = &draft->function;

  take_name (draft, hv_side_get_function_name (side, id));
  self->matches[side->matches[id]].is_coarse |=
      function->line != 0 && given->line != 0 && function->line != given->line;
  if (given->line != 0 || (function->line == 0 && given->file != 0)) {
    function->file = side->files[given->file];
    function->line = given->line;
    function->end_line = given->end_line;
  }
  if (given->module != 0)
    function->module = side->files[given->module];
  /* Every tool takes for the application's what it does not know better. */
  if (given->group != HV_GROUP_APPLICATION)
    function->group = given->group;
  take_text (self, side, given->link_name, &function->link_name);
  take_text (self, side, given->paradigm, &function->paradigm);
  take_text (self, side, given->role, &function->role);
}

void
hv_comparer_write_functions (HvComparer *self)
{
  g_autofree Draft *drafts = g_new0 (Draft, self->n_matches);

  for (const HvSide *side = self->sides; side < self->sides + self->n_sides; side++)
    for (HvFunctionId f = 1; f < side->n_functions; f++)
      if (self->matches[side->matches[f]].runs != 0)
        take_function (self, side, f, &drafts[side->matches[f]]);

  for (guint32 match = 1; match < self->n_matches; match++) {
    Draft *draft = &drafts[match];

    if (draft->name == NULL)
      continue;
    draft->function.name = hv_writer_intern (self->writer, draft->name);
    self->matches[match].function = hv_writer_add_function (self->writer, &draft->function);
    if (draft->other_name != NULL)
      hv_writer_note (self->writer, HV_SEVERITY_INFO, "names_matched", 1,
                      "Functions whose names differ were matched, such as '%s' and '%s'", draft->name,
                      draft->other_name);
  }
}
