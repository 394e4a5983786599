/* Every view through a link: as it is, after a lost connection, and with its messages spoiled on the way.
 *
 * `test-link -m thorough TRACE` tries longer, and on another run; $SPOIL_SEED changes how.
 *
 * This program is its own ssh and server. Run with "relay MODE PATH", it serves the run on one thread, and
 * passes messages between that and its standard input and output. */
#include "bench/view-scenes.h"
#include "cli/procedures.h"
#include "db/trace/trace.h"
#include "db/waits/analysed.h"
#include "remote/exports.h"
#include "remote/link.h"
#include "remote/protocol.h"
#include "remote/queries.h"
#include "remote/server.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zstd.h>

#define WIDTH 420
#define HEIGHT 200
#define SEARCH "MPI_S"
#define HEADER_SIZE 16
/* An SQL query that makes the relay end. */
#define LAST_WORDS "SELECT 'hang up'"

/* --- The relay --- */

typedef struct {
  int from, to;
  gboolean spoils;
} Way;

/* Changes a byte or two, often to a value on the edge of some check. Returns the size, which may be cut. */
static gsize
spoil (guint8 *data, gsize size, GRand *random)
{
  static const guint8 edges[] = {0, 1, 2, 0x7f, 0x80, 0xff};

  for (gint n = g_rand_int_range (random, 1, 3); size > 0 && n > 0; n--) {
    /* The ends have most of the counts and options. */
    gint reach = (gint) (g_rand_boolean (random) ? size : MIN (size, 40)),
         at = g_rand_int_range (random, 0, reach);

    data[g_rand_boolean (random) ? (gsize) at : size - 1 - (gsize) at] =
        g_rand_boolean (random) ? edges[g_rand_int_range (random, 0, sizeof edges)]
                                : (guint8) g_rand_int_range (random, 0, 0x80);
  }
  return g_rand_int_range (random, 0, 20) == 0 ? size / 2 : size;
}

/* The last argument of a question or an answer is its payload. */
static void
tamper (const Way *way, GDBusMessage *message, GRand *random)
{
  GVariant *body = g_dbus_message_get_body (message);
  gsize n = body != NULL ? g_variant_n_children (body) : 0;

  if (n == 0 || !g_str_has_suffix (g_variant_get_type_string (body), "ay)"))
    return;

  g_autoptr (GBytes) packed = hv_variant_dup_child_bytes (body, n - 1);
  gsize size = ZSTD_getFrameContentSize (g_bytes_get_data (packed, NULL), g_bytes_get_size (packed));
  g_autofree guint8 *plain = g_malloc (size + 1);

  ZSTD_decompress (plain, size, g_bytes_get_data (packed, NULL), g_bytes_get_size (packed));
  if (memmem (plain, size, LAST_WORDS, strlen (LAST_WORDS)) != NULL) {
    g_printerr ("Connection closed by the test\n");
    _exit (0);
  }
  if (!way->spoils)
    return;

  guint8 *spoiled = g_malloc (ZSTD_compressBound (size));
  g_autoptr (GBytes) bytes = g_bytes_new_take (
      spoiled, ZSTD_compress (spoiled, ZSTD_compressBound (size), plain, spoil (plain, size, random), 1));
  GVariant *children[3];
  for (gsize i = 0; i < n; i++)
    children[i] =
        i + 1 < n ? g_variant_get_child_value (body, i) : g_variant_ref_sink (hv_variant_new_bytes (bytes));
  g_dbus_message_set_body (message, g_variant_new_tuple (children, n));
  for (gsize i = 0; i < n; i++)
    g_variant_unref (children[i]);
}

static gboolean
receive (int fd, void *out, gsize size)
{
  return recv (fd, out, size, MSG_WAITALL) == (gssize) size;
}

/* The opening is left alone. */
static gpointer
pass_messages (gpointer data)
{
  const Way *way = data;
  g_autoptr (GRand) random =
      g_rand_new_with_seed ((guint32) g_ascii_strtoull (g_getenv ("SPOIL_SEED"), NULL, 10));
  guint8 header[HEADER_SIZE];

  for (gboolean is_open = FALSE; receive (way->from, header, sizeof header);) {
    gsize size = (gsize) g_dbus_message_bytes_needed (header, sizeof header, NULL);
    g_autofree guint8 *blob = memcpy (g_malloc (size), header, sizeof header);

    g_assert_true (receive (way->from, blob + sizeof header, size - sizeof header));

    g_autoptr (GDBusMessage) message = g_dbus_message_new_from_blob (blob, size, 0, NULL);
    if (is_open)
      tamper (way, message, random);
    is_open |= g_dbus_message_get_message_type (message) != G_DBUS_MESSAGE_TYPE_SIGNAL;

    g_autofree guint8 *passed = g_dbus_message_to_blob (message, &size, 0, NULL);
    send (way->to, passed, size, MSG_NOSIGNAL);
  }
  shutdown (way->to, SHUT_WR);
  return NULL;
}

