/* generate-trace FOLDER EVENTS RANKS [THREADS [CALLS]]
 *
 * Writes FOLDER/traces.otf2, the trace of a made-up MPI solver, and prints as JSON what an import must find
 * in it. Each step computes through a random choice of subtrees of a fixed call tree, exchanges halos with
 * blocking and non-blocking calls, and reduces. Each rank has THREADS threads, of which all but the first
 * only compute. A step has CALLS calls of kernels and 6 messages: with the usual 54, a tenth of the events
 * are message records; with 6, there is a message for every ten events. Durations have a jitter of a quarter
 * either way and rare outliers, in ticks of 2.6 GHz. */
#include <glib.h>
#include <glib/gstdio.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

#define TICKS_PER_SECOND 2593992345
#define CLOCK_ZERO G_GUINT64_CONSTANT (7000000000000000)
#define STEP_TICKS 3000000
/* All sends of a step happen before this, and its receives end after it. */
#define SEND_TICKS 2400000
#define N_KERNELS 48
#define N_NODES 256
#define MAX_DEPTH 16
#define N_NON_BLOCKING 2
#define N_BLOCKING 4
#define USUAL_CALLS 54
/* libotf2 looks for a location among all of its archive, so they are written in small archives and moved. */
#define LOCATIONS_PER_ARCHIVE 16

enum {
  MAIN,
  STEP,
  SEND,
  RECV,
  ISEND,
  IRECV,
  WAITALL,
  ALLREDUCE,
  FIRST_KERNEL,
  N_REGIONS = FIRST_KERNEL + N_KERNELS
};

/* The call tree below `step`, in preorder. */
typedef struct {
  guint depth, region;
  guint end;     /* of its subtree */
  guint64 ticks; /* typical, before each of its children and after the last */
} Node;

typedef struct {
  guint64 events, messages, bytes;
  guint64 visits[N_REGIONS], ticks[N_REGIONS];
} Answers;

typedef struct {
  const char *folder;
  guint n_ranks, n_threads, n_calls;
  guint64 n_steps;
  guint64 chunk_size;
  Node nodes[N_NODES];
  guint64 *n_events; /* by thread, then rank */
  GMutex lock;
  Answers answers;
} Plan;

typedef struct {
  OTF2_EvtWriter *writer;
  Answers *answers;
  guint rank, n_ranks, n_calls;
  guint64 random;
  guint64 now, deadline;
  guint stack[MAX_DEPTH + 2], depth;
  guint64 next_request;
} Rank;

static void
check (OTF2_ErrorCode code)
{
  if (code == OTF2_SUCCESS)
    return;
  g_printerr ("generate-trace: %s\n", OTF2_Error_GetDescription (code));
  exit (1);
}

static guint64
random_below (guint64 *state, guint64 n)
{
  *state = *state * G_GUINT64_CONSTANT (6364136223846793005) + 1442695040888963407;
  return (*state >> 33) % n;
}

static void
make_tree (Node *nodes)
{
  guint64 random = 1;

  for (guint i = 0; i < N_NODES; i++) {
    guint deepest = i % 16 == 0 ? 0 : MIN (nodes[i - 1].depth + 1, MAX_DEPTH - 1);
    guint rise = (guint) random_below (&random, 2);

    rise += rise * (guint) random_below (&random, 2);
    nodes[i].depth = deepest > rise ? deepest - rise : MIN (deepest, 1);
    nodes[i].region = FIRST_KERNEL + (guint) random_below (&random, N_KERNELS);
    nodes[i].ticks = 300 + random_below (&random, 300);
    nodes[i].ticks <<= random_below (&random, 8);
  }
  for (guint i = N_NODES; i-- > 0;)
    for (nodes[i].end = i + 1; nodes[i].end < N_NODES && nodes[nodes[i].end].depth > nodes[i].depth;)
      nodes[i].end = nodes[nodes[i].end].end;
}

static void
spend (Rank *self, guint64 ticks)
{
  self->answers->ticks[self->stack[self->depth - 1]] += ticks;
  self->now += ticks;
}

