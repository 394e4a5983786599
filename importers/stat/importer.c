/* STAT, the Stack Trace Analysis Tool: where each task of a running program stood. */
#include "importers/importer.h"

#include "base/error.h"
#include "db/given.h"
#include "importers/common/ranks.h"
#include "importers/common/text.h"
#include "importers/stat/dot.h"

#include <string.h>

#define MAX_LABEL_LENGTH 40
/* A few bytes can name millions of ranks. Beyond these, only the counts are kept. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define MAX_RANKS (1 << 10) /* each takes two rows of SQLite, and a million take minutes under ASan */
#else
#define MAX_RANKS (1 << 20)
#endif
#define MAX_RANKS_OF_ALL_FRAMES (1 << 26)

typedef struct {
  HvContextId frame;
  HvContextId end; /* where the stacks are that end here: its line, if that is known */
  guint32 first_child;
  guint32 next_sibling;
} Place;

typedef struct {
  HvWriter *writer;
  const HvStatNode *nodes;
  guint32 n;
  Place *places;
  GArray *order; /* of the nodes that are frames, callers first */
  gboolean has_all_ranks;
  guint32 n_ranks;
  guint64 n_ranks_of_all_frames;
  guint32 *marks;          /* by rank: the last node, plus 1, of which a child had it */
  guint32 *n_stacks;       /* by rank */
  HvLocationId *locations; /* by rank */
} Import;

static void
import_clear (Import *self)
{
  g_free (self->places);
  g_array_unref (self->order);
  g_free (self->marks);
  g_free (self->n_stacks);
  g_free (self->locations);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Import, import_clear)

static guint
recognise (G_GNUC_UNUSED const char *path, const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);

  /* The second is the line that STAT wrote before it named itself. */
  if (!g_str_has_prefix (g_strchug (text), "digraph") ||
      (strstr (text, "type=\"stat_") == NULL &&
       strstr (text, "[shape=record,style=filled,labeljust=c,height=0.2]") == NULL))
    return 0;
  return HV_RICHNESS_PROFILE + (strstr (path, ".3D.dot") != NULL);
}

static char *
dup_label (const HvStatNode *node)
{
  GString *label = g_string_new (node->ranks->len == 0 ? "" : node->n_tasks == 1 ? "rank " : "ranks ");
  guint i = 0;

  for (; i < node->ranks->len && label->len < MAX_LABEL_LENGTH; i++) {
    HvRankRange range = g_array_index (node->ranks, HvRankRange, i);

    g_string_append_printf (label, "%s%u", i > 0 ? "," : "", range.first);
    if (range.last > range.first)
      g_string_append_printf (label, "-%u", range.last);
  }
  if (i > 0 && (i < node->ranks->len || !node->is_whole))
    g_string_append (label, ",…");
  return g_string_free (label, FALSE);
}

static void
add_frame (Import *self, guint32 index)
{
  HvWriter *writer = self->writer;
  const HvStatNode *node = &self->nodes[index];
  const HvStatNode *caller = &self->nodes[node->parent];
  const char *name = node->function != NULL ? node->function : "?";
  g_autofree char *label = dup_label (node);
  HvFunction function = {.name = hv_writer_intern (writer, name),
                         .file = hv_writer_intern (writer, node->file),
                         .module = hv_writer_intern (writer, node->module),
                         .group = hv_group_guess (name, node->module, NULL, NULL)};
  Place *place = &self->places[index];

  place->end = place->frame =
      hv_writer_add_context (writer, &(HvContextSpec){self->places[node->parent].frame, HV_CONTEXT_FUNCTION,
                                                      hv_writer_add_function (writer, &function),
                                                      hv_writer_intern (writer, caller->file), caller->line,
                                                      hv_writer_intern (writer, label)});
  if (node->line != 0 && place->first_child == HV_NONE)
    place->end = hv_writer_add_context (
        writer, &(HvContextSpec){place->frame, HV_CONTEXT_LINE, 0, function.file, node->line});
  self->has_all_ranks &= node->is_whole;
  self->n_ranks_of_all_frames += node->n_tasks;
  if (node->ranks->len > 0)
    self->n_ranks =
        MAX (self->n_ranks, g_array_index (node->ranks, HvRankRange, node->ranks->len - 1).last + 1);
  g_array_append_val (self->order, index);
}

