#include "importers/perf/system.h"

#include "db/labels.h"

typedef struct {
  HvPerfProfile *profile;
  HvNodeId machine;
  GHashTable *hosts;
  HvLocation location; /* the last */
} Builder;

static HvPerfInput *
get_input (const HvPerfProfile *profile, guint index)
{
  return &g_array_index (profile->inputs, HvPerfInput, index);
}

static int
compare_threads (gconstpointer first, gconstpointer second, gpointer profile)
{
  const HvPerfThread *a = *(const HvPerfThread *const *) first;
  const HvPerfThread *b = *(const HvPerfThread *const *) second;
  gint32 rank_a = get_input (profile, a->input)->rank, rank_b = get_input (profile, b->input)->rank;

  if (rank_a != rank_b)
    return HV_ORDER (rank_a, rank_b);
  if (a->input != b->input)
    return HV_ORDER (a->input, b->input);
  return a->pid != b->pid ? HV_ORDER (a->pid, b->pid) : HV_ORDER (a->tid, b->tid);
}

static HvNodeId
find_host (Builder *self, const char *name)
{
  gpointer node;

  if (name == NULL)
    return self->machine;
  if (!g_hash_table_lookup_extended (self->hosts, name, NULL, &node)) {
    node = GUINT_TO_POINTER (hv_writer_add_node (self->profile->writer, self->machine, HV_NODE_HOST, name));
    g_hash_table_insert (self->hosts, (gpointer) name, node);
  }
  return GPOINTER_TO_UINT (node);
}

/* The processes of a recorded rank share its number; any other process is a rank of its own. */
static void
begin_process (Builder *self, const HvPerfThread *first)
{
  const HvPerfInput *input = get_input (self->profile, first->input);
  gint32 rank = input->rank >= 0 ? input->rank : self->location.rank + 1;
  g_autoptr (GString) name = g_string_new (NULL);

  if (input->rank < 0)
    g_string_assign (name, first->has_pid && first->command != NULL ? first->command : "process");
  else
    g_string_printf (name, "rank %d", rank);
  if (first->has_pid && (input->rank < 0 || rank == self->location.rank))
    g_string_append_printf (name, ", pid %" G_GINT64_FORMAT, first->pid);
  if (rank != self->location.rank)
    self->location.thread = -1;
  self->location.rank = rank;
  self->location.parent =
      hv_writer_add_node (self->profile->writer, find_host (self, input->host), HV_NODE_PROCESS, name->str);
}

static void
add_thread (Builder *self, HvPerfThread *thread)
{
  const char *command = thread->command != NULL ? thread->command : "thread";
  g_autofree char *name =
      thread->tid != 0 ? g_strdup_printf ("%s %" G_GINT64_FORMAT, command, thread->tid) : g_strdup (command);

  self->location.thread++;
  self->location.name = name;
  thread->location = hv_writer_add_location (self->profile->writer, &self->location);
}

void
hv_perf_add_locations (HvPerfProfile *profile)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autoptr (GHashTable) hosts = g_hash_table_new (g_str_hash, g_str_equal);
  Builder builder = {profile,
                     hv_writer_add_node (profile->writer, HV_NONE, HV_NODE_MACHINE, "machine"),
                     hosts,
                     {.rank = -1}};
  const HvPerfThread *before = NULL;

  if (get_input (profile, 0)->rank < 0)
    hv_writer_label_by_name (profile->writer);
  g_ptr_array_extend (threads, profile->threads, NULL, NULL);
  g_ptr_array_sort_with_data (threads, compare_threads, profile);
  for (guint i = 0; i < threads->len; i++) {
    HvPerfThread *thread = threads->pdata[i];

    if (before == NULL || thread->input != before->input || thread->pid != before->pid)
      begin_process (&builder, thread);
    add_thread (&builder, thread);
    before = thread;
  }
}

/* perf's clock counts from a host's boot. Files that do not say when that was share a clock only with those
 * of their host, and each such group starts with the run. */
static const char *
get_clock (const HvPerfInput *input)
{
  return input->rank >= 0 ? "" : input->host;
}

void
hv_perf_align_clocks (HvPerfProfile *profile)
{
  g_autoptr (GHashTable) starts = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < profile->inputs->len; i++) {
    HvPerfInput *input = get_input (profile, i);
    const char *clock = get_clock (input);

    if (input->first_time == G_MAXINT64)
      continue;
    input->first_time += input->clock_offset;

    const gint64 *start = clock != NULL ? g_hash_table_lookup (starts, clock) : NULL;
    if (clock != NULL && (start == NULL || input->first_time < *start))
      g_hash_table_insert (starts, (gpointer) clock, &input->first_time);
  }
  for (guint i = 0; i < profile->inputs->len; i++) {
    HvPerfInput *input = get_input (profile, i);
    const char *clock = get_clock (input);

    if (input->first_time != G_MAXINT64)
      input->clock_offset -=
          clock != NULL ? *(const gint64 *) g_hash_table_lookup (starts, clock) : input->first_time;
  }
}
