#include "analysis/ready-made.h"

#include "analysis/metric-names.h"
#include "base/units.h"
#include "db/formula.h"

#include <string.h>

/* The names of one event in PAPI, perf and the tools that use them, as simple names; best first. */
static const struct {
  const char *key;
  const char *spellings;
} counters[] = {
    {"instructions", "papi_tot_ins instructions instructions_retired instruction_retired inst_retired "
                     "inst_retired.any inst_retired.any_p retired_instructions instr_retired_any ir"},
    {"cycles", "papi_tot_cyc cycles cpu_cycles unhalted_core_cycles cpu_clk_unhalted cpu_clk_unhalted.thread "
               "cpu_clk_unhalted.thread_p cpu_clk_unhalted_core cycles_not_in_halt"},
    {"flops", "papi_fp_ops retired_sse_avx_flops.all retired_sse_avx_flops.any fp_ret_sse_avx_ops.all"},
    {"dp_flops", "papi_dp_ops"},
    {"sp_flops", "papi_sp_ops"},
    {"fp_instructions", "papi_fp_ins"},
    {"fma", "papi_fma_ins"},
    {"vector", "papi_vec_ins"},
    {"integer", "papi_int_ins"},
    {"loads", "papi_ld_ins mem_inst_retired.all_loads mem_uops_retired.all_loads l1_dcache_loads dr"},
    {"stores", "papi_sr_ins mem_inst_retired.all_stores mem_uops_retired.all_stores l1_dcache_stores dw"},
    {"loads_and_stores", "papi_lst_ins"},
    {"branches", "papi_br_ins branches branch_instructions branch_instructions_retired"},
    {"conditional_branches", "papi_br_cn bc"},
    {"branch_misses", "papi_br_msp branch_misses mispredicted_branch_retired"},
    {"stalls", "papi_res_stl stalled_cycles_backend"},
    {"l1d_misses", "papi_l1_dcm"},
    {"l1d_accesses", "papi_l1_dca"},
    {"l1_load_misses", "l1_dcache_load_misses papi_l1_ldm d1mr"},
    {"l1_misses", "papi_l1_tcm"},
    {"l1_accesses", "papi_l1_tca"},
    {"l2d_misses", "papi_l2_dcm"},
    {"l2d_accesses", "papi_l2_dca"},
    {"l2_misses", "papi_l2_tcm l2_rqsts.miss"},
    {"l2_accesses", "papi_l2_tca l2_rqsts.references"},
    {"l3d_misses", "papi_l3_dcm"},
    {"l3d_accesses", "papi_l3_dca"},
    {"l3_misses", "papi_l3_tcm cache_misses llc_misses"},
    {"l3_accesses", "papi_l3_tca cache_references llc_references"},
    {"l3_load_misses", "llc_load_misses papi_l3_ldm"},
    {"l3_loads", "llc_loads"},
    /* Valgrind's simulation, which has no level 2. */
    {"d1mw", "d1mw"},
    {"dlmr", "dlmr"},
    {"dlmw", "dlmw"},
    {"bcm", "bcm"},
    {"bi", "bi"},
    {"bim", "bim"},
    {"dtlb_misses", "papi_tlb_dm"},
    {"dtlb_load_misses", "dtlb_load_misses"},
    {"dtlb_loads", "dtlb_loads"},
    {"itlb_misses", "papi_tlb_im itlb_load_misses"},
    {"memory_reads", "unc_m_cas_count.rd cas_count_read cas_count_rd"},
    {"memory_writes", "unc_m_cas_count.wr cas_count_write cas_count_wr"},
    {"retiring", "topdown_retiring perf_metrics.retiring topdown.retiring_slots"},
    {"bad_speculation", "topdown_bad_spec perf_metrics.bad_speculation topdown.bad_spec_slots"},
    {"front_end", "topdown_fe_bound perf_metrics.frontend_bound topdown.frontend_bound_slots"},
    {"back_end", "topdown_be_bound perf_metrics.backend_bound topdown.backend_bound_slots"},
    {"slots", "topdown_total_slots"},
    {"slots_issued", "topdown_slots_issued uops_issued.any uops_issued_any"},
    {"slots_retired", "topdown_slots_retired uops_retired.retire_slots uops_retired_retire_slots"},
    {"fetch_bubbles", "topdown_fetch_bubbles idq_uops_not_delivered.core idq_uops_not_delivered_core"},
    {"recovery_bubbles", "topdown_recovery_bubbles"},
    {"recovery_cycles", "int_misc.recovery_cycles int_misc_recovery_cycles"},
};