static void
add_children (Import *self, guint32 index)
{
  for (guint32 child = self->places[index].first_child; child != HV_NONE;
       child = self->places[child].next_sibling)
    add_frame (self, child);
}

/* A node without a caller, which STAT calls "/", is the root. FALSE when some lie on a cycle. */
static gboolean
add_frames (Import *self)
{
  guint32 n_roots = 0;

  for (guint32 i = 0; i < self->n; i++)
    self->places[i] = (Place){HV_ROOT, HV_ROOT, HV_NONE, HV_NONE};
  for (guint32 i = self->n; i-- > 0;)
    if (self->nodes[i].parent != HV_NONE) {
      self->places[i].next_sibling = self->places[self->nodes[i].parent].first_child;
      self->places[self->nodes[i].parent].first_child = i;
    }
  for (guint32 i = 0; i < self->n; i++)
    if (self->nodes[i].parent == HV_NONE) {
      add_children (self, i);
      n_roots++;
    }
  for (guint i = 0; i < self->order->len; i++)
    add_children (self, g_array_index (self->order, guint32, i));
  return n_roots + self->order->len == self->n;
}

static GArray *
expand_ranks (const HvStatNode *node)
{
  GArray *ranks = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < node->ranks->len; i++) {
    HvRankRange range = g_array_index (node->ranks, HvRankRange, i);

    for (guint32 rank = range.first; rank <= range.last; rank++)
      g_array_append_val (ranks, rank);
  }
  return ranks;
}

/* The node's ranks. Those that go on into a child are marked; the stacks of the others end here. */
static GArray *
list_ranks (Import *self, guint32 index)
{
  for (guint32 child = self->places[index].first_child; child != HV_NONE;
       child = self->places[child].next_sibling) {
    g_autoptr (GArray) ranks = expand_ranks (&self->nodes[child]);

    for (guint i = 0; i < ranks->len; i++)
      self->marks[g_array_index (ranks, guint32, i)] = index + 1;
  }
  return expand_ranks (&self->nodes[index]);
}

/* Returns whether any rank has several stacks. */
static gboolean
add_ranks (Import *self)
{
  g_autoptr (HvRanks) system = hv_ranks_new (self->writer);
  gboolean overlap = FALSE;

  for (guint k = 0; k < self->order->len && hv_writer_check (self->writer, NULL); k++) {
    guint32 index = g_array_index (self->order, guint32, k);
    g_autoptr (GArray) ranks = list_ranks (self, index);

    for (guint i = 0; i < ranks->len; i++)
      self->n_stacks[g_array_index (ranks, guint32, i)] +=
          self->marks[g_array_index (ranks, guint32, i)] != index + 1;
  }
  for (guint32 rank = 0; rank < self->n_ranks; rank++) {
    if (self->n_stacks[rank] > 0)
      self->locations[rank] = hv_ranks_add (system, &(HvRankThread){.rank = (gint32) rank});
    overlap |= self->n_stacks[rank] > 1;
    self->marks[rank] = 0;
  }
  return overlap;
}

static HvMetricId
add_metric (HvWriter *writer, gboolean overlap)
{
  HvMetric metric = {"tasks", .description = "The tasks whose stacks go through here", .parent = HV_NONE};

  hv_writer_set_call_paths (writer, overlap ? HV_PATHS_OVERLAPPING : HV_PATHS_MEASURED);
  return (overlap ? hv_writer_add_metric_with_given : hv_writer_add_metric) (writer, &metric);
}

