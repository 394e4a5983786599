#include "views/common/tree/command-private.h"

#include "views/common/tree/column.h"

gboolean
hv_tree_order_equal (const HvTreeOrder *a, const HvTreeOrder *b)
{
  return hv_column_equal (&a->column, &b->column) && a->descending == b->descending;
}

HvTreeCommand *
hv_tree_command_new (HvTreeWorker *worker, HvTreeVerb verb, gint64 argument)
{
  HvTreeCommand *self = g_new0 (HvTreeCommand, 1);

  self->worker = g_atomic_rc_box_acquire (worker);
  self->verb = verb;
  self->argument = argument;
  return self;
}

void
hv_tree_command_free (HvTreeCommand *self)
{
  hv_tree_worker_unref (self->worker);
  g_clear_pointer (&self->target, hv_target_unref);
  g_clear_pointer (&self->profile, hv_profile_unref);
  g_clear_pointer (&self->columns, g_array_unref);
  g_clear_pointer (&self->all_columns, g_array_unref);
  g_free (self->text);
  g_free (self);
}

gboolean
hv_tree_command_merge (gpointer waiting, gconstpointer next)
{
  HvTreeCommand *self = waiting;
  const HvTreeCommand *other = next;

  if (self->verb != HV_VERB_MOVE || other->verb != HV_VERB_MOVE || self->profile != other->profile ||
      !hv_tree_order_equal (&self->order, &other->order) || ABS (other->argument) != 1 ||
      (self->argument < 0) != (other->argument < 0) || ABS (self->argument) >= G_MAXINT32)
    return FALSE;
  self->argument += other->argument;
  return TRUE;
}

HvTreeSight *
hv_tree_sight_new (const HvTreeCommand *command)
{
  HvTreeSight sight = {command->verb, command->tag, hv_profile_ref (command->profile),
                       .columns = g_array_ref (command->columns)};

  return g_memdup2 (&sight, sizeof sight);
}

void
hv_tree_sight_free (HvTreeSight *self)
{
  g_clear_pointer (&self->page, hv_page_free);
  g_clear_pointer (&self->target, hv_target_unref);
  hv_profile_unref (self->profile);
  g_array_unref (self->columns);
  g_free (self->copied);
  g_free (self);
}

guint32
hv_tree_sight_find (const HvTreeSight *self, HvRowId row)
{
  for (guint32 i = 0; i < self->page->n_rows; i++)
    if (self->page->rows[i].id == row)
      return self->page->first + i;
  return HV_NONE;
}

const HvRow *
hv_tree_sight_get_row (const HvTreeSight *self, guint32 position)
{
  const HvPage *page = self->page;

  return position >= page->first && position - page->first < page->n_rows
             ? &page->rows[position - page->first]
             : NULL;
}