static void
work (Rank *self, guint64 typical)
{
  guint64 ticks = typical * 3 / 4 + random_below (&self->random, typical / 2);

  if (random_below (&self->random, 300) == 0)
    ticks += random_below (&self->random, 30000);
  spend (self, self->now + ticks < self->deadline ? ticks : 1);
}

static void
wait_until (Rank *self, guint64 time)
{
  spend (self, time - MIN (time, self->now));
}

static void
enter (Rank *self, guint region)
{
  check (OTF2_EvtWriter_Enter (self->writer, NULL, self->now, region));
  self->stack[self->depth++] = region;
  self->answers->visits[region]++;
}

static void
leave (Rank *self)
{
  check (OTF2_EvtWriter_Leave (self->writer, NULL, self->now, self->stack[--self->depth]));
}

/* One call in eight is not made, as if the data decided. */
static void
compute (Rank *self, const Node *nodes)
{
  guint64 typical[MAX_DEPTH + 3];
  guint base = self->depth;

  typical[base] = 400;
  for (guint i = 0, n_calls = 0; n_calls < self->n_calls || self->depth > base;) {
    gboolean finished = n_calls == self->n_calls || i == N_NODES;

    if (self->depth > base && (finished || self->depth > base + nodes[i].depth)) {
      work (self, typical[self->depth]);
      leave (self);
    } else if (self->depth == base && (finished || i % 16 == 0)) {
      i = 16 * (guint) random_below (&self->random, N_NODES / 16);
      work (self, typical[base]);
      enter (self, nodes[i].region);
      typical[self->depth] = nodes[i++].ticks;
      n_calls++;
    } else if (random_below (&self->random, 8) == 0) {
      i = nodes[i].end;
    } else {
      work (self, typical[self->depth]);
      enter (self, nodes[i].region);
      typical[self->depth] = nodes[i++].ticks;
      n_calls++;
    }
  }
}

static void
begin_mpi (Rank *self, guint region)
{
  work (self, 300);
  enter (self, region);
  work (self, 200);
}

static void
end_mpi (Rank *self, guint64 ticks)
{
  work (self, ticks);
  leave (self);
}

/* The neighbours in a grid of 4 by 4 by anything. */
static guint
get_peer (const Rank *self, guint direction, gboolean sending)
{
  guint distance = (1U << direction / 2 * 2) % self->n_ranks;

  return (self->rank + ((gboolean) (direction % 2) == sending ? distance : self->n_ranks - distance)) %
         self->n_ranks;
}

static guint64
get_bytes (guint direction)
{
  return (guint64) 8192 << direction / 2;
}

static void
send_halos (Rank *self)
{
  for (guint i = 0; i < N_NON_BLOCKING; i++) {
    begin_mpi (self, IRECV);
    check (OTF2_EvtWriter_MpiIrecvRequest (self->writer, NULL, self->now, self->next_request + i));
    end_mpi (self, 900);
  }
  for (guint i = 0; i < N_NON_BLOCKING + N_BLOCKING; i++) {
    guint peer = get_peer (self, i, TRUE);

    begin_mpi (self, i < N_NON_BLOCKING ? ISEND : SEND);
    if (i < N_NON_BLOCKING)
      check (OTF2_EvtWriter_MpiIsend (self->writer, NULL, self->now, peer, 0, i, get_bytes (i),
                                      self->next_request + N_NON_BLOCKING + i));
    else
      check (OTF2_EvtWriter_MpiSend (self->writer, NULL, self->now, peer, 0, i, get_bytes (i)));
    end_mpi (self, 4000);
    self->answers->messages++;
    self->answers->bytes += get_bytes (i);
  }
}

static void
receive_halos (Rank *self, guint64 all_sent)
{
  for (guint i = N_NON_BLOCKING; i < N_NON_BLOCKING + N_BLOCKING; i++) {
    begin_mpi (self, RECV);
    wait_until (self, all_sent);
    work (self, 8000);
    check (OTF2_EvtWriter_MpiRecv (self->writer, NULL, self->now, get_peer (self, i, FALSE), 0, i,
                                   get_bytes (i)));
    end_mpi (self, 200);
  }
  begin_mpi (self, WAITALL);
  for (guint i = N_NON_BLOCKING; i-- > 0;) {
    work (self, 2000);
    check (OTF2_EvtWriter_MpiIsendComplete (self->writer, NULL, self->now,
                                            self->next_request + N_NON_BLOCKING + i));
    work (self, 2000);
    check (OTF2_EvtWriter_MpiIrecv (self->writer, NULL, self->now, get_peer (self, i, FALSE), 0, i,
                                    get_bytes (i), self->next_request + i));
  }
  end_mpi (self, 200);
  self->next_request += (guint64) 2 * N_NON_BLOCKING;
}

