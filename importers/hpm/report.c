#include "importers/hpm/report.h"

#include "base/error.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"

#include <math.h>
#include <string.h>

#define MAX_FIGURES 1000

typedef enum {
  INCLUSIVE,
  EXCLUSIVE,
  LEFT_OUT,
} Use;

static const struct {
  const char *key;
  const char *name;
  Use use;
} known[] = {
    {"Count", "visits"},
    {"Wall Clock Time", "time"},
    {"Execution time (wall clock time)", "time"},
    {"Exclusive duration", "time", EXCLUSIVE},
    {"Total time in user mode", "user_time"},
    {"Total time in system mode", "system_time"},
    {"Average duration", NULL, LEFT_OUT}, /* time / visits */
};

static void
clear_figure (gpointer data)
{
  HvHpmFigure *figure = data;

  g_free (figure->name);
  g_free (figure->description);
  g_free (figure->unit);
}

static void
clear_section (gpointer data)
{
  HvHpmSection *section = data;

  g_free (section->label);
  g_free (section->file);
  g_array_unref (section->figures);
}

/* Cuts "KEY N" off the end of `text`, with the dash or comma before it. */
static gint64
cut_number (char *text, const char *key)
{
  char *start = g_strrstr (text, key);
  const char *at = start != NULL ? start + strlen (key) : "";
  guint64 number;

  if (!hv_scan_uint (&at, &number) || *at != '\0' || number > G_MAXINT32)
    return -1;
  while (start > text && strchr (" ,-", start[-1]) != NULL)
    start--;
  *start = '\0';
  return (gint64) number;
}

/* "ID - Label: TEXT - process: N" */
static HvHpmSection
parse_heading (char *text)
{
  HvHpmSection section = {.figures = g_array_new (FALSE, FALSE, sizeof (HvHpmFigure))};

  g_array_set_clear_func (section.figures, clear_figure);
  section.thread = cut_number (text, "thread:");
  section.process = cut_number (text, "process:");

  const char *label = strstr (text, "Label:");
  label = label != NULL ? hv_skip_blanks (label + strlen ("Label:")) : "";
  section.label = *label != '\0'
                      ? g_strdup (label)
                      : g_strdup_printf ("section %" G_GINT64_FORMAT, g_ascii_strtoll (text, NULL, 10));
  return section;
}

/* "NAME, lines: FIRST <--> LAST" */
static void
parse_place (HvHpmSection *section, char *text)
{
  char *lines = g_strrstr (text, "lines:");

  if (lines != NULL) {
    const char *at = lines + strlen ("lines:");

    hv_scan_uint (&at, &section->lines[0]);
    at += strspn (at, " <->");
    hv_scan_uint (&at, &section->lines[1]);
    while (lines > text && strchr (" ,", lines[-1]) != NULL)
      lines--;
    *lines = '\0';
  }
  g_free (section->file);
  section->file = g_strdup (hv_skip_blanks (text));
}

static HvHpmFigure *
find_figure (HvHpmSection *section, const char *name, const char *unit)
{
  for (guint i = 0; i < section->figures->len; i++) {
    HvHpmFigure *figure = &g_array_index (section->figures, HvHpmFigure, i);

    if (g_str_equal (figure->name, name) && g_str_equal (figure->unit, unit))
      return figure;
  }

  HvHpmFigure figure = {g_strdup (name), NULL, g_strdup (unit), .inclusive = NAN, .exclusive = NAN};
  g_array_append_val (section->figures, figure);
  return &g_array_index (section->figures, HvHpmFigure, section->figures->len - 1);
}

/* A counter is "NAME" or "NAME (description)", where the name is like PM_CYC. */
static gboolean
is_counter (const char *key, gsize *length)
{
  *length = strspn (key, G_CSET_A_2_Z G_CSET_DIGITS "_");

  const char *rest = hv_skip_blanks (key + *length);
  return memchr (key, '_', *length) != NULL &&
         (*rest == '\0' || (*rest == '(' && g_str_has_suffix (rest, ")")));
}

static void
add_figure (HvHpmSection *section, const char *key, double value, const char *unit, Use use)
{
  const char *name = NULL;
  gsize length;

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_ascii_strcasecmp (key, known[i].key) == 0) {
      name = known[i].name;
      use = MAX (use, known[i].use);
    }
  if (use == LEFT_OUT)
    return;

  g_autofree char *counter = is_counter (key, &length) ? g_strndup (key, length) : NULL;
  HvHpmFigure *figure = find_figure (section, name != NULL ? name : counter != NULL ? counter : key, unit);
  const char *open = counter != NULL ? strchr (key, '(') : NULL;

  figure->adds_up = name != NULL || counter != NULL;
  *(use == EXCLUSIVE ? &figure->exclusive : &figure->inclusive) = value;
  if (figure->description == NULL && figure->adds_up && use == INCLUSIVE)
    figure->description = open != NULL ? g_strndup (open + 1, strlen (open) - 2) : g_strdup (key);
}

/* Lines that are not "KEY : NUMBER [UNIT]" are remarks, but a counter must have its number. */
static gboolean
read_figure (HvText *text, HvHpmSection *section, char *line, Use use, GError **error)
{
  char *colon = strrchr (line, ':');
  const char *at = colon != NULL ? colon + 1 : "";
  gsize length;
  double value;

  if (colon == NULL)
    return TRUE;
  *colon = '\0';
  if (hv_scan_double (&at, &value) && (*at == '\0' || *at == ' ' || *at == '%'))
    add_figure (section, g_strchomp (line), value, hv_skip_blanks (at), use);
  else if (is_counter (g_strchomp (line), &length))
    return hv_text_fail (text, error, "the counter %.*s has no number", (int) length, line);
  return section->figures->len <= MAX_FIGURES ||
         hv_text_fail (text, error, "a section has more figures than the limit of %d", MAX_FIGURES);
}

GArray *
hv_hpm_read_report (const char *path, HvJob *job, GError **error)
{
  g_autoptr (HvText) text = hv_text_open (path, job, error);
  g_autoptr (GArray) sections = g_array_new (FALSE, FALSE, sizeof (HvHpmSection));
  HvHpmSection *section = NULL;
  Use use = INCLUSIVE;
  char *line;

  g_array_set_clear_func (sections, clear_section);
  while (text != NULL && (line = hv_text_next (text)) != NULL) {
    const char *at = g_strchug (line);

    if (hv_scan_word (&at, "Instrumented section:")) {
      HvHpmSection heading = parse_heading (line + (at - line));

      section = &g_array_index (g_array_append_val (sections, heading), HvHpmSection, sections->len - 1);
      use = INCLUSIVE;
    } else if (section == NULL || *line == '#') {
      section = NULL; /* the statistics of the whole task */
    } else if (hv_scan_word (&at, "file:")) {
      parse_place (section, line + (at - line));
    } else if (g_str_has_prefix (line, "Exclusive timings")) {
      use = EXCLUSIVE;
    } else if (!read_figure (text, section, line, use, error)) {
      return NULL;
    }
  }
  if (text == NULL || !hv_text_finish (text, error))
    return NULL;
  if (sections->len == 0) {
    hv_fail_corrupt (error, path, "there is no line \"Instrumented section:\"");
    return NULL;
  }
  return g_steal_pointer (&sections);
}
