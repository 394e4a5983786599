/* Folded stacks, as flame graph tools take them: "main;solve;dot 42" on each line. */
#include "importers/importer.h"

#include "base/error.h"
#include "base/file.h"
#include "importers/common/ranks.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#define N_SURVEYED_LINES 40
/* So many different stacks do not all end in a numbered name by chance. */
#define N_CONVINCING_LINES 10
/* Above a database's, and below that of whatever the stacks were folded from. */
#define RICHNESS 2

typedef struct {
  guint n_lines;
  guint n_counted;       /* that end in a count */
  guint n_counted_twice; /* as difffolded.pl writes them */
  guint n_deep;          /* counted, and with several frames */
  gboolean is_differential;
} Survey;

typedef struct {
  HvWriter *writer;
  HvValueSink *sink;
  HvMetricId metric, before;
  GHashTable *frames; /* HvContextSpec, by text */
  guint64 n_stacks;
} Reader;

static gboolean
is_comment (const char *line)
{
  return *line == '\0' || *line == '#' || g_str_has_prefix (line, "// ");
}

/* Cuts the last word off the line, if it is a count with a stack before it. */
static gboolean
take_count (char *line, double *count)
{
  char *word = line + strlen (line);

  while (word > line && word[-1] != ' ' && word[-1] != '\t')
    word--;

  const char *at = word;
  if (word == line || !g_ascii_isdigit (*word) || word[strspn (word, "0123456789.,eE+-")] != '\0' ||
      !hv_scan_double (&at, count) || *at != '\0' || !isfinite (*count))
    return FALSE;
  *word = '\0';
  g_strchomp (line);
  return TRUE;
}

static gboolean
has_caller_among (GHashTable *stacks)
{
  g_autofree const char **all = (const char **) g_hash_table_get_keys_as_array (stacks, NULL);

  for (const char **a = all; *a != NULL; a++)
    for (const char **b = all; *b != NULL; b++)
      if (g_str_has_prefix (*b, *a) && (*b)[strlen (*a)] == ';')
        return TRUE;
  return FALSE;
}

/* "main;Thread 1 5" may have one count or two. A differential file has two on every line and no stack twice,
 * and must give a further sign: many lines, a last count of 0, or a stack that goes on without the number. */
static Survey
survey (const char *path)
{
  g_autoptr (HvText) text = hv_text_open (path, NULL, NULL);
  g_autoptr (GHashTable) stacks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Survey self = {0};
  gboolean has_zero = FALSE;
  double count;

  for (char *line; text != NULL && self.n_lines < N_SURVEYED_LINES && (line = hv_text_next (text)) != NULL;) {
    if (is_comment (line))
      continue;
    self.n_lines++;
    if (take_count (line, &count)) {
      const char *separator = strchr (line, ';');

      self.n_counted++;
      self.n_deep += separator != NULL && separator[1] != '\0' && separator[1] != ' ';
      has_zero |= count == 0;
      if (take_count (line, &count)) {
        self.n_counted_twice++;
        g_hash_table_add (stacks, g_strdup (line));
      }
    }
  }
  self.is_differential = g_hash_table_size (stacks) == self.n_counted &&
                         (self.n_counted >= N_CONVINCING_LINES || has_zero || has_caller_among (stacks));
  return self;
}

/* Many a log has lines that end in a number, so stacks of one frame need the file's name to vouch for them.
 */
static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  g_autofree char *start = hv_text_dup_head (head, size);
  gboolean is_named = g_str_has_suffix (path, ".folded") || g_str_has_suffix (path, ".collapsed");

  if (!is_named && strchr (start, ';') == NULL)
    return 0;

  Survey found = survey (path);
  return (is_named ? found.n_counted > 0 : found.n_deep > 0 && found.n_counted * 3 >= found.n_lines * 2)
             ? RICHNESS
             : 0;
}

/* "_[k]" after a name marks the kernel, "_[i]" an inlined call, "_[j]" compiled Java and "_[w]" a waker;
 * async-profiler has digits for its tiers. */
