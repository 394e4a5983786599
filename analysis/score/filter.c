#include "analysis/score/filter.h"

#include "base/error.h"
#include "base/file.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_FILE_SIZE (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef enum {
  FILES_BEGIN,
  REGIONS_BEGIN,
  FILES_END,
  REGIONS_END,
  EXCLUDE,
  INCLUDE,
  MANGLED,
  DEMANGLED,
  PATTERN,
} Token;

static const char *const keywords[PATTERN] = {
    "SCOREP_FILE_NAMES_BEGIN",
    "SCOREP_REGION_NAMES_BEGIN",
    "SCOREP_FILE_NAMES_END",
    "SCOREP_REGION_NAMES_END",
    "EXCLUDE",
    "INCLUDE",
    "MANGLED",
    "DEMANGLED",
};

typedef struct {
  const char *pattern;
  gboolean excludes;
  gboolean mangled;
} Rule;

struct _HvScoreFilter {
  GStringChunk *patterns;
  GArray *files;
  GArray *regions;
  GArray *block; /* the one of these whose block is open, or NULL; Score-P lets a file end so */
};

typedef struct {
  HvScoreFilter *filter;
  gboolean has_verb;
  Rule next;
} Parser;

static Token
classify (const char *word)
{
  Token token = 0;

  while (token < PATTERN && !g_str_equal (word, keywords[token]))
    token++;
  return token;
}

/* Returns NULL, or why the word cannot stand here. */
static const char *
take_word (Parser *self, const char *word)
{
  HvScoreFilter *filter = self->filter;
  Token token = classify (word);

  if (token == FILES_BEGIN || token == REGIONS_BEGIN) {
    if (filter->block != NULL)
      return "comes before the end of the previous block";
    filter->block = token == FILES_BEGIN ? filter->files : filter->regions;
    self->has_verb = FALSE;
  } else if (filter->block == NULL) {
    return "is outside any block; one starts with SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN";
  } else if (token == FILES_END || token == REGIONS_END) {
    if (filter->block != (token == FILES_END ? filter->files : filter->regions))
      return "ends a block of the other kind";
    filter->block = NULL;
  } else if (token == EXCLUDE || token == INCLUDE) {
    self->has_verb = TRUE;
    self->next = (Rule){.excludes = token == EXCLUDE};
  } else if (!self->has_verb) {
    return "must follow EXCLUDE or INCLUDE";
  } else if (token == PATTERN) {
    self->next.pattern = g_string_chunk_insert (filter->patterns, word);
    g_array_append_val (filter->block, self->next);
  } else {
    if (filter->block != filter->regions)
      return "is for region names only";
    self->next.mangled = token == MANGLED;
  }
  return NULL;
}

/* Backslashes stay in the word, for fnmatch(). */
static gsize
measure_word (const char *text)
{
  gsize n = 0;

  while (text[n] != '\0' && strchr (" \t\r\n#", text[n]) == NULL)
    n += text[n] == '\\' && text[n + 1] != '\0' ? 2 : 1;
  return n;
}

HvScoreFilter *
hv_score_filter_parse (const char *text, const char *origin, GError **error)
{
  g_autoptr (HvScoreFilter) self = g_new (HvScoreFilter, 1);
  Parser parser = {self};
  guint line = 1;

  *self = (HvScoreFilter){g_string_chunk_new (4096), g_array_new (FALSE, FALSE, sizeof (Rule)),
                          g_array_new (FALSE, FALSE, sizeof (Rule))};
  while (*text != '\0') {
    gsize length = measure_word (text);

    if (length == 0) {
      line += *text == '\n';
      text += *text == '#' ? strcspn (text, "\n") : 1;
      continue;
    }

    g_autofree char *word = g_strndup (text, length);
    gsize on_line = strcspn (word, "\r\n");
    const char *fault = on_line < length ? "escapes the end of the line, which Score-P does not allow"
                                         : take_word (&parser, word);
    if (fault != NULL) {
      hv_fail (error, HV_ERROR_INVALID, "%s:%u: '%.*s' %s", origin, line, (int) MIN (on_line, 60), word,
               fault);
      return NULL;
    }
    text += length;
  }
  return g_steal_pointer (&self);
}

void
hv_score_filter_free (HvScoreFilter *self)
{
  g_string_chunk_free (self->patterns);
  g_array_unref (self->files);
  g_array_unref (self->regions);
  g_free (self);
}

/* The last rule that matches decides. */
static gboolean
excludes (const GArray *rules, const char *name, const char *mangled)
{
  for (guint i = rules->len; i-- > 0;) {
    const Rule *rule = &g_array_index (rules, Rule, i);

    if (fnmatch (rule->pattern, rule->mangled ? mangled : name, 0) == 0)
      return rule->excludes;
  }
  return FALSE;
}

gboolean
hv_score_filter_excludes_file (const HvScoreFilter *self, const char *file)
{
  return excludes (self->files, file, file);
}

gboolean
hv_score_filter_excludes_name (const HvScoreFilter *self, const char *name, const char *mangled)
{
  return excludes (self->regions, name, mangled);
}

char *
hv_score_filter_read (const char *path, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  if (file == NULL)
    return NULL;

  guint64 size = hv_file_get_size (file);
  if (size > MAX_FILE_SIZE) {
    hv_fail_corrupt (error, path, "too large to be a filter file");
    return NULL;
  }

  g_autofree char *text = g_malloc0 (size + 1);
  if (!hv_file_read (file, 0, text, size, error))
    return NULL;
  if (strlen (text) < size) {
    hv_fail_corrupt (error, path, "not a filter file: it is not plain text");
    return NULL;
  }
  return g_strdup (g_str_has_prefix (text, BYTE_ORDER_MARK) ? text + strlen (BYTE_ORDER_MARK) : text);
}

void
hv_score_filter_begin_block (GString *text)
{
  g_autoptr (HvScoreFilter) before = hv_score_filter_parse (text->str, "", NULL);

  if (text->len > 0)
    g_string_append_c (text, '\n');
  if (before != NULL && before->block != NULL)
    g_string_append_printf (text, "%s\n", keywords[before->block == before->files ? FILES_END : REGIONS_END]);
  g_string_append_printf (text, "%s\n", keywords[REGIONS_BEGIN]);
}

void
hv_score_filter_end_block (GString *text)
{
  g_string_append_printf (text, "%s\n", keywords[REGIONS_END]);
}

void
hv_score_filter_append_pattern (GString *out, const char *name)
{
  if (classify (name) != PATTERN)
    g_string_append_c (out, '\\');
  for (; *name != '\0'; name++) {
    /* Score-P takes any blank after a backslash for an escaped one, so these cannot be written safely. */
    if (*name == '\\' || g_ascii_iscntrl (*name)) {
      g_string_append_c (out, '?');
      continue;
    }
    if (strchr (" #[]*?!", *name) != NULL)
      g_string_append_c (out, '\\');
    g_string_append_c (out, *name);
  }
}
