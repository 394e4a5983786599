/* The parts of an .hpcrun file that all versions have: header, load map and metric table. */
#include "importers/hpcrun/profile-private.h"

#include "base/error.h"
#include "base/file.h"
#include "importers/hpcrun/placeholders.h"

#define MAGIC_SIZE (sizeof HV_PROFILE_MAGIC - 1)
#define HEADER_SIZE 24
#define FLAGS_SIZE 16
#define TRAILER_SIZE 20
#define MAX_METRICS 65536
/* Keeps the number of steps within 32 bits. */
#define MAX_FILE_SIZE ((guint64) 16 << 30)

enum {
  FLAG_FORMAT = 2,
  FLAG_OF_FRAME = 3,
  FLAG_SHOW = 6
};
enum {
  FORMAT_INTEGER = 1,
  FORMAT_REAL = 2
};
enum {
  SHOW_NEVER = 4
};

HvProfileFile *
hv_profile_file_new (void)
{
  HvProfileReader *self = g_new0 (HvProfileReader, 1);

  self->profile.modules = g_ptr_array_new ();
  self->profile.metrics = g_array_new (FALSE, FALSE, sizeof (HvProfileMetric));
  self->strings = g_string_chunk_new (1 << 14);
  return &self->profile;
}

void
hv_profile_file_free (HvProfileFile *profile)
{
  HvProfileReader *self = (HvProfileReader *) profile;

  g_ptr_array_unref (profile->modules);
  g_array_unref (profile->metrics);
  g_free (profile->steps);
  g_free (profile->values);
  g_string_chunk_free (self->strings);
  g_free (self->slots);
  g_free (self->buffer);
  g_free (self);
}

static void
reserve_slots (HvProfileReader *self, gsize n)
{
  gsize n_old = self->n_slots;

  if (n_old > 2 * n)
    return;

  g_autofree HvNodeSlot *old = g_memdup2 (self->slots, n_old * sizeof *old);
  guint bits = g_bit_storage (2 * n + 1);

  self->n_slots = (gsize) 1 << bits;
  self->shift = 64 - bits;
  if (self->n_slots > self->slot_capacity) {
    self->slot_capacity = self->n_slots;
    self->slots = g_renew (HvNodeSlot, self->slots, self->n_slots);
  }
  memset (self->slots, 0, self->n_slots * sizeof *old);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].id != 0)
      *hv_profile_find_slot (self, old[i].id) = old[i];
}

void
hv_profile_reserve_nodes (HvProfileReader *self, gsize n)
{
  gsize n_steps = self->profile.n_steps + 2 * n + 2;

  if (n_steps > self->step_capacity) {
    self->step_capacity = n_steps + n_steps / 4;
    self->profile.steps = g_renew (HvStep, self->profile.steps, self->step_capacity);
  }
  self->n_reserved += n;
  reserve_slots (self, self->n_reserved);
}

void
hv_profile_reserve_values (HvProfileReader *self, gsize n)
{
  if (self->profile.n_values + n > self->value_capacity) {
    self->value_capacity = 2 * self->profile.n_values + n;
    self->profile.values = g_renew (HvProfileValue, self->profile.values, self->value_capacity);
  }
}

guint32
hv_profile_file_find_step (const HvProfileFile *profile, guint32 id)
{
  const HvNodeSlot *slot = hv_profile_find_slot ((const HvProfileReader *) profile, id);

  return slot->id != 0 ? slot->step : HV_NONE;
}

guint32
hv_profile_get_unknown_entry (HvProfileReader *self)
{
  if (self->unknown_entry == 0)
    self->unknown_entry = hv_profile_add_step (self, 0, HV_MODULE_PLACEHOLDER, HV_PLACEHOLDER_PARTIAL);
  return self->unknown_entry;
}

