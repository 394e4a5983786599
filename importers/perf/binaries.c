/* Finds each module's binary, and in it the lines, loops and inlined calls of the module's frames. */
#include "base/guard.h"
#include "base/order.h"
#include "importers/binary/debug-file.h"
#include "importers/common/file-notes.h"
#include "importers/folder.h"
#include "importers/perf/symbols.h"

#include <string.h>

/* The debug data of one binary can take gigabytes. */
#define MAX_THREADS 4
/* Of this many frames, one may fit no symbol before the binary counts as another build. */
#define FRAMES_PER_MISFIT 10
#define MAX_BUILD_ID_DIGITS 40

typedef enum {
  FAULT_MISSING,
  FAULT_CHANGED,
  FAULT_DEBUG_INFO,
  N_FAULTS
} Fault;

typedef struct {
  Fault fault;
  char *message; /* NULL when all went well */
  GPtrArray *candidates;
} Outcome;

typedef struct {
  HvPerfProfile *profile;
  const HvImportRequest *request;
  Outcome *outcomes;
} Work;

typedef struct {
  guint64 address;
  HvSiteRange *sites;
} Wanted;

static void
add_candidate (GPtrArray *paths, char *path)
{
  if (path != NULL)
    g_ptr_array_add (paths, path);
}

/* By -R, where it was, beside the input, and among the copies that perf keeps. */
static GPtrArray *
list_candidates (const Work *self, const HvPerfModule *module)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const char *input = self->request->paths[0];
  g_autofree char *parent = g_path_get_dirname (input);
  g_autofree char *name = g_path_get_basename (module->path);
  const char *id = module->build_id;

  for (const char *const *rule = self->request->replacements; rule != NULL && *rule != NULL; rule++)
    add_candidate (paths, hv_path_replace (module->path, *rule));
  add_candidate (paths, g_strdup (module->path));
  add_candidate (paths, g_build_filename (parent, name, NULL));
  if (g_file_test (input, G_FILE_TEST_IS_DIR))
    add_candidate (paths, g_build_filename (input, name, NULL));
  if (id != NULL && strlen (id) > 2)
    add_candidate (paths, g_strdup_printf ("%s/.debug/.build-id/%.2s/%s/elf", g_get_home_dir (), id, id + 2));
  return paths;
}

/* perf may pad a short id with zeros, and cuts a long one. */
static gboolean
is_other_build (HvElfFile *binary, const char *build_id)
{
  g_autofree char *own = hv_elf_file_dup_build_id (binary);

  return build_id != NULL &&
         (own == NULL || strncmp (build_id, own, MIN (strlen (own), MAX_BUILD_ID_DIGITS)) != 0);
}

/* FALSE when too many frames do not fit the binary. A caller's address may lie just after its call. */
static gboolean
list_wanted (const Work *self, const HvPerfModule *module, const HvPerfSymbols *symbols, GArray *wanted)
{
  HvJob *job = hv_writer_get_job (self->profile->writer);
  guint n_misfits = 0;

  for (guint i = 0; i < module->frames->len && hv_job_check (job, NULL); i++) {
    HvPerfFrame *frame =
        &g_array_index (self->profile->frames, HvPerfFrame, g_array_index (module->frames, guint32, i));
    guint64 address, start;

    if (frame->symbol == NULL || g_str_has_suffix (frame->symbol, "@plt"))
      continue;
    if (!hv_perf_symbols_locate (symbols, frame, &address, &start)) {
      n_misfits++;
      continue;
    }
    for (HvFrameRole role = 0; role < HV_N_FRAME_ROLES; role++)
      if (frame->has_role[role])
        g_array_append_vals (
            wanted, &(Wanted){address - (role == HV_FRAME_CALLS && address > start), &frame->sites[role]}, 1);
  }
  return module->build_id != NULL || (guint64) n_misfits * FRAMES_PER_MISFIT <= wanted->len;
}

