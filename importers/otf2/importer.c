/* OTF2 traces: NAME.otf2 (the anchor), NAME.def, and NAME/ with the files of each location. */
#include "importers/importer.h"

#include "base/machine.h"
#include "base/units.h"
#include "importers/otf2/migration.h"

#include <string.h>

static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  return hv_otf2_is_anchor (head, size) || g_str_has_suffix (path, ".otf2") ? HV_RICHNESS_TRACE : 0;
}

static char *
dup_anchor (const char *stem)
{
  g_autofree char *anchor = g_strconcat (stem, ".otf2", NULL);

  return g_file_test (anchor, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&anchor) : NULL;
}

/* The other files have no mark of their own, and a damaged one should lead to its anchor too. */
static char *
find_main_file (const char *path, G_GNUC_UNUSED const guint8 *head, G_GNUC_UNUSED gsize size)
{
  if (!g_str_has_suffix (path, ".def") && !g_str_has_suffix (path, ".evt") &&
      !g_str_has_suffix (path, ".marker"))
    return NULL;

  g_autofree char *stem = g_strndup (path, (gsize) (strrchr (path, '.') - path));
  char *anchor = dup_anchor (stem);
  if (anchor != NULL)
    return anchor;

  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  return dup_anchor (folder);
}

static void
list_files (const char *path, GPtrArray *paths)
{
  if (!g_str_has_suffix (path, ".otf2"))
    return;

  char *stem = g_strndup (path, strlen (path) - strlen (".otf2"));
  g_ptr_array_add (paths, g_strconcat (stem, ".def", NULL));
  g_ptr_array_add (paths, g_strconcat (stem, ".marker", NULL));
  g_ptr_array_add (paths, stem);
}

static void
copy_property (HvOtf2Trace *self, const char *key, OTF2_ErrorCode (*get) (OTF2_Reader *, char **))
{
  char *value = NULL;

  if (get (self->archive.reader, &value) == OTF2_SUCCESS && value != NULL && value[0] != '\0')
    hv_writer_set_property (self->writer, key, value);
  free (value);
}

static void
set_properties (HvOtf2Trace *self)
{
  uint8_t version[3] = {0};

  OTF2_Reader_GetVersion (self->archive.reader, &version[0], &version[1], &version[2]);

  g_autofree char *format = g_strdup_printf ("OTF2 %u.%u.%u", version[0], version[1], version[2]);
  g_autofree char *n_regions = g_strdup_printf ("%u", self->definitions.regions.items->len);
  hv_writer_set_property (self->writer, "format", format);
  copy_property (self, "creator", OTF2_Reader_GetCreator);
  copy_property (self, "title", OTF2_Reader_GetDescription);
  copy_property (self, "machine", OTF2_Reader_GetMachineName);
  hv_writer_set_property (self->writer, "defined_regions", n_regions);
}

static gboolean
define_all (HvOtf2Trace *self, GError **error)
{
  HvMetric time = {
      .name = "time", .title = "Time", .unit = "sec", .description = "Wall-clock time", .parent = HV_NONE};
  HvMetric visits = {.name = "visits",
                     .title = "Visits",
                     .unit = "occ",
                     .description = "Number of calls",
                     .parent = HV_NONE};
  HvTraceSpec spec = {.ticks_per_second = self->definitions.ticks_per_second};

  set_properties (self);
  spec.time = hv_writer_add_metric (self->writer, &time);
  spec.visits = hv_writer_add_metric (self->writer, &visits);
  hv_writer_begin_trace (self->writer, &spec);
  hv_otf2_define_counters (self);
  if (!hv_otf2_define_regions (self, error) || !hv_otf2_define_system (self, error))
    return FALSE;
  hv_otf2_define_communicators (self);
  hv_otf2_define_topologies (self);
  hv_otf2_define_collectives (self);
  hv_otf2_define_words (self);
  return hv_otf2_read_marker_file (self, error);
}

