/* The metrics that a user adds to an open database. */
#include "db/db.h"

#include "base/error.h"
#include "db/formula.h"
#include "db/waits/analysed-private.h"

#include <math.h>
#include <string.h>

/* A formula that only adds and subtracts metrics of one unit has that unit. One that scales may well convert
 * it, so it has none. */
static const char *
infer_unit (HvDb *self, const char *text)
{
  g_autoptr (HvFormula) formula = hv_formula_parse (text, NULL);
  const char *unit = NULL;
  guint n;

  if (formula == NULL || !hv_formula_is_linear (formula))
    return NULL;

  const HvOperand *operands = hv_formula_get_operands (formula, &n);
  g_autofree const double **probe = g_new (const double *, n);
  static const double bits[] = {0, 1};

  for (guint k = 0; k < n; k++) {
    HvMetricId id = hv_db_find_metric (self, operands[k].name, NULL);
    double weight;

    for (guint other = 0; other < n; other++)
      probe[other] = &bits[other == k];
    hv_formula_apply (formula, 1, probe, &weight);
    if (id == HV_NONE || fabs (weight) != 1 ||
        (unit != NULL && strcmp (unit, hv_db_get_metrics (self, NULL)[id].unit) != 0))
      return NULL;
    unit = hv_db_get_metrics (self, NULL)[id].unit;
  }
  return unit;
}

static gboolean
check_new_name (HvDb *self, const char *name, GError **error)
{
  HvMetricId taken = hv_db_find_metric (self, name, NULL);

  if (*name == '\0')
    return hv_fail (error, HV_ERROR_INVALID, "the metric needs a name");
  if (taken != HV_NONE && strcmp (hv_db_get_metrics (self, NULL)[taken].name, name) == 0)
    return hv_fail (error, HV_ERROR_INVALID, "there already is a metric '%s'", name);
  return TRUE;
}

HvDb *
hv_db_derive (HvDb *self, const char *name, const char *formula, const char *unit, GError **error)
{
  g_autofree char *valid_name = g_utf8_make_valid (name, -1);
  g_autofree char *valid_formula = g_utf8_make_valid (formula, -1);
  g_autofree char *valid_unit = unit != NULL ? g_utf8_make_valid (unit, -1) : NULL;
  guint32 n;
  const HvMetric *known = hv_db_get_metrics (self, &n);
  g_autofree HvMetric *all = g_new (HvMetric, n + 1);

  if (!check_new_name (self, valid_name, error))
    return NULL;
  for (HvMetricId m = 0; m < n; m++)
    all[m] = known[m];
  all[n] = (HvMetric){.name = valid_name,
                      .unit = unit != NULL ? valid_unit : infer_unit (self, valid_formula),
                      .description = valid_formula,
                      .formula = valid_formula,
                      .parent = HV_NONE,
                      .origin = HV_ORIGIN_USER};

  return hv_db_replace_metrics (self, all, n + 1, error);
}
