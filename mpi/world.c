/* Every exchange starts with a roll call, in which a rank that has failed takes part too, and passes on its
 * error. So none waits for ever, and all end in order. To cut long work short, a thread on each rank also
 * asks all others a few times a second whether one has failed. */
#include "mpi/world.h"

#include "base/cores.h"
#include "base/error.h"

#include <mpi.h>
#include <unistd.h>

#define PULSE (100 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_NAP (5 * G_TIME_SPAN_MILLISECOND)
/* MPI counts in int. */
#define MAX_MESSAGE (1 << 30)

typedef struct {
  HvTeam team;
  GMutex lock; /* around every call of MPI */
  MPI_Comm work, pulse;
  GCancellable *cancellable;
  GError *failure; /* that a roll call has brought up */

  GThread *watcher;
  GAsyncQueue *concluded;
  gint has_failed;
  gint was_stopped; /* for another rank's failure */
} World;

#define LOCKED(self, call) (g_mutex_lock (&(self)->lock), (call), g_mutex_unlock (&(self)->lock))

/* MPI's own waiting spins, and would take a core from the threads and ranks that have work. */
static void
wait_for (World *self, MPI_Request *request)
{
  gint64 start = g_get_monotonic_time ();

  for (int is_done = FALSE;;) {
    LOCKED (self, MPI_Test (request, &is_done, MPI_STATUS_IGNORE));
    if (is_done)
      return;

    gint64 nap = MIN ((g_get_monotonic_time () - start) / 8, LONGEST_NAP);
    if (nap < 20)
      g_thread_yield ();
    else
      g_usleep ((gulong) nap);
  }
}

/* Turns each number into the lowest that any rank gives. */
static void
find_lowest (World *self, MPI_Comm communicator, int numbers[2])
{
  int own[2] = {numbers[0], numbers[1]};
  MPI_Request request;

  LOCKED (self, MPI_Iallreduce (own, numbers, 2, MPI_INT, MPI_MIN, communicator, &request));
  wait_for (self, &request);
}

static gpointer
watch (gpointer data)
{
  World *self = data;

  for (gboolean is_concluded = FALSE;;) {
    is_concluded = is_concluded || g_async_queue_timeout_pop (self->concluded, PULSE) != NULL;

    int all[] = {is_concluded, !g_atomic_int_get (&self->has_failed)};
    find_lowest (self, self->pulse, all);
    if (all[0])
      return NULL;
    if (!all[1]) {
      g_atomic_int_set (&self->was_stopped, TRUE);
      g_cancellable_cancel (self->cancellable);
    }
  }
}

static void
start_transfer (World *self, gboolean sending, guint peer, GByteArray *parcel, GArray *requests)
{
  for (gsize done = 0; parcel != NULL && done < parcel->len; done += MAX_MESSAGE) {
    int size = (int) MIN (parcel->len - done, MAX_MESSAGE);
    MPI_Request request;

    if (sending)
      LOCKED (self, MPI_Isend (parcel->data + done, size, MPI_BYTE, (int) peer, 0, self->work, &request));
    else
      LOCKED (self, MPI_Irecv (parcel->data + done, size, MPI_BYTE, (int) peer, 0, self->work, &request));
    g_array_append_val (requests, request);
  }
}

static void
transfer (World *self, GByteArray *const *out, GByteArray **in)
{
  guint n = self->team.size;
  g_autofree guint *sizes = g_new (guint, 2 * (gsize) n);
  g_autoptr (GArray) requests = g_array_new (FALSE, FALSE, sizeof (MPI_Request));
  MPI_Request request;

  for (guint rank = 0; rank < n; rank++)
    sizes[rank] = out[rank] != NULL ? out[rank]->len : 0;
  LOCKED (self, MPI_Ialltoall (sizes, 1, MPI_UNSIGNED, sizes + n, 1, MPI_UNSIGNED, self->work, &request));
  wait_for (self, &request);

  for (guint rank = 0; rank < n; rank++) {
    in[rank] = sizes[n + rank] > 0 ? g_byte_array_set_size (g_byte_array_new (), sizes[n + rank]) : NULL;
    start_transfer (self, FALSE, rank, in[rank], requests);
  }
  for (guint rank = 0; rank < n; rank++)
    start_transfer (self, TRUE, rank, out[rank], requests);
  for (guint i = 0; i < requests->len; i++)
    wait_for (self, &g_array_index (requests, MPI_Request, i));
}

