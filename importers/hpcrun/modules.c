#include "importers/hpcrun/modules.h"

#include "base/error.h"
#include "base/guard.h"
#include "importers/common/file-notes.h"
#include "importers/folder.h"
#include "importers/hpcrun/kernel.h"
#include "importers/hpcrun/layout.h"
#include "importers/hpcrun/library-check.h"
#include "importers/hpcrun/structure-choice.h"
#include "importers/hpcrun/structure.h"

/* The debug data of one binary can take gigabytes. */
#define MAX_THREADS 4

typedef enum {
  FAULT_STRUCTURE,
  FAULT_MISSING,
  FAULT_CHANGED,
  FAULT_OTHER,
  FAULT_UNREADABLE,
  FAULT_DEBUG_INFO,
  N_FAULTS
} Fault;

static const struct {
  const char *name, *summary;
} notes[N_FAULTS] = {
    {"damaged_structure", "structure files were skipped"},
    {"missing_binary",
     "frames stay module and offset where there is neither a structure file (-S) nor the binary (-R)"},
    {"changed_binary", "frames stay module and offset where the binary is newer than the measurement"},
    {"other_library",
     "frames stay module and offset where this machine's library is not the one that was measured"},
    {"unreadable_binary", "frames stay module and offset where the binary cannot be read"},
    {"incomplete_debug_info", "lines and inlined calls may be missing"},
};

typedef struct {
  char *faults[N_FAULTS];
  GPtrArray *consulted;
} Outcome;

typedef struct {
  const HvImportRequest *request;
  HvAttribution *modules;
  HvStructureChoice *structures;
  Outcome *outcomes;
  double measured;
  HvJob *job;
} Work;

