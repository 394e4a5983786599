#include "importers/hpcrun/points.h"

#include "importers/hpcrun/kernel.h"
#include "importers/hpcrun/modules.h"
#include "importers/hpcrun/placeholders.h"
#include "importers/hpcrun/sharing.h"
#include "importers/hpctoolkit/procedures.h"

#include <string.h>

typedef struct {
  guint64 address;
  const char *path; /* NULL before HV_MODULE_FIRST_FILE */
  guint32 module;
  gboolean calls;
  guint32 number; /* before sorting */
} Instruction;

static int
compare_instructions (const void *a, const void *b)
{
  const Instruction *first = a;
  const Instruction *second = b;

  if (first->module == second->module)
    return (first->address > second->address) - (first->address < second->address);
  if (first->path != NULL && second->path != NULL)
    return strcmp (first->path, second->path);
  return first->module < second->module ? -1 : 1;
}

/* The kernel may be entered from any instruction. */
static void
mark_callers (const HvPoints *self, const HvHpcrunPaths *paths, GArray *instructions)
{
  g_autofree gboolean *is_called = g_new0 (gboolean, paths->modules->len);

  for (guint32 module = HV_MODULE_FIRST_FILE; module < paths->modules->len; module++)
    is_called[module] = !hv_kernel_is_module (paths->modules->pdata[module]);
  for (guint32 i = 1; i < paths->tree.n; i++)
    if (is_called[paths->tree.steps[i].module])
      g_array_index (instructions, Instruction, self->point_of[paths->tree.steps[i].parent]).calls = TRUE;
}

/* Sets `point_of`. */
static GArray *
sort_instructions (HvPoints *self, const HvHpcrunPaths *paths)
{
  GArray *sorted = g_array_new (FALSE, FALSE, sizeof (Instruction));
  g_auto (HvStepSet) distinct;

  hv_step_set_init (&distinct);
  self->point_of = g_new (guint32, paths->tree.n);
  for (guint32 i = 0; i < paths->tree.n; i++) {
    HvStep step = {.address = paths->tree.steps[i].address, .module = paths->tree.steps[i].module};

    self->point_of[i] = hv_step_set_add (&distinct, step);
    if (self->point_of[i] == sorted->len)
      g_array_append_vals (
          sorted,
          &(Instruction){step.address, paths->modules->pdata[step.module], step.module, FALSE, sorted->len},
          1);
  }
  mark_callers (self, paths, sorted);
  g_array_sort (sorted, compare_instructions);

  g_autofree guint32 *rank = g_new0 (guint32, sorted->len);
  for (guint32 i = 0; i < sorted->len; i++)
    rank[g_array_index (sorted, Instruction, i).number] = i;
  for (guint32 i = 0; i < paths->tree.n; i++)
    self->point_of[i] = rank[self->point_of[i]];
  return sorted;
}

static HvResolvedPoint
make_frame (HvPoints *self, HvHpcProcedure procedure)
{
  HvContextSpec spec = {.kind = procedure.pseudo ? HV_CONTEXT_OTHER : HV_CONTEXT_FUNCTION,
                        .function = procedure.function};

  g_array_append_val (self->specs, spec);
  return (HvResolvedPoint){.first_spec = self->specs->len - 1, .n_specs = 1, .idle = procedure.idle};
}

static HvHpcProcedure
define_without_module (HvWriter *writer, const Instruction *instruction)
{
  guint64 address = instruction->address;

  if (instruction->module == HV_MODULE_UNKNOWN) {
    g_autofree char *name = g_strdup_printf (HV_UNKNOWN_PROCEDURE " 0x%" G_GINT64_MODIFIER "x", address);

    return hv_hpc_procedure_define (writer, name, 0, 0, 0);
  }
  if (address == HV_PLACEHOLDER_ROOT)
    return hv_hpc_procedure_define_pseudo (writer, HV_UNATTRIBUTED);

  g_autofree char *name = hv_placeholder_dup_name (address);
  return hv_placeholder_is_entry (address) ? hv_hpc_procedure_define_pseudo (writer, name)
                                           : hv_hpc_procedure_define (writer, name, 0, 0, 0);
}

