/* Teams of threads, and tasks.
 *
 * A worker's calls hang under the call path from which its team was forked. A task's calls lie on top of
 * those of the task that it interrupts, and are taken off the stack when the thread returns to one further
 * down. */
#include "importers/otf2/migration.h"

/* How far a worker has come in its team's forks. */
typedef struct {
  HvOtf2Key key;
  guint32 run;
  guint32 used;
} TeamCursor;

typedef struct {
  HvOtf2Key key;
  guint32 position; /* in `running`; HV_NONE while it is suspended */
  guint32 floor;    /* the depth below its first frame */
  GArray *saved;    /* HvFunctionId: its open calls while it is suspended */
} Task;

void
hv_otf2_free_task (gpointer data)
{
  g_array_unref (((Task *) data)->saved);
  g_free (data);
}

static Task *
get_task (HvOtf2Reader *self, HvOtf2Key key)
{
  Task *task = g_hash_table_lookup (self->tasks, &key);

  if (task == NULL) {
    task = g_new (Task, 1);
    *task = (Task){key, HV_NONE, 0, g_array_new (FALSE, FALSE, sizeof (HvFunctionId))};
    g_hash_table_add (self->tasks, task);
  }
  return task;
}

static void
run_task (HvOtf2Reader *self, Task *task)
{
  task->position = self->running->len;
  task->floor = self->depth;
  g_ptr_array_add (self->running, task);
}

/* NULL stands for the implicit task outside all teams. */
static Task *
get_innermost (HvOtf2Reader *self)
{
  return self->running->len > 0 ? g_ptr_array_index (self->running, self->running->len - 1) : NULL;
}

static void
suspend_innermost (HvOtf2Reader *self)
{
  Task *task = g_ptr_array_steal_index (self->running, self->running->len - 1);

  for (guint32 depth = task->floor + 1; depth <= self->depth; depth++)
    g_array_append_val (task->saved, self->frames[depth].function);
  hv_otf2_close_calls (self, task->floor);
  task->position = HV_NONE;
  if (task->saved->len == 0 || self->trace->migrations != NULL)
    g_hash_table_remove (self->tasks, task);
}

static void
return_to_implicit_task (HvOtf2Reader *self)
{
  while (get_innermost (self) != NULL && !hv_otf2_task_is_implicit (get_innermost (self)->key))
    suspend_innermost (self);
}

/* Makes the frames of the innermost task those that it has saved. */
static void
restore_calls (HvOtf2Reader *self, Task *task)
{
  const HvFunctionId *functions = (const HvFunctionId *) task->saved->data;
  guint32 kept = 0;

  while (kept < task->saved->len && task->floor + kept < self->depth &&
         self->frames[task->floor + kept + 1].function == functions[kept])
    kept++;
  hv_otf2_close_calls (self, task->floor + kept);
  self->oddities[HV_OTF2_TASK_RESUMED] += kept < task->saved->len;
  for (; kept < task->saved->len; kept++)
    hv_otf2_resume_call (self, functions[kept]);
  g_array_set_size (task->saved, 0);
}

static void
switch_to_task (HvOtf2Reader *self, HvOtf2Key key)
{
  Task *task = get_task (self, key);
  gboolean was_suspended = task->position == HV_NONE;

  if (was_suspended)
    run_task (self, task);
  while (get_innermost (self) != task)
    suspend_innermost (self);
  if (self->trace->migrations != NULL)
    hv_otf2_migrations_get_stack (self->trace->migrations, self->location, key, self->stamp, task->saved);
  if (was_suspended || self->trace->migrations != NULL)
    restore_calls (self, task);
}

static OTF2_CallbackCode
on_task_switch (HV_OTF2_EVENT, OTF2_CommRef team, uint32_t creator, uint32_t generation)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvOtf2Key key = hv_otf2_task_key (team, creator, generation);

  if (hv_otf2_task_is_implicit (key))
    return_to_implicit_task (self);
  else
    switch_to_task (self, key);
  return hv_otf2_mark (self, HV_OTF2_WORD_TASK_SWITCH, 0, (gint64) key.number);
}

static OTF2_CallbackCode
on_task_create (HV_OTF2_EVENT, OTF2_CommRef team, uint32_t creator, uint32_t generation)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_TASK_CREATE, 0,
                       (gint64) hv_otf2_task_key (team, creator, generation).number);
}