/* Failed unwinds leave any number in module 0, so 0 and 1 mean something only at the top. */
guint32
hv_profile_add_placeholder (HvProfileReader *self, guint32 parent, guint64 address)
{
  if (parent == 0 && (address == 0 || address == HV_PLACEHOLDER_ROOT))
    return 0;
  if (parent == 0 && hv_placeholder_is_entry (address))
    return hv_profile_add_step (self, 0, HV_MODULE_PLACEHOLDER, address);
  if (parent == 0)
    parent = hv_profile_get_unknown_entry (self);
  return hv_profile_add_step (
      self, parent, hv_placeholder_is_text (address) ? HV_MODULE_PLACEHOLDER : HV_MODULE_UNKNOWN, address);
}

gboolean
hv_profile_fail_node (const HvProfileReader *self, guint32 id, const char *fault, GError **error)
{
  return hv_fail_corrupt (error, self->path, "damaged: node %u %s", id, fault);
}

static const char *
read_string (HvProfileReader *self)
{
  guint32 length = hv_cursor_read_u32 (&self->bytes);
  const guint8 *text = hv_cursor_take (&self->bytes, length);

  return text != NULL && length > 0 ? g_string_chunk_insert_len (self->strings, (const char *) text, length)
                                    : "";
}

static void
skip_string (HvProfileReader *self)
{
  hv_cursor_take (&self->bytes, hv_cursor_read_u32 (&self->bytes));
}

void
hv_profile_skip_pairs (HvProfileReader *self)
{
  for (guint32 n = hv_cursor_read_u32 (&self->bytes); n > 0 && !self->bytes.overrun; n--) {
    skip_string (self);
    skip_string (self);
  }
}

void
hv_profile_read_load_map (HvProfileReader *self)
{
  guint32 n = hv_cursor_read_u32 (&self->bytes);

  self->first_module = self->profile.modules->len;
  self->bytes.overrun |= n >= HV_N_MODULE_IDS;
  for (; n > 0 && !self->bytes.overrun; n--) {
    guint16 id = hv_cursor_read_u16 (&self->bytes);

    self->module_of[id] = self->profile.modules->len;
    self->n_module_ids = MAX (self->n_module_ids, id + 1U);
    g_ptr_array_add (self->profile.modules, (gpointer) read_string (self));
    hv_cursor_read_u64 (&self->bytes);
  }
}

void
hv_profile_read_metrics (HvProfileReader *self, gboolean with_trailers)
{
  guint32 first = self->profile.metrics->len;
  guint32 n = hv_cursor_read_u32 (&self->bytes);

  self->bytes.overrun |= n > MAX_METRICS;
  for (; n > 0 && !self->bytes.overrun; n--) {
    HvProfileMetric metric = {.name = read_string (self), .first = first};
    guint8 flags[FLAGS_SIZE];

    metric.description = read_string (self);
    hv_cursor_copy (&self->bytes, flags, sizeof flags);
    metric.period = (double) hv_cursor_read_u64 (&self->bytes);
    metric.formula = read_string (self);
    skip_string (self);
    hv_cursor_take (&self->bytes, with_trailers ? TRAILER_SIZE : 0);

    metric.real = flags[FLAG_FORMAT] == FORMAT_REAL;
    metric.of_frame = flags[FLAG_OF_FRAME] == 1;
    metric.hidden = flags[FLAG_SHOW] == SHOW_NEVER;
    self->bytes.overrun |= *metric.formula == '\0' && !metric.real && flags[FLAG_FORMAT] != FORMAT_INTEGER;
    g_array_append_val (self->profile.metrics, metric);
  }
}

/* A process that never learned its rank has -1. */
static gint32
parse_number (const char *text)
{
  gint64 number = g_ascii_strtoll (text, NULL, 10);

  return (gint32) CLAMP (number, 0, G_MAXINT32);
}

