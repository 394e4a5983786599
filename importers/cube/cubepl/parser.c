/* After the first error the text is taken to end, so the functions below need not check each step. */
#include "base/error.h"
#include "importers/common/scan.h"
#include "importers/cube/cubepl/builtins.h"

#include <math.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
  const char *at;
  const HvCubeReport *report;
  GHashTable *variables;
  HvCubeProgram *program;
  guint depth;
  GError *error;
} Parser;

enum {
  LOGIC = 1,
  COMPARISON,
  SUM,
  PRODUCT,
  POWER,
  SIGN
};

/* Longer spellings come first. */
static const struct {
  const char *text;
  HvCubeOp op;
  guint level;
} operators[] = {
    {"and", HV_PL_AND, LOGIC},
    {"or", HV_PL_OR, LOGIC},
    {"xor", HV_PL_XOR, LOGIC},
    {"==", HV_PL_EQUAL, COMPARISON},
    {"!=", HV_PL_UNEQUAL, COMPARISON},
    {"<=", HV_PL_AT_MOST, COMPARISON},
    {">=", HV_PL_AT_LEAST, COMPARISON},
    {"<", HV_PL_LESS, COMPARISON},
    {">", HV_PL_GREATER, COMPARISON},
    {"eq", HV_PL_SAME_TEXT, COMPARISON},
    {"seq", HV_PL_SAME_LETTERS, COMPARISON},
    {"=~", HV_PL_MATCH, COMPARISON},
    {"+", HV_PL_ADD, SUM},
    {"-", HV_PL_SUBTRACT, SUM},
    {"*", HV_PL_MULTIPLY, PRODUCT},
    {"/", HV_PL_DIVIDE, PRODUCT},
    {"^", HV_PL_POWER, POWER},
};

static double
sign (double x)
{
  return (x > 0) - (x < 0);
}

static const struct {
  const char *name;
  HvCubeOp op;
  double (*function) (double);
} functions[] = {
    {"sqrt", HV_PL_FUNCTION, sqrt}, {"abs", HV_PL_FUNCTION, fabs},    {"exp", HV_PL_FUNCTION, exp},
    {"log", HV_PL_FUNCTION, log},   {"floor", HV_PL_FUNCTION, floor}, {"ceil", HV_PL_FUNCTION, ceil},
    {"sgn", HV_PL_FUNCTION, sign},  {"sin", HV_PL_FUNCTION, sin},     {"cos", HV_PL_FUNCTION, cos},
    {"tan", HV_PL_FUNCTION, tan},   {"asin", HV_PL_FUNCTION, asin},   {"acos", HV_PL_FUNCTION, acos},
    {"atan", HV_PL_FUNCTION, atan}, {"lowercase", HV_PL_LOWERCASE},   {"uppercase", HV_PL_UPPERCASE},
};

static void
fail (Parser *self, const char *what)
{
  if (self->error == NULL) {
    g_autofree char *near = g_strdelimit (g_strndup (self->at, 30), "\n\r\t", ' ');

    hv_fail (&self->error, HV_ERROR_INVALID, "%s at \"%s\"", what, near);
  }
  self->at = "";
}

static char
peek (Parser *self)
{
  for (;;) {
    self->at += strspn (self->at, " \t\r\n");
    if (self->at[0] != '/' || self->at[1] != '/')
      return *self->at;
    self->at += strcspn (self->at, "\n");
  }
}

static gboolean
accept (Parser *self, const char *token)
{
  gsize length = strlen (token);

  if (peek (self) != token[0] || strncmp (self->at, token, length) != 0 ||
      (g_ascii_isalpha (token[length - 1]) &&
       (g_ascii_isalnum (self->at[length]) || self->at[length] == '_')))
    return FALSE;
  self->at += length;
  return TRUE;
}

static void
expect (Parser *self, const char *token)
{
  if (!accept (self, token)) {
    g_autofree char *what = g_strdup_printf ("\"%s\" is missing", token);

    fail (self, what);
  }
}

