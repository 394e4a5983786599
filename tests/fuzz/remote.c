/* Both ends of the remote protocol, joined by a function call. An input is a Header, a name on a line, and a
 * message before compression. If it names a procedure, the message is a question for the server. If it names
 * a view's scene, that is played, and the message takes the place of one of the answers. */
#include "tests/fuzz/targets.h"

#include "bench/view-scenes.h"
#include "cli/procedures.h"
#include "db/skeleton.h"
#include "db/trace/trace.h"
#include "db/waits/analysed.h"
#include "remote/exports.h"
#include "remote/link-private.h"
#include "remote/protocol.h"
#include "remote/wire-private.h"
#include "tests/fuzz/program.h"
#include "views/compare/scaling-fetch.h"
#include "views/timeline/worst.h"

#include <string.h>
#include <zstd.h>

#define WIDTH 240
#define HEIGHT 120
/* A client may ask for work without end, and cancels it when it has waited enough. */
#define PATIENCE_MS 500

typedef struct {
  guint8 sample;
  guint8 is_scoped;
  guint8 n_true_answers; /* before the message */
} Header;

typedef struct {
  HvServerSetup setup;
  HvShelf *shelf;
  HvDb *skeleton;
} Server;

/* What is being played. */
static struct {
  Header header;
  Server *server;
  const char *scene;
  guint n_calls;
  GBytes *answer;
  const char *seed_prefix;
} play;

static GBytes *
pack (const guint8 *data, gsize size)
{
  guint8 *packed = g_malloc (ZSTD_compressBound (size));

  return g_bytes_new_take (packed, ZSTD_compress (packed, ZSTD_compressBound (size), data, size, 1));
}

static void
save_seed (const char *name, GBytes *packed)
{
  gsize packed_size;
  const void *data = g_bytes_get_data (packed, &packed_size);
  gsize size = ZSTD_getFrameContentSize (data, packed_size);
  g_autoptr (GString) seed = g_string_new_len ((const char *) &play.header, sizeof play.header);

  g_string_append_printf (seed, "%s\n", name);
  g_string_set_size (seed, seed->len + size);
  ZSTD_decompress (seed->str + seed->len - size, size, data, packed_size);
  fuzz_save_input (play.seed_prefix, (const guint8 *) seed->str, seed->len);
}

/* --- The server --- */

static Server *
get_server (guint sample)
{
  static Server servers[G_MAXUINT8];
  Server *self = &servers[sample % fuzz_count_samples ()];

  if (self->shelf != NULL)
    return self;
  self->setup = (HvServerSetup){fuzz_get_sample (sample), .n_threads = 1};
  self->shelf = hv_shelf_new (&self->setup);

  g_autoptr (GError) error = NULL;
  g_autoptr (HvJob) job = hv_job_new (1, NULL);
  g_autoptr (HvDb) db = hv_shelf_open (self->shelf, job, NULL, &error);
  g_autoptr (GBytes) skeleton = hv_db_dup_skeleton (db, NULL);
  self->skeleton = hv_db_open_skeleton (skeleton, "skeleton", NULL);
  hv_db_delegate_analysis (self->skeleton, hv_fetch_analysed);
  hv_db_set_remote (self->skeleton, g_object_new (HV_TYPE_LINK, NULL), g_object_unref);
  return self;
}

static void
ignore_job (G_GNUC_UNUSED HvJob *job, G_GNUC_UNUSED gpointer data)
{
}

static gboolean
ignore_output (G_GNUC_UNUSED const char *text, G_GNUC_UNUSED gsize size, G_GNUC_UNUSED gpointer data,
               G_GNUC_UNUSED GError **error)
{
  return TRUE;
}

static GBytes *
serve (Server *self, const HvProcedure *procedure, GBytes *question, GCancellable *cancellable,
       GError **error)
{
  g_autofree gpointer call = g_malloc0 (procedure->size);
  g_auto (HvWire) wire = {.shelf = self->shelf,
                          .cancellable = cancellable,
                          .watch_job = ignore_job,
                          .send_output = ignore_output};
  GBytes *answer = NULL;

  if (hv_wire_read (&wire, question, procedure->question, call, error) &&
      procedure->run (call, cancellable, error))
    answer = hv_wire_write (&wire, procedure->answer, call, error);
  if (procedure->clear != NULL)
    procedure->clear (call);
  g_assert_true ((answer == NULL) == (*error != NULL));
  return answer;
}

static gpointer
run_timer (gpointer context)
{
  for (;;)
    g_main_context_iteration (context, TRUE);
  return NULL;
}

static gboolean
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

static void
ask (Server *server, const HvProcedure *procedure, GBytes *question)
{
  static GMainContext *timers;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GSource) timer = g_timeout_source_new (PATIENCE_MS);
  g_autoptr (GError) error = NULL;

  if (timers == NULL)
    g_thread_unref (g_thread_new ("timers", run_timer, timers = g_main_context_new ()));
  g_source_set_callback (timer, cancel, g_object_ref (cancellable), g_object_unref);
  g_source_attach (timer, timers);
  g_bytes_unref (serve (server, procedure, question, cancellable, &error));
  g_source_destroy (timer);
}

static const HvProcedure *
find_procedure (const char *name)
{
  for (const HvProcedure *const *procedure = hv_procedures; *procedure != NULL; procedure++)
    if (g_str_equal ((*procedure)->name, name))
      return *procedure;
  if (g_str_equal (name, hv_open_procedure.name))
    return &hv_open_procedure;
  return g_str_equal (name, hv_analysis_procedure.name) ? &hv_analysis_procedure : NULL;
}

