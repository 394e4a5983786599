/* Metric events. Every reading goes to a counter; those that are read in step with calls and that add up are
 * also costs of call paths. */
#include "importers/otf2/reader.h"

typedef struct {
  HvOtf2Trace *trace;
  GHashTable *counters;    /* by name and unit */
  GHashTable *metrics;     /* by counter */
  GHashTable *n_instances; /* by class and recorder */
} Builder;

static gboolean
is_accumulated (OTF2_MetricMode mode)
{
  return (mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED;
}

static gboolean
counts_from_start (OTF2_MetricMode mode)
{
  return mode == OTF2_METRIC_ACCUMULATED_START || mode == OTF2_METRIC_ACCUMULATED_POINT;
}

static HvCounterId
get_counter (Builder *self, const HvCounter *counter)
{
  g_autofree char *key = g_strdup_printf ("%s\n%s\n%d", counter->name, counter->unit, counter->accumulates);
  gpointer id = NULL;

  if (!g_hash_table_lookup_extended (self->counters, key, NULL, &id)) {
    id = GUINT_TO_POINTER (hv_writer_add_counter (self->trace->writer, counter));
    g_hash_table_insert (self->counters, g_steal_pointer (&key), id);
    self->trace->n_counters = MAX (self->trace->n_counters, GPOINTER_TO_UINT (id) + 1);
  }
  return GPOINTER_TO_UINT (id);
}

static HvMetricId
get_metric (Builder *self, HvCounterId counter_id, const HvCounter *counter)
{
  gpointer id = NULL;

  if (!g_hash_table_lookup_extended (self->metrics, GUINT_TO_POINTER (counter_id), NULL, &id)) {
    HvMetric metric = {
        .name = counter->name, .unit = counter->unit, .description = counter->description, .parent = HV_NONE};

    id = GUINT_TO_POINTER (hv_writer_add_metric (self->trace->writer, &metric));
    g_hash_table_insert (self->metrics, GUINT_TO_POINTER (counter_id), id);
  }
  return GPOINTER_TO_UINT (id);
}

static HvOtf2Channel
make_channel (Builder *self, OTF2_MetricMemberRef id, gboolean is_synchronous, const char *suffix)
{
  const HvOtf2Definitions *definitions = &self->trace->definitions;
  const HvOtf2MetricMember *member = hv_otf2_table_find (&definitions->metric_members, id);

  if (member == NULL)
    return (HvOtf2Channel){HV_NONE, HV_NONE};

  const char *given = hv_otf2_find_text (definitions, member->name);
  g_autofree char *name =
      given[0] != '\0' ? g_strconcat (given, suffix, NULL) : g_strdup_printf ("metric %u%s", id, suffix);
  HvCounter counter = {name, hv_otf2_find_text (definitions, member->unit),
                       hv_otf2_find_text (definitions, member->description),
                       counts_from_start (member->mode)};
  HvOtf2Channel channel = {get_counter (self, &counter), HV_NONE, member->mode, member->scale};

  if (is_synchronous && is_accumulated (member->mode))
    channel.metric = get_metric (self, channel.counter, &counter);
  return channel;
}

static guint
count_instances (Builder *self, const HvOtf2Metric *instance, guint more)
{
  HvOtf2Key key = {instance->class_id, instance->recorder};
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->n_instances, &key)) + more;

  if (more > 0)
    g_hash_table_insert (self->n_instances, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (count));
  return count;
}

/* One location may record a class for several scopes, such as every socket. Their curves must stay apart. */
static char *
dup_suffix (Builder *self, const HvOtf2Metric *metric)
{
  static const char *const SCOPES[] = {"location", "process", "node", "group"};

  if (!metric->is_instance || count_instances (self, metric, 0) == 1)
    return g_strdup ("");
  return g_strdup_printf (" (%s %" G_GUINT64_FORMAT ")",
                          metric->scope_kind < G_N_ELEMENTS (SCOPES) ? SCOPES[metric->scope_kind] : "scope",
                          metric->scope);
}

static void
describe_sensor (const HvOtf2Definitions *definitions, const HvOtf2Metric *instance,
                 const HvOtf2Metric *class)
{
  HvOtf2Location *sensor = hv_otf2_table_find (&definitions->locations, instance->recorder);
  const HvOtf2MetricMember *member =
      class->n_members > 0 ? hv_otf2_table_find (&definitions->metric_members, class->members[0]) : NULL;

  if (sensor == NULL || member == NULL || sensor->sensor_name != 0)
    return;
  sensor->sensor_name = hv_otf2_find_string (definitions, member->name);
  if (instance->scope_kind == OTF2_SCOPE_SYSTEM_TREE_NODE)
    sensor->observed = hv_otf2_table_find (&definitions->nodes, instance->scope);
}

static void
make_channels (Builder *self, HvOtf2Metric *metric)
{
  const HvOtf2Definitions *definitions = &self->trace->definitions;
  const HvOtf2Metric *class =
      metric->is_instance ? hv_otf2_table_find (&definitions->metrics, metric->class_id) : metric;
  g_autofree char *suffix = dup_suffix (self, metric);

  if (class == NULL)
    return;
  metric->n_channels = class->n_members;
  metric->channels = g_new (HvOtf2Channel, class->n_members);
  for (guint32 i = 0; i < class->n_members; i++)
    metric->channels[i] =
        make_channel (self, class->members[i], class->occurrence != OTF2_METRIC_ASYNCHRONOUS, suffix);
  if (metric->is_instance)
    describe_sensor (definitions, metric, class);
}

