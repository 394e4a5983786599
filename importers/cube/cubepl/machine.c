#include "importers/cube/cubepl/machine.h"

#include "base/error.h"
#include "importers/cube/cubepl/builtins.h"

#include <math.h>
#include <string.h>

#define MAX_STEPS_PER_CELL 1000000
#define MAX_ELEMENTS (1 << 25) /* in all variables together */
#define STEPS_PER_MATCH 50

struct _HvCubeMachine {
  HvCubeScript *script;
  HvCubeRowFunc read_row;
  gpointer data;
  gint64 *steps_left;

  HvCubeCell cell;
  HvFlavour flavour;
  gboolean in_init;
  GHashTable *assigned; /* outside init blocks: the variables that this cell has changed */
  GHashTable *sums;     /* node -> double: the sums over locations that this row has needed */
  gsize n_elements;
  GStringChunk *strings;

  gint64 stop_at; /* of `steps_left` */
  gboolean saw_location;
  gboolean returning;
  HvCubeValue result;
  GError *error;
};

gboolean
hv_cube_spend_steps (HvJob *job, gint64 *steps_left, gint64 steps, GError **error)
{
  gint64 before = *steps_left;

  *steps_left -= steps;
  if (*steps_left < 0)
    return hv_fail (error, HV_ERROR_INVALID, "it runs too long");
  return before >> 20 == *steps_left >> 20 || hv_job_check (job, error);
}

void
hv_cube_variable_clear (HvCubeVariable *self)
{
  g_clear_pointer (&self->numbers, g_array_unref);
  g_clear_pointer (&self->texts, g_ptr_array_unref);
}

static void
free_variable (gpointer variable)
{
  hv_cube_variable_clear (variable);
  g_free (variable);
}

HvCubeMachine *
hv_cube_machine_new (HvCubeScript *script, guint32 metric, HvCubeRowFunc read_row, gpointer data,
                     gint64 *steps_left)
{
  HvCubeMachine *self = g_new (HvCubeMachine, 1);

  *self = (HvCubeMachine){script, read_row, data, steps_left, .cell = {metric, HV_NONE, HV_NONE}};
  self->assigned = g_hash_table_new_full (NULL, NULL, NULL, free_variable);
  self->sums = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->strings = g_string_chunk_new (256);
  return self;
}

