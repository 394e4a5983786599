/* Answers that would be too large to travel: each keeps within its bytes, and says what the whole one does.
 *
 * This program is its own ssh and server. Run with "serve PATH", it serves the run on its standard input. */
#include "cli/procedures.h"
#include "remote/link.h"
#include "remote/queries.h"
#include "remote/ranking.h"
#include "remote/server.h"
#include "tests/trace/fixture.h"
#include "views/source/source-query.h"
#include "views/strips/strips.h"
#include "views/timeline/lanes.h"
#include "views/timeline/master-private.h"
#include "views/timeline/strip-wire.h"

#include <math.h>
#include <unistd.h>

/* The first ranks are noisy: in each second, they are in any of the first functions. The others are in one
 * function each, for a time of their own. Rank 0 also calls all functions, each from its own line, and sends
 * a message with its own tag in each. */
#define N_RANKS 9000
#define N_NOISY 400
#define N_FUNCTIONS 20000
#define N_COMMON 200
#define LENGTH 2000
#define LEFT 100
#define RARE "f19999"
#define RARE_RANK 7
#define RARE_SECOND 1001
#define SMALL_ANSWER 200000

static Fixture *fixture;
static HvDb *far;
static HvProfile *here, *there;
static HvStringId file;

static void
write_noise (HvStream *stream, guint rank, HvCounterId counter, GRand *random)
{
  for (guint second = 0; second < LENGTH; second++) {
    gboolean is_rare = rank == RARE_RANK && second == RARE_SECOND;
    guint64 time = (guint64) second * NS_PER_SECOND;

    hv_stream_move (
        stream, time,
        call (stream, HV_PATH_IDLE, is_rare ? N_FUNCTIONS - 1 : g_rand_int_range (random, 0, N_COMMON)));
    if (second % 4 == 0)
      hv_stream_counter (stream, time, counter, g_rand_double (random));
  }
}

static void
write_all_functions (HvStream *stream, HvCommunicatorId world)
{
  guint64 time = 0;

  for (guint f = 0; f < N_FUNCTIONS - 1; f++) {
    hv_stream_enter (stream, time, hv_stream_call_from (stream, HV_PATH_IDLE, f + 1, file, f + 1, 0));
    hv_stream_send (stream, time, &(HvEnvelope){1, world, f, f});
    hv_stream_leave (stream, time += f + 1, HV_PATH_IDLE);
  }
}

static void
write_run (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  fixture = fixture_new (N_RANKS, 1, N_FUNCTIONS, NS_PER_SECOND);
  file = hv_writer_intern (fixture->writer, "generated.c");

  HvCounterId counter = hv_writer_add_counter (fixture->writer, &(HvCounter){"load", "", ""});
  HvCommunicatorId world = hv_writer_add_communicator (fixture->writer, "world", (gint32[]){0, 1}, 2, 0);
  for (guint rank = 0; rank < N_RANKS; rank++) {
    HvStream *stream = hv_stream_new (fixture->writer, rank);
    guint64 end = (guint64) LENGTH * NS_PER_SECOND;

    if (rank == 0)
      write_all_functions (stream, world);
    else if (rank <= N_NOISY)
      write_noise (stream, rank, counter, random);
    else
      hv_stream_enter (stream, g_rand_int_range (random, 0, NS_PER_SECOND),
                       call (stream, HV_PATH_IDLE, rank % 8));
    end_stream (stream, end);
  }
  fixture_finish (fixture);
}

/* Since the last call. */
static guint64
count_received (void)
{
  static guint64 before;
  guint64 since = hv_link_get_traffic (hv_link_get_for_db (far)).received - before;

  before += since;
  return since;
}

/* --- The timeline --- */