static const char *
read_name (Parser *self, const char *alphabet)
{
  gsize length = peek (self) != 0 ? strspn (self->at, alphabet) : 0;
  const char *name = g_string_chunk_insert_len (self->report->strings, self->at, (gssize) length);

  self->at += length;
  if (length == 0)
    fail (self, "a name is missing");
  return name;
}

/* A backslash protects the closing mark; before anything else it stays. */
static const char *
read_quoted (Parser *self, const char *mark)
{
  g_autoptr (GString) text = g_string_new (NULL);

  self->at += strspn (self->at, " \t\r\n");
  if (*self->at == *mark)
    self->at++;
  else
    fail (self, "a text or pattern is missing");
  for (; *self->at != 0 && *self->at != *mark; self->at++) {
    self->at += self->at[0] == '\\' && self->at[1] == *mark;
    g_string_append_c (text, *self->at);
  }
  if (*self->at == *mark)
    self->at++;
  else
    fail (self, "a text or pattern has no end");
  return g_string_chunk_insert (self->report->strings, text->str);
}

static guint
get_depth (const HvCubeNode *list)
{
  guint depth = 0;

  for (; list != NULL; list = list->next)
    depth = MAX (depth, list->depth);
  return depth;
}

static HvCubeNode *
make (Parser *self, HvCubeNode fields)
{
  HvCubeNode *node = g_memdup2 (&fields, sizeof fields);
  guint a = get_depth (node->a), b = get_depth (node->b), c = get_depth (node->c);

  node->depth = 1 + MAX (MAX (a, b), c);
  if (node->depth > HV_CUBE_MAX_DEPTH)
    fail (self, "the formula is nested too deeply");
  g_ptr_array_add (self->program->nodes, node);
  return node;
}

static HvCubeNode *
make_number (Parser *self, double number)
{
  return make (self, (HvCubeNode){HV_PL_CONSTANT, .value.number = number});
}

static HvCubeNode *
make_pair (Parser *self, HvCubeOp op, HvCubeNode *a, HvCubeNode *b)
{
  return make (self, (HvCubeNode){op, .a = a, .b = b});
}

static guint32
find_or_add_variable (Parser *self, const char *name)
{
  if (!g_hash_table_contains (self->variables, name))
    g_hash_table_insert (self->variables, (gpointer) name,
                         GUINT_TO_POINTER (g_hash_table_size (self->variables) + 1));
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->variables, name)) - 1;
}

static guint32
parse_variable_in_brackets (Parser *self)
{
  expect (self, "(");
  guint32 variable = find_or_add_variable (self, read_name (self, LETTERS ":#-"));
  expect (self, ")");
  return variable;
}

static HvCubeNode *
parse_metric (Parser *self)
{
  HvCubeNode node = {HV_PL_METRIC};

  node.over_system = accept (self, "fixed::");
  if (g_str_has_prefix (self->at, "call::"))
    fail (self, "a metric at another call path is not supported");
  accept (self, "context::");
  node.index = hv_cube_find_metric (self->report, read_name (self, LETTERS ":=.-"));
  expect (self, "(");
  if (peek (self) == 'i' || peek (self) == 'e')
    node.flavour = *self->at++;
  accept (self, "*");
  /* With no flavour or with two, "fixed" means other things, and a formula's results do not add up. */
  if (node.over_system &&
      (node.flavour == 0 || peek (self) != ')' ||
       (node.index != HV_NONE && hv_cube_metric (self->report, node.index)->kind == HV_CUBE_POSTDERIVED)))
    fail (self, "this use of metric::fixed is not supported");
  /* The second flavour is that of the system tree, where only leaves have values. */
  if (accept (self, ",") && !accept (self, "i") && !accept (self, "e"))
    expect (self, "*");
  expect (self, ")");
  return make (self, node);
}

static HvCubeNode *
parse_match (Parser *self, HvCubeNode *subject)
{
  g_autofree char *pattern = g_strconcat ("(*LIMIT_MATCH=20000)", read_quoted (self, "/"), NULL);
  GRegex *regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);

  if (regex == NULL)
    fail (self, "a bad regular expression ends");
  return make (self, (HvCubeNode){HV_PL_MATCH, .a = subject, .regex = regex});
}

