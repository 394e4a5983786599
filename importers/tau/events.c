#include "importers/tau/events.h"

#include "importers/tau/names.h"

#include <string.h>

#define SEPARATOR " : "
/* In a minimum or maximum, 0 means no value. So an event's 0 is stored as this, and a formula turns it back.
 */
#define ALMOST_ZERO 1e-300

typedef enum {
  COUNT,
  SUM,
  SQUARES,
  LEAST,
  GREATEST,
  N_STORED,
} Stored;

static const HvMetric metrics[] = {
    [COUNT] = {"event_count", "Event count", .description = "How often a user event occurred"},
    [SUM] = {"event_sum", "Event sum", .description = "The sum of a user event's values"},
    [SQUARES] = {"event_squares", .description = "The sum of their squares", .hidden = TRUE},
    [LEAST] = {"event_least", .aggregation = HV_AGGREGATE_MIN, .hidden = TRUE},
    [GREATEST] = {"event_greatest", .aggregation = HV_AGGREGATE_MAX, .hidden = TRUE},
    {"event_min", "Event minimum", .description = "The least value of a user event",
     .formula = "if(event_least == 1e-300, 0, event_least) * event_least / event_least"},
    {"event_mean", "Event mean", .description = "The mean value of a user event",
     .formula = "event_sum / event_count"},
    {"event_max", "Event maximum", .description = "The greatest value of a user event",
     .formula = "if(event_greatest == 1e-300, 0, event_greatest) * event_greatest / event_greatest"},
    {"event_stddev", "Event deviation", .description = "The standard deviation of a user event's values",
     .formula = "sqrt(abs(event_squares / event_count - (event_sum / event_count) ^ 2))"},
};

typedef struct {
  HvContextId context; /* HV_NONE for one that is left out */
  guint32 whole;       /* for "EVENT : PATH", the EVENT that it is a part of; otherwise itself */
} Event;

struct _HvTauEvents {
  Event *events;
  guint32 n;
  HvMetricId first_metric;
};

/* Returns the path, or NULL for an event that is no part of another. */
static const char *
find_whole (const HvTauCatalogue *catalogue, const char *name, guint32 *whole)
{
  for (const char *at = name; (at = strstr (at, SEPARATOR)) != NULL; at++) {
    g_autofree char *start = g_strndup (name, (gsize) (at - name));
    gpointer number;

    if (g_hash_table_lookup_extended (catalogue->numbers, start, NULL, &number)) {
      *whole = GPOINTER_TO_UINT (number);
      return at + strlen (SEPARATOR);
    }
  }
  return NULL;
}

static HvContextId
add_row (HvWriter *writer, HvContextId parent, const char *name, const char *label)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (name));
  HvFunction function = {.name = hv_writer_intern (writer, trimmed),
                         .module = hv_writer_intern (writer, "user events"),
                         .group = HV_GROUP_MEASUREMENT};

  return hv_writer_add_context (writer, &(HvContextSpec){parent, HV_CONTEXT_OTHER,
                                                         hv_writer_add_function (writer, &function),
                                                         .label = hv_writer_intern (writer, label)});
}

HvTauEvents *
hv_tau_events_new (HvWriter *writer, const HvTauCatalogue *catalogue, const GByteArray *used)
{
  HvTauEvents *self = g_new0 (HvTauEvents, 1);
  HvContextId top = HV_NONE;

  self->n = used->len;
  self->events = g_new0 (Event, self->n + 1);
  for (guint32 i = 0; i < self->n; i++) {
    const char *name = catalogue->names->pdata[i];
    Event *event = &self->events[i];

    *event = (Event){HV_NONE, i};
    /* A marker repeats the occurrences that set a new minimum or maximum. */
    if (!used->data[i] || g_str_has_prefix (name, "[GROUP=M"))
      continue;

    const char *path = find_whole (catalogue, name, &event->whole);
    g_autofree char *label = path != NULL ? hv_tau_dup_short_path (path) : NULL;

    top = top != HV_NONE ? top : add_row (writer, HV_ROOT, "<user events>", NULL);
    event->context = add_row (writer, top, catalogue->names->pdata[event->whole], label);
  }
  for (guint i = 0; top != HV_NONE && i < G_N_ELEMENTS (metrics); i++) {
    HvMetric metric = metrics[i];

    metric.parent = HV_NONE;
    self->first_metric = hv_writer_add_metric (writer, &metric) - i;
  }
  return self;
}

void
hv_tau_events_free (HvTauEvents *self)
{
  g_free (self->events);
  g_free (self);
}

static void
add_row_values (const HvTauEvents *self, HvValueSink *sink, HvLocationId location, const HvTauEventRow *row,
                const double *in_parts)
{
  const double values[N_STORED] = {
      [COUNT] = row->count - in_parts[COUNT],
      [SUM] = row->count * row->mean - in_parts[SUM],
      [SQUARES] = row->squares - in_parts[SQUARES],
      [LEAST] = row->min != 0 ? row->min : ALMOST_ZERO,
      [GREATEST] = row->max != 0 ? row->max : ALMOST_ZERO,
  };

  for (Stored i = 0; i < N_STORED && values[COUNT] > 0; i++)
    hv_value_sink_add (sink, self->first_metric + i, self->events[row->event].context, location, values[i]);
}

/* An event keeps what its parts leave, so that the rows of one name add up to it. */
void
hv_tau_events_add_values (const HvTauEvents *self, HvValueSink *sink, HvLocationId location,
                          const GArray *rows)
{
  g_autofree double *in_parts = g_new0 (double, ((gsize) self->n + 1) * N_STORED);

  for (int of_parts = TRUE; of_parts >= FALSE; of_parts--)
    for (guint i = 0; i < rows->len; i++) {
      const HvTauEventRow *row = &g_array_index (rows, HvTauEventRow, i);
      const Event *event = &self->events[MIN (row->event, self->n)];

      if (row->event >= self->n || event->context == HV_NONE || (event->whole != row->event) != of_parts)
        continue;
      add_row_values (self, sink, location, row, in_parts + (gsize) row->event * N_STORED);

      double *sums = in_parts + (gsize) (of_parts ? event->whole : self->n) * N_STORED;
      sums[COUNT] += row->count;
      sums[SUM] += row->count * row->mean;
      sums[SQUARES] += row->squares;
    }
}
