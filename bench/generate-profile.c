/* Writes a large sampled profile, and prints its size and the total of each metric as JSON.
 *
 * Calls favour a few functions, so some have many callers and some recurse. Each function has its own loops
 * and lines. Costs lie on lines, are whole numbers so that totals are exact, and have a long tail. Most lines
 * were sampled on a few ranks, and some on all. "main" calls "dispatch", which has the many children; with
 * --depth, through so many recursive calls. */
#include "db/writer.h"

#include <stdio.h>

#define MAX_DEPTH 60
#define FUNCTIONS_PER_FILE 25
#define FILES_PER_MODULE 40

static int n_contexts = 1000000, n_metrics = 50, n_locations = 1000, n_functions = 20000, n_siblings = 100000;
static int n_recursive;

typedef struct {
  HvContextId context;
  HvFunctionId function;
  guint32 depth;
  guint32 room; /* contexts still to be made below it */
} Open;

typedef struct {
  HvWriter *writer;
  GRand *rand;
  GArray *functions;           /* of HvFunction */
  HvFunctionId first_function; /* the writer's id for the first of them */
  const HvTree *tree;
  double *totals;
} Generator;

static char *
dup_function_name (int index)
{
  if (index < 2)
    return g_strdup (index == 0 ? "main" : "dispatch");
  if (index % 3 == 0)
    return g_strdup_printf (
        "void solver::Stage%d<double, mesh::Layout<3> >::apply(mesh::Field<double>&, int)", index);
  return g_strdup_printf (index % 3 == 1 ? "__physics_MOD_step_%d" : "exchange_halo_%d", index);
}

static void
add_functions (Generator *self)
{
  for (int i = 0; i < n_functions; i++) {
    int file = i / FUNCTIONS_PER_FILE;
    g_autofree char *name = dup_function_name (i);
    g_autofree char *path = g_strdup_printf ("src/part%d.cpp", file);
    g_autofree char *module = g_strdup_printf ("libpart%d.so", file / FILES_PER_MODULE);
    HvFunction function = {.name = hv_writer_intern (self->writer, name),
                           .line = 1 + i % FUNCTIONS_PER_FILE * 100};

    function.file = hv_writer_intern (self->writer, path);
    function.module = hv_writer_intern (self->writer, module);
    self->first_function = hv_writer_add_function (self->writer, &function) - i;
    g_array_append_val (self->functions, function);
  }
}

/* `offset` is its line within the parent's function. */
static Open
add_child (Generator *self, Open *parent, HvContextKind kind, HvFunctionId callee, guint32 offset,
           guint32 room)
{
  const HvFunction *host = &g_array_index (self->functions, HvFunction, parent->function);
  HvContextSpec spec = {parent->context,     kind, self->first_function + callee, host->file,
                        host->line + offset, 0};

  parent->room -= room + 1;
  return (Open){hv_writer_add_context (self->writer, &spec),
                hv_context_kind_is_frame (kind) ? callee : parent->function, parent->depth + 1, room};
}

static Open
draw_child (Generator *self, Open *parent)
{
  double u = g_rand_double (self->rand);
  HvFunctionId callee = 2 + (HvFunctionId) (u * u * u * (n_functions - 2));
  guint32 offset = g_rand_int_range (self->rand, 1, 12);

  if (parent->room == 1 || parent->depth >= MAX_DEPTH || g_rand_int_range (self->rand, 0, 6) == 0)
    return add_child (self, parent, HV_CONTEXT_LINE, 0, offset, 0);

  guint32 room = 1 + (guint32) (g_rand_double (self->rand) * 0.7 * (parent->room - 1));
  if (g_rand_int_range (self->rand, 0, 5) == 0)
    return add_child (self, parent, HV_CONTEXT_LOOP, 0, offset % 3, room);
  return add_child (self, parent, callee % 8 == 7 ? HV_CONTEXT_INLINED : HV_CONTEXT_FUNCTION, callee, offset,
                    room);
}

static void
add_contexts (Generator *self)
{
  Open stack[MAX_DEPTH + 2];
  Open root = {HV_ROOT, 0, 0, n_contexts - 1};

  stack[0] = add_child (self, &root, HV_CONTEXT_FUNCTION, 0, 0, root.room - 1);
  Open caller = stack[0];
  stack[0].room -= 2 * n_recursive + 2 * n_siblings + 1;
  for (int i = 0; i < n_recursive; i++) {
    caller = add_child (self, &caller, HV_CONTEXT_FUNCTION, 2 + i % 3 % (n_functions - 2), 2, 0);
    add_child (self, &caller, HV_CONTEXT_LINE, 0, 1, 0);
  }

  Open dispatch = add_child (self, &caller, HV_CONTEXT_FUNCTION, 1, 0, 0);
  for (int i = 0; i < n_siblings; i++) {
    Open callee = add_child (self, &dispatch, HV_CONTEXT_FUNCTION, 2 + i % (n_functions - 2), i, 1);
    add_child (self, &callee, HV_CONTEXT_LINE, 0, 1, 0);
  }

  for (int top = 0; top >= 0;)
    if (stack[top].room == 0) {
      top--;
    } else {
      stack[top + 1] = draw_child (self, &stack[top]);
      top++;
    }
}

