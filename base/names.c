#include "base/names.h"

#include <string.h>

/* A name of up to this many bytes fits any column, and its parameters may tell overloads apart. */
#define SHORT_NAME 32

typedef struct {
  const char *at;
  GString *out;
  gsize start;        /* in `out`: where the declaration starts, after tags such as "[SAMPLE] " */
  gsize word;         /* in `out`: where the latest word starts */
  gboolean named;     /* the parameters were seen, so `word` is the function's name and stays */
  gboolean templated; /* the latest word has template arguments */
} Scan;

static gboolean
is_word_char (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '$' || (guchar) c >= 0x80;
}

static const char *
skip_word (const char *at)
{
  while (is_word_char (*at))
    at++;
  return at;
}

static gboolean
starts_with (const char *text, const char *prefix)
{
  return *text == *prefix && strncmp (text, prefix, strlen (prefix)) == 0;
}

static gboolean
starts_with_word (const char *text, const char *word)
{
  return starts_with (text, word) && !is_word_char (text[strlen (word)]);
}

/* GNU Fortran before 4.3 wrote "__module__name", which other tools' prefixes and C's reserved names resemble.
 */
static gboolean
is_old_gnu_name (const char *module, const char *first, const char *end)
{
  static const char *const prefixes[] = {"device_stub__", "imp__", "interceptor__", "pyx_",
                                         "real__",        "sti__", "wrap__"};

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (starts_with (module, prefixes[i]))
      return FALSE;
  return module + strspn (module, "abcdefghijklmnopqrstuvwxyz0123456789_") == end &&
         g_ascii_isalpha (*first) && end[-1] != '_';
}

/* GNU writes "__module_MOD_name", IBM "__module_NMOD_name", Intel "module_mp_name_" and Flang
 * "_QMmodulePname". */
static char *
dup_fortran_name (const char *name)
{
  static const struct {
    const char *prefix, *infix;
    gboolean underscore, old_gnu;
  } schemes[] = {
      {"__", "_MOD_"}, {"__", "_NMOD_"}, {"_QM", "P"}, {"", "_mp_", TRUE}, {"__", "__", .old_gnu = TRUE}};
  const char *end = skip_word (name);

  if (*end != '\0' && *end != ' ' && *end != '.')
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (schemes); i++) {
    if (!g_str_has_prefix (name, schemes[i].prefix))
      continue;

    const char *module = name + strlen (schemes[i].prefix);
    const char *infix = g_strstr_len (module, end - module, schemes[i].infix);
    if (infix == NULL || !g_ascii_isalpha (*module) || infix == module)
      continue;

    const char *first = infix + strlen (schemes[i].infix);
    const char *last = end - (schemes[i].underscore ? 1 : 0);
    if (first < last && (!schemes[i].underscore || *last == '_') &&
        (!schemes[i].old_gnu || is_old_gnu_name (module, first, end)))
      return g_strdup_printf ("%.*s::%.*s%s", (int) (infix - module), module, (int) (last - first), first,
                              end);
  }
  return NULL;
}

/* `at` follows the word "operator". Returns `at` when no symbol does, as in "operator new". */
static const char *
skip_operator_symbol (const char *at)
{
  static const char *const symbols[] = {
      "<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&",
      "||",  "++",  "--",  "->",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "\"\""};
  const char *symbol = at + (*at == ' ');

  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (starts_with (symbol, symbols[i]))
      return symbol + strlen (symbols[i]);
  return *symbol != '\0' && strchr ("+-*/%^&|~!=<>,", *symbol) != NULL ? symbol + 1 : at;
}

/* Past the bracket that closes the one at `at`, or NULL. Inside other brackets, "<" and ">" may be
 * comparisons, so they count only outside. */
static const char *
skip_brackets (const char *at)
{
  gsize angles = 0, others = 0;

  do {
    if (*at == '\0')
      return NULL;
    if (is_word_char (*at)) {
      at = starts_with_word (at, "operator") ? skip_operator_symbol (skip_word (at)) : skip_word (at);
      continue;
    }
    if (*at == '(' || *at == '[' || *at == '{')
      others++;
    else if (others > 0 && (*at == ')' || *at == ']' || *at == '}'))
      others--;
    else if (others == 0 && *at == '<')
      angles++;
    else if (others == 0 && *at == '>' && at[-1] != '-')
      angles--;
    at++;
  } while (angles > 0 || others > 0);
  return at;
}

