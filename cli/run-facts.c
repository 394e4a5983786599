#include "cli/run-facts.h"

#include "db/trace/trace.h"

static void
add_fact (GArray *facts, const char *key, HvValue value)
{
  g_array_append_vals (facts, &(HvRunFact){key, key, value}, 1);
}

static void
add_titled_fact (GArray *facts, const char *key, const char *title, HvValue value)
{
  g_array_append_vals (facts, &(HvRunFact){key, title, value}, 1);
}

static void
add_system (GArray *facts, HvDb *db)
{
  g_autoptr (GHashTable) ranks = g_hash_table_new (NULL, NULL);
  guint32 n_nodes;
  guint32 n_locations;
  const HvNode *nodes = hv_db_get_nodes (db, &n_nodes);
  const HvLocation *locations = hv_db_get_locations (db, &n_locations);
  guint32 n_hosts = 0;
  guint32 n_with_data = 0;
  guint32 n_streams = 0;

  for (HvNodeId node = 0; node < n_nodes; node++)
    n_hosts += nodes[node].kind == HV_NODE_HOST;
  for (const HvLocation *location = locations; location < locations + n_locations; location++)
    if (location->has_data) {
      g_hash_table_add (ranks, GINT_TO_POINTER (location->rank));
      n_with_data++;
      n_streams += location->kind == HV_LOCATION_GPU;
    }
  add_fact (facts, "hosts", hv_value_integer (n_hosts));
  add_fact (facts, "ranks", hv_value_integer (g_hash_table_size (ranks)));
  add_fact (facts, "locations", hv_value_integer (n_with_data));
  add_titled_fact (facts, "gpu_streams", "GPU streams", hv_value_integer (n_streams));
}

static void
add_code (GArray *facts, HvDb *db)
{
  const HvTree *tree = hv_db_get_tree (db);
  guint32 n_defined;
  guint32 n_seen = 0;

  hv_db_get_functions (db, &n_defined);
  g_autofree guint8 *seen = g_new0 (guint8, n_defined);
  for (HvContextId context = 1; context < tree->n; context++)
    if (tree->function[context] < n_defined) {
      n_seen += !seen[tree->function[context]];
      seen[tree->function[context]] = TRUE;
    }
  add_fact (facts, "functions", hv_value_integer (n_seen));
  add_fact (facts, "contexts", hv_value_integer (tree->n));
}

static gboolean
add_trace (GArray *facts, HvDb *db, GError **error)
{
  HvTraceInfo trace;

  if (!hv_trace_get_info (db, &trace, error))
    return FALSE;
  add_fact (facts, "duration",
            trace.present ? hv_value_real ((double) (trace.end - trace.start) / 1e9) : (HvValue){0});
  add_fact (facts, "calls", hv_value_integer (trace.n_slices));
  add_fact (facts, "samples", hv_value_integer (trace.n_samples));
  add_fact (facts, "messages", hv_value_integer (trace.n_messages));
  add_fact (facts, "collectives", hv_value_integer (trace.n_collectives));
  add_titled_fact (facts, "counter_readings", "counter readings",
                   hv_value_integer (trace.n_counter_readings));
  add_titled_fact (facts, "io_operations", "I/O operations", hv_value_integer (trace.n_io));
  add_titled_fact (facts, "transfers", "one-sided transfers", hv_value_integer (trace.n_transfers));
  return TRUE;
}

static gboolean
is_taken (const GArray *facts, guint n, const char *key)
{
  for (guint i = 0; i < n; i++)
    if (g_str_equal (g_array_index (facts, HvRunFact, i).key, key))
      return TRUE;
  return g_str_equal (key, "metrics") || g_str_equal (key, "notes");
}

GArray *
hv_collect_run_facts (HvDb *db, GError **error)
{
  static const char *const known[] = {"input", "format", "title", "creator"};
  g_autoptr (GArray) facts = g_array_new (FALSE, FALSE, sizeof (HvRunFact));

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    add_fact (facts, known[i], hv_value_text (hv_db_get_property (db, known[i])));
  add_system (facts, db);
  add_code (facts, db);
  if (!add_trace (facts, db, error))
    return NULL;

  guint n_own = facts->len;
  for (const char *const *key = hv_db_get_property_keys (db); *key != NULL; key++)
    if (!is_taken (facts, n_own, *key))
      add_fact (facts, *key, hv_value_text (hv_db_get_property (db, *key)));
  return g_steal_pointer (&facts);
}