/* One pixel is one second of one noisy rank. */
static HvStrip *
fetch_strip (HvDb *db, const HvStripKind *kind, const char *search)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvLocationSet) noisy = hv_location_set_parse (db, "1-" G_STRINGIFY (N_NOISY), NULL, NULL);
  g_autoptr (HvColoring) coloring =
      hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION, .search = search});
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, noisy, &(HvArrangement){0});
  HvStripQuestion question = {db,
                              .range = {0, (gint64) LENGTH * NS_PER_SECOND},
                              .locations = noisy,
                              .selected = 1,
                              .coloring = coloring,
                              .theme = hv_theme_get (FALSE),
                              .width = LEFT + LENGTH + HV_STRIP_MARGIN,
                              .height = N_NOISY * 8,
                              .label_width = LEFT,
                              .master = {lanes}};

  g_assert_true (hv_trace_get_info (db, &question.trace, NULL));
  count_received ();

  HvStrip *strip = hv_fetch_strip (kind, &question, NULL, &error);
  g_assert_no_error (error);
  return strip;
}

static void
test_master (void)
{
  g_autoptr (HvStrip) whole = fetch_strip (fixture->db, &hv_master_strip, RARE);
  g_autoptr (HvStrip) thin = fetch_strip (far, &hv_master_strip, RARE);
  guint n_changed = 0;

  g_assert_cmpuint (count_received (), <=, HV_MASTER_BUDGET);
  g_assert_cmpstr (thin->summary->str, ==, whole->summary->str);
  g_assert_cmpuint (((HvMaster *) thin)->bands->len, ==, N_NOISY);
  for (guint row = 0; row < N_NOISY; row++) {
    const HvContextId *all = hv_master_get_band ((HvMaster *) whole, row)->frames;
    const HvContextId *some = hv_master_get_band ((HvMaster *) thin, row)->frames;

    for (guint x = 0; x < LENGTH; x++) {
      g_assert_true (some[x] == all[x] || some[x] == all[x ^ 1]);
      n_changed += some[x] != all[x];
    }
  }
  g_assert_cmpuint (n_changed, >, N_NOISY * LENGTH / 8);

  HvContextId found = hv_master_get_band ((HvMaster *) thin, RARE_RANK - 1)->frames[RARE_SECOND];
  g_assert_cmpuint (hv_db_get_tree (far)->function[found], ==, N_FUNCTIONS);
}

/* The second line of a tooltip; 0 where there is none. */
static double
read_heat (const HvStrip *strip, double x, double y)
{
  g_autoptr (GString) text = g_string_new (NULL);

  strip->kind->describe (strip, x, y, text);
  return strchr (text->str, '\n') != NULL ? g_ascii_strtod (strchr (text->str, '\n'), NULL) : 0;
}

/* Neighbouring columns get the highest of their values. A tooltip has three digits. */
static void
test_heat_map (void)
{
  g_autoptr (HvStrip) whole = fetch_strip (fixture->db, &hv_counter_map_strip, NULL);
  g_autoptr (HvStrip) thin = fetch_strip (far, &hv_counter_map_strip, NULL);
  guint n_changed = 0;

  g_assert_cmpuint (count_received (), <=, HV_MAP_BUDGET);
  for (guint x = 0; x < LENGTH; x += 7) {
    double y = 8 * (x % N_NOISY) + 4;
    double rise = read_heat (thin, LEFT + x, y) - read_heat (whole, LEFT + x, y);

    g_assert_cmpfloat (rise, >, -0.002);
    n_changed += rise > 0.002;
    g_assert_cmpuint (hv_strip_pick (thin, LEFT + x, y).location, ==,
                      hv_strip_pick (whole, LEFT + x, y).location);
  }
  g_assert_cmpuint (n_changed, >, 0);
}

/* --- Lists --- */

