/* A POSTDERIVED metric is worked out from sums, whatever they are sums over, so it cannot be stored. It is
 * rewritten in the language of db/formula.h: a variable becomes the text of what it was assigned, and a
 * branch becomes if(). Texts are interned, so nothing here is freed. */
#include "base/error.h"
#include "base/units.h"
#include "db/formula.h"
#include "importers/cube/cubepl/builtins.h"
#include "importers/cube/cubepl/machine.h"

#include <math.h>
#include <string.h>

#define MAX_TOTAL_LENGTH (4 << 20)
#define MAX_STEPS 1000000

typedef struct {
  HvCubeScript *script;
  HvCubeMachine *machine;
  GStringChunk *strings;
  gsize total_length;
  GHashTable *assigned; /* variable -> text */
  GError *error;
} Translator;

/* A block's way out so far: `value` holds where `done` is not 0. */
typedef struct {
  const char *done;
  const char *value;
} Exit;

/* Each gets two operands. */
static const char *const forms[][3] = {
    [HV_PL_ADD] = {"(", " + ", ")"},         [HV_PL_SUBTRACT] = {"(", " - ", ")"},
    [HV_PL_MULTIPLY] = {"(", " * ", ")"},    [HV_PL_DIVIDE] = {"(", " / ", ")"},
    [HV_PL_POWER] = {"(", " ^ ", ")"},       [HV_PL_MIN] = {"min(", ", ", ")"},
    [HV_PL_MAX] = {"max(", ", ", ")"},       [HV_PL_EQUAL] = {"(", " == ", ")"},
    [HV_PL_UNEQUAL] = {"(", " != ", ")"},    [HV_PL_LESS] = {"(", " < ", ")"},
    [HV_PL_AT_MOST] = {"(", " <= ", ")"},    [HV_PL_GREATER] = {"(", " > ", ")"},
    [HV_PL_AT_LEAST] = {"(", " >= ", ")"},   [HV_PL_AND] = {"if(", ", ", " != 0, 0)"},
    [HV_PL_OR] = {"if(", ", 1, ", " != 0)"}, [HV_PL_XOR] = {"((", " != 0) != (", " != 0))"},
};

static const char *
refuse (Translator *self, const char *cause)
{
  if (self->error == NULL)
    hv_fail (&self->error, HV_ERROR_INVALID, "a formula on sums cannot %s", cause);
  return "0";
}

/* Takes `text`. */
static const char *
keep (Translator *self, char *text)
{
  g_autofree char *owned = text;

  self->total_length += strlen (owned);
  if (self->total_length > MAX_TOTAL_LENGTH)
    return refuse (self, "be so long");
  return g_string_chunk_insert_const (self->strings, owned);
}

static const char *
choose (Translator *self, const char *condition, const char *then, const char *otherwise)
{
  if (g_str_equal (condition, "0") || g_str_equal (then, otherwise))
    return otherwise;
  if (g_str_equal (condition, "1"))
    return then;
  return keep (self, g_strdup_printf ("if(%s, %s, %s)", condition, then, otherwise));
}

static const char *
write_number (Translator *self, double value)
{
  if (!isfinite (value))
    return refuse (self, "hold a number that is not finite");
  return keep (self, g_strdup_printf (value < 0 ? "(%s)" : "%s", hv_format_exact (value).text));
}

static const char *
write_metric (Translator *self, const HvCubeNode *node)
{
  if (node->over_system)
    return refuse (self, "use metric::fixed");
  if (node->index == HV_NONE)
    return "0";

  const HvCubeMetric *metric = hv_cube_metric (self->script->import->report, node->index);
  if (hv_cube_metric_is_void (metric))
    return "0";

  g_autofree char *name = hv_formula_quote (metric->name);
  if (node->flavour == 0)
    return keep (self, g_steal_pointer (&name));
  return keep (self, g_strdup_printf ("%s(%s)", node->flavour == 'i' ? "incl" : "excl", name));
}

/* Every text in brackets is one operand, so a chain of sums needs only the outer pair. */
static const char *
write_pair (Translator *self, const HvCubeNode *node, const char *a, const char *b)
{
  gboolean is_sum = node->op == HV_PL_ADD || node->op == HV_PL_SUBTRACT;

  if (is_sum && g_str_equal (b, "0"))
    return a;
  if (node->op == HV_PL_ADD && g_str_equal (a, "0"))
    return b;
  if (is_sum && g_str_equal (a, "0"))
    return keep (self, g_strdup_printf ("(-%s)", b));
  if (is_sum && a[0] == '(' && (node->a->op == HV_PL_ADD || node->a->op == HV_PL_SUBTRACT) &&
      strpbrk (a, "<>=") == NULL)
    return keep (self, g_strdup_printf ("%.*s%s%s)", (int) strlen (a) - 1, a, forms[node->op][1], b));
  return keep (self, g_strconcat (forms[node->op][0], a, forms[node->op][1], b, forms[node->op][2], NULL));
}

