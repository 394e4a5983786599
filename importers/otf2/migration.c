#include "importers/otf2/migration.h"

/* Stacks share their outer parts: each is a link to its caller's. */
typedef struct {
  HvFunctionId function;
  guint32 caller; /* an index, or HV_NONE */
} Link;

/* A stretch of one task on one thread that changed the task's stack. */
typedef struct {
  HvOtf2Key task; /* as from qualify() */
  guint64 end;
  guint32 n_left;      /* calls that were open at its start, and that it left */
  guint32 first_entry; /* in its thread's `entered`: the calls that it left open */
  guint32 n_entered;
  HvLocationId location;
  guint32 stack; /* at its end: an index of `links`, or HV_NONE */
} Stretch;

struct _HvOtf2Migrations {
  GArray *stretches; /* by task and time */
  GArray *links;
};

typedef struct {
  const HvOtf2Trace *trace;
  Stretch open;
  GArray *stretches;
  GArray *entered; /* HvFunctionId */
} Thread;

/* Processes may share the id of a team. */
static HvOtf2Key
qualify (HvOtf2Key task, const HvOtf2Location *location)
{
  return (HvOtf2Key){(guint64) (guint32) location->rank << 32 | (guint32) task.scope, task.number};
}

static OTF2_CallbackCode
on_enter (HV_OTF2_EVENT, OTF2_RegionRef id)
{
  Thread *thread = data;
  const HvOtf2Region *region = hv_otf2_table_find (&thread->trace->definitions.regions, id);

  g_array_append_vals (thread->entered, region != NULL ? &region->function : &thread->trace->unknown_function,
                       1);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_leave (HV_OTF2_EVENT, G_GNUC_UNUSED OTF2_RegionRef id)
{
  Thread *thread = data;

  if (thread->entered->len > thread->open.first_entry)
    g_array_set_size (thread->entered, thread->entered->len - 1);
  else
    thread->open.n_left++;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_switch (HV_OTF2_EVENT, OTF2_CommRef team, uint32_t creator, uint32_t generation)
{
  Thread *thread = data;
  Stretch *open = &thread->open;

  open->end = stamp;
  open->n_entered = thread->entered->len - open->first_entry;
  if (hv_otf2_task_is_implicit (open->task))
    g_array_set_size (thread->entered, open->first_entry);
  else if (open->n_left > 0 || open->n_entered > 0)
    g_array_append_vals (thread->stretches, open, 1);
  *open = (Stretch){.task = qualify (hv_otf2_task_key (team, creator, generation),
                                     hv_otf2_get_location (thread->trace, open->location)),
                    .first_entry = thread->entered->len,
                    .location = open->location};
  return OTF2_CALLBACK_SUCCESS;
}

static gboolean
scan_thread (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  Thread *thread = (Thread *) data + item;
  const HvOtf2Files *files = &hv_otf2_get_location (thread->trace, item)->files;
  HvOtf2Callbacks callbacks = {.Enter = on_enter, .Leave = on_leave, .ThreadTaskSwitch = on_switch};

  hv_job_advance (thread->trace->archive.job, 1);
  return files->events.n == 0 || hv_otf2_archive_read_events (&thread->trace->archive, files,
                                                              &(HvOtf2Listener){&callbacks, thread}, error);
}

static int
compare_stretches (gconstpointer a, gconstpointer b)
{
  const Stretch *left = a;
  const Stretch *right = b;

  if (left->task.scope != right->task.scope)
    return left->task.scope < right->task.scope ? -1 : 1;
  if (left->task.number != right->task.number)
    return left->task.number < right->task.number ? -1 : 1;
  return (left->end > right->end) - (left->end < right->end);
}

static HvOtf2Migrations *
replay (const Thread *threads, guint n_threads)
{
  HvOtf2Migrations *self = g_new (HvOtf2Migrations, 1);

  self->stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  self->links = g_array_new (FALSE, FALSE, sizeof (Link));
  for (guint i = 0; i < n_threads; i++)
    g_array_append_vals (self->stretches, threads[i].stretches->data, threads[i].stretches->len);
  g_array_sort (self->stretches, compare_stretches);

  for (guint i = 0; i < self->stretches->len; i++) {
    Stretch *stretch = &g_array_index (self->stretches, Stretch, i);
    guint32 stack =
        i > 0 && hv_otf2_key_equal (&stretch[-1].task, &stretch->task) ? stretch[-1].stack : HV_NONE;

    for (guint32 n = 0; n < stretch->n_left && stack != HV_NONE; n++)
      stack = g_array_index (self->links, Link, stack).caller;
    for (guint32 n = 0; n < stretch->n_entered; n++) {
      Link link = {g_array_index (threads[stretch->location].entered, HvFunctionId, stretch->first_entry + n),
                   stack};

      stack = self->links->len;
      g_array_append_val (self->links, link);
    }
    stretch->stack = stack;
  }
  return self;
}

static gboolean
has_untied_tasks (const HvOtf2Trace *trace)
{
  HV_OTF2_FOR_EACH (HvOtf2Region, region, &trace->definitions.regions)
    if (region->role == OTF2_REGION_ROLE_TASK_UNTIED)
      return TRUE;
  return FALSE;
}

gboolean
hv_otf2_migrations_collect (HvOtf2Trace *trace, GError **error)
{
  if (!has_untied_tasks (trace))
    return TRUE;

  guint n = trace->locations->len;
  g_autofree Thread *threads = g_new (Thread, n);
  for (guint i = 0; i < n; i++)
    threads[i] = (Thread){trace,
                          {.location = i},
                          g_array_new (FALSE, FALSE, sizeof (Stretch)),
                          g_array_new (FALSE, FALSE, sizeof (HvFunctionId))};

  hv_job_begin (trace->archive.job, "Following tasks", trace->share.end - trace->share.first);
  if (hv_team_share_run (trace->share, trace->archive.job, HV_OTF2_MAX_THREADS, scan_thread, threads, error))
    trace->migrations = replay (threads, n);
  for (guint i = 0; i < n; i++) {
    g_array_unref (threads[i].stretches);
    g_array_unref (threads[i].entered);
  }
  return trace->migrations != NULL;
}

void
hv_otf2_migrations_free (HvOtf2Migrations *self)
{
  g_array_unref (self->stretches);
  g_array_unref (self->links);
  g_free (self);
}

/* The task's last stretch that ended by `stamp`, or NULL. */
static const Stretch *
find_stretch (const HvOtf2Migrations *self, HvOtf2Key task, guint64 stamp)
{
  const Stretch *stretches = (const Stretch *) self->stretches->data;
  Stretch wanted = {.task = task, .end = stamp};
  guint low = 0;

  for (guint high = self->stretches->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (compare_stretches (&stretches[middle], &wanted) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && hv_otf2_key_equal (&stretches[low - 1].task, &task) ? &stretches[low - 1] : NULL;
}

void
hv_otf2_migrations_get_stack (const HvOtf2Migrations *self, const HvOtf2Location *location, HvOtf2Key task,
                              guint64 stamp, GArray *functions)
{
  const Stretch *stretch = find_stretch (self, qualify (task, location), stamp);
  const Link *links = (const Link *) self->links->data;
  guint32 innermost = stretch != NULL ? stretch->stack : HV_NONE;
  guint depth = 0;

  for (guint32 link = innermost; link != HV_NONE; link = links[link].caller)
    depth++;
  g_array_set_size (functions, depth);
  for (guint32 link = innermost; link != HV_NONE; link = links[link].caller)
    g_array_index (functions, HvFunctionId, --depth) = links[link].function;
}