static OTF2_CallbackCode
on_task_complete (HV_OTF2_EVENT, OTF2_CommRef team, uint32_t creator, uint32_t generation)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  HvOtf2Key key = hv_otf2_task_key (team, creator, generation);
  const Task *task = get_innermost (self);

  if (task != NULL && !hv_otf2_task_is_implicit (key) && hv_otf2_key_equal (task, &key) &&
      self->depth <= task->floor)
    suspend_innermost (self);
  return hv_otf2_mark (self, HV_OTF2_WORD_TASK_COMPLETE, 0, (gint64) key.number);
}

static void
record_fork (HvOtf2Reader *self, GArray *forks)
{
  HvPath path = self->frames[self->depth].path;
  HvOtf2Forks next = {path != HV_PATH_IDLE ? hv_stream_get_context (self->stream, path) : HV_ROOT, 1};
  HvOtf2Forks *last = forks->len > 0 ? &g_array_index (forks, HvOtf2Forks, forks->len - 1) : NULL;

  if (last != NULL && last->context == next.context && last->count < G_MAXUINT32)
    last->count++;
  else
    g_array_append_val (forks, next);
}

/* The n-th time that a worker joins a team belongs to the n-th time that its master does. */
static HvPath
follow_fork (HvOtf2Reader *self, const HvOtf2Comm *team)
{
  HvOtf2Key key = {team->id, 0};
  TeamCursor *cursor = g_hash_table_lookup (self->team_cursors, &key);

  if (cursor == NULL) {
    cursor = g_memdup2 (&(TeamCursor){key}, sizeof *cursor);
    g_hash_table_add (self->team_cursors, cursor);
  }
  if (team->master->round >= self->location->round || cursor->run == team->forks->len) {
    self->oddities[HV_OTF2_UNKNOWN_FORK]++;
    return HV_PATH_IDLE;
  }

  const HvOtf2Forks *forks = &g_array_index (team->forks, HvOtf2Forks, cursor->run);
  if (++cursor->used == forks->count)
    *cursor = (TeamCursor){key, cursor->run + 1};
  return forks->context != HV_ROOT ? hv_stream_adopt (self->stream, forks->context) : HV_PATH_IDLE;
}

static gint64
get_team_size (const HvOtf2Comm *team)
{
  return team != NULL && team->first != NULL ? team->first->n_members : 0;
}

static OTF2_CallbackCode
on_team_begin (HV_OTF2_EVENT, OTF2_CommRef id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  const HvOtf2Comm *team = hv_otf2_table_find (&self->definitions->comms, id);

  if (team != NULL && team->master == self->location) {
    record_fork (self, team->forks);
  } else if (team != NULL && team->master != NULL) {
    HvPath fork = follow_fork (self, team);

    if (self->depth == 0)
      self->frames[0].path = fork;
  }
  /* Teams nest, also inside tasks, so each gets an implicit task of its own. */
  run_task (self, get_task (self, (HvOtf2Key){G_MAXUINT64, (guint64) self->running->len << 32}));
  return hv_otf2_mark (self, HV_OTF2_WORD_TEAM_BEGIN, 0, get_team_size (team));
}

static OTF2_CallbackCode
on_team_end (HV_OTF2_EVENT, OTF2_CommRef id)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  return_to_implicit_task (self);
  if (self->running->len > 0)
    g_hash_table_remove (self->tasks, g_ptr_array_steal_index (self->running, self->running->len - 1));
  if (self->running->len == 0)
    self->frames[0].path = HV_PATH_IDLE;
  return hv_otf2_mark (self, HV_OTF2_WORD_TEAM_END, 0,
                       get_team_size (hv_otf2_table_find (&self->definitions->comms, id)));
}

void
hv_otf2_listen_to_threads (HvOtf2Callbacks *callbacks)
{
  callbacks->ThreadTeamBegin = on_team_begin;
  callbacks->ThreadTeamEnd = on_team_end;
  callbacks->ThreadTaskCreate = on_task_create;
  callbacks->ThreadTaskSwitch = on_task_switch;
  callbacks->ThreadTaskComplete = on_task_complete;
}
