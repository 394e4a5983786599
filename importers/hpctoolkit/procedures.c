#include "importers/hpctoolkit/procedures.h"

#include <string.h>

static HvGroup
guess_group (const char *name, const char *module)
{
  if (g_str_has_prefix (name, "<gpu "))
    return g_str_equal (name, "<gpu kernel>") ? HV_GROUP_GPU_KERNEL : HV_GROUP_GPU_API;
  if (g_str_has_prefix (name, "<omp "))
    return HV_GROUP_OPENMP;
  if (strstr (module, ".gpubin") != NULL || g_str_has_suffix (module, ".cubin"))
    return HV_GROUP_GPU_KERNEL;

  /* "MPI_Send [libmpi.so.12]" */
  const char *suffix = strstr (name, " [");
  g_autofree char *bare = g_strndup (name, suffix != NULL ? (gsize) (suffix - name) : strlen (name));
  return hv_group_guess (bare, module, NULL, NULL);
}

HvHpcProcedure
hv_hpc_procedure_define (HvWriter *writer, const char *name, HvStringId file, guint32 line, HvStringId module)
{
  static const char *const pseudo_names[] = {
      "<program root>",
      "<thread root>",
      "<partial call paths>",
      "Partial Call Paths",
      "<no activity>",
      "<no thread>",
      NULL,
  };

  if (g_strv_contains (pseudo_names, name))
    return hv_hpc_procedure_define_pseudo (writer, name);

  HvFunction function = {
      .name = hv_writer_intern (writer, *name != '\0' ? name : HV_UNKNOWN_PROCEDURE),
      .file = file,
      .line = line,
      .module = module,
  };
  function.group = guess_group (name, hv_writer_get_string (writer, module));
  return (HvHpcProcedure){.function = hv_writer_add_function (writer, &function)};
}

HvHpcProcedure
hv_hpc_procedure_define_pseudo (HvWriter *writer, const char *name)
{
  HvFunction function = {.name = hv_writer_intern (writer, name), .group = HV_GROUP_MEASUREMENT};

  return (HvHpcProcedure){
      .function = hv_writer_add_function (writer, &function),
      .pseudo = TRUE,
      .idle = g_str_equal (name, "<no activity>"),
  };
}

char *
hv_hpc_procedure_dup_address_name (const char *module, guint64 address)
{
  g_autofree char *name = g_path_get_basename (module);

  return g_strdup_printf ("%s@0x%" G_GINT64_MODIFIER "x", *module != '\0' ? name : "", address);
}
