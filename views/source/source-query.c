#include "views/source/source-query.h"

#include "loader/source-text.h"

void
hv_source_question_free (gpointer data)
{
  HvSourceQuestion *question = data;

  hv_profile_unref (question->profile);
  g_clear_pointer (&question->target, hv_target_unref);
  g_strfreev (question->folders);
  g_free (question);
}

void
hv_source_answer_free (gpointer data)
{
  HvSourceAnswer *answer = data;

  g_clear_pointer (&answer->costs, g_array_unref);
  g_clear_error (&answer->problem);
  g_free (answer->origin);
  g_free (answer->text);
  g_free (answer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSourceAnswer, hv_source_answer_free)

/* A file without a line is no source: tools put a library's or the program's name there. */
static gboolean
place_at (HvSourceAnswer *answer, HvStringId file, guint32 line)
{
  if (file == 0 || line == 0)
    return FALSE;
  answer->file = file;
  answer->line = line;
  return TRUE;
}

/* Walks up from the target's first context to the nearest place that is known. */
static void
place_in_caller (const HvSourceQuestion *question, HvSourceAnswer *answer)
{
  const HvTree *tree = hv_profile_get_tree (question->profile);
  const HvFunction *functions = hv_db_get_functions (hv_profile_get_db (question->profile), NULL);
  g_autofree HvInstances *instances = hv_target_dup_instances (question->target, question->profile);

  for (HvContextId c = instances->n_outermost > 0 ? instances->outermost[0] : HV_ROOT; c != HV_ROOT;
       c = tree->parent[c]) {
    const HvFunction *caller = &functions[tree->function[tree->parent[c]]];

    if (place_at (answer, tree->file[c], tree->line[c]) || place_at (answer, caller->file, caller->line)) {
      answer->in_caller = TRUE;
      return;
    }
  }
}

static void
place_target (const HvSourceQuestion *question, HvSourceAnswer *answer)
{
  const HvRow *row = hv_target_get_row (question->target);
  gboolean is_call = row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED;

  if (row->kind == HV_ROW_FILE) {
    place_at (answer, row->file, 1);
  } else if (question->call_site && is_call) {
    if (!place_at (answer, row->call_file, row->call_line))
      place_in_caller (question, answer);
    if (answer->file == 0)
      place_at (answer, row->file, row->line);
  } else if (!place_at (answer, row->file, row->line) && row->function != HV_NONE) {
    answer->in_caller = place_at (answer, row->call_file, row->call_line);
    if (!answer->in_caller)
      place_in_caller (question, answer);
  }
}

gpointer
hv_source_question_answer (gpointer data, GCancellable *cancellable, GError **error)
{
  const HvSourceQuestion *question = data;
  g_autoptr (HvSourceAnswer) answer = g_new0 (HvSourceAnswer, 1);

  if (question->target != NULL)
    place_target (question, answer);
  else
    place_at (answer, question->shown_file, question->shown_line);
  if (answer->file == 0)
    return g_steal_pointer (&answer);

  if (answer->file != question->shown_file)
    answer->text = hv_read_source_text (hv_profile_get_db (question->profile), answer->file,
                                        question->options, (const char *const *) question->folders,
                                        &answer->origin, cancellable, &answer->problem);
  if (answer->problem != NULL || question->measure.metric == HV_NONE)
    return g_steal_pointer (&answer);

  answer->costs =
      hv_profile_read_file_costs (question->profile, answer->file, question->measure, cancellable, error);
  if (answer->costs == NULL || !hv_profile_read_total (question->profile, question->measure.metric,
                                                       &answer->total, cancellable, error))
    return NULL;
  return g_steal_pointer (&answer);
}