static void
run_step (Rank *self, const Node *nodes, guint64 start)
{
  /* The margin is for the single ticks that work takes after its deadline. */
  self->deadline = start + SEND_TICKS - 1000;
  work (self, 300);
  enter (self, STEP);
  compute (self, nodes);
  send_halos (self);

  self->deadline = start + STEP_TICKS - 1000;
  receive_halos (self, start + SEND_TICKS);
  begin_mpi (self, ALLREDUCE);
  check (OTF2_EvtWriter_MpiCollectiveBegin (self->writer, NULL, self->now));
  wait_until (self, start + STEP_TICKS + random_below (&self->random, 5000));
  check (OTF2_EvtWriter_MpiCollectiveEnd (self->writer, NULL, self->now, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                          OTF2_UNDEFINED_UINT32, 8, 8));
  self->deadline += STEP_TICKS;
  end_mpi (self, 200);
  work (self, 300);
  leave (self);
}

static void
run_worker_step (Rank *self, const Node *nodes, guint64 start)
{
  self->now = MAX (self->now, start);
  self->deadline = start + SEND_TICKS - 1000;
  enter (self, STEP);
  compute (self, nodes);
  work (self, 300);
  leave (self);
}

/* As Score-P numbers them. */
static OTF2_LocationRef
get_location (const Plan *plan, guint index)
{
  return (guint64) (index / plan->n_ranks) << 32 | index % plan->n_ranks;
}

static void
write_location (OTF2_Archive *archive, Plan *plan, guint index, Answers *answers)
{
  OTF2_LocationRef location = get_location (plan, index);
  gboolean is_master = index < plan->n_ranks;
  Rank self = {OTF2_Archive_GetEvtWriter (archive, location),
               answers,
               index % plan->n_ranks,
               plan->n_ranks,
               plan->n_calls,
               .random = index + 2,
               .now = CLOCK_ZERO};

  if (is_master)
    enter (&self, MAIN);
  for (guint64 step = 0; step < plan->n_steps; step++)
    (is_master ? run_step : run_worker_step) (&self, plan->nodes, CLOCK_ZERO + step * STEP_TICKS);
  if (is_master)
    leave (&self);

  check (OTF2_EvtWriter_GetNumberOfEvents (self.writer, &plan->n_events[index]));
  check (OTF2_Archive_CloseEvtWriter (archive, self.writer));
  check (OTF2_Archive_CloseDefWriter (archive, OTF2_Archive_GetDefWriter (archive, location)));
  answers->events += plan->n_events[index];
}

static char *
dup_region_name (guint region)
{
  static const char *const names[] = {"main",      "step",      "MPI_Send",    "MPI_Recv",
                                      "MPI_Isend", "MPI_Irecv", "MPI_Waitall", "MPI_Allreduce"};

  return region < FIRST_KERNEL ? g_strdup (names[region])
                               : g_strdup_printf ("kernel_%u", region - FIRST_KERNEL);
}

/* Takes `text`. */
static OTF2_StringRef
define_string (OTF2_GlobalDefWriter *writer, char *text)
{
  static OTF2_StringRef next;

  check (OTF2_GlobalDefWriter_WriteString (writer, next, text));
  g_free (text);
  return next++;
}

static void
define_regions (OTF2_GlobalDefWriter *writer, OTF2_StringRef empty)
{
  for (guint region = 0; region < N_REGIONS; region++) {
    OTF2_StringRef name = define_string (writer, dup_region_name (region));
    gboolean mpi = region >= SEND && region < FIRST_KERNEL;
    OTF2_RegionRole role = region == ALLREDUCE ? OTF2_REGION_ROLE_COLL_ALL2ALL : OTF2_REGION_ROLE_POINT2POINT;

    check (OTF2_GlobalDefWriter_WriteRegion (
        writer, region, name, name, empty, mpi ? role : OTF2_REGION_ROLE_FUNCTION,
        mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER, OTF2_REGION_FLAG_NONE, empty, 0, 0));
  }
}