/* Writers need not make files for a location that recorded nothing. */
static gboolean
is_unused (const HvOtf2Trace *self, const HvOtf2Location *location)
{
  g_autofree char *path = NULL;

  if (location->declared_events > 0)
    return FALSE;
  path = hv_otf2_archive_dup_location_path (&self->archive, location->id, "evt");
  return !g_file_test (path, G_FILE_TEST_EXISTS) && g_file_test (self->archive.stem, G_FILE_TEST_IS_DIR);
}

typedef struct {
  const HvOtf2Trace *trace;
  HvOtf2Files *files; /* by location */
} Inspection;

static gboolean
inspect_location (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const HvOtf2Trace *self = ((Inspection *) data)->trace;
  const HvOtf2Location *location = hv_otf2_get_location (self, item);
  HvOtf2Files *files = &((Inspection *) data)->files[item];

  hv_job_advance (self->archive.job, 1);
  files->are_absent = is_unused (self, location);
  if (files->are_absent)
    return TRUE;
  if (!hv_otf2_archive_inspect (&self->archive, location->id, files, error))
    return FALSE;
  /* It costs a second look, so it is done only where the origin may depend on it. */
  return files->events.first_time >= self->definitions.global_offset ||
         hv_otf2_archive_correct_first_time (&self->archive, files, error);
}

/* Finds missing and cut files before any time is spent on events. */
static gboolean
inspect_all (HvOtf2Trace *self, GError **error)
{
  HvTeam *team = hv_writer_get_team (self->writer);
  guint n = self->locations->len;
  HvTeamShare share = hv_team_divide (team, n, NULL);
  g_autofree HvOtf2Files *files = g_new0 (HvOtf2Files, n);

  hv_job_begin (self->archive.job, "Checking files", share.end - share.first);
  if (!hv_team_share_run (share, self->archive.job, HV_OTF2_MAX_THREADS, inspect_location,
                          &(Inspection){self, files}, error) ||
      !hv_team_swap_items (team, share, files, n, sizeof *files, error))
    return FALSE;
  for (HvLocationId id = 0; id < n; id++)
    hv_otf2_get_location (self, id)->files = files[id];
  return TRUE;
}

static void
settle_origin (HvOtf2Trace *self)
{
  guint n_absent = 0;
  guint n_used = 0;
  guint n_bare = 0;

  self->origin = self->definitions.global_offset;
  HV_OTF2_FOR_EACH (HvOtf2Location, location, &self->definitions.locations) {
    n_absent += location->files.are_absent;
    if (location->files.events.n == 0)
      continue;
    self->origin = MIN (self->origin, location->files.events.first_time);
    n_used++;
    n_bare += location->files.definitions_size == 0;
  }
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "no_event_file", n_absent,
                  "Locations that declare no events have no event file, and are taken to be empty.");
  if (self->origin < self->definitions.global_offset)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "start_moved", 1,
                    "Events precede the start that the trace declares; times count from the first of them.");
  if (n_bare > 0 && n_bare < n_used)
    hv_writer_note (
        self->writer, HV_SEVERITY_WARNING, "no_local_definitions", n_bare,
        "Some locations lack their .def file, so their regions, communicators and clocks may be wrong.");
}

typedef struct {
  HvOtf2Trace *trace;
  HvOtf2Reader *readers[HV_OTF2_MAX_THREADS]; /* by worker */
  HvOtf2Location **locations;
} Round;

static gboolean
read_location (gsize item, guint worker, gpointer data, GError **error)
{
  Round *round = data;

  if (round->readers[worker] == NULL)
    round->readers[worker] = hv_otf2_reader_new (round->trace);
  return hv_otf2_reader_read (round->readers[worker], round->locations[item], error);
}

static int
compare_rounds (gconstpointer a, gconstpointer b)
{
  guint32 left = (*(HvOtf2Location *const *) a)->round;
  guint32 right = (*(HvOtf2Location *const *) b)->round;

  return (left > right) - (left < right);
}