void
hv_cube_machine_free (HvCubeMachine *self)
{
  g_hash_table_unref (self->assigned);
  g_hash_table_unref (self->sums);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static void
fail (HvCubeMachine *self, const char *cause)
{
  if (self->error == NULL)
    hv_fail (&self->error, HV_ERROR_INVALID, "%s", cause);
}

static gboolean
spend (HvCubeMachine *self, gint64 steps)
{
  if (*self->steps_left < self->stop_at)
    fail (self, "it runs too long");
  return self->error == NULL &&
         hv_cube_spend_steps (self->script->import->job, self->steps_left, steps, &self->error);
}

static double
as_number (HvCubeValue value)
{
  return value.text != NULL ? g_ascii_strtod (value.text, NULL) : value.number;
}

static const char *
as_text (HvCubeValue value, char buffer[G_ASCII_DTOSTR_BUF_SIZE])
{
  return value.text != NULL ? value.text
                            : g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.14g", value.number);
}

static guint32
get_length (const HvCubeVariable *variable)
{
  return variable->numbers != NULL ? variable->numbers->len : 0;
}

static HvCubeVariable *
get_variable (HvCubeMachine *self, guint32 index)
{
  HvCubeVariable *own = g_hash_table_size (self->assigned) > 0
                            ? g_hash_table_lookup (self->assigned, GUINT_TO_POINTER (index))
                            : NULL;

  return own != NULL ? own : &self->script->variables[index];
}

static HvCubeValue
load (const HvCubeVariable *variable, guint32 at)
{
  if (at >= get_length (variable))
    return (HvCubeValue){0};
  return (HvCubeValue){g_array_index (variable->numbers, double, at),
                       variable->texts != NULL && at < variable->texts->len ? variable->texts->pdata[at]
                                                                            : NULL};
}

static HvCubeVariable *
get_variable_to_change (HvCubeMachine *self, guint32 index)
{
  HvCubeVariable *shared = &self->script->variables[index];
  HvCubeVariable *own = get_variable (self, index);

  if (self->in_init || own != shared)
    return own;
  own = g_new0 (HvCubeVariable, 1);
  g_hash_table_insert (self->assigned, GUINT_TO_POINTER (index), own);
  spend (self, get_length (shared));
  if (shared->numbers != NULL) {
    own->numbers = g_array_new (FALSE, TRUE, sizeof (double));
    g_array_append_vals (own->numbers, shared->numbers->data, shared->numbers->len);
  }
  if (shared->texts != NULL)
    own->texts = g_ptr_array_copy (shared->texts, NULL, NULL);
  return own;
}

static void
store (HvCubeMachine *self, guint32 index, guint32 at, HvCubeValue value)
{
  HvCubeVariable *variable = get_variable_to_change (self, index);

  if (at >= get_length (variable)) {
    gsize growth = (gsize) at + 1 - get_length (variable);

    self->n_elements += growth;
    if (self->n_elements > MAX_ELEMENTS)
      fail (self, "a subscript is negative or too large");
    if (!spend (self, (gint64) growth / 16))
      return;
    if (variable->numbers == NULL)
      variable->numbers = g_array_new (FALSE, TRUE, sizeof (double));
    g_array_set_size (variable->numbers, at + 1);
  }
  g_array_index (variable->numbers, double, at) = value.number;
  if (value.text != NULL && variable->texts == NULL)
    variable->texts = g_ptr_array_new ();
  if (variable->texts != NULL) {
    g_ptr_array_set_size (variable->texts, (int) variable->numbers->len);
    variable->texts->pdata[at] = (gpointer) value.text;
  }
}

static double
sum_row (HvCubeMachine *self, const HvCubeNode *node, const double *row)
{
  double *sum = g_hash_table_lookup (self->sums, node);

  if (sum == NULL) {
    sum = g_new0 (double, 1);
    g_hash_table_insert (self->sums, (gpointer) node, sum);
    for (guint32 i = 0; i < self->script->import->n_columns; i++)
      *sum += row[i];
  }
  return *sum;
}

static double
read_metric (HvCubeMachine *self, const HvCubeNode *node)
{
  const HvCubeReport *report = self->script->import->report;
  HvFlavour flavour = node->flavour == 0 ? self->flavour : node->flavour == 'i' ? HV_INCLUSIVE : HV_EXCLUSIVE;
  const double *row = NULL;
  gint64 before = *self->steps_left;

  if (node->index == HV_NONE || hv_cube_metric_is_void (hv_cube_metric (report, node->index)))
    return 0;
  if (self->cell.call == HV_NONE)
    fail (self, "a metric is read outside a call path");
  else if (!self->read_row (self->data, node->index, self->cell.call, flavour, &row, &self->error))
    return 0;
  /* A whole row was worked out, which is not this one cell's doing. */
  self->stop_at -= before - *self->steps_left;
  if (row == NULL)
    return 0;
  if (node->over_system)
    return sum_row (self, node, row);
  self->saw_location = TRUE;
  return row[self->cell.column];
}

static const char *
change_case (HvCubeMachine *self, HvCubeOp op, const char *text)
{
  if (text == NULL || !spend (self, (gint64) strlen (text)))
    return NULL;

  g_autofree char *changed = op == HV_PL_LOWERCASE ? g_ascii_strdown (text, -1) : g_ascii_strup (text, -1);
  return g_string_chunk_insert_const (self->in_init ? self->script->import->report->strings : self->strings,
                                      changed);
}

static double
match (HvCubeMachine *self, const GRegex *regex, HvCubeValue subject)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  const char *text = as_text (subject, buffer);
  g_autoptr (GError) error = NULL;
  gboolean found = spend (self, STEPS_PER_MATCH + (gint64) strlen (text) / 16) &&
                   g_regex_match_full (regex, text, -1, 0, 0, NULL, &error);

  if (error != NULL)
    fail (self, "a regular expression runs too long");
  return found;
}

