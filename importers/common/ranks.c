#include "importers/common/ranks.h"

struct _HvRanks {
  HvWriter *writer;
  HvNodeId machine;
  GHashTable *hosts; /* from names to nodes, none of which is 0 */
  HvNodeId process;
  HvRankThread last;
};

HvRanks *
hv_ranks_new (HvWriter *writer)
{
  HvRanks *self = g_new (HvRanks, 1);

  *self = (HvRanks){writer, hv_writer_add_node (writer, HV_NONE, HV_NODE_MACHINE, "machine"),
                    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL), HV_NONE};
  return self;
}

void
hv_ranks_free (HvRanks *self)
{
  g_hash_table_unref (self->hosts);
  g_free (self);
}

static HvNodeId
find_host (HvRanks *self, const char *name)
{
  if (name == NULL || *name == '\0')
    return self->machine;

  HvNodeId host = GPOINTER_TO_UINT (g_hash_table_lookup (self->hosts, name));
  if (host == 0) {
    host = hv_writer_add_node (self->writer, self->machine, HV_NODE_HOST, name);
    g_hash_table_insert (self->hosts, g_strdup (name), GUINT_TO_POINTER (host));
  }
  return host;
}

HvLocationId
hv_ranks_add (HvRanks *self, const HvRankThread *thread)
{
  if (self->process == HV_NONE || thread->rank != self->last.rank || thread->context != self->last.context) {
    g_autofree char *process = thread->context == 0
                                   ? g_strdup_printf ("rank %d", thread->rank)
                                   : g_strdup_printf ("rank %d, context %d", thread->rank, thread->context);

    self->process =
        hv_writer_add_node (self->writer, find_host (self, thread->host), HV_NODE_PROCESS, process);
  }
  self->last = *thread;

  g_autofree char *name =
      g_strdup_printf ("%sthread %d", thread->kind == HV_LOCATION_GPU ? "GPU " : "", thread->thread);
  return hv_writer_add_location (
      self->writer, &(HvLocation){self->process, thread->kind, name, thread->rank, thread->thread});
}