/* A task with several stacks is shared among their ends, so that the total is the number of tasks. */
static void
add_values_by_rank (Import *self, HvValueSink *sink)
{
  self->marks = g_new0 (guint32, self->n_ranks + 1);
  self->n_stacks = g_new0 (guint32, self->n_ranks + 1);
  self->locations = g_new0 (HvLocationId, self->n_ranks + 1);

  gboolean overlap = add_ranks (self);
  HvMetricId metric = add_metric (self->writer, overlap);

  for (guint k = 0; k < self->order->len && hv_writer_check (self->writer, NULL); k++) {
    guint32 index = g_array_index (self->order, guint32, k);
    g_autoptr (GArray) ranks = list_ranks (self, index);

    for (guint i = 0; i < ranks->len; i++) {
      guint32 rank = g_array_index (ranks, guint32, i);

      if (self->marks[rank] != index + 1)
        hv_value_sink_add (sink, metric, self->places[index].end, self->locations[rank],
                           1.0 / self->n_stacks[rank]);
      if (overlap)
        hv_value_sink_add (sink, metric + 1, self->places[index].frame, self->locations[rank], 1);
    }
  }
}

/* Negative when tasks are under several children. */
static double
count_ending (const Import *self, guint32 index)
{
  double count = (double) self->nodes[index].n_tasks;

  for (guint32 child = self->places[index].first_child; child != HV_NONE;
       child = self->places[child].next_sibling)
    count -= (double) self->nodes[child].n_tasks;
  return count;
}

static void
add_counts (Import *self, HvValueSink *sink)
{
  gboolean overlap = FALSE;

  for (guint k = 0; k < self->order->len; k++)
    overlap |= count_ending (self, g_array_index (self->order, guint32, k)) < 0;

  HvMetricId metric = add_metric (self->writer, overlap);
  for (guint k = 0; k < self->order->len; k++) {
    guint32 index = g_array_index (self->order, guint32, k);

    hv_value_sink_add (sink, metric, self->places[index].end, HV_ALL_LOCATIONS,
                       MAX (count_ending (self, index), 0));
    if (overlap)
      hv_value_sink_add (sink, metric + 1, self->places[index].frame, HV_ALL_LOCATIONS,
                         (double) self->nodes[index].n_tasks);
  }
  hv_writer_note (
      self->writer, overlap ? HV_SEVERITY_WARNING : HV_SEVERITY_INFO, "ranks_missing", 1, "%s%s",
      self->has_all_ranks
          ? "The file lists too many ranks to keep apart, so the tasks of each frame are only counted"
          : "The file counts the tasks of each frame, but does not list them all",
      overlap ? ": the total counts a task once for each of its stacks" : "");
}

static gboolean
import (const char *path, HvWriter *writer, GError **error)
{
  hv_job_begin (hv_writer_get_job (writer), "Reading stacks", 0);

  g_autoptr (GArray) nodes = hv_stat_read_dot (path, hv_writer_get_job (writer), error);
  if (nodes == NULL)
    return FALSE;

  g_auto (Import) self = {writer,
                          (HvStatNode *) nodes->data,
                          nodes->len,
                          g_new0 (Place, nodes->len + 1),
                          g_array_new (FALSE, FALSE, sizeof (guint32)),
                          .has_all_ranks = TRUE};
  g_autoptr (HvValueSink) sink = hv_value_sink_new (writer);

  hv_writer_set_property (writer, "format", "STAT");
  if (!add_frames (&self))
    return hv_fail_corrupt (error, path, "its edges form a cycle, so this is no tree of stacks");
  if (self.order->len == 0)
    return hv_fail_corrupt (error, path, "it has no stacks");
  if (self.has_all_ranks && self.n_ranks <= MAX_RANKS &&
      self.n_ranks_of_all_frames <= MAX_RANKS_OF_ALL_FRAMES)
    add_values_by_rank (&self, sink);
  else
    add_counts (&self, sink);
  return hv_writer_check (writer, error);
}

const HvImporter hv_stat_importer = {.name = "STAT", .version = 2, .recognise = recognise, .import = import};