static double
compare_texts (HvCubeOp op, HvCubeValue a, HvCubeValue b)
{
  char buffers[2][G_ASCII_DTOSTR_BUF_SIZE];

  return (op == HV_PL_SAME_TEXT ? strcmp : g_ascii_strcasecmp) (as_text (a, buffers[0]),
                                                                as_text (b, buffers[1])) == 0;
}

static double
combine (HvCubeOp op, double a, double b)
{
  switch (op) {
  case HV_PL_ADD:
    return a + b;
  case HV_PL_SUBTRACT:
    return a - b;
  case HV_PL_MULTIPLY:
    return b == 0 ? 0 : a * b;
  case HV_PL_DIVIDE:
    return b == 0 ? NAN : a / b;
  case HV_PL_POWER:
    return pow (a, b);
  case HV_PL_MIN:
    return MIN (a, b);
  case HV_PL_MAX:
    return MAX (a, b);
  case HV_PL_EQUAL:
    return a == b;
  case HV_PL_UNEQUAL:
    return a != b;
  case HV_PL_LESS:
    return a < b;
  case HV_PL_AT_MOST:
    return a <= b;
  case HV_PL_GREATER:
    return a > b;
  case HV_PL_AT_LEAST:
    return a >= b;
  case HV_PL_AND:
    return a != 0 && b != 0;
  case HV_PL_OR:
    return a != 0 || b != 0;
  default:
    return (a != 0) != (b != 0);
  }
}

/* NOLINTBEGIN(misc-no-recursion): no tree is deeper than HV_CUBE_MAX_DEPTH. */

static HvCubeValue evaluate (HvCubeMachine *self, const HvCubeNode *node);

static double
evaluate_number (HvCubeMachine *self, const HvCubeNode *node)
{
  return as_number (evaluate (self, node));
}

static guint32
evaluate_subscript (HvCubeMachine *self, const HvCubeNode *node)
{
  double at = node != NULL ? evaluate_number (self, node) : 0;

  return at >= 0 && at < HV_NONE ? (guint32) at : HV_NONE;
}

static double
evaluate_pair (HvCubeMachine *self, const HvCubeNode *node)
{
  HvCubeValue left = evaluate (self, node->a);

  if (node->op == HV_PL_SAME_TEXT || node->op == HV_PL_SAME_LETTERS)
    return compare_texts (node->op, left, evaluate (self, node->b));

  /* As in Cube, 0 / 0 is 0. This also spares a masked call path the reading of any row. */
  double a = as_number (left);
  if (a == 0 && (node->op == HV_PL_MULTIPLY || node->op == HV_PL_DIVIDE || node->op == HV_PL_AND))
    return 0;
  return combine (node->op, a, evaluate_number (self, node->b));
}

static void
execute (HvCubeMachine *self, const HvCubeNode *node)
{
  for (; node != NULL && !self->returning && spend (self, 1); node = node->next) {
    if (node->op == HV_PL_ASSIGN) {
      guint32 at = evaluate_subscript (self, node->a);

      store (self, node->index, at, evaluate (self, node->b));
    } else if (node->op == HV_PL_IF) {
      execute (self, evaluate_number (self, node->a) != 0 ? node->b : node->c);
    } else if (node->op == HV_PL_WHILE) {
      while (self->error == NULL && !self->returning && evaluate_number (self, node->a) != 0)
        execute (self, node->b);
    } else if (node->op == HV_PL_RETURN) {
      self->result = evaluate (self, node->a);
      self->returning = TRUE;
    } else if (node->op == HV_PL_SET_VOID && self->in_init) {
      hv_cube_metric (self->script->import->report, node->index)->value = "VOID";
    }
  }
}

