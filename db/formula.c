/* A formula is compiled to steps for a stack machine, which then runs on blocks of values at a time. */
#include "db/formula.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

#define MAX_NESTING 200
#define BLOCK 256

typedef enum {
  OP_NUMBER,
  OP_OPERAND,
  OP_CALL, /* of one argument */
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_POWER,
  OP_MIN,
  OP_MAX,
  OP_LESS,
  OP_LESS_EQUAL,
  OP_GREATER,
  OP_GREATER_EQUAL,
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_IF,
} Op;

typedef struct {
  Op op;
  double number;
  guint operand;
  double (*function) (double);
} Step;

struct _HvFormula {
  GArray *steps;
  GArray *operands;
  guint stack_size;
};

typedef struct {
  HvFormula *formula;
  const char *text;
  const char *at;
  guint nesting;
  guint height; /* of the stack after the steps so far */
  GError **error;
} Parser;

typedef struct {
  const char *symbol;
  Op op;
  guint precedence;
} Operator;

#define SIGN_PRECEDENCE 4

static const Operator operators[] = {
    {"<=", OP_LESS_EQUAL, 1}, {">=", OP_GREATER_EQUAL, 1}, {"==", OP_EQUAL, 1}, {"!=", OP_NOT_EQUAL, 1},
    {"<", OP_LESS, 1},        {">", OP_GREATER, 1},        {"+", OP_ADD, 2},    {"-", OP_SUBTRACT, 2},
    {"*", OP_MULTIPLY, 3},    {"/", OP_DIVIDE, 3},         {"^", OP_POWER, 5},
};

static double
sign (double value)
{
  return isnan (value) ? value : (double) ((value > 0) - (value < 0));
}

static const struct {
  const char *name;
  Op op;
  double (*function) (double);
  HvOperandUse use;
} functions[] = {
    {"abs", OP_CALL, fabs},
    {"sqrt", OP_CALL, sqrt},
    {"exp", OP_CALL, exp},
    {"log", OP_CALL, log},
    {"log10", OP_CALL, log10},
    {"log2", OP_CALL, log2},
    {"floor", OP_CALL, floor},
    {"ceil", OP_CALL, ceil},
    {"sgn", OP_CALL, sign},
    {"min", OP_MIN},
    {"max", OP_MAX},
    {"if", OP_IF},
    {"incl", OP_OPERAND, NULL, HV_OPERAND_INCLUSIVE},
    {"excl", OP_OPERAND, NULL, HV_OPERAND_EXCLUSIVE},
    {"total", OP_OPERAND, NULL, HV_OPERAND_TOTAL},
};

static guint
count_arguments (Op op)
{
  if (op == OP_NUMBER || op == OP_OPERAND)
    return 0;
  if (op == OP_CALL)
    return 1;
  return op == OP_IF ? 3 : 2;
}

static gboolean
fail (Parser *parser, const char *what)
{
  if (*parser->at == '\0')
    return hv_fail (parser->error, HV_ERROR_INVALID, "%s at the end", what);
  return hv_fail (parser->error, HV_ERROR_INVALID, "%s at column %ld", what,
                  g_utf8_pointer_to_offset (parser->text, parser->at) + 1);
}

static void
skip_blanks (Parser *parser)
{
  while (g_ascii_isspace (*parser->at))
    parser->at++;
}

static gboolean
accept (Parser *parser, char symbol)
{
  skip_blanks (parser);
  if (*parser->at != symbol)
    return FALSE;
  parser->at++;
  return TRUE;
}

static gboolean
emit (Parser *parser, Step step)
{
  g_array_append_val (parser->formula->steps, step);
  parser->height = parser->height + 1 - count_arguments (step.op);
  parser->formula->stack_size = MAX (parser->formula->stack_size, parser->height);
  return TRUE;
}

