#include "db/statistics/messages-private.h"

#include "base/units.h"
#include "db/trace/digest-private.h"
#include "db/trace/hooks-private.h"
#include "db/trace/map.h"
#include "db/trace/parallel.h"

G_STATIC_ASSERT ((int) HV_BY_SIZE == HV_CLASS_SIZE && (int) HV_BY_TAG == HV_CLASS_TAG &&
                 (int) HV_BY_COMMUNICATOR == HV_CLASS_COMMUNICATOR);

typedef struct {
  HvDb *db;
  GCancellable *cancellable;
  const HvMessageFilter *filter;
  HvMessageKey by;
  GArray *classes;
  HvMap places;
} Summary;

/* Whether a summary of traffic has one of them. */
static gboolean
reaches (const HvRows *summary, gpointer receivers)
{
  for (gsize i = 0; i < summary->n; i++)
    if (hv_is_among (receivers, ((const HvTraffic *) hv_rows_get (summary, i))->receiver))
      return TRUE;
  return FALSE;
}

static HvFlow *
find_class (Summary *self, gint64 key)
{
  guint32 place = hv_map_lookup (&self->places, (guint64) key);

  if (place == HV_NONE) {
    place = self->classes->len;
    hv_map_insert (&self->places, (guint64) key, place);
    g_array_append_vals (self->classes, &(HvMessageClass){key}, 1);
  }
  return &g_array_index (self->classes, HvMessageClass, place).flow;
}

static void
add_to_class (Summary *self, gint64 class, const HvTraffic *traffic)
{
  guint32 key = (guint32) class;
  HvFlow flow = hv_flow_of_traffic (traffic);

  hv_flow_add (find_class (self, self->by == HV_BY_SIZE && key > 0 ? (gint64) 1 << MIN (key - 1, 62) : key),
               &flow);
}

static void
add_piece (Summary *self, const HvCover *cover)
{
  gsize first, end;

  for (hv_cover_find_rows (cover, &first, &end); first < end; first++) {
    const HvTraffic *sum = (const HvTraffic *) hv_rows_get (&cover->piece->rows, first);
    const HvMessageRow *message = (const HvMessageRow *) hv_rows_get (&cover->piece->rows, first);

    if (cover->is_summary && sum->receiver >> 32 == self->by) {
      add_to_class (self, sum->receiver, sum);
    } else if (!cover->is_summary && hv_is_among (self->filter->receivers, message->receiver)) {
      HvTraffic traffic = hv_traffic_of_message (message);

      add_to_class (self, hv_message_get_class (message, (HvClassKind) self->by), &traffic);
    }
  }
}

/* The summaries of classes do not tell receivers apart, so a choice of those takes the chunks that have any.
 */
static gboolean
add_sender (Summary *self, HvLocationId sender, GError **error)
{
  HvLocationSet *receivers = self->filter->receivers;
  g_auto (HvCover) cover = {0};

  if (!hv_cover_messages (&cover, self->db, sender, receivers != NULL ? HV_TRACK_TRAFFIC : HV_TRACK_CLASSES,
                          self->filter->range, error))
    return FALSE;
  for (;;) {
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        (receivers != NULL && !hv_cover_skip (&cover, reaches, receivers, error)))
      return FALSE;
    if (!hv_cover_has_more (&cover))
      return TRUE;
    if (receivers != NULL ? !hv_cover_step_to_chunk (&cover, error) : !hv_cover_step (&cover, error))
      return FALSE;
    add_piece (self, &cover);
  }
}

static GArray *
read_sender (gsize sender, gconstpointer data, GError **error)
{
  Summary own = *(const Summary *) data;

  own.classes = g_array_new (FALSE, FALSE, sizeof (HvMessageClass));
  hv_map_init (&own.places);
  if (hv_is_among (own.filter->senders, (gint64) sender) && !add_sender (&own, (HvLocationId) sender, error))
    g_clear_pointer (&own.classes, g_array_unref);
  hv_map_clear (&own.places);
  return own.classes;
}

static void
merge_classes (G_GNUC_UNUSED gsize sender, const GArray *classes, gpointer summary)
{
  for (guint i = 0; i < classes->len; i++) {
    const HvMessageClass *class = &g_array_index (classes, HvMessageClass, i);

    hv_flow_add (find_class (summary, class->key), &class->flow);
  }
}

static gint
compare_classes (gconstpointer first, gconstpointer second)
{
  const HvMessageClass *a = first, *b = second;

  return (a->key > b->key) - (a->key < b->key);
}

GArray *
hv_summarise_messages (HvDb *db, const HvMessageFilter *filter, HvMessageKey by, GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GArray) classes = g_array_new (FALSE, FALSE, sizeof (HvMessageClass));
  Summary self = {db, cancellable, filter, by, classes};
  guint32 n;

  hv_db_get_locations (db, &n);
  hv_map_init (&self.places);

  gboolean ok = hv_trace_gather (n, read_sender, merge_classes, &self, cancellable, error);
  hv_map_clear (&self.places);
  g_array_sort (classes, compare_classes);
  return ok ? g_steal_pointer (&classes) : NULL;
}

GPtrArray *
hv_read_communicator_names (HvDb *db, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (HvStatement) select =
      hv_statement_new (hv_db_get_store (db), "SELECT name FROM communicators ORDER BY id");
  const char *name;

  while (hv_statement_next (select, "s", &name))
    g_ptr_array_add (names, g_utf8_make_valid (name != NULL ? name : "", -1));
  return hv_statement_check (select, error) ? g_steal_pointer (&names) : NULL;
}

static HvNumberText
format_power_of_two (guint64 bytes)
{
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  HvNumberText result;
  guint unit = 0;

  for (; bytes >= 1024; bytes /= 1024)
    unit++;
  g_snprintf (result.text, sizeof result.text, "%" G_GUINT64_FORMAT " %s", bytes, units[unit]);
  return result;
}

char *
hv_message_key_describe (HvMessageKey by, gint64 key, const GPtrArray *communicator_names)
{
  if (by == HV_BY_SIZE && key <= 1)
    return g_strdup (hv_format_value ((double) key, "B").text);
  if (by == HV_BY_SIZE)
    return g_strconcat (format_power_of_two ((guint64) key).text, " to <",
                        format_power_of_two (2 * (guint64) key).text, NULL);
  if (by == HV_BY_COMMUNICATOR && communicator_names != NULL && (guint64) key < communicator_names->len &&
      *(const char *) communicator_names->pdata[key] != '\0')
    return g_strdup (communicator_names->pdata[key]);
  return g_strdup_printf ("%" G_GINT64_FORMAT, key);
}