static void
copy_to (Scan *scan, const char *end)
{
  g_string_append_len (scan->out, scan->at, end - scan->at);
  scan->at = end;
}

static gboolean
skip_noise (Scan *scan)
{
  static const char *const namespaces[] = {
      "(anonymous namespace)::", "{anonymous}::", "<unnamed>::", "`anonymous namespace'::",
      "_GLOBAL__N_1::",          "__cxx11::",     "__1::"};

  for (gsize i = 0; i < G_N_ELEMENTS (namespaces); i++)
    if (starts_with (scan->at, namespaces[i])) {
      scan->at += strlen (namespaces[i]);
      return TRUE;
    }
  /* What nvcc makes of an anonymous namespace. */
  if (starts_with (scan->at, "_INTERNAL") && starts_with (skip_word (scan->at), "::")) {
    scan->at = skip_word (scan->at) + strlen ("::");
    return TRUE;
  }
  if (!starts_with (scan->at, "[abi:") && !starts_with (scan->at, " [with "))
    return FALSE;

  const char *end = skip_brackets (scan->at + (*scan->at == ' '));
  scan->at = end != NULL ? end : scan->at + strlen (scan->at);
  return TRUE;
}

static void
skip_qualifiers (Scan *scan)
{
  for (;;) {
    if (starts_with_word (scan->at, " const") || starts_with_word (scan->at, " volatile") ||
        starts_with_word (scan->at, " noexcept"))
      scan->at = skip_word (scan->at + 1);
    else if (starts_with (scan->at, " &"))
      scan->at += 1 + strspn (scan->at + 1, "&");
    else
      return;
  }
}

/* Spaces inside "operator new[]" or "operator unsigned long" do not end a return type. */
static void
scan_operator (Scan *scan)
{
  const char *word_end = skip_word (scan->at);
  const char *end = skip_operator_symbol (word_end);

  if (end == word_end)
    end += strcspn (end, "(<");
  copy_to (scan, end);
  if (starts_with (scan->at, " <"))
    copy_to (scan, scan->at + 1);
}

/* A list that a tool has cut short runs to the end of the name. */
static void
scan_list (Scan *scan)
{
  gboolean parameters = *scan->at == '(';
  const char *end = skip_brackets (scan->at);

  if (end == scan->at + 2)
    copy_to (scan, end);
  else
    g_string_append (scan->out, parameters ? "(…)" : "<…>");
  scan->at = end != NULL ? end : scan->at + strlen (scan->at);
  if (parameters)
    skip_qualifiers (scan);
  scan->named |= parameters;
  scan->templated |= !parameters;
}

static void
scan_word (Scan *scan)
{
  const char *end = skip_word (scan->at);

  if (starts_with_word (scan->at, "operator")) {
    scan_operator (scan);
  } else if (starts_with_word (scan->at, "decltype") && end[*end == ' '] == '(') {
    end = skip_brackets (end + (*end == ' '));
    copy_to (scan, end != NULL ? end : scan->at + strlen (scan->at));
    return;
  } else {
    copy_to (scan, end);
  }

  while (starts_with (scan->at, "[abi:"))
    skip_noise (scan);
  if (*scan->at == '<')
    scan_list (scan);
  if (*scan->at == '(')
    scan_list (scan);
}

/* Copies what stands before a declaration without being its type. */
static void
scan_tags (Scan *scan)
{
  const char *thunk = g_strstr_len (scan->at, SHORT_NAME, "thunk to ");

  if (thunk != NULL)
    copy_to (scan, thunk + strlen ("thunk to "));
  while (*scan->at == '[') {
    const char *end = skip_brackets (scan->at);

    if (end == NULL || *end != ' ')
      break;
    copy_to (scan, end + strspn (end, " "));
  }
  scan->start = scan->word = scan->out->len;
}