static gboolean
emit_operand (Parser *parser, const char *name, HvOperandUse use)
{
  GArray *operands = parser->formula->operands;
  guint i = 0;

  while (i < operands->len && (g_array_index (operands, HvOperand, i).use != use ||
                               strcmp (g_array_index (operands, HvOperand, i).name, name) != 0))
    i++;
  if (i == operands->len) {
    HvOperand operand = {g_strdup (name), use};
    g_array_append_val (operands, operand);
  }
  return emit (parser, (Step){.op = OP_OPERAND, .operand = i});
}

static gsize
measure_bare_name (const char *text)
{
  gsize length = 0;

  if (g_ascii_isalpha (*text) || *text == '_')
    while (g_ascii_isalnum (text[length]) || (text[length] != '\0' && strchr ("_.:", text[length]) != NULL))
      length++;
  return length;
}

static char *
parse_name (Parser *parser, const char *expected)
{
  if (!accept (parser, '"')) {
    gsize length = measure_bare_name (parser->at);

    if (length == 0) {
      fail (parser, expected);
      return NULL;
    }
    parser->at += length;
    return g_strndup (parser->at - length, length);
  }

  GString *name = g_string_new (NULL);
  for (; *parser->at != '\0'; parser->at++) {
    if (*parser->at == '"' && *++parser->at != '"')
      return g_string_free (name, FALSE);
    g_string_append_c (name, *parser->at);
  }
  g_string_free (name, TRUE);
  fail (parser, "a closing quote is missing");
  return NULL;
}

/* The recursion below is bounded by MAX_NESTING. */
/* NOLINTBEGIN(misc-no-recursion) */
static gboolean parse_expression (Parser *parser, guint min_precedence);

static gboolean
parse_arguments (Parser *parser, Step step)
{
  gboolean any_number = step.op == OP_MIN || step.op == OP_MAX;

  for (guint i = 0; i < count_arguments (step.op); i++) {
    if (i > 0 && !accept (parser, ','))
      return fail (parser, "a comma and another argument are expected");
    if (!parse_expression (parser, 0))
      return FALSE;
  }
  emit (parser, step);
  while (any_number && accept (parser, ','))
    if (!parse_expression (parser, 0) || !emit (parser, step))
      return FALSE;
  return TRUE;
}

static gboolean
parse_call (Parser *parser, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++) {
    if (strcmp (name, functions[i].name) != 0)
      continue;
    if (functions[i].op != OP_OPERAND)
      return parse_arguments (parser, (Step){.op = functions[i].op, .function = functions[i].function});

    g_autofree char *metric = parse_name (parser, "a metric is expected");
    return metric != NULL && emit_operand (parser, metric, functions[i].use);
  }
  return hv_fail (parser->error, HV_ERROR_INVALID,
                  "there is no function '%s'; a metric with brackets in its name goes in double quotes",
                  name);
}

static gboolean
parse_term (Parser *parser)
{
  if (accept (parser, '-'))
    return emit (parser, (Step){.op = OP_NUMBER}) && parse_expression (parser, SIGN_PRECEDENCE) &&
           emit (parser, (Step){.op = OP_SUBTRACT});
  if (accept (parser, '+'))
    return parse_expression (parser, SIGN_PRECEDENCE);
  if (accept (parser, '('))
    return parse_expression (parser, 0) && (accept (parser, ')') || fail (parser, "')' is expected"));

  if (g_ascii_isdigit (parser->at[0]) || (parser->at[0] == '.' && g_ascii_isdigit (parser->at[1]))) {
    char *end;
    double number = g_ascii_strtod (parser->at, &end);

    parser->at = end;
    return emit (parser, (Step){.op = OP_NUMBER, .number = number});
  }

  g_autofree char *name = parse_name (parser, "a metric or a number is expected");
  if (name == NULL)
    return FALSE;
  if (!accept (parser, '('))
    return emit_operand (parser, name, HV_OPERAND_FOLLOWS);
  return parse_call (parser, name) && (accept (parser, ')') || fail (parser, "')' is expected"));
}