static char *
resolve (const Work *self, HvPerfModule *module, const char *path, GArray *wanted)
{
  HvJob *job = hv_writer_get_job (self->profile->writer);
  g_autoptr (GError) error = NULL;
  g_autoptr (HvResolver) resolver = hv_resolver_new (path, &error);

  if (resolver == NULL)
    return g_strdup (error->message);
  g_array_sort (wanted, hv_compare_u64);
  for (guint i = 0; i < wanted->len && hv_job_check (job, NULL); i++) {
    const Wanted *one = &g_array_index (wanted, Wanted, i);
    guint n_sites = 0;
    const HvSite *sites = hv_resolver_find (resolver, one->address, &n_sites);

    hv_guard_renew ();
    *one->sites = hv_attribution_keep (&module->sites, sites, n_sites);
  }
  return g_strdup (hv_resolver_get_warning (resolver));
}

static void
set_fault (Outcome *outcome, Fault fault, char *message)
{
  g_free (outcome->message);
  outcome->fault = fault;
  outcome->message = message;
}

/* FALSE when it is not the module's binary. */
static gboolean
try_binary (const Work *self, HvPerfModule *module, const char *path, Outcome *outcome)
{
  HV_GUARD_LIBRARY ("libdw", path);
  g_autoptr (HvElfFile) binary = hv_elf_file_open (path, NULL);
  if (binary == NULL)
    return FALSE;
  set_fault (outcome, FAULT_CHANGED, g_strdup (path));
  if (is_other_build (binary, module->build_id))
    return FALSE;

  gboolean has_debug_info = hv_elf_file_has_debug_info (binary);
  g_autoptr (HvElfFile) debug_file = has_debug_info ? NULL : hv_debug_file_find (binary, NULL);
  if (!has_debug_info && debug_file == NULL) {
    g_clear_pointer (&outcome->message, g_free);
    return module->build_id != NULL;
  }

  g_autoptr (HvPerfSymbols) symbols = hv_perf_symbols_new (binary, debug_file);
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (Wanted));
  if (!list_wanted (self, module, symbols, wanted))
    return FALSE;
  set_fault (outcome, FAULT_DEBUG_INFO, resolve (self, module, path, wanted));
  return TRUE;
}

/* The others are the kernel, and code that was made at run time. */
static gboolean
is_binary (const HvPerfModule *module)
{
  return module->frames->len > 0 && strchr (module->path, '/') != NULL &&
         !g_str_has_suffix (module->path, ".map") && !g_str_has_prefix (module->path, "//");
}

static gboolean
resolve_module (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const Work *self = data;
  HvJob *job = hv_writer_get_job (self->profile->writer);
  HvPerfModule *module = self->profile->modules->pdata[index];
  Outcome *outcome = &self->outcomes[index];

  if (is_binary (module)) {
    *outcome = (Outcome){FAULT_MISSING, g_strdup (module->path), list_candidates (self, module)};
    for (guint i = 0; i < outcome->candidates->len; i++)
      if (try_binary (self, module, outcome->candidates->pdata[i], outcome))
        break;
  }
  hv_job_advance (job, 1);
  return hv_job_check (job, error);
}

static void
note_faults (const Work *self, Fault fault, const char *name, const char *summary)
{
  g_autoptr (GPtrArray) messages = g_ptr_array_new ();

  for (guint i = 0; i < self->profile->modules->len; i++)
    if (self->outcomes[i].message != NULL && self->outcomes[i].fault == fault)
      g_ptr_array_add (messages, self->outcomes[i].message);
  hv_note_files (self->profile->writer, HV_SEVERITY_INFO, name, summary, messages);
}

gboolean
hv_perf_profile_resolve (HvPerfProfile *self, const HvImportRequest *request, GError **error)
{
  HvJob *job = hv_writer_get_job (self->writer);
  guint n = self->modules->len;
  g_autofree Outcome *outcomes = g_new0 (Outcome, n);
  Work work = {self, request, outcomes};

  hv_job_begin (job, "Finding lines and loops", n);

  gboolean ok = hv_job_parallel_limited (job, MAX_THREADS, n, resolve_module, &work, error);
  note_faults (&work, FAULT_MISSING, "missing_binary", "lines and loops need the binary (-R)");
  note_faults (&work, FAULT_CHANGED, "changed_binary",
               "there are no lines and loops where the binary is not the one that was measured");
  note_faults (&work, FAULT_DEBUG_INFO, "incomplete_debug_info", "lines and inlined calls may be missing");
  for (guint i = 0; i < n; i++) {
    g_free (outcomes[i].message);
    if (outcomes[i].candidates != NULL)
      g_ptr_array_extend_and_steal (request->consulted, outcomes[i].candidates);
  }
  return ok;
}