/* Whether the declaration is over, and a module, a place or a remark follows. */
static gboolean
is_at_suffix (const Scan *scan)
{
  return *scan->at == ' ' && (scan->named || (scan->at[1] != '\0' && strchr ("[@", scan->at[1]) != NULL));
}

/* Without parameters to go by, a type is known by the template or the qualified name after it. */
static gboolean
has_return_type (const Scan *scan)
{
  const char *first_space = strchr (scan->out->str + scan->start, ' ');
  const char *word = scan->out->str + scan->word;

  return scan->named || scan->templated ||
         (first_space != NULL && first_space + 1 == word && strstr (word, "::") != NULL);
}

/* " [clone ._omp_fn.0]" becomes "._omp_fn.0", which is how a clone of a C function is named. */
static void
scan_clones (Scan *scan)
{
  while (starts_with (scan->at, " [clone .")) {
    scan->at += strlen (" [clone ");
    copy_to (scan, scan->at + strcspn (scan->at, "]"));
    scan->at += *scan->at == ']';
  }
}

static char *
dup_cxx_name (const char *name)
{
  Scan scan = {.at = name, .out = g_string_new (NULL)};

  scan_tags (&scan);
  while (*scan.at != '\0') {
    if (skip_noise (&scan))
      continue;
    if (is_at_suffix (&scan))
      break;
    if (is_word_char (*scan.at)) {
      scan_word (&scan);
      continue;
    }
    if (!scan.named && strchr (" *&", *scan.at) != NULL) {
      scan.word = scan.out->len + 1;
      scan.templated = FALSE;
    }
    copy_to (&scan, scan.at + 1);
  }
  if (has_return_type (&scan))
    g_string_erase (scan.out, scan.start, scan.word - scan.start);
  scan_clones (&scan);
  g_string_append (scan.out, scan.at);
  return g_string_free (scan.out, FALSE);
}

/* Directives and placeholders, such as "!$omp parallel @f.c:3" and "<program root>". */
static gboolean
is_prose (const char *name)
{
  return *name == '!' || *name == '#' ||
         (*name == '<' && !starts_with (name, "<unnamed>::") && !starts_with (name, "<lambda("));
}

static char *
shorten (const char *name, gsize max_kept)
{
  char *fortran = dup_fortran_name (name);

  if (fortran != NULL)
    return fortran;
  if (strlen (name) <= max_kept || is_prose (name))
    return g_strdup (name);
  return dup_cxx_name (name);
}

char *
hv_name_shorten (const char *name)
{
  return shorten (name, SHORT_NAME);
}

char *
hv_name_abridge (const char *name)
{
  return shorten (name, 0);
}

const char *
hv_name_find_module (const char *name)
{
  const char *open = strrchr (name, '[');

  if (open == NULL || open - name < 2 || open[-1] != ' ')
    return NULL;

  gsize length = strcspn (open + 1, " ]{}");
  return g_ascii_isalpha (open[1]) && strcmp (open + 1 + length, "]") == 0 ? open - 1 : NULL;
}

gboolean
hv_name_needs_place (const char *name)
{
  static const char *const marks[] = {"operator()", "operator ()", "{lambda",
                                      "<lambda",    "'lambda",     "(lambda"};

  if (strstr (name, "operator") == NULL && strstr (name, "lambda") == NULL)
    return FALSE;

  /* A function that only takes a lambda as an argument has a name of its own. */
  g_autofree char *bare = dup_cxx_name (name);
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (strstr (bare, marks[i]) != NULL)
      return TRUE;
  /* Score-P cuts some names at their first bracket. */
  return g_str_has_suffix (bare, "::operator") || strstr (bare, "::operator<…>") != NULL;
}

char *
hv_name_mend (const char *name)
{
  GString *mended = g_string_new (NULL);
  const char *stray;

  for (; !g_utf8_validate (name, -1, &stray); name = stray + 1)
    g_string_append_unichar (g_string_append_len (mended, name, stray - name), (guint8) *stray);
  return g_string_free (g_string_append (mended, name), FALSE);
}
