#include "db/location-set.h"

#include "base/error.h"
#include "base/order.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  gint64 first;
  gint64 last;
} Span;

HvLocationSet *
hv_location_set_new (const HvLocationId *ids, guint32 n)
{
  HvLocationSet *self = g_atomic_rc_box_alloc0 (sizeof *self + n * sizeof *ids);

  if (n == 0)
    return self;
  memcpy (self->ids, ids, n * sizeof *ids);
  qsort (self->ids, n, sizeof *ids, hv_compare_u32);
  for (guint32 i = 0; i < n; i++)
    if (self->n == 0 || self->ids[self->n - 1] != self->ids[i])
      self->ids[self->n++] = self->ids[i];
  return self;
}

static gboolean
spans_contain (const GArray *spans, gint32 number)
{
  for (guint i = 0; spans != NULL && i < spans->len; i++)
    if (number >= g_array_index (spans, Span, i).first && number <= g_array_index (spans, Span, i).last)
      return TRUE;
  return spans == NULL;
}

static HvLocationSet *
select_locations (HvDb *db, const GArray *ranks, const GArray *threads)
{
  guint32 n;
  const HvLocation *locations = hv_db_get_locations (db, &n);
  HvLocationSet *self = g_atomic_rc_box_alloc0 (sizeof *self + n * sizeof (HvLocationId));

  for (HvLocationId id = 0; id < n; id++)
    if (locations[id].has_data && spans_contain (ranks, locations[id].rank) &&
        spans_contain (threads, locations[id].thread))
      self->ids[self->n++] = id;
  return self;
}

HvLocationSet *
hv_location_set_new_all (HvDb *db)
{
  return select_locations (db, NULL, NULL);
}

static gboolean
parse_span (char *text, Span *span)
{
  char *dash = strchr (text, '-');

  if (dash != NULL)
    *dash = '\0';
  return g_ascii_string_to_signed (g_strstrip (text), 10, 0, G_MAXINT32, &span->first, NULL) &&
         g_ascii_string_to_signed (dash != NULL ? g_strstrip (dash + 1) : text, 10, span->first, G_MAXINT32,
                                   &span->last, NULL);
}

static gboolean
parse_spans (const char *text, const char *what, GArray **spans, GError **error)
{
  if (text == NULL)
    return TRUE;

  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  gboolean sound = parts[0] != NULL;

  *spans = g_array_new (FALSE, FALSE, sizeof (Span));
  for (char **part = parts; sound && *part != NULL; part++) {
    Span span = {0, 0};

    sound = parse_span (*part, &span);
    g_array_append_val (*spans, span);
  }
  return sound ||
         hv_fail (error, HV_ERROR_INVALID, "'%s' is not a list of %s: write it like 0-3,8", text, what);
}

HvLocationSet *
hv_location_set_parse (HvDb *db, const char *ranks, const char *threads, GError **error)
{
  g_autoptr (GArray) rank_spans = NULL;
  g_autoptr (GArray) thread_spans = NULL;

  if (!parse_spans (ranks, "ranks", &rank_spans, error) ||
      !parse_spans (threads, "threads", &thread_spans, error))
    return NULL;

  g_autoptr (HvLocationSet) self = select_locations (db, rank_spans, thread_spans);
  if (self->n == 0 && (ranks != NULL || threads != NULL)) {
    hv_fail (error, HV_ERROR_INVALID, "the run has no data for %s%s%s%s%s", ranks != NULL ? "rank " : "",
             ranks != NULL ? ranks : "", ranks != NULL && threads != NULL ? ", " : "",
             threads != NULL ? "thread " : "", threads != NULL ? threads : "");
    return NULL;
  }
  return g_steal_pointer (&self);
}

HvLocationSet *
hv_location_set_ref (HvLocationSet *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
hv_location_set_unref (HvLocationSet *self)
{
  g_atomic_rc_box_release (self);
}

gboolean
hv_location_set_contains (const HvLocationSet *self, HvLocationId id)
{
  return self == NULL || bsearch (&id, self->ids, self->n, sizeof id, hv_compare_u32) != NULL;
}

gboolean
hv_location_set_equal (const HvLocationSet *a, const HvLocationSet *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return a->n == b->n && memcmp (a->ids, b->ids, a->n * sizeof *a->ids) == 0;
}

/* "0-3,8", or NULL when a number is missing or the list is too long to read. */
static char *
list_numbers (const HvLocationSet *self, HvDb *db, gboolean threads)
{
  const HvLocation *locations = hv_db_get_locations (db, NULL);
  g_autofree guint32 *all = g_new (guint32, self->n);
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint32 i = 0; i < self->n; i++)
    all[i] = (guint32) (threads ? locations[self->ids[i]].thread : locations[self->ids[i]].rank);

  g_autoptr (HvLocationSet) numbers = hv_location_set_new (all, self->n);
  for (guint32 first = 0, last = 0; first < numbers->n; first = ++last) {
    while (last + 1 < numbers->n && numbers->ids[last + 1] == numbers->ids[last] + 1)
      last++;
    if (numbers->ids[last] > G_MAXINT32 || list->len > 40)
      return NULL;
    g_string_append_printf (list, "%s%u", first > 0 ? "," : "", numbers->ids[first]);
    if (last > first)
      g_string_append_printf (list, "-%u", numbers->ids[last]);
  }
  return g_string_free (g_steal_pointer (&list), FALSE);
}

static gboolean
lists_give (const HvLocationSet *self, HvDb *db, const char *ranks, const char *threads)
{
  g_autoptr (HvLocationSet) parsed = hv_location_set_parse (db, ranks, threads, NULL);

  return hv_location_set_equal (self, parsed);
}

static const char *
plural (const char *list)
{
  return strpbrk (list, ",-") != NULL ? "s" : "";
}

char *
hv_location_set_describe (const HvLocationSet *self, HvDb *db)
{
  if (self == NULL)
    return g_strdup ("all locations");

  g_autofree char *ranks = list_numbers (self, db, FALSE);
  g_autofree char *threads = list_numbers (self, db, TRUE);

  if (ranks != NULL && lists_give (self, db, ranks, NULL))
    return g_strdup_printf ("rank%s %s", plural (ranks), ranks);
  if (threads != NULL && lists_give (self, db, NULL, threads))
    return g_strdup_printf ("thread%s %s", plural (threads), threads);
  if (ranks != NULL && threads != NULL && lists_give (self, db, ranks, threads))
    return g_strdup_printf ("rank%s %s, thread%s %s", plural (ranks), ranks, plural (threads), threads);
  return g_strdup_printf ("%u location%s", self->n, self->n == 1 ? "" : "s");
}