/* --- The client. The linker puts these two in place of the link's. --- */

const char *__wrap_hv_link_get_host (HvLink *link);
gboolean __wrap_hv_link_call (HvLink *link, const HvProcedure *procedure, gpointer call,
                              GCancellable *cancellable, GError **error);

const char *
__wrap_hv_link_get_host (G_GNUC_UNUSED HvLink *link)
{
  return "host";
}

static GBytes *
dup_answer (const HvProcedure *procedure, GBytes *question, GError **error)
{
  guint number = play.n_calls++;

  if (play.answer != NULL && number == play.header.n_true_answers % 4)
    return g_bytes_ref (play.answer);

  GBytes *answer = serve (play.server, procedure, question, NULL, error);
  if (play.seed_prefix != NULL && answer != NULL) {
    g_autofree char *name = g_strconcat ("view ", play.scene, NULL);

    play.header.n_true_answers = (guint8) number;
    save_seed (procedure->name, question);
    save_seed (name, answer);
  }
  return answer;
}

gboolean
__wrap_hv_link_call (G_GNUC_UNUSED HvLink *link, const HvProcedure *procedure, gpointer call,
                     G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  g_auto (HvWire) wire = {0};
  GError *failure = NULL;
  g_autoptr (GBytes) question = hv_wire_write (&wire, procedure->question, call, &failure);
  g_autoptr (GBytes) answer = question != NULL ? dup_answer (procedure, question, &failure) : NULL;

  if (answer != NULL)
    return hv_wire_read (&wire, answer, procedure->answer, call, error);
  g_propagate_error (error, failure);
  return FALSE;
}

static HvProfile *
make_profile (HvDb *db)
{
  g_autoptr (HvDb) derived = hv_db_derive (db, "two", "1 + 1", NULL, NULL);
  g_autoptr (HvLocationSet) ranks = hv_location_set_parse (db, "0-1", NULL, NULL);
  HvTraceInfo trace = {0};

  hv_trace_get_info (db, &trace, NULL);

  HvScope scope = {ranks, &(HvFilter){HV_FILTER_FOLD, "MPI_Wait*"}, 1, TRUE, {trace.end / 2, trace.end}};
  return hv_profile_new (derived, play.header.is_scoped % 2 ? &scope : NULL, NULL);
}

/* The calls that no view's scene makes. */
static void
play_others (HvProfile *profile)
{
  HvDb *db = hv_profile_get_db (profile);
  g_autoptr (GArray) waits = hv_fetch_worst_waits (db, 3, NULL, NULL);
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  G_GNUC_UNUSED g_autoptr (HvDb) analysed = hv_db_analyse_quietly (db, NULL, NULL);
  G_GNUC_UNUSED g_autoptr (HvScaling) scaling =
      hv_fetch_scaling (profile, &(HvScalingQuestion){0}, NULL, NULL);

  for (guint i = 0; waits != NULL && i < waits->len; i++)
    g_free (hv_worst_waits_describe (waits, i, db));
  hv_fetch_export (profile, &(HvExportSpec){.format = HV_EXPORT_FOLDED}, "out.txt", warnings, NULL, NULL);
}

static void
play_scene (const char *name)
{
  const HvViewScene *scene = hv_view_scenes;
  g_autoptr (HvProfile) profile = make_profile (play.server->skeleton);

  while (scene->name != NULL && !g_str_equal (scene->name, name))
    scene++;
  play.scene = name;
  play.n_calls = 0;
  if (profile != NULL && g_str_equal (name, "others"))
    play_others (profile);
  if (profile == NULL || scene->name == NULL)
    return;

  g_autoptr (HvStage) stage = hv_stage_new (profile, WIDTH, HEIGHT, "a");
  g_autoptr (GError) error = NULL;
  HvTraceInfo trace;

  if (!scene->needs_trace || (hv_trace_get_info (play.server->skeleton, &trace, NULL) && trace.present))
    g_free (hv_stage_play (stage, scene, &error));
}

void
fuzz_remote (const guint8 *data, gsize size)
{
  const guint8 *line_end =
      size > sizeof (Header) ? memchr (data + sizeof (Header), '\n', size - sizeof (Header)) : NULL;

  if (line_end == NULL)
    return;

  g_autofree char *name =
      g_strndup ((const char *) data + sizeof (Header), line_end - data - sizeof (Header));
  g_autoptr (GBytes) message = pack (line_end + 1, data + size - line_end - 1);

  memcpy (&play.header, data, sizeof (Header));
  play.server = get_server (play.header.sample);
  play.answer = message;
  if (g_str_has_prefix (name, "view "))
    play_scene (name + strlen ("view "));
  else if (find_procedure (name) != NULL)
    ask (play.server, find_procedure (name), message);
  play.answer = NULL;
}

void
fuzz_write_remote_seeds (const char *prefix)
{
  static const guint8 zeros[32];

  play.seed_prefix = prefix;
  for (guint i = 0; i < 2 * fuzz_count_samples (); i++) {
    play.header = (Header){(guint8) (i / 2), i % 2};
    play.server = get_server (play.header.sample);
    play_scene ("others");
    for (const HvViewScene *scene = hv_view_scenes; scene->name != NULL; scene++)
      play_scene (scene->name);
  }

  g_autoptr (GBytes) blank = pack (zeros, sizeof zeros);
  for (const HvProcedure *const *procedure = hv_procedures; *procedure != NULL; procedure++)
    save_seed ((*procedure)->name, blank);
}
