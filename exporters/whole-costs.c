#include "exporters/whole-costs.h"

#include "base/units.h"
#include "db/profile/given.h"

#include <math.h>

#define MAX_TOTAL 4e18
/* A total of this many units makes the rounding of fractions harmless. */
#define AMPLE_TOTAL 1e9
#define MAX_EXPONENT 300

typedef struct {
  HvProfile *profile;
  GCancellable *cancellable;
} Source;

static gboolean
read_self (HvMetricId metric, G_GNUC_UNUSED HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Source *source = data;
  g_autoptr (HvCosts) costs = hv_profile_read_costs (source->profile, metric, source->cancellable, error);

  if (costs != NULL)
    memcpy (out, costs->self, hv_profile_get_tree (source->profile)->n * sizeof *out);
  return costs != NULL;
}

/* Returns the factor from the metric's unit. */
static double
choose_scale (HvWholeCosts *self, const HvMetric *metric, double total, gboolean has_fractions)
{
  static const char *const time_units[] = {"s", "ms", "us", "ns"};
  HvUnit unit = hv_unit_parse (metric->unit);
  gboolean is_time = unit.quantity == HV_QUANTITY_TIME;
  double base = is_time ? unit.factor : 1;
  int exponent = is_time ? 9 : 0;

  while (!is_time && has_fractions && exponent < MAX_EXPONENT && total * pow (10, exponent) < AMPLE_TOTAL)
    exponent += 3;
  while (total * base * pow (10, exponent) > MAX_TOTAL)
    exponent -= 3;

  if (is_time && exponent >= 0)
    g_strlcpy (self->scale, time_units[exponent / 3], sizeof self->scale);
  else if (exponent != 0)
    g_snprintf (self->scale, sizeof self->scale, "%sx1e%d", is_time ? "s " : "", exponent);
  return base * pow (10, exponent);
}

static gboolean
read_calls (HvWholeCosts *self, HvProfile *profile, HvMetricId metric, double factor,
            GCancellable *cancellable, GError **error)
{
  if (hv_profile_get_given (profile, metric) == HV_NONE)
    return TRUE;

  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, metric, cancellable, error);
  if (costs == NULL)
    return FALSE;

  const double *given = costs->calls != NULL ? costs->calls : costs->inclusive;
  const guint8 *outermost = hv_profile_get_outermost (profile);
  guint32 n = hv_profile_get_tree (profile)->n;

  self->calls = g_new0 (guint64, n);
  for (guint32 i = 0; i < n; i++)
    if (given[i] > 0 && (costs->calls != NULL || outermost[i]))
      self->calls[i] = (guint64) round (MIN (given[i] * factor, MAX_TOTAL));
  return TRUE;
}

HvWholeCosts *
hv_whole_costs_read (HvProfile *profile, HvMetricId metric, GPtrArray *warnings, GCancellable *cancellable,
                     GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  const HvMetric *about = &hv_db_get_metrics (db, NULL)[metric];
  guint32 n = hv_profile_get_tree (profile)->n;
  g_autofree double *values = g_new (double, n);
  double total = 0;
  double negative = 0;
  gboolean has_fractions = FALSE;

  if (!hv_db_evaluate (db, (HvMeasure){metric, HV_EXCLUSIVE}, n, read_self, &(Source){profile, cancellable},
                       values, error))
    return NULL;
  for (guint32 i = 0; i < n; i++) {
    negative += values[i] < 0 ? values[i] : 0;
    values[i] = values[i] > 0 && isfinite (values[i]) ? values[i] : 0;
    total = MIN (total + values[i], G_MAXDOUBLE);
    has_fractions |= values[i] != floor (values[i]);
  }

  g_autoptr (HvWholeCosts) self = g_new0 (HvWholeCosts, 1);
  double factor = choose_scale (self, about, total, has_fractions);

  self->self = g_new (guint64, n);
  for (guint32 i = 0; i < n; i++)
    self->self[i] = (guint64) round (values[i] * factor);
  /* Less is the noise that subtracting children from their parent leaves. */
  if (-negative > total * 1e-9)
    g_ptr_array_add (warnings, g_strdup_printf ("'%s' has negative costs, %s in all, which are written as 0",
                                                about->name, hv_format_value (negative, about->unit).text));
  return read_calls (self, profile, metric, factor, cancellable, error) ? g_steal_pointer (&self) : NULL;
}

void
hv_whole_costs_free (HvWholeCosts *self)
{
  g_free (self->calls);
  g_free (self->self);
  g_free (self);
}

void
hv_append_one_line (GString *out, const char *name)
{
  for (; *name != '\0'; name++)
    g_string_append_c (out, g_ascii_iscntrl (*name) ? ' ' : *name);
}
