#include "remote/queries.h"

#include "remote/wire-outline.h"
#include "remote/wire-rough.h"

#define MAX_FLAME_LEVELS 4096
#define MIN_FLAME_WIDTH 1e-5
#define MAX_BUTTERFLY_DISTANCE 16
#define MAX_BUTTERFLY_ROWS 1024

/* --- Flame graph --- */

typedef struct {
  HvProfile *profile;
  HvFlameQuestion question;
  HvFlame *flame;
} FlameCall;

static void
wire_place (HvWire *wire, HvFlamePlace *place)
{
  hv_wire_id (wire, &place->context, HV_ID_CONTEXT);
  hv_wire_below (wire, &place->level, G_MAXINT32);
}

static void
ask_flame (HvWire *wire, gpointer data)
{
  FlameCall *call = data;
  HvFlameQuestion *question = &call->question;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &question->measure, HV_ID_METRIC);
  hv_wire_boolean (wire, &question->inverted);
  wire_place (wire, &question->zoom);
  hv_wire_between (wire, &question->min_width, MIN_FLAME_WIDTH, G_MAXDOUBLE);
  hv_wire_below (wire, &question->first_level, G_MAXINT32);
  hv_wire_below (wire, &question->n_levels, MAX_FLAME_LEVELS);
  hv_wire_const_text (wire, &question->search);
}

static gboolean
read_flame (gpointer data, GCancellable *cancellable, GError **error)
{
  FlameCall *call = data;

  call->flame = hv_flame_read (call->profile, &call->question, cancellable, error);
  return call->flame != NULL;
}

static void
wire_box (HvWire *wire, gpointer data)
{
  HvFlameBox *box = data;

  wire_place (wire, &box->place);
  hv_wire_id (wire, &box->function, HV_ID_FUNCTION | HV_ID_OR_NONE);
  hv_wire_uint (wire, &box->n_gathered);
  hv_wire_boolean (wire, &box->matched);
  /* Fractions of the width, with room for rounding. */
  hv_wire_between (wire, &box->start, -1, 2);
  hv_wire_between (wire, &box->width, -1, 2);
  hv_wire_double (wire, &box->value);
  hv_wire_double (wire, &box->own);
  hv_wire_double (wire, &box->baseline);
}

static void
wire_flame (HvWire *wire, gpointer data)
{
  HvFlame *flame = HV_WIRE_STRUCT (wire, &((FlameCall *) data)->flame);

  hv_wire_array (wire, &flame->boxes, sizeof (HvFlameBox), wire_box);
  wire_place (wire, &flame->zoom);
  hv_wire_uint (wire, &flame->n_levels);
  hv_wire_double (wire, &flame->total);
  hv_wire_double (wire, &flame->baseline);
  hv_wire_uint (wire, &flame->n_matches);
  hv_wire_double (wire, &flame->matched);
  hv_wire_boolean (wire, &flame->has_negative);
}

static void
clear_flame (gpointer data)
{
  g_clear_pointer (&((FlameCall *) data)->flame, hv_flame_free);
}

const HvProcedure hv_flame_procedure = {"flame",    sizeof (FlameCall), ask_flame,
                                        read_flame, wire_flame,         clear_flame};

HvFlame *
hv_fetch_flame (HvProfile *profile, const HvFlameQuestion *question, GCancellable *cancellable,
                GError **error)
{
  FlameCall call = {profile, *question};

  hv_procedure_run (&hv_flame_procedure, hv_profile_get_db (profile), &call, cancellable, error);
  return call.flame;
}

/* --- Call graph --- */

typedef struct {
  HvProfile *profile;
  HvButterflyQuestion question;
  HvButterfly *graph;
} ButterflyCall;

static void
ask_butterfly (HvWire *wire, gpointer data)
{
  ButterflyCall *call = data;
  HvButterflyQuestion *question = &call->question;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &question->measure, HV_ID_METRIC);
  hv_wire_id (wire, &question->function, HV_ID_FUNCTION | HV_ID_OR_NONE);
  hv_wire_below (wire, &question->max_distance, MAX_BUTTERFLY_DISTANCE);
  hv_wire_below (wire, &question->max_rows, MAX_BUTTERFLY_ROWS);
  hv_wire_require (wire, question->max_rows >= 2);
  hv_wire_between (wire, &question->min_share, 0, 1);
}

static gboolean
read_butterfly (gpointer data, GCancellable *cancellable, GError **error)
{
  ButterflyCall *call = data;

  call->graph = hv_butterfly_read (call->profile, &call->question, cancellable, error);
  return call->graph != NULL;
}

static void
wire_node (HvWire *wire, gpointer data)
{
  HvCallNode *node = data;

  hv_wire_int (wire, &node->column);
  hv_wire_id (wire, &node->function, HV_ID_FUNCTION | HV_ID_OR_NONE);
  hv_wire_uint (wire, &node->n_gathered);
  hv_wire_double (wire, &node->value);
  hv_wire_require (wire, node->function != HV_NONE || node->n_gathered > 0);
}