static const char *const clocks[] = {"time",       "cputime",   "realtime",          "wallclock",
                                     "task_clock", "cpu_clock", "get_time_of_day",   "linux_timers",
                                     "cpu_time",   "wall_time", "p_wall_clock_time", "p_virtual_time"};

/* What can be put together in several ways. Of those with one key, the first that has its counters is used.
 */
static const struct {
  const char *key;
  const char *formula;
} sums[] = {
    {"flops", "({dp_flops} + {sp_flops})"},
    {"flops", "{dp_flops}"},
    {"flops", "{sp_flops}"},
    {"loads_and_stores", "({loads} + {stores})"},
    {"memory_lines", "({memory_reads} + {memory_writes})"},
    {"memory_lines", "{l3_misses}"},
    {"memory_lines", "{l3d_misses}"},
    {"memory_lines", "{l3_load_misses}"},
    {"l1d_misses", "({l1_load_misses} + {d1mw})"},
    {"l3d_accesses", "({l1_load_misses} + {d1mw})"},
    {"l3d_misses", "({dlmr} + {dlmw})"},
    {"l3d_misses", "{dlmr}"},
    {"l3d_misses", "{dlmw}"},
    {"branches", "({conditional_branches} + {bi})"},
    {"branch_misses", "({bcm} + {bim})"},
    {"branch_misses", "{bcm}"},
    /* Intel's cores count the four kinds of slots since Ice Lake. Those before have four slots a cycle. */
    {"slots", "({retiring} + {bad_speculation} + {front_end} + {back_end})"},
    {"slots", "(4 * {cycles})"},
    {"recovery_bubbles", "4 * {recovery_cycles}"},
    {"retiring", "{slots_retired}"},
    {"front_end", "{fetch_bubbles}"},
    {"bad_speculation", "({slots_issued} - {slots_retired} + {recovery_bubbles})"},
    {"back_end", "({slots} - {fetch_bubbles} - {slots_issued} - {recovery_bubbles})"},
};

#define MAX_CHOICES 5

