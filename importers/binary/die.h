/* Small questions about DWARF's entries (DIEs), and a walk over them. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>

#define HV_DIE_SKIP_CHILDREN G_MAXUINT32

/* Gets what it returned for the entry's parent, and returns what the entry's children are to get. */
typedef guint32 (*HvDieVisitor) (Dwarf_Die *die, guint32 from_parent, gpointer data);

/* Visits the entries below `root` in preorder; its children get 0. FALSE if they are damaged. */
gboolean hv_die_walk (Dwarf_Die *root, HvDieVisitor visit, gpointer data);

/* These look in the entry's declaration and abstract origin too. 0 or NULL when it is absent or empty. */
guint32 hv_die_get_number (Dwarf_Die *die, guint attribute);
const char *hv_die_get_string (Dwarf_Die *die, guint attribute);
const char *hv_die_get_link_name (Dwarf_Die *die);