static HvCubeNode *
parse_setting (Parser *self)
{
  guint32 metric = hv_cube_find_metric (self->report, read_name (self, LETTERS ":=.-"));

  expect (self, "(");
  const char *key = read_quoted (self, "\"");
  expect (self, ",");
  gboolean voids = g_str_equal (read_quoted (self, "\""), "VOID") && g_str_equal (key, "value");
  expect (self, ")");
  return make (self,
               (HvCubeNode){voids && metric != HV_NONE ? HV_PL_SET_VOID : HV_PL_NOTHING, .index = metric});
}

/* NOLINTBEGIN(misc-no-recursion): enter() bounds it. */

static HvCubeNode *parse_expression (Parser *self, guint level);
static HvCubeNode *parse_statements (Parser *self);

static void
enter (Parser *self)
{
  if (++self->depth > HV_CUBE_MAX_DEPTH)
    fail (self, "the formula is nested too deeply");
}

static HvCubeNode *
parse_between (Parser *self, const char *open, const char *close)
{
  expect (self, open);
  HvCubeNode *node = parse_expression (self, LOGIC);
  expect (self, close);
  return node;
}

static HvCubeNode *
parse_variable (Parser *self)
{
  expect (self, "${");

  const char *name = read_name (self, LETTERS ":#-");
  HvCubeNode node = {HV_PL_BUILTIN, .index = hv_cube_builtin_find (name)};

  if (node.index == HV_NONE &&
      (g_str_has_prefix (name, "cube::") || g_str_has_prefix (name, "calculation::"))) {
    self->at = name;
    fail (self, "a built-in variable is not supported");
  }
  if (node.index == HV_NONE)
    node = (HvCubeNode){HV_PL_VARIABLE, .index = find_or_add_variable (self, name)};
  expect (self, "}");
  if (peek (self) == '[')
    node.a = parse_between (self, "[", "]");
  return make (self, node);
}

static HvCubeNode *
parse_extreme (Parser *self, HvCubeOp op)
{
  HvCubeNode *a = parse_between (self, "(", ",");
  HvCubeNode *b = parse_expression (self, LOGIC);

  expect (self, ")");
  return make_pair (self, op, a, b);
}

static HvCubeNode *
parse_word (Parser *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++)
    if (accept (self, functions[i].name))
      return make (self,
                   (HvCubeNode){functions[i].op, .value.text = functions[i].name,
                                .function = functions[i].function, .a = parse_between (self, "(", ")")});
  if (accept (self, "metric::"))
    return parse_metric (self);
  if (accept (self, "min"))
    return parse_extreme (self, HV_PL_MIN);
  if (accept (self, "max"))
    return parse_extreme (self, HV_PL_MAX);
  if (accept (self, "pos"))
    return make_pair (self, HV_PL_MAX, parse_between (self, "(", ")"), make_number (self, 0));
  if (accept (self, "neg"))
    return make_pair (self, HV_PL_MIN, parse_between (self, "(", ")"), make_number (self, 0));
  if (accept (self, "not"))
    return make_pair (self, HV_PL_EQUAL, parse_expression (self, COMPARISON), make_number (self, 0));
  if (accept (self, "sizeof"))
    return make (self, (HvCubeNode){HV_PL_SIZEOF, .index = parse_variable_in_brackets (self)});
  if (accept (self, "true"))
    return make_number (self, 1);
  if (!accept (self, "false"))
    fail (self, "no supported expression starts");
  return make_number (self, 0);
}

static HvCubeNode *
parse_operand (Parser *self)
{
  char first = peek (self);

  if (g_ascii_isdigit (first) || (first == '.' && g_ascii_isdigit (self->at[1])))
    return make_number (self, hv_strtod (self->at, &self->at));
  if (accept (self, "-"))
    return make_pair (self, HV_PL_SUBTRACT, make_number (self, 0), parse_expression (self, SIGN));

  switch (first) {
  case '(':
    return parse_between (self, "(", ")");
  case '|':
    return make (self, (HvCubeNode){HV_PL_FUNCTION, .value.text = "abs", .function = fabs,
                                    .a = parse_between (self, "|", "|")});
  case '"':
    return make (self, (HvCubeNode){HV_PL_CONSTANT, .value.text = read_quoted (self, "\"")});
  case '$':
    return parse_variable (self);
  case '{':
    return make (self, (HvCubeNode){HV_PL_BLOCK, .a = parse_statements (self)});
  default:
    return parse_word (self);
  }
}

