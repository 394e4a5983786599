#include "importers/hpcrun/call-paths.h"

#include "importers/hpcrun/placeholders.h"

void
hv_hpcrun_paths_init (HvHpcrunPaths *self)
{
  hv_step_set_init (&self->tree);
  hv_step_set_add (&self->tree, (HvStep){HV_PLACEHOLDER_ROOT, HV_NONE, HV_MODULE_PLACEHOLDER});
  self->modules = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_set_size (self->modules, HV_MODULE_FIRST_FILE);
  self->module_numbers = g_hash_table_new (g_str_hash, g_str_equal);
  g_rw_lock_init (&self->lock);
}

void
hv_hpcrun_paths_clear (HvHpcrunPaths *self)
{
  hv_step_set_clear (&self->tree);
  g_hash_table_unref (self->module_numbers);
  g_ptr_array_unref (self->modules);
  g_rw_lock_clear (&self->lock);
}

/* The tree's number for each of the profile's modules, or HV_NONE. */
static guint32 *
find_modules (const HvHpcrunPaths *self, const HvProfileFile *profile)
{
  guint32 *numbers = g_new (guint32, profile->modules->len);

  for (guint32 i = 0; i < profile->modules->len; i++) {
    gpointer found = i >= HV_MODULE_FIRST_FILE
                         ? g_hash_table_lookup (self->module_numbers, profile->modules->pdata[i])
                         : NULL;

    numbers[i] = i < HV_MODULE_FIRST_FILE ? i : found != NULL ? GPOINTER_TO_UINT (found) : HV_NONE;
  }
  return numbers;
}

/* Threads mostly have the same paths in the same order, so the step after the last one found is tried before
 * the hash table. */
gboolean
hv_hpcrun_paths_find (const HvHpcrunPaths *self, const HvProfileFile *profile, GArray *numbers)
{
  g_autofree guint32 *modules = find_modules (self, profile);
  guint32 *found = (guint32 *) (gpointer) g_array_set_size (numbers, profile->n_steps)->data;
  const HvStepSet *tree = &self->tree;
  gboolean complete = TRUE;
  guint32 guess = 1;

  found[0] = 0;
  for (guint32 i = 1; i < profile->n_steps; i++) {
    const HvStep *own = &profile->steps[i];
    HvStep step = {own->address, found[own->parent], modules[own->module]};

    if (guess < tree->n && hv_step_equal (tree->steps[guess], step))
      found[i] = guess;
    else
      found[i] = step.parent != HV_NONE ? *hv_step_set_find (tree, step) : HV_NONE;
    if (found[i] != HV_NONE)
      guess = found[i] + 1;
    else
      complete = FALSE;
  }
  return complete;
}

static guint32
add_module (HvHpcrunPaths *self, const char *path)
{
  guint32 number = GPOINTER_TO_UINT (g_hash_table_lookup (self->module_numbers, path));

  if (number == 0) {
    number = self->modules->len;
    g_ptr_array_add (self->modules, g_strdup (path));
    g_hash_table_insert (self->module_numbers, self->modules->pdata[number], GUINT_TO_POINTER (number));
  }
  return number;
}

static void
add_missing (HvHpcrunPaths *self, const HvProfileFile *profile, guint32 *found)
{
  g_autofree guint32 *modules = find_modules (self, profile);

  for (guint32 i = 1; i < profile->n_steps; i++) {
    const HvStep *own = &profile->steps[i];

    if (found[i] != HV_NONE)
      continue;
    if (modules[own->module] == HV_NONE)
      modules[own->module] = add_module (self, profile->modules->pdata[own->module]);
    found[i] =
        hv_step_set_add (&self->tree, (HvStep){own->address, found[own->parent], modules[own->module]});
  }
}

void
hv_hpcrun_paths_merge (HvHpcrunPaths *self, const HvProfileFile *profile, GArray *numbers)
{
  g_rw_lock_reader_lock (&self->lock);
  gboolean complete = hv_hpcrun_paths_find (self, profile, numbers);
  g_rw_lock_reader_unlock (&self->lock);

  if (!complete) {
    g_rw_lock_writer_lock (&self->lock);
    add_missing (self, profile, (guint32 *) (gpointer) numbers->data);
    g_rw_lock_writer_unlock (&self->lock);
  }
}
