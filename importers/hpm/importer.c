/* IBM's Hardware Performance Monitor: a folder with a file perfhpmTASK.PID for each task. */
#include "importers/importer.h"

#include "base/error.h"
#include "base/file.h"
#include "base/numbering.h"
#include "db/given.h"
#include "importers/common/ranks.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"
#include "importers/folder.h"
#include "importers/hpm/report.h"

#include <math.h>
#include <string.h>

#define HEAD_SIZE 4096

typedef struct {
  const HvHpmSection *section;
  HvContextId context;
  guint32 thread; /* its number in `threads` */
} Entry;

typedef struct {
  HvWriter *writer;
  GPtrArray *reports;
  GArray *entries;
  HvNumbering *threads; /* rank, thread */
  HvNumbering *seen;    /* rank, thread, function */
  GArray *next_threads; /* guint32, by the number in `seen` of thread 0: none below this one is free */
  GHashTable *metrics;  /* from "NAME\nUNIT" to its first id, plus 1 */
} Import;

static void
import_clear (Import *self)
{
  g_ptr_array_unref (self->reports);
  g_array_unref (self->entries);
  hv_numbering_free (self->threads);
  hv_numbering_free (self->seen);
  g_array_unref (self->next_threads);
  g_hash_table_unref (self->metrics);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Import, import_clear)

static gboolean
find_task_in_name (const char *path, guint64 *task)
{
  g_autofree char *name = g_path_get_basename (path);
  const char *at = name;

  return hv_scan_word (&at, "perfhpm") && hv_scan_uint (&at, task) && *at == '.' && *task <= G_MAXINT32;
}

static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);
  const char *section = strstr (text, "Instrumented section:");
  guint64 number;

  if (section == NULL)
    return find_task_in_name (path, &number) && strstr (text, "libhpm") != NULL ? HV_RICHNESS_PROFILE : 0;
  section += strlen ("Instrumented section:");
  return hv_scan_uint (&section, &number) && hv_scan_word (&section, "- Label:") ? HV_RICHNESS_PROFILE : 0;
}

static void
list_files (const char *folder, GPtrArray *paths)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);
  guint8 head[HEAD_SIZE];

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (recognise (entries->pdata[i], head, hv_file_peek (entries->pdata[i], head, sizeof head)) > 0)
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
}

static HvFunctionId
add_function (HvWriter *writer, const HvHpmSection *section)
{
  return hv_writer_add_function (writer,
                                 &(HvFunction){.name = hv_writer_intern (writer, section->label),
                                               .file = hv_writer_intern (writer, section->file),
                                               .line = (guint32) MIN (section->lines[0], G_MAXINT32),
                                               .end_line = (guint32) MIN (section->lines[1], G_MAXINT32)});
}

/* Whether the section is new to that thread. */
static gboolean
claim_thread (Import *self, guint32 rank, guint32 thread, HvFunctionId function)
{
  guint32 n_seen = hv_numbering_get_size (self->seen);

  return hv_numbering_add (self->seen, (HvTuple){{rank, thread, function}}) == n_seen;
}

/* Without a number, a section that comes again is that of the next thread. */
static guint32
find_thread (Import *self, const HvHpmSection *section, guint32 rank, HvFunctionId function)
{
  guint32 thread = (guint32) MAX (section->thread, 0);

  if (claim_thread (self, rank, thread, function) || section->thread >= 0)
    return thread;

  guint32 first = hv_numbering_add (self->seen, (HvTuple){{rank, 0, function}});
  g_array_set_size (self->next_threads, MAX (self->next_threads->len, first + 1));

  guint32 *next = &g_array_index (self->next_threads, guint32, first);
  while (!claim_thread (self, rank, *next, function))
    ++*next;
  return *next;
}

static void
add_entry (Import *self, const HvHpmSection *section, guint32 rank)
{
  HvContextSpec spec = {HV_ROOT, HV_CONTEXT_FUNCTION, add_function (self->writer, section)};
  guint32 thread = find_thread (self, section, rank, spec.function);
  Entry entry = {section, hv_writer_merge_context (self->writer, &spec, self->entries->len),
                 hv_numbering_add (self->threads, (HvTuple){{rank, thread}})};
  g_array_append_val (self->entries, entry);
}

static gboolean
read_reports (Import *self, const GPtrArray *paths, GError **error)
{
  g_autoptr (GHashTable) tasks = g_hash_table_new (NULL, NULL);

  hv_job_begin (hv_writer_get_job (self->writer), "Reading sections", hv_text_sum_sizes (paths));
  for (guint i = 0; i < paths->len; i++) {
    GArray *sections = hv_hpm_read_report (paths->pdata[i], hv_writer_get_job (self->writer), error);
    if (sections == NULL)
      return FALSE;

    gint64 process = g_array_index (sections, HvHpmSection, 0).process;
    guint64 task;

    g_ptr_array_add (self->reports, sections);
    if (!find_task_in_name (paths->pdata[i], &task))
      task = process >= 0 ? (guint64) process : i;

    const char *other = g_hash_table_lookup (tasks, GSIZE_TO_POINTER (task));
    if (other != NULL)
      return hv_fail (error, HV_ERROR_UNSUPPORTED,
                      "%s: is of the same task as %s; put the files of each run in a folder of their own",
                      (const char *) paths->pdata[i], other);
    g_hash_table_insert (tasks, GSIZE_TO_POINTER (task), paths->pdata[i]);
    for (guint k = 0; k < sections->len; k++)
      add_entry (self, &g_array_index (sections, HvHpmSection, k), (guint32) task);
  }
  return TRUE;
}