static void
add_site (HvPoints *self, HvWriter *writer, HvResolvedPoint *point, const HvSite *site, HvStringId module)
{
  HvStringId file = hv_writer_intern (writer, site->file);
  HvContextSpec spec = {.kind = HV_CONTEXT_LOOP, .file = file, .line = site->line};

  if (site->kind == HV_SITE_LINE) {
    point->has_line = TRUE;
    point->file = file;
    point->line = site->line;
    return;
  }
  if (site->kind != HV_SITE_LOOP)
    spec = (HvContextSpec){
        .kind = site->kind == HV_SITE_INLINED ? HV_CONTEXT_INLINED : HV_CONTEXT_FUNCTION,
        .function =
            hv_hpc_procedure_define (writer, site->name != NULL ? site->name : "", file, site->line, module)
                .function,
        .file = hv_writer_intern (writer, site->call_file),
        .line = site->call_line,
    };
  g_array_append_val (self->specs, spec);
  point->n_specs++;
}

static HvResolvedPoint
define_code (HvPoints *self, HvWriter *writer, const HvAttribution *module, guint32 index)
{
  HvSiteRange range = module->ranges[index];

  if (range.n == 0) {
    HvStringId path = hv_writer_intern (writer, module->module);
    g_autofree char *name = hv_hpc_procedure_dup_address_name (module->module, module->addresses[index]);

    return make_frame (self, hv_hpc_procedure_define (writer, name, 0, 0, path));
  }

  const HvSite *sites = &g_array_index (module->sites, HvSite, range.first);
  const char *placeholder = sites->name != NULL ? hv_placeholder_name_function (sites->name) : NULL;
  if (placeholder != NULL)
    return make_frame (self, hv_hpc_procedure_define (writer, placeholder, 0, 0, 0));

  /* Each host's kernel is a module of its own, but their functions are the same. */
  HvStringId path =
      hv_writer_intern (writer, hv_kernel_is_module (module->module) ? HV_KERNEL_MODULE : module->module);
  HvResolvedPoint point = {.first_spec = self->specs->len};

  for (guint32 i = 0; i < range.n; i++)
    add_site (self, writer, &point, &sites[i], path);
  return point;
}

/* `addresses` gets those of all instructions, which the modules borrow. */
static GArray *
split_into_modules (const GArray *sorted, guint64 *addresses)
{
  const Instruction *instructions = (const Instruction *) (gpointer) sorted->data;
  GArray *modules = g_array_new (FALSE, FALSE, sizeof (HvAttribution));

  g_array_set_clear_func (modules, (GDestroyNotify) hv_attribution_clear);
  for (guint32 first = 0, end = 0; first < sorted->len; first = end) {
    HvAttribution module;

    for (; end < sorted->len && instructions[end].module == instructions[first].module; end++)
      addresses[end] = instructions[end].address;
    if (instructions[first].path == NULL)
      continue;
    hv_attribution_init (&module, instructions[first].path, addresses + first, end - first);
    for (guint32 i = 0; i < module.n; i++)
      module.calls[i] = (guint8) instructions[first + i].calls;
    g_array_append_val (modules, module);
  }
  return modules;
}

gboolean
hv_points_init (HvPoints *self, const HvHpcrunPaths *paths, const HvImportRequest *request, double measured,
                HvWriter *writer, GError **error)
{
  g_autoptr (GArray) sorted = sort_instructions (self, paths);
  g_autofree guint64 *addresses = g_new (guint64, sorted->len);
  g_autoptr (GArray) modules = split_into_modules (sorted, addresses);
  HvTeam *team = hv_writer_get_team (writer);
  guint32 n = 0;

  self->points = g_new (HvResolvedPoint, sorted->len);
  self->specs = g_array_new (FALSE, FALSE, sizeof (HvContextSpec));
  /* Other machines may have other libraries, or none. */
  if (hv_team_leads (team) && !hv_attribute_modules (request, (HvAttribution *) (gpointer) modules->data,
                                                     modules->len, measured, writer, error))
    return FALSE;
  if (!hv_attributions_broadcast (team, modules, error))
    return FALSE;

  for (; n < sorted->len && g_array_index (sorted, Instruction, n).path == NULL; n++)
    self->points[n] =
        make_frame (self, define_without_module (writer, &g_array_index (sorted, Instruction, n)));
  for (guint m = 0; m < modules->len && hv_writer_check (writer, NULL); m++) {
    const HvAttribution *module = &g_array_index (modules, HvAttribution, m);

    for (guint32 i = 0; i < module->n; i++)
      self->points[n++] = define_code (self, writer, module, i);
  }
  return hv_writer_check (writer, error);
}

void
hv_points_clear (HvPoints *self)
{
  g_free (self->points);
  g_free (self->point_of);
  g_clear_pointer (&self->specs, g_array_unref);
}