/* With the operators of `level` and above; all group from the left. */
static HvCubeNode *
parse_expression (Parser *self, guint level)
{
  enter (self);

  HvCubeNode *node = parse_operand (self);
  for (guint i = 0; i < G_N_ELEMENTS (operators);) {
    if (operators[i].level < level || !accept (self, operators[i].text)) {
      i++;
      continue;
    }
    node = operators[i].op == HV_PL_MATCH
               ? parse_match (self, node)
               : make_pair (self, operators[i].op, node, parse_expression (self, operators[i].level + 1));
    i = 0;
  }
  self->depth--;
  return node;
}

static HvCubeNode *
parse_branch (Parser *self, HvCubeOp op)
{
  HvCubeNode node = {op};

  enter (self);
  node.a = parse_between (self, "(", ")");
  node.b = parse_statements (self);
  if (op == HV_PL_IF && accept (self, "elseif"))
    node.c = parse_branch (self, HV_PL_IF);
  else if (op == HV_PL_IF && accept (self, "else"))
    node.c = parse_statements (self);
  self->depth--;
  return make (self, node);
}

static HvCubeNode *
parse_statement (Parser *self)
{
  if (accept (self, "if"))
    return parse_branch (self, HV_PL_IF);
  if (accept (self, "while"))
    return parse_branch (self, HV_PL_WHILE);
  if (accept (self, "return"))
    return make (self, (HvCubeNode){HV_PL_RETURN, .a = parse_expression (self, LOGIC)});
  if (accept (self, "cube::metric::set::"))
    return parse_setting (self);
  /* Whatever an init block sets is seen by all formulas, declared or not. */
  if (accept (self, "global") || accept (self, "local") || accept (self, "static"))
    return make (self, (HvCubeNode){HV_PL_NOTHING, .index = parse_variable_in_brackets (self)});
  if (peek (self) != '$')
    fail (self, "no supported statement starts");

  HvCubeNode *target = parse_variable (self);
  if (target->op != HV_PL_VARIABLE)
    fail (self, "a built-in variable is assigned to");
  expect (self, "=");
  return make (self, (HvCubeNode){HV_PL_ASSIGN, .index = target->index, .a = target->a,
                                  .b = parse_expression (self, LOGIC)});
}

static HvCubeNode *
parse_statements (Parser *self)
{
  HvCubeNode *first = NULL;

  expect (self, "{");
  for (HvCubeNode **link = &first; self->error == NULL && !accept (self, "}"); link = &(*link)->next) {
    *link = parse_statement (self);
    accept (self, ";");
  }
  return first;
}

/* NOLINTEND(misc-no-recursion) */

static void
free_node (gpointer data)
{
  HvCubeNode *node = data;

  g_clear_pointer (&node->regex, g_regex_unref);
  g_free (node);
}

HvCubeProgram *
hv_cube_program_parse (const char *text, const HvCubeReport *report, GHashTable *variables, GError **error)
{
  g_autoptr (HvCubeProgram) program = g_new0 (HvCubeProgram, 1);
  Parser parser = {text, report, variables, program};

  program->nodes = g_ptr_array_new_with_free_func (free_node);
  program->root = peek (&parser) != 0 ? parse_expression (&parser, LOGIC) : make_number (&parser, 0);
  accept (&parser, ";");
  if (peek (&parser) != 0)
    fail (&parser, "the formula should end");
  if (parser.error == NULL)
    return g_steal_pointer (&program);
  g_propagate_error (error, parser.error);
  return NULL;
}

void
hv_cube_program_free (HvCubeProgram *self)
{
  g_ptr_array_unref (self->nodes);
  g_free (self);
}
