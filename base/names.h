/* Function names as displays show them. The whole name belongs in tooltips and exports. */
#pragma once

#include <glib.h>

/* The name in UTF-8. A byte that is not is taken as Latin-1, so that names which differ in it stay apart. */
char *hv_name_mend (const char *name);

/* A long C++ name loses its return type, qualifiers, ABI tags and anonymous namespaces, and its template
 * arguments and parameters become "<…>" and "(…)". A Fortran module procedure becomes "module::name". Short
 * names, and those that are no declaration, stay as they are. */
char *hv_name_shorten (const char *name);
/* The same, however short the name is. */
char *hv_name_abridge (const char *name);

/* Where the " [libm.so.6]" starts that HPCToolkit puts at the end of a name, or NULL. */
const char *hv_name_find_module (const char *name);

/* Whether the name says too little without its file and line: that of a lambda or an operator(). */
gboolean hv_name_needs_place (const char *name);