static gboolean
read_share (HvOtf2Trace *self, GError **error)
{
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  Round round = {.trace = self};
  guint64 n_events = 0;
  gboolean done = TRUE;

  for (gsize id = self->share.first; id < self->share.end; id++) {
    g_ptr_array_add (order, hv_otf2_get_location (self, id));
    n_events += hv_otf2_get_location (self, id)->files.events.n;
  }
  g_ptr_array_sort (order, compare_rounds);

  HvOtf2Location **locations = (HvOtf2Location **) order->pdata;
  hv_job_begin (self->archive.job, "Reading events", n_events);
  for (guint first = 0, end = 0; done && first < order->len; first = end) {
    while (end < order->len && locations[end]->round == locations[first]->round)
      end++;
    round.locations = locations + first;
    done = hv_job_parallel_limited (self->archive.job, HV_OTF2_MAX_THREADS, end - first, read_location,
                                    &round, error);
  }
  for (gsize i = 0; i < HV_OTF2_MAX_THREADS; i++)
    hv_otf2_reader_free (round.readers[i]);
  return done;
}

static void
pack_unobserved (GByteArray *parcel, gpointer data)
{
  const HvOtf2Trace *self = data;
  guint64 sums[] = {self->n_unobserved, self->unobserved_ticks};

  HV_PUT (parcel, sums);
}

static void
unpack_unobserved (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  HvOtf2Trace *self = data;
  guint64 sums[2];

  HV_TAKE (parcel, sums);
  self->n_unobserved += sums[0];
  self->unobserved_ticks += sums[1];
}

static gboolean
note_unobserved (HvOtf2Trace *self, GError **error)
{
  HvTeam *team = hv_writer_get_team (self->writer);

  if (!hv_team_gather (team, pack_unobserved, unpack_unobserved, self, error))
    return FALSE;
  if (hv_team_leads (team))
    hv_writer_note (
        self->writer, HV_SEVERITY_WARNING, "measurement_off", self->n_unobserved,
        "Measurement was off for %s, summed over locations. What ran then is unobserved: its time "
        "goes to the call that was open.",
        hv_format_value ((double) self->unobserved_ticks / (double) self->definitions.ticks_per_second, "sec")
            .text);
  return TRUE;
}

/* Such a trace would push all else out of the page cache, our scratch file too. And memory that the system
 * has just got back is much quicker to read into than fresh memory. */
static gboolean
is_large_for_memory (const HvOtf2Trace *self)
{
  double size = 0;

  HV_OTF2_FOR_EACH (HvOtf2Location, location, &self->definitions.locations)
    size += (double) location->files.events.size;
  return size > (double) hv_machine_get_memory () / 4;
}

static gboolean
read_all (HvOtf2Trace *self, GError **error)
{
  settle_origin (self);
  self->archive.spares_cache = is_large_for_memory (self);
  self->share = hv_otf2_choose_share (self);
  hv_writer_begin_share (self->writer);
  return hv_otf2_migrations_collect (self, error) && read_share (self, error) &&
         note_unobserved (self, error);
}

static gboolean
import (const char *path, HvWriter *writer, GError **error)
{
  HvOtf2Trace self = {.writer = writer};

  hv_job_begin (hv_writer_get_job (writer), "Reading definitions", 0);

  gboolean done = hv_otf2_archive_open (&self.archive, path, hv_writer_get_job (writer), error) &&
                  hv_otf2_definitions_read (&self.definitions, &self.archive, writer, error) &&
                  define_all (&self, error) && inspect_all (&self, error) && read_all (&self, error);

  g_clear_pointer (&self.migrations, hv_otf2_migrations_free);
  g_clear_pointer (&self.markers, g_array_unref);
  g_clear_pointer (&self.locations, g_ptr_array_unref);
  hv_otf2_definitions_clear (&self.definitions);
  hv_otf2_archive_clear (&self.archive);
  return done;
}

const HvImporter hv_otf2_importer = {
    .name = "OTF2",
    .version = 2,
    .recognise = recognise,
    .find_main_file = find_main_file,
    .list_files = list_files,
    .import = import,
    .shares_work = TRUE,
};