static void
spread_failure (World *self, guint culprit, const GError *own)
{
  g_autofree GByteArray **out = g_new0 (GByteArray *, self->team.size);
  g_autofree GByteArray **in = g_new0 (GByteArray *, self->team.size);
  g_autoptr (GByteArray) parcel = NULL;

  if (culprit == self->team.rank) {
    g_autoptr (GError) told =
        culprit == 0
            ? g_error_copy (own)
            : g_error_new (HV_ERROR, HV_ERROR_IO, "%s (rank %u, on %s)",
                           g_error_matches (own, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? "stopped by a signal"
                                                                                   : own->message,
                           culprit, g_get_host_name ());

    parcel = g_byte_array_new ();
    hv_parcel_put_error (parcel, told);
    for (guint rank = 0; rank < self->team.size; rank++)
      out[rank] = rank != culprit ? parcel : NULL;
  }
  transfer (self, out, in);
  if (parcel == NULL)
    parcel = in[culprit];

  HvCursor cursor = hv_cursor_le (parcel->data, parcel->len);
  self->failure = hv_parcel_take_error (&cursor);
}

/* `own` is this rank's error, or NULL. Of several, that of the lowest rank counts. */
static void
call_roll (World *self, const GError *own, gboolean *more)
{
  int lowest[] = {own != NULL ? (int) self->team.rank : G_MAXINT, !*more};

  find_lowest (self, self->work, lowest);
  *more = !lowest[1];
  if (lowest[0] != G_MAXINT)
    spread_failure (self, (guint) lowest[0], own);
}

static gboolean
exchange (HvTeam *team, GByteArray *const *out, GByteArray **in, gboolean *more, GError **error)
{
  World *self = (World *) team;

  if (self->failure == NULL)
    call_roll (self, NULL, more);
  if (self->failure == NULL)
    transfer (self, out, in);
  else
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

/* Ranks that are not bound to cores of their own share those of the machine. */
static guint
count_threads (void)
{
  MPI_Comm machine;
  int n_ranks;

  MPI_Comm_split_type (MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size (machine, &n_ranks);
  MPI_Comm_free (&machine);
  return CLAMP ((guint) sysconf (_SC_NPROCESSORS_ONLN) / (guint) n_ranks, 1, hv_count_cores ());
}

HvTeam *
hv_world_start (int *argc, char ***argv, GCancellable *cancellable)
{
  World *self = g_new0 (World, 1);
  int rank, size, threading;

  MPI_Init_thread (argc, argv, MPI_THREAD_SERIALIZED, &threading);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  MPI_Comm_dup (MPI_COMM_WORLD, &self->pulse);
  self->work = MPI_COMM_WORLD;
  self->team = (HvTeam){(guint) rank, (guint) size, count_threads (), exchange};
  self->cancellable = cancellable;
  self->concluded = g_async_queue_new ();
  g_mutex_init (&self->lock);
  /* Without it, a failure is noticed at the next exchange. */
  if (threading >= MPI_THREAD_SERIALIZED && size > 1)
    self->watcher = g_thread_new ("pulse", watch, self);
  return &self->team;
}

GError *
hv_world_conclude (HvTeam *team, const GError *error)
{
  World *self = (World *) team;
  gboolean more = FALSE;

  if (g_atomic_int_get (&self->was_stopped) && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    error = NULL;
  if (self->failure == NULL) {
    g_atomic_int_set (&self->has_failed, error != NULL);
    call_roll (self, error, &more);
  }
  g_async_queue_push (self->concluded, self);
  return g_steal_pointer (&self->failure);
}

void
hv_world_stop (HvTeam *team)
{
  World *self = (World *) team;

  if (self->watcher != NULL)
    g_thread_join (self->watcher);
  MPI_Comm_free (&self->pulse);
  MPI_Finalize ();
  g_async_queue_unref (self->concluded);
  g_mutex_clear (&self->lock);
  g_free (self);
}
