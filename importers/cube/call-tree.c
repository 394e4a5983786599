#include "importers/cube/clusters.h"

#include <string.h>

typedef struct {
  HvCubeImport *import;
  HvFunctionId *functions; /* of each region; HV_NONE until it is called */
  HvContextId *contexts;   /* of each call path; in a cluster, that of the iteration at hand */
} Builder;

/* "MPI" and "CUDA_KERNEL" stand where a file's name would. */
static gboolean
is_tag (const char *mod)
{
  return mod != NULL && mod[strspn (mod, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_/ ")] == 0 && mod[0] != '/';
}

static const char *
get_paradigm (const HvCubeRegion *region)
{
  static const char *const old_names[][2] = {
      {"MPI", "mpi"},  {"OMP", "openmp"}, {"OPENMP", "openmp"},    {"PTHREAD", "pthread"},
      {"USR", "user"}, {"COM", "user"},   {"EPIK", "measurement"}, {"measurement_system", "measurement"},
  };
  gboolean given = region->paradigm != NULL && !g_str_equal (region->paradigm, "unknown");

  /* Before regions had a paradigm, the description or the tag named it. */
  const char *hints[] = {given ? region->paradigm : region->description, given ? NULL : region->mod};
  for (guint hint = 0; hint < G_N_ELEMENTS (hints); hint++)
    for (guint i = 0; hints[hint] != NULL && i < G_N_ELEMENTS (old_names); i++)
      if (g_ascii_strcasecmp (hints[hint], old_names[i][0]) == 0)
        return old_names[i][1];
  return given ? region->paradigm : NULL;
}

static HvFunctionId
add_function (HvWriter *writer, const HvCubeRegion *region)
{
  const char *name = region->name != NULL           ? region->name
                     : region->mangled_name != NULL ? region->mangled_name
                                                    : "<unnamed>";
  const char *module = is_tag (region->mod) ? region->mod : NULL;
  const char *file = module == NULL ? region->mod : NULL;
  const char *paradigm = get_paradigm (region);
  g_autofree char *role = region->role != NULL ? g_strdelimit (g_strdup (region->role), "_", ' ') : NULL;
  HvFunction function = {.line = region->line, .end_line = region->end_line};

  function.name = hv_writer_intern (writer, name);
  function.link_name = hv_writer_intern (writer, region->mangled_name);
  function.file = hv_writer_intern (writer, file);
  function.module = hv_writer_intern (writer, module);
  function.paradigm = hv_writer_intern (writer, paradigm);
  function.role = hv_writer_intern (writer, role);
  function.group = hv_group_guess (name, module, paradigm, role);
  return hv_writer_add_function (writer, &function);
}

static HvContextSpec
describe_call (Builder *self, guint32 index)
{
  HvWriter *writer = self->import->writer;
  const HvCubeCall *call = hv_cube_call (self->import->report, index);
  HvContextSpec spec = {.parent = call->parent == HV_NONE ? HV_ROOT : self->contexts[call->parent],
                        .kind = HV_CONTEXT_FUNCTION};

  if (self->functions[call->region] == HV_NONE)
    self->functions[call->region] =
        add_function (writer, hv_cube_region (self->import->report, call->region));
  spec.function = self->functions[call->region];
  spec.label = hv_writer_intern (writer, call->parameters);
  if (!is_tag (call->mod)) {
    spec.file = hv_writer_intern (writer, call->mod);
    spec.line = call->line;
  }
  return spec;
}

static HvContextId
add_iteration (Builder *self, guint32 iteration)
{
  HvWriter *writer = self->import->writer;
  g_autofree char *name = g_strdup_printf ("iteration=%u", iteration);
  HvContextSpec spec = {
      .parent = self->contexts[self->import->clusters->root],
      .kind = HV_CONTEXT_FUNCTION,
      .function = add_function (writer, &(HvCubeRegion){.name = name, .paradigm = "user", .role = "dynamic"}),
  };

  return hv_writer_add_context (writer, &spec);
}

/* An iteration's subtree is the union of those of the clusters that stand for it on some rank. */
static void
add_iterations (Builder *self)
{
  GArray *uses = self->import->clusters->uses;
  HvContextId top = HV_NONE;

  for (guint i = 0; i < uses->len; i++) {
    HvCubeShare share = g_array_index (uses, HvCubeShare, i);
    guint32 first = share.call;

    if (i == 0 || g_array_index (uses, HvCubeShare, i - 1).iteration != share.iteration)
      top = add_iteration (self, share.iteration);
    for (; share.call < hv_cube_call (self->import->report, first)->end; share.call++) {
      share.context = top;
      if (share.call != first) {
        HvContextSpec spec = describe_call (self, share.call);

        share.context = hv_writer_merge_context (self->import->writer, &spec, share.call);
      }
      self->contexts[share.call] = share.context;
      g_array_append_val (self->import->shares, share);
    }
  }
}

/* Each root is followed by the children of every call path of its subtree, taken in preorder. This is not
 * breadth-first, though the two agree on shallow trees. */
static guint32 *
make_inclusive_order (const HvCubeReport *report)
{
  guint32 *order = g_new (guint32, report->calls->len);
  guint32 n = 0;

  for (guint32 i = 0; i < report->calls->len; i++) {
    const HvCubeCall *call = hv_cube_call (report, i);

    if (call->parent == HV_NONE)
      order[n++] = i;
    for (guint32 child = i + 1; child < call->end; child = hv_cube_call (report, child)->end)
      order[n++] = child;
  }
  return order;
}

void
hv_cube_define_contexts (HvCubeImport *self)
{
  const HvCubeReport *report = self->report;
  g_autofree HvFunctionId *functions = g_new (HvFunctionId, report->regions->len);
  g_autofree HvContextId *contexts = g_new (HvContextId, report->calls->len);
  Builder builder = {self, functions, contexts};

  for (guint32 i = 0; i < report->regions->len; i++)
    functions[i] = HV_NONE;
  self->inclusive_order = make_inclusive_order (report);
  self->clusters = self->archive != NULL ? hv_cube_clusters_new (self) : NULL;

  for (guint32 i = 0; i < report->calls->len;) {
    if (self->clusters != NULL && hv_cube_find (self->clusters->of_call, i) != HV_NONE) {
      i = hv_cube_call (report, i)->end;
      continue;
    }

    HvContextSpec spec = describe_call (&builder, i);
    contexts[i] = hv_writer_add_context (self->writer, &spec);
    g_array_append_vals (self->shares, &(HvCubeShare){contexts[i], i, HV_NONE, HV_NONE}, 1);
    i++;
  }
  if (self->clusters != NULL)
    add_iterations (&builder);
}