/* NOLINTBEGIN(misc-no-recursion): no tree is deeper than HV_CUBE_MAX_DEPTH. */

static const char *translate (Translator *self, const HvCubeNode *node);

static gboolean
is_constant (Translator *self, const HvCubeNode *node)
{
  if (node == NULL)
    return TRUE;
  if (node->op == HV_PL_METRIC || node->op == HV_PL_BLOCK)
    return FALSE;
  if (node->op == HV_PL_BUILTIN &&
      (hv_cube_builtin_varies_by_call (node->index) || hv_cube_builtin_varies_by_location (node->index)))
    return FALSE;
  if ((node->op == HV_PL_VARIABLE || node->op == HV_PL_SIZEOF) &&
      g_hash_table_contains (self->assigned, GUINT_TO_POINTER (node->index)))
    return FALSE;
  return is_constant (self, node->a) && is_constant (self, node->b);
}

static void
translate_assignment (Translator *self, const HvCubeNode *node, const char *guard)
{
  const char *before = translate (self, &(HvCubeNode){HV_PL_VARIABLE, .index = node->index});

  if (node->a != NULL || (node->b->op == HV_PL_CONSTANT && node->b->value.text != NULL))
    refuse (self, "assign texts or arrays");
  g_hash_table_insert (self->assigned, GUINT_TO_POINTER (node->index),
                       (gpointer) choose (self, guard, translate (self, node->b), before));
}

/* The statements take effect where `guard` is not 0. */
static void
translate_statements (Translator *self, const HvCubeNode *node, const char *guard, Exit *exit)
{
  for (; node != NULL && self->error == NULL; node = node->next) {
    if (node->op == HV_PL_ASSIGN) {
      translate_assignment (self, node, guard);
    } else if (node->op == HV_PL_IF) {
      const char *condition = translate (self, node->a);

      translate_statements (self, node->b, choose (self, guard, condition, "0"), exit);
      translate_statements (self, node->c, choose (self, guard, choose (self, condition, "0", "1"), "0"),
                            exit);
    } else if (node->op == HV_PL_RETURN) {
      exit->value = choose (self, exit->done, exit->value, translate (self, node->a));
      exit->done = choose (self, exit->done, "1", guard);
    } else if (node->op == HV_PL_WHILE) {
      refuse (self, "loop");
    }
  }
}

static const char *
translate (Translator *self, const HvCubeNode *node)
{
  Exit exit = {"0", "0"};
  double value;

  if (self->error != NULL)
    return "0";
  if (is_constant (self, node))
    return hv_cube_machine_run_constant (self->machine, node, &value, &self->error)
               ? write_number (self, value)
               : "0";
  if (node->op == HV_PL_METRIC)
    return write_metric (self, node);
  if (node->op == HV_PL_VARIABLE && node->a == NULL)
    return g_hash_table_lookup (self->assigned, GUINT_TO_POINTER (node->index));
  if (node->op == HV_PL_FUNCTION)
    return keep (self, g_strdup_printf ("%s(%s)", node->value.text, translate (self, node->a)));
  if (node->op == HV_PL_BLOCK) {
    translate_statements (self, node->a, "1", &exit);
    return choose (self, exit.done, exit.value, "0");
  }
  if (node->op < HV_PL_ADD || node->op > HV_PL_XOR)
    return refuse (self, "depend on the call path or the location");

  const char *a = translate (self, node->a);
  return write_pair (self, node, a, translate (self, node->b));
}

/* NOLINTEND(misc-no-recursion) */

char *
hv_cube_script_translate (HvCubeScript *self, guint32 metric, GError **error)
{
  gint64 steps_left = MAX_STEPS;
  g_autoptr (HvCubeMachine) machine = hv_cube_machine_new (self, metric, NULL, NULL, &steps_left);
  g_autoptr (GStringChunk) strings = g_string_chunk_new (1024);
  g_autoptr (GHashTable) assigned = g_hash_table_new (NULL, NULL);
  Translator translator = {self, machine, strings, 0, assigned};
  const char *text = translate (&translator, self->metrics[metric].program->root);

  if (translator.error != NULL) {
    g_propagate_error (error, translator.error);
    return NULL;
  }

  g_autoptr (HvFormula) checked = hv_formula_parse (text, error);
  if (checked == NULL)
    return NULL;
  return text[0] == '(' ? g_strndup (text + 1, strlen (text) - 2) : g_strdup (text);
}
