#include "importers/binary/die.h"

typedef struct {
  Dwarf_Die die;
  guint32 from_parent;
} Level;

gboolean
hv_die_walk (Dwarf_Die *root, HvDieVisitor visit, gpointer data)
{
  g_autoptr (GArray) ancestors = g_array_new (FALSE, FALSE, sizeof (Level));
  Level level = {0};
  const char *last = root->addr;
  int status = dwarf_child (root, &level.die);

  while (status == 0) {
    Level child;

    /* A damaged link to a sibling could lead through the same entries again and again. */
    if ((const char *) level.die.addr <= last || dwarf_tag (&level.die) == DW_TAG_invalid)
      return FALSE;
    last = level.die.addr;
    child.from_parent = visit (&level.die, level.from_parent, data);
    status = child.from_parent != HV_DIE_SKIP_CHILDREN ? dwarf_child (&level.die, &child.die) : 1;
    if (status == 0) {
      g_array_append_val (ancestors, level);
      level = child;
    } else if (status > 0) {
      while ((status = dwarf_siblingof (&level.die, &level.die)) > 0 && ancestors->len > 0) {
        level = g_array_index (ancestors, Level, ancestors->len - 1);
        g_array_set_size (ancestors, ancestors->len - 1);
      }
    }
  }
  return status > 0;
}

guint32
hv_die_get_number (Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;
  Dwarf_Word value;

  return dwarf_formudata (dwarf_attr_integrate (die, attribute, &found), &value) == 0 ? (guint32) value : 0;
}

const char *
hv_die_get_string (Dwarf_Die *die, guint attribute)
{
  Dwarf_Attribute found;
  const char *text = dwarf_formstring (dwarf_attr_integrate (die, attribute, &found));

  return text != NULL && *text != '\0' ? text : NULL;
}

const char *
hv_die_get_link_name (Dwarf_Die *die)
{
  const char *name = hv_die_get_string (die, DW_AT_linkage_name);

  return name != NULL ? name : hv_die_get_string (die, DW_AT_MIPS_linkage_name);
}