static const struct {
  const char *name;
  const char *meaning;
  const char *choices[MAX_CHOICES]; /* the first whose counters are all there is used */
} ready_made[] = {
    {"IPC", "Instructions per cycle", {"{instructions} / {cycles}"}},
    {"CPI", "Cycles per instruction", {"{cycles} / {instructions}"}},
    {"MIPS", "Millions of instructions per second of one thread", {"{instructions} / {seconds} / 1e6"}},
    {"MFLOPS",
     "Millions of floating-point operations per second of one thread",
     {"{flops} / {seconds} / 1e6"}},
    {"FMA_share",
     "Share of floating-point instructions that are fused multiply-adds",
     {"{fma} / {fp_instructions}"}},
    {"computational_intensity",
     "Floating-point operations per load or store",
     {"{flops} / {loads_and_stores}", "{flops} / {l1d_accesses}"}},
    {"L1_miss_ratio",
     "Share of accesses that miss the level 1 cache",
     {"{l1d_misses} / {l1d_accesses}", "{l1_misses} / {l1_accesses}", "{l1d_misses} / {loads_and_stores}",
      "{l1_load_misses} / {loads}"}},
    {"L2_miss_ratio",
     "Share of accesses to the level 2 cache that miss it",
     {"{l2d_misses} / {l2d_accesses}", "{l2_misses} / {l2_accesses}", "{l2d_misses} / {l1d_misses}",
      "{l2_misses} / {l1_misses}"}},
    {"L3_miss_ratio",
     "Share of accesses to the last-level cache that miss it",
     {"{l3d_misses} / {l3d_accesses}", "{l3_misses} / {l3_accesses}", "{l3_load_misses} / {l3_loads}",
      "{l3d_misses} / {l2d_misses}", "{l3_misses} / {l2_misses}"}},
    {"DTLB_miss_ratio",
     "Share of data accesses that miss the TLB",
     {"{dtlb_load_misses} / {dtlb_loads}", "{dtlb_misses} / {loads_and_stores}",
      "{dtlb_misses} / {l1d_accesses}", "{dtlb_load_misses} / {loads}"}},
    {"ITLB_miss_ratio", "Misses of the instruction TLB per instruction", {"{itlb_misses} / {instructions}"}},
    {"branch_miss_ratio",
     "Share of branches that are mispredicted",
     {"{branch_misses} / {branches}", "{branch_misses} / {conditional_branches}"}},
    {"stall_share", "Share of cycles stalled for a resource", {"{stalls} / {cycles}"}},
    {"load_share", "Share of instructions that are loads", {"{loads} / {instructions}"}},
    {"store_share", "Share of instructions that are stores", {"{stores} / {instructions}"}},
    {"branch_share", "Share of instructions that are branches", {"{branches} / {instructions}"}},
    {"FP_share", "Share of instructions that are floating-point", {"{fp_instructions} / {instructions}"}},
    {"vector_share", "Share of instructions that are vector instructions", {"{vector} / {instructions}"}},
    {"integer_share", "Share of instructions that are integer arithmetic", {"{integer} / {instructions}"}},
    {"memory_bandwidth",
     "Millions of bytes from or to memory per second of one thread",
     {"64 * {memory_lines} / {seconds} / 1e6"}},
    /* Each needs all four, since a lone counter says nothing of how wide the core is. */
    {"retiring", "Share of pipeline slots that do useful work", {"{retiring} / {slots}{all_slots}"}},
    {"bad_speculation",
     "Share of pipeline slots whose work is thrown away",
     {"{bad_speculation} / {slots}{all_slots}"}},
    {"front_end_bound",
     "Share of pipeline slots that get no instruction",
     {"{front_end} / {slots}{all_slots}"}},
    {"back_end_bound",
     "Share of pipeline slots that wait for memory or an execution unit",
     {"{back_end} / {slots}{all_slots}"}},
};

static gboolean
is_usable (const HvMetric *metric)
{
  return metric->aggregation == HV_AGGREGATE_SUM && !metric->empty && metric->origin == HV_ORIGIN_INPUT;
}

char *
hv_metric_dup_simple_name (const char *name)
{
  g_autofree char *text = g_strdelimit (g_ascii_strdown (name, -1), "-", '_');
  char *start = g_strrstr (text, "::");

  start = start != NULL ? start + 2 : text;
  start[strcspn (start, "@ ")] = 0;
  if (g_str_has_prefix (start, "perf_count_hw_"))
    start += strlen ("perf_count_hw_");

  char *modifiers = strrchr (start, ':');
  if (modifiers != NULL && modifiers[1 + strspn (modifiers + 1, "ukhp")] == 0)
    *modifiers = 0;
  return g_strdelimit (g_strdup (start), ":", '.');
}

const char *
hv_metric_get_meaning (const char *simple_name)
{
  for (guint i = 0; i < G_N_ELEMENTS (clocks); i++)
    if (g_str_equal (simple_name, clocks[i]))
      return "seconds";
  for (guint i = 0; i < G_N_ELEMENTS (counters); i++) {
    g_auto (GStrv) spellings = g_strsplit (counters[i].spellings, " ", -1);

    if (g_strv_contains ((const char *const *) spellings, simple_name))
      return counters[i].key;
  }
  return NULL;
}

