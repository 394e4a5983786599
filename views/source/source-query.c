#include "views/source/source-query.h"

#include "loader/source-text.h"
#include "remote/link.h"

#include <math.h>

#define MAX_SENT_LINES 16384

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

/* --- A file's text and costs, from where the run lies --- */

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  gboolean wants_text;
  const HvLoadOptions *options;
  const char *const *folders; /* the user's, which are on the window's computer */
  gboolean is_served;
  HvSourceAnswer *answer; /* comes with its file */
} SourceCall;

/* A server reads no file but those that the run names as sources. */
static gboolean
is_source (HvDb *db, HvStringId file)
{
  const HvTree *tree = hv_db_get_tree (db);
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);

  for (HvFunctionId f = 0; f < n; f++)
    if (functions[f].file == file)
      return TRUE;
  for (HvContextId c = 0; c < tree->n; c++)
    if (tree->file[c] == file)
      return TRUE;
  return FALSE;
}

static void
wire_question (HvWire *wire, gpointer data)
{
  SourceCall *call = data;

  if (hv_wire_is_reading (wire))
    call->answer = hv_wire_keep (wire, g_new0 (HvSourceAnswer, 1), hv_source_answer_free);
  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &call->measure, HV_ID_METRIC | HV_ID_OR_NONE);
  hv_wire_id (wire, &call->answer->file, HV_ID_STRING);
  hv_wire_boolean (wire, &call->wants_text);
  hv_wire_load_options (wire, &call->options);
  call->is_served = hv_wire_has_read (wire);
  if (call->is_served)
    hv_wire_require (wire, call->answer->file != 0 && is_source (hv_wire_get_db (wire), call->answer->file));
}

static void
read_text (const SourceCall *call, GCancellable *cancellable)
{
  HvSourceAnswer *answer = call->answer;

  answer->text = hv_read_source_text (hv_profile_get_db (call->profile), answer->file, call->options,
                                      call->folders, &answer->origin, cancellable, &answer->problem);
}

/* A server sends the costs even without the text, which the window may find by itself. */
static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  const SourceCall *call = data;
  HvSourceAnswer *answer = call->answer;

  if (call->wants_text)
    read_text (call, cancellable);
  if ((answer->problem != NULL && !call->is_served) || call->measure.metric == HV_NONE)
    return TRUE;
  answer->costs = hv_profile_read_file_costs (call->profile, answer->file, call->measure, cancellable, error);
  return answer->costs != NULL &&
         hv_profile_read_total (call->profile, call->measure.metric, &answer->total, cancellable, error);
}

static void
wire_cost (HvWire *wire, gpointer data)
{
  HvLineCost *cost = data;

  hv_wire_uint (wire, &cost->line);
  hv_wire_double (wire, &cost->value);
  hv_wire_id (wire, &cost->context, HV_ID_CONTEXT);
}

static int
compare_magnitudes (gconstpointer a, gconstpointer b)
{
  double left = fmax (fabs (((const HvLineCost *) a)->value), 0),
         right = fmax (fabs (((const HvLineCost *) b)->value), 0);

  return (left < right) - (left > right);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  guint32 left = ((const HvLineCost *) a)->line, right = ((const HvLineCost *) b)->line;

  return (left > right) - (left < right);
}

static void
keep_costliest (HvSourceAnswer *answer)
{
  answer->n_left_out = answer->costs->len - MAX_SENT_LINES;
  g_array_sort (answer->costs, compare_magnitudes);
  g_array_sort (g_array_set_size (answer->costs, MAX_SENT_LINES), compare_lines);
}

static void
wire_problem (HvWire *wire, GError **problem)
{
  char *message = *problem != NULL ? (*problem)->message : NULL;
  gboolean is_missing = g_error_matches (*problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);

  hv_wire_text_or_null (wire, &message);
  hv_wire_boolean (wire, &is_missing);
  if (hv_wire_is_reading (wire) && message != NULL)
    g_set_error_literal (problem, G_IO_ERROR, is_missing ? G_IO_ERROR_NOT_FOUND : G_IO_ERROR_FAILED, message);
  hv_wire_drop (wire, message, g_free);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  const SourceCall *call = data;
  HvSourceAnswer *answer = call->answer;

  hv_wire_text_or_null (wire, &answer->text);
  hv_wire_text_or_null (wire, &answer->origin);
  wire_problem (wire, &answer->problem);
  hv_wire_require (wire, (answer->text != NULL) + (answer->problem != NULL) == call->wants_text);
  if (answer->costs != NULL && answer->costs->len > MAX_SENT_LINES)
    keep_costliest (answer);
  hv_wire_uint (wire, &answer->n_left_out);
  if (call->measure.metric != HV_NONE)
    hv_wire_array (wire, &answer->costs, sizeof (HvLineCost), wire_cost);
  hv_wire_double (wire, &answer->total);
}

const HvProcedure hv_source_procedure = {"source", sizeof (SourceCall), wire_question, run, wire_answer};

/* A file that the host does not have may be on this computer. */
static void
finish_remote_text (const SourceCall *call, HvLink *link, GCancellable *cancellable)
{
  HvSourceAnswer *answer = call->answer;
  g_autofree char *origin = g_steal_pointer (&answer->origin);

  if (g_error_matches (answer->problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)) {
    g_clear_error (&answer->problem);
    read_text (call, cancellable);
  } else if (origin != NULL) {
    answer->origin = g_strconcat (hv_link_get_host (link), ":", origin, NULL);
  }
}

gpointer
hv_source_question_answer (gpointer data, GCancellable *cancellable, GError **error)
{
  const HvSourceQuestion *question = data;
  HvDb *db = hv_profile_get_db (question->profile);
  g_autoptr (HvSourceAnswer) answer = g_new0 (HvSourceAnswer, 1);

  if (question->target != NULL)
    place_target (question, answer);
  else
    place_at (answer, question->shown_file, question->shown_line);
  if (answer->file == 0)
    return g_steal_pointer (&answer);

  SourceCall call = {question->profile,
                     question->measure,
                     answer->file != question->shown_file,
                     question->options,
                     (const char *const *) question->folders,
                     .answer = answer};
  if (!hv_procedure_run (&hv_source_procedure, db, &call, cancellable, error))
    return NULL;
  if (hv_db_is_remote (db))
    finish_remote_text (&call, hv_link_get_for_db (db), cancellable);
  return g_steal_pointer (&answer);
}
