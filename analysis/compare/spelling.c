#include "analysis/compare/spelling.h"

#include "base/names.h"

#include <string.h>

/* Each is applied in turn to the name in lower case. */
static const struct {
  const char *pattern;
  const char *replacement;
} rewrites[] = {
    /* TAU's mark for C; symbol versions; callgrind's levels of recursion; the compiler's copies. */
    {"(?<=\\)) c$|@(@|glibc|plt).*|'\\d+$|\\.(constprop|isra|part|cold|lto_priv|llvm)\\b(\\.\\d+)?", ""},
    {"<…>|\\(…?\\)", ""},
    /* A module procedure as Intel's instrumentation names it. */
    {"^(\\w+)\\.(\\w+)_$", "\\1::\\2"},
    {"(?<=[a-z0-9])_+$", ""},
    {"^p?(mpi_\\w+?)(_f|_f08|_f08ts)?$", "\\1"},
    /* The generations of HPCToolkit. */
    {"^<program root>$", "main thread"},
    {"^<thread root>$", "application thread"},
    {"^<?partial call paths>?$", "unknown entry"},
};

static GRegex **
get_expressions (void)
{
  static GRegex *expressions[G_N_ELEMENTS (rewrites)];
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    for (gsize i = 0; i < G_N_ELEMENTS (rewrites); i++)
      expressions[i] = g_regex_new (rewrites[i].pattern, 0, 0, NULL);
    g_once_init_leave (&ready, 1);
  }
  return expressions;
}

/* Takes `text`. */
static char *
rewrite (char *text)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rewrites); i++) {
    char *rewritten = g_regex_replace (get_expressions ()[i], text, -1, 0, rewrites[i].replacement, 0, NULL);

    if (rewritten != NULL) {
      g_free (text);
      text = rewritten;
    }
  }
  return text;
}

/* Of the last pair of brackets. Tools differ on blanks and on where "const" stands. */
static char *
dup_parameters (const char *name)
{
  const char *close = strrchr (name, ')');
  const char *open = close;

  for (int depth = 1; open != NULL && depth > 0;) {
    open = open > name ? open - 1 : NULL;
    depth += open != NULL ? (*open == ')') - (*open == '(') : 0;
  }
  if (open == NULL || open + 1 == close)
    return NULL;

  GString *text = g_string_new_len (open + 1, close - open - 1);
  g_string_replace (text, "const", "", 0);
  g_string_replace (text, " ", "", 0);
  return g_string_free (text, FALSE);
}

HvSpelling
hv_spelling_parse (const char *name)
{
  const char *module = hv_name_find_module (name);
  g_autofree char *alone = g_strndup (name, module != NULL ? (gsize) (module - name) : strlen (name));
  g_autofree char *abridged = hv_name_abridge (alone);

  return (HvSpelling){rewrite (g_ascii_strdown (abridged, -1)), dup_parameters (alone),
                      strstr (abridged, "<…>") != NULL};
}

void
hv_spelling_clear (HvSpelling *self)
{
  g_clear_pointer (&self->bare, g_free);
  g_clear_pointer (&self->parameters, g_free);
}