static void
test_functions (void)
{
  HvMetricId time = hv_profile_get_time_metric (here);
  HvRanking all = hv_fetch_ranking (here, time, NULL, HV_ORDER_CALLS, NULL, NULL);

  count_received ();

  HvRanking first = hv_fetch_ranking (there, time, NULL, HV_ORDER_CALLS, NULL, NULL);
  g_assert_cmpuint (count_received (), <, SMALL_ANSWER);
  g_assert_cmpuint (all.costs->len, ==, N_FUNCTIONS);
  g_assert_cmpuint (first.costs->len, ==, HV_MAX_SENT_ROWS);
  g_assert_cmpuint (first.n_all, ==, N_FUNCTIONS);
  g_assert_cmpfloat (first.total, ==, all.total);
  for (guint i = 0; i < first.costs->len; i++)
    g_assert_cmpuint (g_array_index (first.costs, HvFunctionCost, i).id, ==,
                      g_array_index (all.costs, HvFunctionCost, i).id);
  g_array_unref (all.costs);
  g_array_unref (first.costs);
}

static void
test_processes (void)
{
  HvProcessQuestion question = {hv_profile_get_time_metric (here), .level = HV_BY_RANK, .max_columns = 40};
  g_autoptr (HvProcessSummary) all = hv_fetch_process_summary (here, &question, NULL, NULL);

  count_received ();

  g_autoptr (HvProcessSummary) merged = hv_fetch_process_summary (there, &question, NULL, NULL);
  guint32 n_members = 0;

  g_assert_cmpuint (count_received (), <, SMALL_ANSWER);
  g_assert_cmpuint (all->n_rows, ==, N_RANKS);
  g_assert_cmpuint (merged->n_rows, <=, HV_MAX_SENT_BARS);
  for (const HvProcessRow *row = merged->rows; row < merged->rows + merged->n_rows; row++) {
    double first = 0, total = 0;

    for (guint32 i = 0; i < row->n_members; i++) {
      g_assert_cmpuint (row->members[i], ==, n_members++);
      first += all->rows[row->members[i]].costs[0];
      total += all->rows[row->members[i]].total;
    }
    g_assert_cmpfloat_with_epsilon (row->costs[0], first / row->n_members, 1e-6);
    g_assert_cmpfloat_with_epsilon (row->total, total / row->n_members, 1e-6);
  }
  g_assert_cmpuint (n_members, ==, N_RANKS);
}

/* These two answers have something for each location. At this rate 100,000 of them take less than 1 MB. */
static void
test_stacks_and_clusters (void)
{
  HvProcessQuestion question = {hv_profile_get_time_metric (there), .level = HV_BY_THREAD, .max_columns = 40,
                                .max_rows = 32};

  count_received ();

  g_autoptr (HvStacks) stacks = hv_fetch_stacks (far, NULL, (gint64) RARE_SECOND * NS_PER_SECOND, NULL, NULL);
  g_assert_cmpuint (count_received (), <, 2 * N_RANKS);
  g_assert_cmpuint (stacks->branches[0].n_locations, ==, N_RANKS);

  g_autoptr (HvProcessSummary) clusters = hv_fetch_process_summary (there, &question, NULL, NULL);
  g_assert_cmpuint (count_received (), <, 2 * N_RANKS);
  g_assert_cmpuint (clusters->n_rows, ==, question.max_rows);
}

static void
test_tags (void)
{
  guint32 n_keys;

  count_received ();

  g_autoptr (GArray) rows =
      hv_fetch_message_summary (far, &(HvMessageFilter){0}, HV_BY_TAG, &n_keys, NULL, NULL);
  gint64 step = hv_count_keys_per_row (n_keys), next = 0;

  g_assert_cmpuint (count_received (), <, SMALL_ANSWER);
  g_assert_cmpuint (n_keys, ==, N_FUNCTIONS - 1);
  g_assert_cmpuint (rows->len, <=, HV_MAX_SENT_ROWS);
  for (guint i = 0; i < rows->len; i++) {
    const HvMessageClass *row = &g_array_index (rows, HvMessageClass, i);
    gint64 n = MIN (step, n_keys - next);

    g_assert_cmpint (row->key, ==, next);
    g_assert_cmpint (row->flow.count, ==, n);
    g_assert_cmpint (row->flow.bytes, ==, n * next + n * (n - 1) / 2);
    next += n;
  }
  g_assert_cmpint (next, ==, n_keys);
}