static void
wire_edge (HvWire *wire, gpointer data)
{
  HvCallEdge *edge = data;

  hv_wire_uint (wire, &edge->caller);
  hv_wire_uint (wire, &edge->callee);
  hv_wire_double (wire, &edge->value);
}

static void
wire_butterfly (HvWire *wire, gpointer data)
{
  ButterflyCall *call = data;
  HvButterfly *graph = HV_WIRE_STRUCT (wire, &call->graph);
  int reach = (int) call->question.max_distance;

  hv_wire_array (wire, &graph->nodes, sizeof (HvCallNode), wire_node);
  hv_wire_array (wire, &graph->edges, sizeof (HvCallEdge), wire_edge);
  hv_wire_double (wire, &graph->exclusive);
  hv_wire_double (wire, &graph->recursive);
  hv_wire_double (wire, &graph->total);

  hv_wire_require (wire,
                   graph->nodes->len > 0 && g_array_index (graph->nodes, HvCallNode, 0).function != HV_NONE);
  for (guint i = 0; i < graph->nodes->len; i++) {
    int column = g_array_index (graph->nodes, HvCallNode, i).column;

    hv_wire_require (wire, column >= -reach && column <= reach);
  }
  for (guint i = 0; i < graph->edges->len; i++) {
    const HvCallEdge *edge = &g_array_index (graph->edges, HvCallEdge, i);

    hv_wire_require (wire, MAX (edge->caller, edge->callee) < graph->nodes->len);
  }
}

static void
clear_butterfly (gpointer data)
{
  g_clear_pointer (&((ButterflyCall *) data)->graph, hv_butterfly_free);
}

const HvProcedure hv_butterfly_procedure = {"butterfly",    sizeof (ButterflyCall), ask_butterfly,
                                            read_butterfly, wire_butterfly,         clear_butterfly};

HvButterfly *
hv_fetch_butterfly (HvProfile *profile, const HvButterflyQuestion *question, GCancellable *cancellable,
                    GError **error)
{
  ButterflyCall call = {profile, *question};

  hv_procedure_run (&hv_butterfly_procedure, hv_profile_get_db (profile), &call, cancellable, error);
  return call.graph;
}

/* --- A row over the system --- */

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  HvTarget *target;
  HvValueMode mode;
  HvSpread *spread;
} SpreadCall;

static void
ask_spread (HvWire *wire, gpointer data)
{
  SpreadCall *call = data;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &call->measure, HV_ID_METRIC);
  hv_wire_target (wire, &call->target);
  hv_wire_require (wire, call->target != NULL);
  hv_wire_below (wire, &call->mode, HV_N_MODES);
}

static gboolean
read_spread (gpointer data, GCancellable *cancellable, GError **error)
{
  SpreadCall *call = data;
  g_autofree HvInstances *instances = hv_target_dup_instances (call->target, call->profile);

  call->spread = hv_spread_read (call->profile, call->measure, instances, call->mode, cancellable, error);
  return call->spread != NULL;
}

static void
wire_spread (HvWire *wire, gpointer data)
{
  SpreadCall *call = data;
  const HvSpread *sent = call->spread;
  guint32 n = sent != NULL ? sent->n_entries : 0;
  double whole = sent != NULL ? sent->whole : 0;

  hv_wire_count (wire, &n, sizeof (double));

  g_autofree double *values = g_new0 (double, n);
  guint32 n_exact = n <= HV_MAX_EXACT_ENTRIES ? n : 1;
  for (guint32 i = 0; sent != NULL && i < n; i++)
    values[i] = sent->entries[i].absolute;
  for (guint32 i = 0; i < n_exact; i++)
    hv_wire_double (wire, &values[i]);
  if (n_exact < n)
    hv_wire_rough_values (wire, values + n_exact, n - n_exact);
  hv_wire_double (wire, &whole);
  if (hv_wire_has_read (wire))
    call->spread = hv_spread_new_from_values (call->profile, call->measure, call->mode, values, n, whole);
  hv_wire_require (wire, call->spread != NULL);
}

static void
clear_spread (gpointer data)
{
  g_clear_pointer (&((SpreadCall *) data)->spread, hv_spread_unref);
}

const HvProcedure hv_spread_procedure = {"spread",    sizeof (SpreadCall), ask_spread,
                                         read_spread, wire_spread,         clear_spread};

HvSpread *
hv_fetch_spread (HvProfile *profile, HvMeasure measure, const HvTarget *target, HvValueMode mode,
                 GCancellable *cancellable, GError **error)
{
  SpreadCall call = {profile, measure, (HvTarget *) target, mode};

  hv_procedure_run (&hv_spread_procedure, hv_profile_get_db (profile), &call, cancellable, error);
  return call.spread;
}
