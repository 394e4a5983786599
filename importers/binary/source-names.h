/* The names of functions and source files, as DWARF gives them. They are valid UTF-8, equal names are one
 * pointer, and they last as long as this object. */
#pragma once

#include "importers/binary/die.h"

typedef struct _HvSourceNames HvSourceNames;

HvSourceNames *hv_source_names_new (void);
void hv_source_names_free (HvSourceNames *self);

/* These two give NULL for NULL. */
const char *hv_source_names_keep (HvSourceNames *self, const char *text);
const char *hv_source_names_demangle (HvSourceNames *self, const char *link_name);

/* A function's name, with the namespaces, classes or Fortran module around it. NULL if it has none. */
const char *hv_source_names_get_function (HvSourceNames *self, Dwarf_Die *die);

/* The path of a unit's file by its index, or of the file that an attribute names. NULL if there is none. */
const char *hv_source_names_get_file (HvSourceNames *self, Dwarf_CU *unit, guint64 index);
const char *hv_source_names_get_file_of (HvSourceNames *self, Dwarf_Die *die, guint attribute);