static HvContextSpec
define_frame (HvWriter *writer, const char *text)
{
  g_autofree char *name = g_strdup (text);
  char mark = '\0';

  if (fnmatch ("?*_\\[[kijw01]]", name, 0) == 0) {
    mark = name[strlen (name) - 2];
    name[strlen (name) - strlen ("_[k]")] = '\0';
  }

  const char *module = mark == 'k' ? "[kernel]" : NULL;
  HvFunction function = {.name = hv_writer_intern (writer, *name != '\0' ? name : "[unknown]"),
                         .module = hv_writer_intern (writer, module),
                         .group = hv_group_guess (name, module, NULL, NULL)};
  return (HvContextSpec){.kind = mark == 'i' ? HV_CONTEXT_INLINED : HV_CONTEXT_FUNCTION,
                         .function = hv_writer_add_function (writer, &function)};
}

static HvContextId
find_context (Reader *self, char *stack)
{
  HvContextId context = HV_ROOT;

  for (const char *text; (text = strsep (&stack, ";")) != NULL;) {
    HvContextSpec *frame = g_hash_table_lookup (self->frames, text);

    if (*text == '\0' && (stack != NULL || context != HV_ROOT))
      continue;
    if (frame == NULL) {
      frame = g_new (HvContextSpec, 1);
      *frame = define_frame (self->writer, text);
      g_hash_table_insert (self->frames, g_strdup (text), frame);
    }
    frame->parent = context;
    context = hv_writer_merge_context (self->writer, frame, self->n_stacks);
  }
  return context;
}

static gboolean
read_stack (Reader *self, char *line)
{
  double count, before = 0;

  if (!take_count (line, &count))
    return FALSE;
  if (self->before != HV_NONE && !take_count (line, &before))
    before = 0;

  HvContextId context = find_context (self, g_strchug (line));
  hv_value_sink_add (self->sink, self->metric, context, 0, count);
  if (before != 0)
    hv_value_sink_add (self->sink, self->before, context, 0, before);
  self->n_stacks++;
  return TRUE;
}

static HvMetricId
add_metric (HvWriter *writer, const char *name, const char *description)
{
  return hv_writer_add_metric (writer,
                               &(HvMetric){.name = name, .description = description, .parent = HV_NONE});
}

static gboolean
read_stacks (Reader *self, HvText *text, GError **error)
{
  guint64 n_skipped = 0, first_skipped = 0;

  for (char *line; (line = hv_text_next (text)) != NULL;)
    if (!is_comment (line) && !read_stack (self, line) && n_skipped++ == 0)
      first_skipped = hv_text_get_line_number (text);
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "line_skipped", n_skipped,
                  "lines that do not end in a count were skipped, first line %" G_GUINT64_FORMAT,
                  first_skipped);
  return hv_text_finish (text, error);
}

static gboolean
import (const char *path, HvWriter *writer, GError **error)
{
  HvJob *job = hv_writer_get_job (writer);
  g_autoptr (HvFile) file = hv_file_open (path, error);
  g_autoptr (HvText) text = file != NULL ? hv_text_open (path, job, error) : NULL;
  if (text == NULL)
    return FALSE;

  Survey found = survey (path);
  g_autoptr (HvRanks) ranks = hv_ranks_new (writer);
  g_autoptr (GHashTable) frames = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Reader self = {writer, .metric = add_metric (writer, "samples", "The count at the end of each stack"),
                 .before = HV_NONE, .frames = frames};

  if (found.is_differential)
    self.before = add_metric (writer, "samples before", "The first of the two counts of each stack");
  hv_writer_note (writer, HV_SEVERITY_INFO, "two_counts", found.is_differential,
                  "lines end in two numbers, which were taken for the counts before and after a change");
  hv_writer_note (writer, HV_SEVERITY_INFO, "one_count",
                  !found.is_differential && found.n_counted_twice == found.n_counted,
                  "lines end in two numbers, of which the first was taken for a part of the frame's name");
  hv_writer_set_property (writer, "format", "folded stacks");
  hv_ranks_add (ranks, &(HvRankThread){0});
  hv_job_begin (job, "Reading stacks", hv_file_get_size (file));

  g_autoptr (HvValueSink) sink = self.sink = hv_value_sink_new (writer);
  return read_stacks (&self, text, error);
}

const HvImporter hv_folded_importer = {
    .name = "folded stacks", .version = 2, .recognise = recognise, .import = import};
