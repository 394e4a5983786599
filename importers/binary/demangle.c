#include "importers/binary/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

static void
drop_copy_suffixes (char *name)
{
  static const char *const suffixes[] = {".cold",       ".part", ".isra",   ".constprop",  ".lto_priv",
                                         ".localalias", ".llvm", ".__uniq", ".specialized"};

  for (char *dot = strchr (name, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    for (guint i = 0; dot > name && i < G_N_ELEMENTS (suffixes); i++) {
      gsize length = strlen (suffixes[i]);

      if (strncmp (dot, suffixes[i], length) == 0 && (dot[length] == '\0' || dot[length] == '.')) {
        *dot = '\0';
        return;
      }
    }
}

/* "__MODULE_MOD_NAME". Fortran names are in lower case, so the separator is in neither. */
static char *
demangle_gfortran (const char *name)
{
  const char *separator = strstr (name, "_MOD_");

  if (!g_str_has_prefix (name, "__") || !g_ascii_islower (name[2]) || separator == NULL)
    return NULL;
  return g_strdup_printf ("%.*s::%s", (int) (separator - name - 2), name + 2, separator + strlen ("_MOD_"));
}

char *
hv_demangle (const char *link_name)
{
  g_autofree char *name = g_strdup (link_name);

  drop_copy_suffixes (name);

  char *demangled = cplus_demangle (name, DMGL_PARAMS | DMGL_ANSI | DMGL_AUTO);

  if (demangled == NULL)
    demangled = demangle_gfortran (name);
  return demangled != NULL ? demangled : g_steal_pointer (&name);
}