static void
add_locations (Generator *self)
{
  HvNodeId machine = hv_writer_add_node (self->writer, HV_NONE, HV_NODE_MACHINE, "cluster"), host = HV_NONE;

  for (int rank = 0; rank < n_locations; rank++) {
    g_autofree char *host_name = g_strdup_printf ("node%d", rank / 50);
    g_autofree char *name = g_strdup_printf ("rank %d", rank);

    if (rank % 50 == 0)
      host = hv_writer_add_node (self->writer, machine, HV_NODE_HOST, host_name);
    HvNodeId process = hv_writer_add_node (self->writer, host, HV_NODE_PROCESS, name);
    hv_writer_add_location (self->writer,
                            &(HvLocation){process, HV_LOCATION_THREAD, "thread 0", rank, 0, TRUE});
  }
}

/* Every line has time; each of the other metrics is on a tenth of them. */
static gboolean
write_metric (gsize metric, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  const Generator *self = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (metric + 1);
  g_autofree HvLocationId *locations = g_new (HvLocationId, n_locations);
  g_autofree double *values = g_new (double, n_locations);
  g_autoptr (HvRowWriter) rows = hv_row_writer_new (self->writer, metric);

  for (HvContextId c = 0; c < self->tree->n; c++) {
    if (self->tree->kind[c] != HV_CONTEXT_LINE || (metric > 0 && g_rand_int_range (rand, 0, 10) > 0))
      continue;

    gboolean everywhere = g_rand_int_range (rand, 0, 200) == 0;
    guint32 gap = everywhere ? 1 : MAX (n_locations / 4, 1), n = 0;
    guint32 scale = 1 + 2000 / g_rand_int_range (rand, 1, 2000);
    for (guint32 l = g_rand_int (rand) % gap; l < (guint32) n_locations; l += 1 + g_rand_int (rand) % gap) {
      locations[n] = l;
      values[n] = scale * (1 + g_rand_int (rand) % 8);
      self->totals[metric] += values[n++];
    }
    hv_row_writer_add (rows, c, n, locations, values);
  }
  return hv_writer_check (self->writer, error);
}

static void
print_answers (const Generator *self, guint32 n_written)
{
  printf ("{\"contexts\": %u, \"locations\": %d, \"totals\": [", n_written, n_locations);
  for (int m = 0; m < n_metrics; m++)
    printf ("%s%.0f", m > 0 ? ", " : "", self->totals[m]);
  printf ("]}\n");
}

static gboolean
generate (const char *path, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (0, NULL);
  g_autoptr (HvWriter) writer = hv_writer_new (path, job, error);
  g_autoptr (GRand) rand = g_rand_new_with_seed (0);
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (HvFunction));
  g_autofree double *totals = g_new0 (double, n_metrics);
  Generator self = {.writer = writer, .rand = rand, .functions = functions, .totals = totals};

  if (writer == NULL)
    return FALSE;
  hv_writer_set_property (writer, "format", "generated profile");
  add_functions (&self);
  add_contexts (&self);
  add_locations (&self);
  for (int m = 0; m < n_metrics; m++) {
    g_autofree char *name = m == 0 ? g_strdup ("time") : g_strdup_printf ("counter%d", m);
    hv_writer_add_metric (writer, &(HvMetric){.name = name, .unit = m == 0 ? "us" : "", .parent = HV_NONE});
  }
  self.tree = hv_writer_seal_contexts (writer);

  guint32 n_written = self.tree->n;
  if (!hv_job_parallel (job, n_metrics, write_metric, &self, error) || !hv_writer_commit (writer, error))
    return FALSE;
  print_answers (&self, n_written);
  return TRUE;
}

int
main (int argc, char **argv)
{
  const GOptionEntry options[] = {
      {"contexts", 0, 0, G_OPTION_ARG_INT, &n_contexts, "Contexts (1000000)", "N"},
      {"metrics", 0, 0, G_OPTION_ARG_INT, &n_metrics, "Metrics (50)", "N"},
      {"locations", 0, 0, G_OPTION_ARG_INT, &n_locations, "Ranks (1000)", "N"},
      {"functions", 0, 0, G_OPTION_ARG_INT, &n_functions, "Functions (20000)", "N"},
      {"siblings", 0, 0, G_OPTION_ARG_INT, &n_siblings, "Children of the widest context (100000)", "N"},
      {"depth", 0, 0, G_OPTION_ARG_INT, &n_recursive, "Recursive calls above that context (0)", "N"},
      {NULL},
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FILE.hpcdb");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, options, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) || argc != 2 || n_contexts < 3 ||
      n_metrics < 1 || n_locations < 1 || n_functions < 3 || n_siblings < 0 || n_recursive < 0) {
    g_printerr ("%s\n", error != NULL ? error->message : "Give one file, and sizes above 0; see --help");
    return 2;
  }
  n_recursive = MIN (n_recursive, (n_contexts - 3) / 2);
  n_siblings = MIN (n_siblings, (n_contexts - 3) / 2 - n_recursive);
  if (!generate (argv[1], &error)) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  return 0;
}