static const Operator *
peek_operator (Parser *parser)
{
  skip_blanks (parser);
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (strncmp (parser->at, operators[i].symbol, strlen (operators[i].symbol)) == 0)
      return &operators[i];
  return NULL;
}

static gboolean
parse_expression (Parser *parser, guint min_precedence)
{
  const Operator *next;

  if (++parser->nesting > MAX_NESTING)
    return fail (parser, "it is nested too deeply");
  if (!parse_term (parser))
    return FALSE;
  while ((next = peek_operator (parser)) != NULL && next->precedence >= min_precedence) {
    parser->at += strlen (next->symbol);
    /* Only powers group to the right. */
    if (!parse_expression (parser, next->precedence + (next->op != OP_POWER)))
      return FALSE;
    emit (parser, (Step){.op = next->op});
  }
  parser->nesting--;
  return TRUE;
}
/* NOLINTEND(misc-no-recursion) */

static void
clear_operand (gpointer data)
{
  g_free (((HvOperand *) data)->name);
}

HvFormula *
hv_formula_parse (const char *text, GError **error)
{
  g_autoptr (HvFormula) self = g_new0 (HvFormula, 1);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  Parser parser = {.formula = self, .text = valid, .at = valid, .error = error};

  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  self->operands = g_array_new (FALSE, FALSE, sizeof (HvOperand));
  g_array_set_clear_func (self->operands, clear_operand);
  if (!parse_expression (&parser, 0) || (*parser.at != '\0' && !fail (&parser, "an operator is expected")))
    return NULL;
  return g_steal_pointer (&self);
}

void
hv_formula_free (HvFormula *self)
{
  g_array_unref (self->steps);
  g_array_unref (self->operands);
  g_free (self);
}

const HvOperand *
hv_formula_get_operands (const HvFormula *self, guint *n)
{
  *n = self->operands->len;
  return (const HvOperand *) (gconstpointer) self->operands->data;
}

typedef enum {
  SHAPE_ZERO,
  SHAPE_CONSTANT,
  SHAPE_LINEAR,
  SHAPE_OTHER,
} Shape;

static Shape
shape_of_step (const HvFormula *self, const Step *step, const Shape *arguments)
{
  Shape low = SHAPE_OTHER;
  Shape high = SHAPE_ZERO;

  if (step->op == OP_NUMBER)
    return step->number == 0 ? SHAPE_ZERO : SHAPE_CONSTANT;
  if (step->op == OP_OPERAND) {
    HvOperandUse use = g_array_index (self->operands, HvOperand, step->operand).use;

    if (use == HV_OPERAND_TOTAL)
      return SHAPE_CONSTANT;
    return use == HV_OPERAND_FOLLOWS ? SHAPE_LINEAR : SHAPE_OTHER;
  }
  for (guint i = 0; i < count_arguments (step->op); i++) {
    low = MIN (low, arguments[i]);
    high = MAX (high, arguments[i]);
  }
  if (high != SHAPE_LINEAR)
    return MAX (high, SHAPE_CONSTANT);
  if (step->op == OP_ADD || step->op == OP_SUBTRACT)
    return low == SHAPE_CONSTANT ? SHAPE_OTHER : SHAPE_LINEAR;
  if ((step->op == OP_MULTIPLY && low != SHAPE_LINEAR) ||
      (step->op == OP_DIVIDE && arguments[1] == SHAPE_CONSTANT))
    return SHAPE_LINEAR;
  return SHAPE_OTHER;
}

gboolean
hv_formula_is_linear (const HvFormula *self)
{
  g_autofree Shape *stack = g_new0 (Shape, self->stack_size);
  guint height = 0;

  for (guint i = 0; i < self->steps->len; i++) {
    const Step *step = &g_array_index (self->steps, Step, i);

    height -= count_arguments (step->op);
    stack[height] = shape_of_step (self, step, stack + height);
    height++;
  }
  return stack[0] == SHAPE_LINEAR || stack[0] == SHAPE_ZERO;
}