static gpointer
pass_answers (gpointer data)
{
  const Way *way = data;

  for (char byte = 0; byte != '\n' && receive (way->from, &byte, 1);)
    send (way->to, &byte, 1, MSG_NOSIGNAL);
  return pass_messages (data);
}

static int
relay (const char *mode, const char *path)
{
  static Way questions, answers;
  int ends[2];

  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, ends));
  questions = (Way){STDIN_FILENO, ends[0], g_str_equal (mode, "questions")};
  answers = (Way){ends[0], STDOUT_FILENO, g_str_equal (mode, "answers")};
  g_thread_unref (g_thread_new ("questions", pass_messages, &questions));
  g_thread_unref (g_thread_new ("answers", pass_answers, &answers));

  g_autoptr (GSocket) socket = g_socket_new_from_fd (ends[1], NULL);
  g_autoptr (GSocketConnection) stream = g_socket_connection_factory_create_connection (socket);
  return !hv_serve (G_IO_STREAM (stream), &(HvServerSetup){path}, hv_procedures, NULL, NULL);
}

/* --- The tests --- */

static const char *input;
static char *folder, *database;

static HvDb *
open_path (const char *mode, const char *run)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *quoted = g_shell_quote (program);
  g_autofree char *path = g_shell_quote (run);
  g_autofree char *command = g_strdup_printf ("%s relay %s %s", quoted, mode, path);
  g_autoptr (HvJob) job = hv_job_new (0, NULL);
  g_autoptr (GError) error = NULL;
  HvDb *db = hv_load_remote ("ssh://relay/run", &(HvRemoteOptions){command}, job, NULL, &error);

  g_assert_no_error (error);
  return db;
}

/* With a metric of the user's, and unless `is_whole`, within a scope that has something of every kind. */
static HvStage *
make_stage (HvDb *db, gboolean is_whole)
{
  g_autoptr (HvDb) derived = hv_db_derive (db, "per visit", "time / visits", NULL, NULL);
  g_autoptr (HvLocationSet) ranks = hv_location_set_parse (db, "1-3,6", NULL, NULL);
  HvTraceInfo trace;

  g_assert_true (hv_trace_get_info (db, &trace, NULL));

  HvScope scope = {
      ranks, &(HvFilter){HV_FILTER_FOLD, "MPI_Wait*"}, 1, TRUE, {trace.end / 4 * 3, trace.end / 8 * 7}};
  g_autoptr (HvProfile) profile = hv_profile_new (derived, is_whole ? NULL : &scope, NULL);
  return hv_stage_new (profile, WIDTH, HEIGHT, SEARCH);
}

static char *
play (HvStage *stage, const HvViewScene *scene)
{
  g_autoptr (GError) error = NULL;
  char *seen = hv_stage_play (stage, scene, &error);

  return seen != NULL ? seen : g_strdup (error->message);
}

static void
assert_same (HvStage *local, HvStage *remote, const HvViewScene *scene)
{
  g_autofree char *expected = play (local, scene);
  g_autofree char *found = play (remote, scene);

  g_test_message ("%s: %s", scene->name, expected);
  g_assert_cmpstr (found, ==, expected);
}

static void
test_same_views (void)
{
  g_autoptr (HvDb) near = hv_db_open (database, NULL);
  g_autoptr (HvDb) far = open_path ("nothing", database);

  for (gboolean is_whole = FALSE; is_whole <= TRUE; is_whole++) {
    g_autoptr (HvStage) local = make_stage (near, is_whole);
    g_autoptr (HvStage) remote = make_stage (far, is_whole);

    for (const HvViewScene *scene = hv_view_scenes; scene->name != NULL; scene++)
      assert_same (local, remote, scene);
  }
}