/* Takes `path`, and gives it back if it is a file. */
static const char *
consult (Outcome *outcome, char *path)
{
  if (path == NULL)
    return NULL;
  g_ptr_array_add (outcome->consulted, path);
  return g_file_test (path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
}

/* hpcrun saves the binaries that exist only in memory, and their paths lead to where the folder was then. */
static const char *
find_copy (const Work *self, const char *module, Outcome *outcome)
{
  g_autofree char *name = g_path_get_basename (module);
  const char *path = NULL;

  for (const char *const *folder = self->request->paths; path == NULL && *folder != NULL; folder++) {
    if (hv_kernel_is_module (module))
      path = consult (outcome, hv_kernel_dup_path (*folder, module));
    for (guint i = 0; path == NULL && i < HV_N_BINARY_PARTS; i++)
      path = consult (outcome, g_build_filename (*folder, hv_measurement_parts[i], name, NULL));
  }
  return path;
}

static const char *
find_binary (const Work *self, const char *module, Outcome *outcome)
{
  const char *path = NULL;

  for (const char *const *rule = self->request->replacements; path == NULL && rule != NULL && *rule != NULL;
       rule++)
    path = consult (outcome, hv_path_replace (module, *rule));
  if (path == NULL && g_path_is_absolute (module))
    path = consult (outcome, g_strdup (module));
  return path;
}

static gboolean
resolve (const Work *self, const char *path, HvAttribution *module, Outcome *outcome, GError **error)
{
  g_autoptr (HvResolver) resolver = hv_resolver_new (path, error);

  for (guint32 i = 0; resolver != NULL && i < module->n && hv_job_check (self->job, NULL); i++) {
    guint n_sites = 0;
    const HvSite *sites = hv_resolver_find (resolver, module->addresses[i], &n_sites);

    hv_guard_renew ();
    module->ranges[i] = hv_attribution_keep (module, sites, n_sites);
  }
  if (resolver != NULL)
    outcome->faults[FAULT_DEBUG_INFO] = g_strdup (hv_resolver_get_warning (resolver));
  return resolver != NULL;
}

static void
attribute_by_binary (const Work *self, HvAttribution *module, Outcome *outcome)
{
  const char *copy = find_copy (self, module->module, outcome);
  const char *path = copy != NULL ? copy : find_binary (self, module->module, outcome);
  g_autoptr (GError) fault = NULL;
  HV_GUARD_LIBRARY ("libdw", path != NULL ? path : module->module);

  /* The entries of cpubins are links to the binaries, which may have changed like any other. */
  if (path == NULL)
    outcome->faults[FAULT_MISSING] = g_strdup (module->module);
  else if ((copy == NULL || g_file_test (copy, G_FILE_TEST_IS_SYMLINK)) &&
           hv_path_get_time (path) > self->measured)
    outcome->faults[FAULT_CHANGED] = g_strdup (path);
  else if (hv_is_other_system_library (path, module))
    outcome->faults[FAULT_OTHER] = g_strdup (path);
  else if (hv_kernel_is_module (module->module) ? !hv_kernel_attribute (path, module, &fault)
                                                : !resolve (self, path, module, outcome, &fault))
    outcome->faults[FAULT_UNREADABLE] = g_strdup (fault->message);
}

static gboolean
attribute_module (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const Work *self = data;
  const HvStructureChoice *structure = &self->structures[index];
  HvAttribution *module = &self->modules[index];
  Outcome *outcome = &self->outcomes[index];
  g_autoptr (GError) fault = NULL;

  outcome->consulted = g_ptr_array_new_with_free_func (g_free);
  if (structure->path != NULL &&
      !hv_structure_attribute (structure->path, structure->module, module, self->job, &fault)) {
    if (structure->given || fault->domain != HV_ERROR) {
      g_propagate_error (error, g_steal_pointer (&fault));
      return FALSE;
    }
    outcome->faults[FAULT_STRUCTURE] = g_strdup (fault->message);
    hv_attribution_forget (module);
  }
  if (structure->path == NULL || fault != NULL)
    attribute_by_binary (self, module, outcome);
  hv_job_advance (self->job, 1);
  return hv_job_check (self->job, error);
}

/* Frees what the modules' threads left. */
static void
gather (const Work *self, guint n, GPtrArray *const *faults)
{
  for (guint i = 0; i < n; i++) {
    Outcome *outcome = &self->outcomes[i];

    for (Fault fault = 0; fault < N_FAULTS; fault++)
      if (outcome->faults[fault] != NULL)
        g_ptr_array_add (faults[fault], outcome->faults[fault]);
    if (outcome->consulted != NULL)
      g_ptr_array_extend_and_steal (self->request->consulted, outcome->consulted);
    g_free (self->structures[i].path);
    g_free (self->structures[i].module);
  }
}

gboolean
hv_attribute_modules (const HvImportRequest *request, HvAttribution *modules, guint n, double measured,
                      HvWriter *writer, GError **error)
{
  g_autofree HvStructureChoice *structures = g_new0 (HvStructureChoice, n);
  g_autofree Outcome *outcomes = g_new0 (Outcome, n);
  g_autofree const char **paths = g_new (const char *, n);
  Work self = {request, modules, structures, outcomes, measured, hv_writer_get_job (writer)};
  GPtrArray *faults[N_FAULTS];

  for (guint i = 0; i < n; i++)
    paths[i] = modules[i].module;
  for (Fault fault = 0; fault < N_FAULTS; fault++)
    faults[fault] = g_ptr_array_new_with_free_func (g_free);

  gboolean ok = hv_choose_structures (request, paths, n, structures, faults[FAULT_STRUCTURE], writer, error);
  hv_job_begin (self.job, "Finding functions and lines", n);
  ok = ok && hv_job_parallel_limited (self.job, MAX_THREADS, n, attribute_module, &self, error);

  gather (&self, n, faults);
  for (Fault fault = 0; fault < N_FAULTS; fault++) {
    hv_note_files (writer, HV_SEVERITY_WARNING, notes[fault].name, notes[fault].summary, faults[fault]);
    g_ptr_array_unref (faults[fault]);
  }
  return ok;
}
