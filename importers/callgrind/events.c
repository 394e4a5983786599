/* Events as metrics. */
#include "importers/callgrind/profile.h"

#include "base/units.h"
#include "db/formula.h"
#include "db/given.h"
#include "importers/common/scan.h"

#include <string.h>

static const char *const meanings[][2] = {
    {"Ir", "Instructions executed"},
    {"Dr", "Data reads"},
    {"Dw", "Data writes"},
    {"I1mr", "Instruction fetches that miss the level 1 cache"},
    {"D1mr", "Data reads that miss the level 1 cache"},
    {"D1mw", "Data writes that miss the level 1 cache"},
    {"ILmr", "Instruction fetches that miss the last-level cache"},
    {"DLmr", "Data reads that miss the last-level cache"},
    {"DLmw", "Data writes that miss the last-level cache"},
    {"Bc", "Conditional branches"},
    {"Bcm", "Conditional branches mispredicted"},
    {"Bi", "Indirect branches"},
    {"Bim", "Indirect branches mispredicted"},
    {"Ge", "Global bus events, such as atomic instructions"},
    {"sysCount", "System calls"},
};

static HvCallgrindEvent *
look_up (const HvCallgrindProfile *self, const char *name, guint32 *index)
{
  for (*index = 0; *index < self->events->len; ++*index)
    if (g_str_equal (((HvCallgrindEvent *) self->events->pdata[*index])->name, name))
      return self->events->pdata[*index];
  return NULL;
}

static guint32
find_event (HvCallgrindProfile *self, const char *name)
{
  guint32 index;

  if (look_up (self, name, &index) == NULL)
    g_ptr_array_add (self->events,
                     g_memdup2 (&(HvCallgrindEvent){g_strdup (name)}, sizeof (HvCallgrindEvent)));
  return index;
}

guint32
hv_callgrind_count_event (HvCallgrindProfile *self, const char *name)
{
  guint32 index = find_event (self, name);
  HvCallgrindEvent *event = self->events->pdata[index];

  if (!event->counted)
    g_array_append_val (self->counted, index);
  event->counted = TRUE;
  return index;
}

/* NAME [= DEFINITION] [: TITLE] */
void
hv_callgrind_describe_event (HvCallgrindProfile *self, const char *text)
{
  g_auto (GStrv) halves = g_strsplit (text, ":", 2);
  g_auto (GStrv) sides = g_strsplit (*text != '\0' ? halves[0] : "", "=", 2);

  if (sides[0] == NULL)
    return;

  guint32 index = find_event (self, g_strstrip (sides[0]));
  HvCallgrindEvent *event = self->events->pdata[index];

  if (halves[1] != NULL && event->title == NULL)
    event->title = g_strdup (g_strstrip (halves[1]));
  if (sides[1] != NULL && event->definition == NULL)
    event->definition = g_strdup (g_strstrip (sides[1]));
}

void
hv_callgrind_event_free (HvCallgrindEvent *self)
{
  g_free (self->name);
  g_free (self->title);
  g_free (self->definition);
  g_free (self);
}

/* The last word in "cpu(ms)" or "sysTime (elapsed ns)", if it is a unit; otherwise NULL. */
static char *
dup_unit (const char *text)
{
  const char *open = text != NULL && g_str_has_suffix (text, ")") ? strrchr (text, '(') : NULL;
  if (open == NULL)
    return NULL;

  const char *blank = strrchr (open, ' ');
  const char *start = (blank != NULL ? blank : open) + 1;
  g_autofree char *word = g_strndup (start, strlen (start) - 1);
  HvQuantity quantity = hv_unit_parse (word).quantity;

  return quantity == HV_QUANTITY_TIME || quantity == HV_QUANTITY_BYTES ? g_steal_pointer (&word) : NULL;
}

static const char *
get_description (const HvCallgrindEvent *event)
{
  for (gsize i = 0; event->title == NULL && i < G_N_ELEMENTS (meanings); i++)
    if (g_str_equal (event->name, meanings[i][0]))
      return meanings[i][1];
  return event->title;
}

/* A definition is terms like "Dr", "10 D1mr" and "100 * DLmr", joined by "+". NULL when it is not. */
static char *
dup_formula (const HvCallgrindProfile *self, const char *definition)
{
  g_auto (GStrv) terms = g_strsplit (definition, "+", -1);
  g_autoptr (GString) formula = g_string_new (NULL);

  for (guint i = 0; terms[i] != NULL; i++) {
    const char *at = g_strstrip (terms[i]);
    guint64 factor = 1;
    guint32 index;

    hv_scan_uint (&at, &factor);
    hv_scan_word (&at, "*");

    const HvCallgrindEvent *event = look_up (self, hv_skip_blanks (at), &index);
    if (event == NULL || !event->counted)
      return NULL;

    g_autofree char *name = hv_formula_quote (event->name);
    g_string_append_printf (formula, "%s%" G_GUINT64_FORMAT " * %s", i > 0 ? " + " : "", factor, name);
  }
  return formula->len > 0 ? g_strdup (formula->str) : NULL;
}

static void
add_derived (HvCallgrindProfile *self, const HvCallgrindEvent *event)
{
  g_autofree char *formula = dup_formula (self, event->definition);

  if (formula != NULL)
    hv_writer_add_metric (self->writer, &(HvMetric){event->name, .description = event->title,
                                                    .formula = formula, .parent = HV_NONE});
  else
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "event_undefined", 1,
                    "The event %s is left out: it is not a sum of events that were counted", event->name);
}

HvMetricId *
hv_callgrind_add_metrics (HvCallgrindProfile *self, gboolean with_given)
{
  HvMetricId *ids = g_new0 (HvMetricId, self->counted->len);

  for (guint i = 0; i < self->counted->len; i++) {
    const HvCallgrindEvent *event = self->events->pdata[g_array_index (self->counted, guint32, i)];
    g_autofree char *unit = dup_unit (event->title != NULL ? event->title : event->name);
    HvMetric metric = {event->name, .unit = unit, .description = get_description (event), .parent = HV_NONE};

    ids[i] = (with_given ? hv_writer_add_metric_with_given : hv_writer_add_metric) (self->writer, &metric);
  }
  for (guint i = 0; i < self->events->len; i++) {
    const HvCallgrindEvent *event = self->events->pdata[i];

    if (!event->counted && event->definition != NULL)
      add_derived (self, event);
  }
  return ids;
}
