/* Regions become functions; calling contexts get their functions and call sites. */
#include "base/error.h"
#include "importers/otf2/trace.h"

#include <string.h>

/* By OTF2_Paradigm. */
static const char *const PARADIGMS[] = {
    "unknown",   "user",     "compiler",  "openmp",    "mpi",           "cuda",   "measurement",
    "pthread",   "hmpp",     "ompss",     "hardware",  "gaspi",         "upc",    "shmem",
    "winthread", "qtthread", "acethread", "tbbthread", "openacc",       "opencl", "mtapi",
    "sampling",  "none",     "hip",       "kokkos",    "openmp target",
};

/* By OTF2_RegionRole; the last two are those of OTF2 3.1. */
static const char *const ROLES[] = {
    "unknown",
    "function",
    "wrapper",
    "loop",
    "code",
    "parallel",
    "sections",
    "section",
    "workshare",
    "single",
    "single sblock",
    "master",
    "critical",
    "critical sblock",
    "atomic",
    "barrier",
    "implicit barrier",
    "flush",
    "ordered",
    "ordered sblock",
    "task",
    "task create",
    "taskwait",
    "one2all",
    "all2one",
    "all2all",
    "other collective",
    "file io",
    "point2point",
    "rma",
    "data transfer",
    "artificial",
    "thread create",
    "thread wait",
    "task untied",
    "allocate",
    "deallocate",
    "reallocate",
    "file io metadata",
    "cancel",
    "kernel",
};

static guint32
known_line (guint32 line)
{
  return line == OTF2_UNDEFINED_UINT32 ? 0 : line;
}

/* EZTrace calls everything user code, and OTF2 has no paradigm for I/O libraries. */
static const char *
name_paradigm (const HvOtf2Region *region, const char *name)
{
  gboolean is_vague = region->paradigm == OTF2_PARADIGM_USER || region->paradigm == OTF2_PARADIGM_UNKNOWN ||
                      region->paradigm == OTF2_PARADIGM_NONE;

  if (is_vague && g_str_has_prefix (name, "MPI_"))
    return "mpi";
  if (is_vague &&
      (region->role == OTF2_REGION_ROLE_FILE_IO || region->role == OTF2_REGION_ROLE_FILE_IO_METADATA))
    return "io";
  return PARADIGMS[region->paradigm < G_N_ELEMENTS (PARADIGMS) ? region->paradigm : 0];
}

static HvFunctionId
add_function (HvOtf2Trace *self, const HvOtf2Region *region)
{
  const HvOtf2Definitions *definitions = &self->definitions;
  const char *name = hv_otf2_find_text (definitions, region->name);
  const char *file = hv_otf2_find_text (definitions, region->file);
  const char *paradigm = name_paradigm (region, name);
  const char *role = ROLES[region->role < G_N_ELEMENTS (ROLES) ? region->role : 0];
  /* In place of a file, wrappers give their library: "MPI", "HIP". */
  gboolean is_library = known_line (region->line) == 0 && strpbrk (file, "./") == NULL;
  HvFunction function = {
      .name = hv_otf2_find_string (definitions, region->name),
      .link_name = hv_otf2_find_string (definitions, region->canonical_name),
      .file = is_library ? 0 : hv_otf2_find_string (definitions, region->file),
      .module = is_library ? hv_otf2_find_string (definitions, region->file) : 0,
      .line = known_line (region->line),
      .end_line = known_line (region->end_line),
      .group = hv_group_guess (name, is_library ? file : NULL, paradigm, role),
  };

  function.paradigm = hv_writer_intern (self->writer, paradigm);
  function.role = hv_writer_intern (self->writer, role);
  if (function.name == 0)
    function.name = function.link_name;
  if (function.name == 0) {
    g_autofree char *stand_in = g_strdup_printf ("<region %" G_GUINT64_FORMAT ">", region->id);

    function.name = hv_writer_intern (self->writer, stand_in);
  }
  return hv_writer_add_function (self->writer, &function);
}

static void
resolve_calling_context (HvOtf2Trace *self, HvOtf2CallingContext *context)
{
  const HvOtf2Definitions *definitions = &self->definitions;
  const HvOtf2Region *region = hv_otf2_table_find (&definitions->regions, context->region);

  context->function = region != NULL ? region->function : self->unknown_function;
  hv_otf2_note_undefined (self->writer, region == NULL, "region");
  context->parent_index = HV_NONE;
  if (context->parent == OTF2_UNDEFINED_CALLING_CONTEXT)
    return;
  context->parent_index = hv_otf2_table_index (&definitions->calling_contexts, context->parent);
  if (context->parent_index == HV_NONE) {
    hv_otf2_note_undefined (self->writer, 1, "calling context");
    return;
  }

  /* Where the caller stands is where the call is. */
  const HvOtf2CallingContext *caller =
      hv_otf2_table_at (&definitions->calling_contexts, context->parent_index);
  const HvOtf2SourceLocation *site = hv_otf2_table_find (&definitions->source_locations, caller->source);
  if (site != NULL) {
    context->call_file = hv_otf2_find_string (definitions, site->file);
    context->call_line = known_line (site->line);
  }
}

gboolean
hv_otf2_define_regions (HvOtf2Trace *self, GError **error)
{
  HvOtf2Definitions *definitions = &self->definitions;
  g_autoptr (GArray) order = hv_otf2_table_order_by_descent (&definitions->calling_contexts,
                                                             offsetof (HvOtf2CallingContext, parent));

  if (order == NULL) {
    g_autofree char *path = hv_otf2_archive_dup_path (&self->archive, "def");

    return hv_fail_corrupt (error, path, "a calling context is its own caller");
  }

  HV_OTF2_FOR_EACH (HvOtf2Region, region, &definitions->regions) {
    region->function = add_function (self, region);
    self->n_functions = MAX (self->n_functions, region->function + 1);
  }
  self->unknown_function = hv_writer_add_function (
      self->writer, &(HvFunction){.name = hv_writer_intern (self->writer, "<undefined region>"),
                                  .group = HV_GROUP_MEASUREMENT});
  self->n_functions = MAX (self->n_functions, self->unknown_function + 1);

  HV_OTF2_FOR_EACH (HvOtf2CallingContext, context, &definitions->calling_contexts)
    resolve_calling_context (self, context);
  HV_OTF2_FOR_EACH (HvOtf2SourceLocation, source, &definitions->source_locations) {
    g_autofree char *text =
        g_strdup_printf ("%s:%u", hv_otf2_find_text (definitions, source->file), source->line);

    source->text = hv_writer_intern (self->writer, text);
  }
  return TRUE;
}