static void
define_sample_metrics (HvOtf2Trace *self)
{
  const HvOtf2Definitions *definitions = &self->definitions;

  self->samples = HV_NONE;
  if (definitions->calling_contexts.items->len > 0)
    self->samples = hv_writer_add_metric (self->writer, &(HvMetric){.name = "samples",
                                                                    .title = "Samples",
                                                                    .unit = "occ",
                                                                    .description = "Number of samples",
                                                                    .parent = HV_NONE});
  HV_OTF2_FOR_EACH (HvOtf2Generator, generator, &definitions->generators) {
    const char *name = hv_otf2_find_text (definitions, generator->name);
    HvMetric metric = {
        .name = name[0] != '\0' ? name : "sampled",
        .unit = generator->mode == OTF2_INTERRUPT_GENERATOR_MODE_TIME ? "sec" : "occ",
        .description = "An estimate: the number of samples times the sampling period",
        .parent = HV_NONE,
    };

    generator->metric = hv_writer_add_metric (self->writer, &metric);
  }
}

void
hv_otf2_define_counters (HvOtf2Trace *self)
{
  g_autoptr (GHashTable) counters = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) metrics = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) n_instances =
      g_hash_table_new_full (hv_otf2_key_hash, hv_otf2_key_equal, g_free, NULL);
  Builder builder = {self, counters, metrics, n_instances};

  define_sample_metrics (self);
  HV_OTF2_FOR_EACH (HvOtf2Metric, metric, &self->definitions.metrics)
    if (metric->is_instance)
      count_instances (&builder, metric, 1);
  HV_OTF2_FOR_EACH (HvOtf2Metric, metric, &self->definitions.metrics)
    make_channels (&builder, metric);
}

static double
to_double (OTF2_Type type, OTF2_MetricValue value)
{
  if (type == OTF2_TYPE_DOUBLE)
    return value.floating_point;
  return type == OTF2_TYPE_INT64 ? (double) value.signed_int : (double) value.unsigned_int;
}

/* What was spent between two readings. Integers are subtracted as such: a double cannot hold all of them. */
static double
get_cost (OTF2_MetricMode mode, OTF2_Type type, OTF2_MetricValue before, OTF2_MetricValue after)
{
  if (!counts_from_start (mode))
    return to_double (type, mode == OTF2_METRIC_ACCUMULATED_NEXT ? before : after);
  if (type == OTF2_TYPE_DOUBLE)
    return after.floating_point - before.floating_point;
  return (double) (gint64) (after.unsigned_int - before.unsigned_int);
}

/* A reading has the time of the ENTER or LEAVE that it belongs to. Score-P writes it before that record and
 * TAU after it; the first reading of a tick tells which. */
static gboolean
follows_call (const HvOtf2Reader *self, const HvOtf2Reading *last)
{
  if (last->owner == self->owner && last->time == self->now)
    return last->follows_call;
  return self->moved_at == self->now;
}

/* The cost since the last reading is that of the path which ran until this one's ENTER or LEAVE. */
static void
book_reading (HvOtf2Reader *self, const HvOtf2Channel *channel, OTF2_Type type, OTF2_MetricValue value)
{
  HvOtf2Reading *last = &self->readings[channel->counter];
  gboolean is_known = last->owner == self->owner || channel->mode == OTF2_METRIC_ACCUMULATED_LAST;
  gboolean follows = follows_call (self, last);
  HvPath path = follows ? self->previous : self->current;

  if (is_known && path != HV_PATH_IDLE) {
    double cost = get_cost (channel->mode, type, last->value, value);

    if (cost < 0 && counts_from_start (channel->mode))
      self->oddities[HV_OTF2_COUNTER_FELL]++;
    else
      hv_stream_book_cost (self->stream, self->now, path, channel->metric, cost * channel->scale);
  }
  *last = (HvOtf2Reading){self->owner, value, self->now, follows};
}

static OTF2_CallbackCode
on_metric (HV_OTF2_EVENT, OTF2_MetricRef id, uint8_t n_values, const OTF2_Type *types,
           const OTF2_MetricValue *values)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);
  const HvOtf2Metric *metric = hv_otf2_table_find (&self->definitions->metrics, id);

  for (guint i = 0; i < n_values; i++) {
    const HvOtf2Channel *channel = metric != NULL && i < metric->n_channels ? &metric->channels[i] : NULL;

    if (channel == NULL || channel->counter == HV_NONE) {
      self->oddities[HV_OTF2_UNDEFINED]++;
      continue;
    }
    hv_stream_counter (self->stream, self->now, channel->counter,
                       to_double (types[i], values[i]) * channel->scale);
    if (channel->metric != HV_NONE)
      book_reading (self, channel, types[i], values[i]);
  }
  return OTF2_CALLBACK_SUCCESS;
}

void
hv_otf2_listen_to_counters (HvOtf2Callbacks *callbacks)
{
  callbacks->Metric = on_metric;
}