static double
apply_binary (Op op, double a, double b)
{
  if (isnan (a) || isnan (b))
    return NAN;
  switch (op) {
  case OP_ADD:
    return a + b;
  case OP_SUBTRACT:
    return a - b;
  case OP_MULTIPLY:
    return a * b;
  case OP_DIVIDE:
    return b == 0 ? NAN : a / b;
  case OP_POWER:
    return pow (a, b);
  case OP_MIN:
    return MIN (a, b);
  case OP_MAX:
    return MAX (a, b);
  case OP_LESS:
    return a < b;
  case OP_LESS_EQUAL:
    return a <= b;
  case OP_GREATER:
    return a > b;
  case OP_GREATER_EQUAL:
    return a >= b;
  case OP_EQUAL:
    return a == b;
  default:
    return a != b;
  }
}

/* The arguments lie at `top`, a block apart, and the result replaces the first. */
static void
apply_step (const Step *step, double *top, gsize n)
{
  for (gsize i = 0; i < n; i++) {
    if (step->op == OP_NUMBER)
      top[i] = step->number;
    else if (step->op == OP_CALL)
      top[i] = step->function (top[i]);
    else if (step->op != OP_IF)
      top[i] = apply_binary (step->op, top[i], top[BLOCK + i]);
    else if (!isnan (top[i]))
      top[i] = top[(top[i] != 0 ? BLOCK : 2 * BLOCK) + i];
  }
}

void
hv_formula_apply (const HvFormula *self, gsize n, const double *const *operands, double *out)
{
  g_autofree double *stack = g_new (double, (gsize) self->stack_size *BLOCK);

  for (gsize first = 0; first < n; first += BLOCK) {
    gsize length = MIN (BLOCK, n - first);
    double *top = stack;

    for (guint s = 0; s < self->steps->len; s++, top += BLOCK) {
      const Step *step = &g_array_index (self->steps, Step, s);

      top -= count_arguments (step->op) * BLOCK;
      if (step->op == OP_OPERAND)
        memcpy (top, operands[step->operand] + first, length * sizeof *top);
      else
        apply_step (step, top, length);
    }
    for (gsize i = 0; i < length; i++)
      out[first + i] = isfinite (stack[i]) ? stack[i] : NAN;
  }
}

char *
hv_formula_quote (const char *name)
{
  if (*name != '\0' && name[measure_bare_name (name)] == '\0')
    return g_strdup (name);

  GString *quoted = g_string_new (name);
  g_string_replace (quoted, "\"", "\"\"", 0);
  g_string_prepend_c (quoted, '"');
  return g_string_free (g_string_append_c (quoted, '"'), FALSE);
}

char *
hv_formula_rename (const char *text, char *(*func) (const char *name, gpointer data), gpointer data)
{
  Parser parser = {.text = text, .at = text};
  GString *out = g_string_new (NULL);

  while (*parser.at != '\0') {
    const char *start = parser.at;
    gboolean is_name = *start == '"' || measure_bare_name (start) > 0;
    g_autofree char *name = is_name ? parse_name (&parser, "a metric is expected") : NULL;
    char *end = (char *) start + 1;

    /* The letters of a number such as 1e6 are no name. */
    if (g_ascii_isdigit (*start))
      g_ascii_strtod (start, &end);
    if (!is_name)
      parser.at = end;

    g_autofree char *renamed = name != NULL && !accept (&parser, '(') ? func (name, data) : NULL;
    if (renamed != NULL)
      g_string_append_c (g_string_append (out, renamed), ' ');
    else
      g_string_append_len (out, start, parser.at - start);
  }
  return g_strchomp (g_string_free (out, FALSE));
}
