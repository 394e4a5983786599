#include "base/error.h"
#include "importers/hpctoolkit/v4/file.h"
#include "importers/hpctoolkit/v4/meta-private.h"
#include "importers/hpctoolkit/v4/taxonomy.h"

#define METRIC_SIZE 32
#define DRAFT_METRIC_SIZE 24
#define INSTANCE_SIZE 16
#define MAX_METRIC_IDS 65536

static const HvV4Kind meta_kind = {"meta.db", "meta", "_meta.db"};

gboolean
hv_v4_check_section (const HvV4Image *self, const char *name, GError **error)
{
  return !self->bytes.overrun ||
         hv_fail_corrupt (error, self->path, "damaged: an offset or a size in the %s is wrong", name);
}

static gboolean
read_general (HvV4Image *image, HvV4Meta *self, GError **error)
{
  const char *title = hv_v4_string_at (image, hv_v4_find_section (image, HV_V4_GENERAL));
  guint64 names = hv_v4_pointer_at (image, hv_v4_find_section (image, HV_V4_ID_NAMES));
  guint n_names = hv_cursor_read_u8 (&image->bytes);

  if (*title != '\0')
    hv_writer_set_property (image->writer, "title", title);
  for (guint64 i = 0; i < n_names; i++)
    g_ptr_array_add (self->id_kinds, g_strdup (hv_v4_string_at (image, names + 8 * i)));
  return hv_v4_check_section (image, "header", error);
}

/* `point` comes last: most of it sits on instructions that meta.db does not list. */
static gboolean
read_instances (HvV4Image *image, guint64 array, guint n, guint stride, HvV4Metric *metric)
{
  static const char *const names[] = {
      [HV_V4_POINT] = "point", [HV_V4_EXECUTION] = "execution", [HV_V4_FUNCTION] = "function"};
  gboolean found = FALSE;

  for (guint64 i = 0; i < n; i++) {
    guint64 at = array + i * stride;
    const char *name = hv_v4_string_at (image, image->draft ? at : hv_v4_pointer_at (image, at));
    guint16 id = hv_cursor_read_u16 (hv_v4_at (image, at + (image->draft ? 0x0a : 0x08)));

    for (HvV4Propagation propagation = 0; propagation < G_N_ELEMENTS (names); propagation++) {
      if (!g_str_equal (name, names[propagation]))
        continue;
      if (propagation == HV_V4_EXECUTION)
        metric->total_id = id;
      if (propagation >= metric->propagation) {
        metric->propagation = propagation;
        metric->id = id;
        found = TRUE;
      }
    }
  }
  return found;
}

static void
define_metrics (HvV4Image *image, HvV4Meta *self, const GPtrArray *names)
{
  g_autofree char *folder = g_path_get_dirname (image->path);
  g_autofree HvMetricId *ids = hv_v4_define_metrics (image->writer, folder, names);

  for (guint i = 0; i < names->len; i++)
    g_array_index (self->metrics, HvV4Metric, i).metric = ids[i];
}

static gboolean
read_metrics (HvV4Image *image, HvV4Meta *self, GError **error)
{
  guint64 array = hv_v4_pointer_at (image, hv_v4_find_section (image, HV_V4_METRICS));
  guint32 n = hv_cursor_read_u32 (&image->bytes);
  guint stride = hv_cursor_read_u8 (&image->bytes);
  guint instance_stride = hv_cursor_read_u8 (&image->bytes);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  guint64 n_ids = 0;

  image->draft = stride == DRAFT_METRIC_SIZE;
  image->bytes.overrun |= n > MAX_METRIC_IDS;
  hv_v4_check_array (image, array, n, stride, image->draft ? DRAFT_METRIC_SIZE : METRIC_SIZE);
  for (guint64 i = 0; i < n && !image->bytes.overrun; i++) {
    guint64 at = array + i * stride;
    const char *name = hv_v4_string_at (image, at);
    guint64 instances = hv_v4_pointer_at (image, at + (image->draft ? 0x10 : 0x08));
    guint n_instances = hv_cursor_read_u16 (hv_v4_at (image, at + (image->draft ? 0x08 : 0x18)));
    HvV4Metric metric = {.total_id = -1};

    n_ids += n_instances;
    image->bytes.overrun |= n_ids > MAX_METRIC_IDS;
    if (!hv_v4_check_array (image, instances, n_instances, instance_stride, INSTANCE_SIZE))
      break;
    if (read_instances (image, instances, n_instances, instance_stride, &metric)) {
      g_array_append_val (self->metrics, metric);
      g_ptr_array_add (names, (gpointer) name);
    } else {
      hv_writer_note (image->writer, HV_SEVERITY_WARNING, "unsupported_metric", 1,
                      "metrics that are stored in no known scope were left out, such as %s", name);
    }
  }
  if (!hv_v4_check_section (image, "metrics", error))
    return FALSE;
  define_metrics (image, self, names);
  return TRUE;
}

gboolean
hv_v4_meta_read (HvV4Meta *self, const char *path, HvWriter *writer, GError **error)
{
  guint8 minor_version = 0;
  g_autoptr (HvFile) file = hv_v4_open (path, &meta_kind, &minor_version, error);
  g_autoptr (GBytes) bytes =
      file != NULL ? hv_file_read_bytes (file, 0, hv_file_get_size (file), error) : NULL;

  if (bytes == NULL)
    return FALSE;

  g_autofree char *format = g_strdup_printf ("HPCToolkit 4.%u", minor_version);
  HvV4Image image = {
      .path = path,
      .writer = writer,
      .bytes = hv_cursor_le (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)),
  };

  hv_writer_set_property (writer, "format", format);
  self->id_kinds = g_ptr_array_new_with_free_func (g_free);
  self->metrics = g_array_new (FALSE, FALSE, sizeof (HvV4Metric));
  self->contexts = g_array_new (FALSE, FALSE, sizeof (HvV4Context));
  self->scopes = hv_scopes_new (writer);
  hv_id_map_init (&self->context_ids);
  return read_general (&image, self, error) && read_metrics (&image, self, error) &&
         hv_v4_read_tree (&image, self, error);
}

void
hv_v4_meta_clear (HvV4Meta *self)
{
  g_clear_pointer (&self->id_kinds, g_ptr_array_unref);
  g_clear_pointer (&self->metrics, g_array_unref);
  g_clear_pointer (&self->contexts, g_array_unref);
  g_clear_pointer (&self->scopes, hv_scopes_free);
  hv_id_map_clear (&self->context_ids);
}