static HvCubeValue
evaluate_block (HvCubeMachine *self, const HvCubeNode *node)
{
  execute (self, node->a);

  HvCubeValue result = self->returning ? self->result : (HvCubeValue){0};
  self->returning = FALSE;
  return result;
}

static HvCubeValue
evaluate (HvCubeMachine *self, const HvCubeNode *node)
{
  HvCubeValue value = {0};
  guint32 at;

  if (!spend (self, 1))
    return value;
  switch (node->op) {
  case HV_PL_CONSTANT:
    return node->value;
  case HV_PL_VARIABLE:
    at = evaluate_subscript (self, node->a);
    return load (get_variable (self, node->index), at);
  case HV_PL_BUILTIN:
    self->saw_location |= hv_cube_builtin_varies_by_location (node->index);
    return hv_cube_builtin_get (node->index, self->script->import, self->cell,
                                evaluate_subscript (self, node->a));
  case HV_PL_SIZEOF:
    return (HvCubeValue){get_length (get_variable (self, node->index))};
  case HV_PL_METRIC:
    return (HvCubeValue){read_metric (self, node)};
  case HV_PL_FUNCTION:
    return (HvCubeValue){node->function (evaluate_number (self, node->a))};
  case HV_PL_LOWERCASE:
  case HV_PL_UPPERCASE:
    value = evaluate (self, node->a);
    return (HvCubeValue){value.number, change_case (self, node->op, value.text)};
  case HV_PL_MATCH:
    return (HvCubeValue){match (self, node->regex, evaluate (self, node->a))};
  case HV_PL_BLOCK:
    return evaluate_block (self, node);
  default:
    return (HvCubeValue){evaluate_pair (self, node)};
  }
}

/* NOLINTEND(misc-no-recursion) */

static gboolean
run (HvCubeMachine *self, const HvCubeNode *node, double *value, GError **error)
{
  if (g_hash_table_size (self->assigned) > 0)
    g_hash_table_remove_all (self->assigned);
  self->n_elements = 0;
  for (guint32 i = 0; self->in_init && i < self->script->n_variables; i++)
    self->n_elements += get_length (&self->script->variables[i]);
  self->stop_at = self->in_init ? 0 : *self->steps_left - MAX_STEPS_PER_CELL;

  *value = evaluate_number (self, node);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

gboolean
hv_cube_machine_run_init (HvCubeMachine *self, const HvCubeProgram *init, GError **error)
{
  double ignored;

  self->in_init = TRUE;
  gboolean ok = run (self, init->root, &ignored, error);
  self->in_init = FALSE;
  return ok;
}

gboolean
hv_cube_machine_run_constant (HvCubeMachine *self, const HvCubeNode *node, double *value, GError **error)
{
  return run (self, node, value, error);
}

gboolean
hv_cube_machine_run_row (HvCubeMachine *self, guint32 call, HvFlavour flavour, double *values, gboolean *zero,
                         GError **error)
{
  const HvCubeNode *root = self->script->metrics[self->cell.metric].program->root;
  double value = 0;

  self->cell.call = call;
  self->flavour = flavour;
  self->saw_location = FALSE;
  *zero = TRUE;
  if (g_hash_table_size (self->sums) > 0)
    g_hash_table_remove_all (self->sums);
  for (guint32 i = 0; i < self->script->import->n_columns; i++) {
    self->cell.column = i;
    /* What did not look at the first location is the same on all. */
    if ((i == 0 || self->saw_location) && !run (self, root, &value, error))
      return FALSE;
    if (value == 0 && !self->saw_location)
      break;
    values[i] = value;
    *zero = *zero && value == 0;
  }
  return TRUE;
}