/* From simple names to metrics. */
static GHashTable *
list_metrics (HvDb *db)
{
  GHashTable *by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  for (guint32 i = n; i-- > 0;)
    if (is_usable (&metrics[i]))
      g_hash_table_insert (by_name, hv_metric_dup_simple_name (metrics[i].name), (gpointer) &metrics[i]);
  return by_name;
}

/* The time of the CPU's threads. A part of it, or a GPU's time, would give a wrong rate. */
static char *
write_seconds (GHashTable *by_name)
{
  for (guint i = 0; i < G_N_ELEMENTS (clocks); i++) {
    const HvMetric *metric = g_hash_table_lookup (by_name, clocks[i]);

    if (metric == NULL || hv_unit_parse (metric->unit).quantity != HV_QUANTITY_TIME)
      continue;

    g_autofree char *name = hv_formula_quote (metric->name);
    double factor = hv_unit_parse (metric->unit).factor;
    return factor == 1 ? g_steal_pointer (&name)
                       : g_strdup_printf ("(%s * %s)", name, hv_format_exact (factor).text);
  }
  return NULL;
}

/* Replaces each {key}; NULL when the run lacks one. */
static char *
fill_in (const char *pattern, GHashTable *terms)
{
  g_auto (GStrv) pieces = g_strsplit_set (pattern, "{}", -1);
  g_autoptr (GString) formula = g_string_new (NULL);

  for (guint i = 0; pieces[i] != NULL; i++) {
    const char *text = i % 2 == 0 ? pieces[i] : g_hash_table_lookup (terms, pieces[i]);

    if (text == NULL)
      return NULL;
    g_string_append (formula, text);
  }
  return g_strdup (formula->str);
}

/* From keys to their text in a formula, or to NULL. */
static GHashTable *
find_terms (HvDb *db)
{
  g_autoptr (GHashTable) by_name = list_metrics (db);
  GHashTable *terms = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  g_hash_table_insert (terms, (gpointer) "seconds", write_seconds (by_name));
  for (guint i = 0; i < G_N_ELEMENTS (counters); i++) {
    g_auto (GStrv) spellings = g_strsplit (counters[i].spellings, " ", -1);
    const HvMetric *metric = NULL;

    for (guint k = 0; spellings[k] != NULL && metric == NULL; k++)
      metric = g_hash_table_lookup (by_name, spellings[k]);
    if (metric != NULL)
      g_hash_table_insert (terms, (gpointer) counters[i].key, hv_formula_quote (metric->name));
  }
  for (guint i = 0; i < G_N_ELEMENTS (sums); i++)
    if (g_hash_table_lookup (terms, sums[i].key) == NULL)
      g_hash_table_insert (terms, (gpointer) sums[i].key, fill_in (sums[i].formula, terms));

  g_autofree char *all_slots = fill_in ("{retiring}{bad_speculation}{front_end}{back_end}", terms);
  g_hash_table_insert (terms, (gpointer) "all_slots", all_slots != NULL ? g_strdup ("") : NULL);
  return terms;
}

void
hv_add_ready_made_metrics (HvWriter *writer, HvDb *db)
{
  g_autoptr (GHashTable) terms = find_terms (db);

  for (guint i = 0; i < G_N_ELEMENTS (ready_made); i++) {
    g_autofree char *formula = NULL;

    for (guint k = 0; k < MAX_CHOICES && ready_made[i].choices[k] != NULL && formula == NULL; k++)
      formula = fill_in (ready_made[i].choices[k], terms);
    if (formula == NULL || hv_find_metric_exactly (db, ready_made[i].name) != HV_NONE)
      continue;

    g_autofree char *title = g_strdelimit (g_strdup (ready_made[i].name), "_", ' ');
    g_autofree char *description = g_strdup_printf ("%s: %s", ready_made[i].meaning, formula);
    title[0] = g_ascii_toupper (title[0]);
    hv_writer_add_metric (writer, &(HvMetric){ready_made[i].name, title, "", description, formula, HV_NONE,
                                              .origin = HV_ORIGIN_ANALYSIS});
  }
}