static void
write_definitions (OTF2_Archive *archive, const Plan *plan)
{
  guint n_ranks = plan->n_ranks;
  OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter (archive);
  OTF2_StringRef empty = define_string (writer, g_strdup (""));
  OTF2_StringRef machine = define_string (writer, g_strdup ("machine"));
  OTF2_StringRef thread = define_string (writer, g_strdup ("Master thread"));
  OTF2_StringRef worker = define_string (writer, g_strdup ("Worker thread"));
  g_autofree guint64 *members = g_new (guint64, n_ranks);

  check (OTF2_GlobalDefWriter_WriteClockProperties (
      writer, TICKS_PER_SECOND, CLOCK_ZERO, (plan->n_steps + 1) * STEP_TICKS, OTF2_UNDEFINED_TIMESTAMP));
  define_regions (writer, empty);
  check (OTF2_GlobalDefWriter_WriteSystemTreeNode (writer, 0, machine, machine,
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
  for (guint rank = 0; rank < n_ranks; rank++) {
    check (OTF2_GlobalDefWriter_WriteLocationGroup (
        writer, rank, define_string (writer, g_strdup_printf ("MPI Rank %u", rank)),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP));
    members[rank] = rank;
  }
  for (guint i = 0; i < n_ranks * plan->n_threads; i++)
    check (OTF2_GlobalDefWriter_WriteLocation (writer, get_location (plan, i), i < n_ranks ? thread : worker,
                                               OTF2_LOCATION_TYPE_CPU_THREAD, plan->n_events[i],
                                               i % n_ranks));
  check (OTF2_GlobalDefWriter_WriteGroup (writer, 0, empty, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, n_ranks, members));
  check (OTF2_GlobalDefWriter_WriteGroup (writer, 1, empty, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                          OTF2_GROUP_FLAG_NONE, n_ranks, members));
  check (OTF2_GlobalDefWriter_WriteComm (writer, 0, define_string (writer, g_strdup ("MPI_COMM_WORLD")), 1,
                                         OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

static void
print_answers (const Answers *answers)
{
  g_print ("{\"events\": %" G_GUINT64_FORMAT ", \"messages\": %" G_GUINT64_FORMAT
           ", \"bytes\": %" G_GUINT64_FORMAT
           ", \"ticks_per_second\": " G_STRINGIFY (TICKS_PER_SECOND) ", \"functions\": {",
           answers->events, answers->messages, answers->bytes);
  for (guint region = 0; region < N_REGIONS; region++) {
    g_autofree char *name = dup_region_name (region);

    g_print ("%s\n  \"%s\": {\"visits\": %" G_GUINT64_FORMAT ", \"ticks\": %" G_GUINT64_FORMAT "}",
             region > 0 ? "," : "", name, answers->visits[region], answers->ticks[region]);
  }
  g_print ("}}\n");
}

static OTF2_FlushType
always_flush (G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
              G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED void *writer, G_GNUC_UNUSED bool last)
{
  return OTF2_FLUSH;
}

static OTF2_Archive *
open_archive (const Plan *plan, const char *name, guint64 definition_chunk_size)
{
  static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
  OTF2_Archive *archive =
      OTF2_Archive_Open (plan->folder, name, OTF2_FILEMODE_WRITE, plan->chunk_size, definition_chunk_size,
                         OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

  check (OTF2_Archive_SetFlushCallbacks (archive, &flushing, NULL));
  check (OTF2_Archive_SetSerialCollectiveCallbacks (archive));
  return archive;
}

/* Moves the files of its locations to the trace, and removes the rest. */
static void
dissolve_archive (const Plan *plan, const char *name)
{
  g_autofree char *stem = g_build_filename (plan->folder, name, NULL);
  g_autofree char *anchor = g_strconcat (stem, ".otf2", NULL);
  g_autoptr (GDir) folder = g_dir_open (stem, 0, NULL);

  for (const char *file; folder != NULL && (file = g_dir_read_name (folder)) != NULL;) {
    g_autofree char *from = g_build_filename (stem, file, NULL);
    g_autofree char *to = g_build_filename (plan->folder, "traces", file, NULL);

    check (g_rename (from, to) == 0 ? OTF2_SUCCESS : OTF2_ERROR_FILE_INTERACTION);
  }
  check (g_rmdir (stem) == 0 && g_unlink (anchor) == 0 ? OTF2_SUCCESS : OTF2_ERROR_FILE_INTERACTION);
}

static void
write_locations (gpointer end, gpointer data)
{
  Plan *plan = data;
  guint first = GPOINTER_TO_UINT (end) - LOCATIONS_PER_ARCHIVE;
  g_autofree char *name = g_strdup_printf ("part-%u", first);
  OTF2_Archive *archive = open_archive (plan, name, OTF2_CHUNK_SIZE_MIN);
  Answers answers = {0};

  check (OTF2_Archive_OpenEvtFiles (archive));
  check (OTF2_Archive_OpenDefFiles (archive));
  for (guint i = first; i < MIN (GPOINTER_TO_UINT (end), plan->n_ranks * plan->n_threads); i++)
    write_location (archive, plan, i, &answers);
  check (OTF2_Archive_CloseDefFiles (archive));
  check (OTF2_Archive_CloseEvtFiles (archive));
  check (OTF2_Archive_Close (archive));
  dissolve_archive (plan, name);

  g_mutex_lock (&plan->lock);
  plan->answers.events += answers.events;
  plan->answers.messages += answers.messages;
  plan->answers.bytes += answers.bytes;
  for (guint region = 0; region < N_REGIONS; region++) {
    plan->answers.visits[region] += answers.visits[region];
    plan->answers.ticks[region] += answers.ticks[region];
  }
  g_mutex_unlock (&plan->lock);
}

static void
generate (Plan *plan, guint64 n_wanted)
{
  /* The step and its kernels on each thread, the calls of the exchange with their records, and the reduction.
   */
  guint64 per_step =
      (guint64) plan->n_threads * (2 + 2 * plan->n_calls) + 8 * N_NON_BLOCKING + 2 + 6 * N_BLOCKING + 4;
  guint n_locations = plan->n_ranks * plan->n_threads;
  g_autofree guint64 *n_events = g_new (guint64, n_locations);
  GThreadPool *pool = g_thread_pool_new (write_locations, plan, (gint) g_get_num_processors (), FALSE, NULL);

  plan->n_steps = MAX (1, (n_wanted / plan->n_ranks + per_step - 1) / per_step);
  /* Score-P's size, unless no file would fill a smaller one: libotf2 clears a whole chunk for each. */
  plan->chunk_size = n_wanted / n_locations > 10000 ? 1 << 20 : OTF2_CHUNK_SIZE_MIN;
  plan->n_events = n_events;
  make_tree (plan->nodes);

  /* A group of all ranks must fit in one chunk. */
  OTF2_Archive *archive = open_archive (plan, "traces", MAX (1 << 20, (guint64) 10 * plan->n_ranks));
  for (guint first = 0; first < n_locations; first += LOCATIONS_PER_ARCHIVE)
    g_thread_pool_push (pool, GUINT_TO_POINTER (first + LOCATIONS_PER_ARCHIVE), NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  write_definitions (archive, plan);
  check (OTF2_Archive_Close (archive));
  print_answers (&plan->answers);
}

int
main (int argc, char **argv)
{
  static const guint64 limits[] = {G_MAXINT64, 1000000, 1000, 100000};
  guint64 numbers[] = {0, 0, 1, USUAL_CALLS};
  gboolean is_valid = argc >= 4 && argc <= 6;

  for (int i = 2; is_valid && i < argc; i++)
    is_valid = g_ascii_string_to_unsigned (argv[i], 10, 1, limits[i - 2], &numbers[i - 2], NULL);
  if (!is_valid) {
    g_printerr ("usage: generate-trace FOLDER EVENTS RANKS [THREADS [CALLS]]\n");
    return 2;
  }
  generate (&(Plan){argv[1], (guint) numbers[1], (guint) numbers[2], (guint) numbers[3]}, numbers[0]);
  return 0;
}