/* Each line costs more than the one before. */
static void
test_source (void)
{
  HvSourceQuestion question = {there,
                               {hv_profile_get_time_metric (there)},
                               .shown_file = file,
                               .shown_line = 1,
                               .options = &(HvLoadOptions){0}};

  count_received ();

  HvSourceAnswer *answer = hv_source_question_answer (&question, NULL, NULL);
  g_assert_cmpuint (count_received (), <, SMALL_ANSWER);
  g_assert_cmpuint (answer->n_left_out, >, 0);
  g_assert_cmpuint (answer->n_left_out + answer->costs->len, ==, N_FUNCTIONS - 1);
  for (guint i = 0; i < answer->costs->len; i++)
    g_assert_cmpuint (g_array_index (answer->costs, HvLineCost, i).line, ==, answer->n_left_out + i + 1);
  hv_source_answer_free (answer);
}

static HvSpread *
fetch_spread (HvProfile *profile)
{
  g_autoptr (HvTarget) root = hv_target_new_context (profile, HV_ROOT);

  count_received ();
  return hv_fetch_spread (profile, (HvMeasure){hv_profile_get_time_metric (profile)}, root, HV_MODE_ABSOLUTE,
                          NULL, NULL);
}

/* Without rank 0, the times differ only from their fourth digit on. */
static void
test_system (void)
{
  g_autoptr (HvLocationSet) others = hv_location_set_parse (far, "1-8999", NULL, NULL);
  g_autoptr (HvProfile) near_others = hv_profile_new (fixture->db, &(HvScope){others}, NULL);
  g_autoptr (HvProfile) far_others = hv_profile_new (far, &(HvScope){others}, NULL);
  g_autoptr (HvSpread) exact = fetch_spread (near_others);
  g_autoptr (HvSpread) rough = fetch_spread (far_others);

  g_assert_cmpuint (count_received (), <, 3 * N_RANKS);
  g_assert_cmpuint (rough->n_entries, >, HV_MAX_EXACT_ENTRIES);
  g_assert_cmpfloat (rough->entries[0].absolute, ==, exact->entries[0].absolute);
  for (guint32 i = 0; i < others->n; i++)
    g_assert_cmpfloat_with_epsilon (rough->values[i], exact->values[i], 1e-4);
}

static int
serve (const char *path)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (STDIN_FILENO, NULL);
  g_autoptr (GSocketConnection) stream = g_socket_connection_factory_create_connection (socket);

  return !hv_serve (G_IO_STREAM (stream), &(HvServerSetup){path}, hv_procedures, NULL, NULL);
}

static void
connect_to_self (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *quoted = g_shell_quote (program);
  g_autofree char *path = g_shell_quote (fixture->path);
  g_autofree char *command = g_strdup_printf ("%s serve %s", quoted, path);
  g_autoptr (GError) error = NULL;

  far = hv_load_remote ("ssh://self/run", &(HvRemoteOptions){command}, fixture->job, NULL, &error);
  g_assert_no_error (error);
  here = hv_profile_new (fixture->db, NULL, NULL);
  there = hv_profile_new (far, NULL, NULL);
}

int
main (int argc, char **argv)
{
  if (argc > 2 && g_str_equal (argv[1], "serve"))
    return serve (argv[2]);

  g_test_init (&argc, &argv, NULL);
  write_run ();
  connect_to_self ();
  g_test_add_func ("/bounds/master", test_master);
  g_test_add_func ("/bounds/heat-map", test_heat_map);
  g_test_add_func ("/bounds/functions", test_functions);
  g_test_add_func ("/bounds/processes", test_processes);
  g_test_add_func ("/bounds/stacks-and-clusters", test_stacks_and_clusters);
  g_test_add_func ("/bounds/tags", test_tags);
  g_test_add_func ("/bounds/source", test_source);
  g_test_add_func ("/bounds/system", test_system);

  int status = g_test_run ();
  hv_profile_unref (here);
  hv_profile_unref (there);
  hv_db_unref (far);
  fixture_free (fixture);
  return status;
}