static void
hang_up (HvDb *db)
{
  g_autofree char *path = g_build_filename (folder, "never.csv", NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (hv_fetch_query_export (db, LAST_WORDS, path, NULL, &error));
  g_assert_cmpstr (error->message, ==, "relay: the connection was lost: Connection closed by the test");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  g_assert_cmpint (hv_link_get_state (hv_link_get_for_db (db), NULL), ==, HV_LINK_LOST);
}

static gpointer
reconnect (gpointer link)
{
  g_assert_true (hv_link_reconnect (link, NULL));
  return NULL;
}

/* Each step of the trees goes to a new server, and waits for it. */
static void
test_reconnecting (void)
{
  g_autoptr (HvDb) near = hv_db_open (database, NULL);
  g_autoptr (HvDb) far = open_path ("nothing", database);
  g_autoptr (HvStage) local = make_stage (near, FALSE);
  g_autoptr (HvStage) remote = make_stage (far, FALSE);

  hv_link_set_attended (hv_link_get_for_db (far), TRUE);
  for (const HvViewScene *scene = hv_view_scenes; !g_str_equal (scene->name, "system"); scene++) {
    hang_up (far);

    GThread *thread = g_thread_new ("reconnect", reconnect, hv_link_get_for_db (far));
    assert_same (local, remote, scene);
    g_thread_join (thread);
  }
  while (g_main_context_iteration (NULL, FALSE))
    ;
}

/* The two sides open different files, so each does its own analysis. */
static void
test_analysis (void)
{
  g_autoptr (HvJob) job = hv_job_new (1, NULL);
  g_autoptr (HvDb) loaded = hv_load (database, &(HvLoadOptions){0}, job, NULL, NULL);
  g_autoptr (HvDb) near = hv_db_analyse (loaded, job, NULL);
  g_autoptr (HvDb) opened = open_path ("nothing", input);
  g_autoptr (HvDb) far = hv_db_analyse_quietly (opened, NULL, NULL);
  HvMeasure measure = {hv_db_find_metric (near, "waiting_time", NULL)};
  g_autoptr (HvProfile) profile = hv_profile_new (far, NULL, NULL);
  double total;

  g_assert_true (hv_db_needs_analysis (opened) && !hv_db_needs_analysis (far));
  hang_up (far);
  reconnect (hv_link_get_for_db (far));
  g_assert_true (hv_fetch_contexts (profile, measure, NULL, 1, &total, NULL, NULL));
  g_assert_cmpfloat (total, >, 0);
  g_assert_cmpfloat_with_epsilon (total, hv_db_get_metrics (near, NULL)[measure.metric].total, 1e-9);
  g_assert_cmpfloat_with_epsilon (total, hv_db_get_metrics (far, NULL)[measure.metric].total, 1e-9);
}

/* Neither side may crash or warn, whatever it then shows. */
static void
test_spoiled (gconstpointer mode)
{
  g_autoptr (HvDb) far = open_path (mode, database);
  guint n_refused = 0, n_shown = 0, n_rounds = g_test_thorough () ? 400 : 12;

  for (guint round = 0; round < n_rounds; round++) {
    g_autoptr (HvStage) stage = make_stage (far, round % 2 == 0);

    for (const HvViewScene *scene = hv_view_scenes; scene->name != NULL; scene++) {
      g_autofree char *seen = play (stage, scene);

      if (hv_link_get_state (hv_link_get_for_db (far), NULL) != HV_LINK_UP)
        g_error ("%s: %s", scene->name, seen);
      n_refused += g_str_has_suffix (seen, "is malformed");
      n_shown += strchr (seen, ' ') == NULL;
    }
  }
  g_assert_cmpuint (n_refused, >, n_rounds);
  g_assert_cmpuint (n_shown, >, n_rounds);
}

static void
import_input (void)
{
  g_autoptr (HvJob) job = hv_job_new (1, NULL);
  g_autoptr (GError) error = NULL;

  folder = g_dir_make_tmp ("hpcview-link-XXXXXX", NULL);
  g_setenv ("XDG_CACHE_HOME", folder, TRUE);
  database = g_build_filename (folder, "example.hpcdb", NULL);
  hv_import ((const char *[]){input, NULL}, database,
             &(HvLoadOptions){.include_dirs = (const char *[]){input, NULL}}, job, NULL, &error);
  g_assert_no_error (error);
}

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
              G_GNUC_UNUSED struct FTW *walk)
{
  return remove (path);
}

int
main (int argc, char **argv)
{
  if (argc > 3 && g_str_equal (argv[1], "relay"))
    return relay (argv[2], argv[3]);

  g_test_init (&argc, &argv, NULL);
  g_setenv ("SPOIL_SEED", "1", FALSE);
  input = argc > 1 ? argv[1] : HV_EXAMPLE;
  import_input ();
  g_test_add_func ("/link/same-views", test_same_views);
  g_test_add_func ("/link/reconnecting", test_reconnecting);
  g_test_add_func ("/link/analysis", test_analysis);
  g_test_add_data_func ("/link/spoiled-questions", "questions", test_spoiled);
  g_test_add_data_func ("/link/spoiled-answers", "answers", test_spoiled);

  int status = g_test_run ();
  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status;
}