static void
read_header_pair (HvProfileReader *self)
{
  const char *name = read_string (self);
  const char *value = read_string (self);
  HvProfileFile *profile = &self->profile;

  if (g_str_equal (name, "program-name"))
    profile->program = value;
  else if (g_str_equal (name, "mpi-rank"))
    profile->thread.rank = parse_number (value);
  else if (g_str_equal (name, "thread-id"))
    profile->thread.thread = parse_number (value);
  else if (g_str_equal (name, "process-id"))
    profile->thread.process = parse_number (value);
  else if (g_str_equal (name, "host-id") && *value != '\0')
    profile->thread.host = (gint64) (g_ascii_strtoull (value, NULL, 16) & G_MAXUINT32);
  else if (g_str_equal (name, "trace-max-time"))
    profile->end_time = g_ascii_strtoull (value, NULL, 10);
}

static gboolean
read_version (HvProfileReader *self, const HvFile *file, GError **error)
{
  static const char *const versions[] = {"02.00b", "03.00b", "04.00b"};
  char header[HEADER_SIZE + 1] = "";

  if (hv_file_get_size (file) == 0)
    return hv_fail_corrupt (error, self->path, "the file is empty, as when the program was killed");
  if (!hv_file_read (file, 0, header, HEADER_SIZE, error))
    return FALSE;
  if (memcmp (header, HV_PROFILE_MAGIC, MAGIC_SIZE) != 0)
    return hv_fail_corrupt (error, self->path, "damaged: it does not start like an hpcrun profile");
  for (guint i = 0; i < G_N_ELEMENTS (versions); i++)
    if (g_str_equal (header + MAGIC_SIZE, versions[i])) {
      self->profile.version = 2 + i;
      return TRUE;
    }
  return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: version %.5s is not one of 02.00, 03.00 and 04.00",
                  self->path, g_strcanon (header + MAGIC_SIZE, "0123456789.", '?'));
}

static gboolean
load (HvProfileReader *self, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (self->path, error);

  if (file == NULL || !read_version (self, file, error))
    return FALSE;

  guint64 size = hv_file_get_size (file);
  if (size > self->buffer_size) {
    g_free (self->buffer);
    self->buffer = size <= MAX_FILE_SIZE ? g_try_malloc (size) : NULL;
    self->buffer_size = self->buffer != NULL ? size : 0;
  }
  if (self->buffer == NULL)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: too large for one thread's profile", self->path);
  self->bytes = hv_cursor_be (self->buffer, size);
  return hv_file_read (file, 0, self->buffer, size, error);
}

static void
reset (HvProfileReader *self)
{
  HvProfileFile *profile = &self->profile;

  profile->program = "";
  profile->thread = HV_THREAD_INIT;
  profile->thread.thread = 0;
  profile->end_time = 0;
  profile->n_steps = 0;
  profile->n_values = 0;
  g_ptr_array_set_size (profile->modules, HV_MODULE_FIRST_FILE);
  g_array_set_size (profile->metrics, 0);
  g_string_chunk_clear (self->strings);
  memset (self->module_of, 0, self->n_module_ids * sizeof *self->module_of);
  self->n_module_ids = self->unknown_entry = 0;
  self->n_slots = self->n_reserved = 0;
  hv_profile_reserve_nodes (self, 0);
  hv_profile_add_step (self, 0, HV_MODULE_PLACEHOLDER, HV_PLACEHOLDER_ROOT);
}

gboolean
hv_profile_file_read (HvProfileFile *profile, const char *path, GError **error)
{
  HvProfileReader *self = (HvProfileReader *) profile;

  reset (self);
  self->path = path;
  if (!load (self, error))
    return FALSE;
  hv_cursor_seek (&self->bytes, HEADER_SIZE);
  for (guint32 n = hv_cursor_read_u32 (&self->bytes); n > 0 && !self->bytes.overrun; n--)
    read_header_pair (self);
  if (self->bytes.overrun)
    return hv_fail_corrupt (error, path, "truncated or damaged in its header");
  return profile->version < 4 ? hv_profile_read_dense (self, error) : hv_profile_read_sparse (self, error);
}