/* Rates do not add up. So two hidden metrics hold their sum and number, and a formula shows their mean. */
static HvMetricId
add_rate (HvWriter *writer, const HvHpmFigure *figure, guint serial)
{
  g_autofree char *sum = g_strdup_printf ("rate_%u_sum", serial);
  g_autofree char *count = g_strdup_printf ("rate_%u_count", serial);
  g_autofree char *formula = g_strdup_printf ("%s / %s", sum, count);
  HvMetricId first = hv_writer_add_metric (writer, &(HvMetric){sum, .parent = HV_NONE, .hidden = TRUE});

  hv_writer_add_metric (writer, &(HvMetric){count, .parent = HV_NONE, .hidden = TRUE});
  hv_writer_add_metric (
      writer, &(HvMetric){figure->name, .unit = figure->unit, .formula = formula, .parent = HV_NONE,
                          .description = "As libhpm printed it; for several tasks or sections, their mean"});
  return first;
}

static gboolean
is_count (const HvHpmFigure *figure)
{
  return g_str_equal (figure->name, "visits");
}

static HvMetricId
find_metric (Import *self, const HvHpmFigure *figure)
{
  g_autofree char *key = g_strconcat (figure->name, "\n", figure->unit, NULL);
  HvMetricId id = GPOINTER_TO_UINT (g_hash_table_lookup (self->metrics, key)) - 1;
  HvMetric metric = {figure->name, .unit = figure->unit, .description = figure->description,
                     .parent = HV_NONE};

  if (id != HV_NONE)
    return id;
  if (!figure->adds_up)
    id = add_rate (self->writer, figure, g_hash_table_size (self->metrics));
  else
    id = (is_count (figure) ? hv_writer_add_metric : hv_writer_add_metric_with_given) (self->writer, &metric);
  g_hash_table_insert (self->metrics, g_steal_pointer (&key), GUINT_TO_POINTER (id + 1));
  return id;
}

static void
add_values (Import *self, HvValueSink *sink, const Entry *entry, HvLocationId location)
{
  gboolean has_inner = FALSE;
  gboolean lacks_exclusive = FALSE;

  for (guint i = 0; i < entry->section->figures->len; i++) {
    const HvHpmFigure *figure = &g_array_index (entry->section->figures, HvHpmFigure, i);
    gboolean is_split = figure->adds_up && !isnan (figure->exclusive);

    if (!isfinite (figure->inclusive))
      continue;

    HvMetricId metric = find_metric (self, figure);
    hv_value_sink_add (sink, metric, entry->context, location,
                       is_split ? figure->exclusive : figure->inclusive);
    if (!is_count (figure))
      hv_value_sink_add (sink, metric + 1, entry->context, location, figure->adds_up ? figure->inclusive : 1);
    has_inner |= is_split && figure->exclusive < figure->inclusive;
    lacks_exclusive |= figure->adds_up && !is_split && !is_count (figure);
  }
  hv_writer_note (
      self->writer, HV_SEVERITY_WARNING, "sections_overlap", has_inner && lacks_exclusive,
      "Sections such as \"%s\" hold others, but libhpm gives their counters only inclusive: exclusive "
      "counts and totals hold the inner sections again",
      entry->section->label);
}

static void
write_entries (Import *self)
{
  guint32 n = hv_numbering_get_size (self->threads);
  g_autofree guint32 *order = hv_numbering_dup_sorted (self->threads);
  g_autofree HvLocationId *locations = g_new0 (HvLocationId, n);
  g_autoptr (HvRanks) ranks = hv_ranks_new (self->writer);
  g_autoptr (HvValueSink) sink = hv_value_sink_new (self->writer);

  for (guint32 i = 0; i < n; i++) {
    const guint32 *key = hv_numbering_get_key (self->threads, order[i])->parts;

    locations[order[i]] =
        hv_ranks_add (ranks, &(HvRankThread){.rank = (gint32) key[0], .thread = (gint32) key[1]});
  }
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = &g_array_index (self->entries, Entry, i);

    add_values (self, sink, entry, locations[entry->thread]);
  }
}

static gboolean
import (const char *folder, HvWriter *writer, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_auto (Import) self = {writer,
                          g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
                          g_array_new (FALSE, FALSE, sizeof (Entry)),
                          hv_numbering_new (),
                          hv_numbering_new (),
                          g_array_new (FALSE, TRUE, sizeof (guint32)),
                          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL)};

  list_files (folder, paths);
  hv_writer_set_property (writer, "format", "IBM HPM");
  hv_writer_set_call_paths (writer, HV_PATHS_UNKNOWN);
  if (!read_reports (&self, paths, error))
    return FALSE;
  write_entries (&self);
  return TRUE;
}

const HvImporter hv_hpm_importer = {
    .name = "IBM HPM",
    .version = 1,
    .recognise = recognise,
    .list_files = list_files,
    .import = import,
    .run_is_folder = TRUE,
};
