#include "importers/hpctoolkit/threads.h"

static int
compare_threads (const void *a, const void *b)
{
  const HvThread *first = *(const HvThread *const *) a;
  const HvThread *second = *(const HvThread *const *) b;
  const gint64 keys[][2] = {
      {first->rank, second->rank},     {first->host, second->host},
      {first->run, second->run},       {first->process, second->process},
      {first->gpu, second->gpu},       {first->thread, second->thread},
      {first->device, second->device}, {first->gpu_context, second->gpu_context},
      {first->stream, second->stream},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

static void
append_number (GString *name, const char *what, gint64 number)
{
  if (number >= 0)
    g_string_append_printf (name, " %s%" G_GINT64_FORMAT, what, number);
}

static char *
dup_name (const HvThread *thread)
{
  GString *name = g_string_new (thread->gpu ? "GPU" : "thread");

  append_number (name, "", thread->gpu ? thread->device : thread->thread);
  append_number (name, "context ", thread->gpu_context);
  if (thread->gpu)
    append_number (name, "stream ", thread->stream >= 0 ? thread->stream : thread->thread);
  return g_string_free (name, FALSE);
}

static HvNodeId
find_host (HvWriter *writer, GHashTable *hosts, HvNodeId machine, gint64 host)
{
  if (host < 0)
    return machine;

  const HvNodeId *known = g_hash_table_lookup (hosts, &host);
  if (known != NULL)
    return *known;

  g_autofree char *name = g_strdup_printf ("host %08" G_GINT64_MODIFIER "x", (guint64) host);
  HvNodeId node = hv_writer_add_node (writer, machine, HV_NODE_HOST, name);
  g_hash_table_insert (hosts, g_memdup2 (&host, sizeof host), g_memdup2 (&node, sizeof node));
  return node;
}

static gboolean
is_same_process (const HvThread *a, const HvThread *b)
{
  return a->rank == b->rank && a->host == b->host && a->run == b->run && a->process == b->process;
}

/* Forked processes and merged runs share a rank. `index` is that of a process's first thread. */
static char *
dup_process_name (const GPtrArray *sorted, guint index)
{
  const HvThread *thread = sorted->pdata[index];
  guint end = index;

  while (end < sorted->len && is_same_process (sorted->pdata[end], thread))
    end++;
  if (thread->process != 0 &&
      ((index > 0 && ((const HvThread *) sorted->pdata[index - 1])->rank == thread->rank) ||
       (end < sorted->len && ((const HvThread *) sorted->pdata[end])->rank == thread->rank)))
    return g_strdup_printf ("rank %d, pid %d", thread->rank, thread->process);
  return g_strdup_printf ("rank %d", thread->rank);
}

void
hv_hpctoolkit_add_threads (HvWriter *writer, GArray *threads)
{
  if (threads->len == 0)
    return;

  g_autoptr (GHashTable) hosts = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  g_autoptr (GPtrArray) sorted = g_ptr_array_sized_new (threads->len);
  HvNodeId machine = hv_writer_add_node (writer, HV_NONE, HV_NODE_MACHINE, "machine");
  HvNodeId process = HV_NONE;
  const HvThread *previous = NULL;

  for (guint i = 0; i < threads->len; i++)
    g_ptr_array_add (sorted, &g_array_index (threads, HvThread, i));
  g_ptr_array_sort (sorted, compare_threads);

  for (guint i = 0; i < sorted->len; i++) {
    HvThread *thread = sorted->pdata[i];
    g_autofree char *name = dup_name (thread);

    if (previous == NULL || !is_same_process (previous, thread)) {
      g_autofree char *rank = dup_process_name (sorted, i);

      process = hv_writer_add_node (writer, find_host (writer, hosts, machine, thread->host), HV_NODE_PROCESS,
                                    rank);
    }

    HvLocation location = {
        .parent = process,
        .kind = thread->gpu ? HV_LOCATION_GPU : HV_LOCATION_THREAD,
        .name = name,
        .rank = thread->rank,
        .thread = thread->thread,
    };
    thread->location = hv_writer_add_location (writer, &location);
    previous = thread;
  }
}
