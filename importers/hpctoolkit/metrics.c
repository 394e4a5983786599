#include "importers/hpctoolkit/metrics.h"

#include "db/formula.h"

#include <string.h>

/* "CPUTIME (sec)", or "CPUTIME (sec).1" for an event that was measured twice. */
static char *
dup_unit (const char *name)
{
  const char *open = strrchr (name, '(');

  if (open == NULL || open == name || open[-1] != ' ')
    return NULL;

  const char *close = open + strcspn (open, " )");
  if (*close != ')' || close[1 + strspn (close + 1, ".0123456789")] != '\0')
    return NULL;
  return g_strndup (open + 1, (gsize) (close - open - 1));
}

HvMetricId
hv_hpctoolkit_add_metric (HvWriter *writer, const char *name, const char *description, const char *formula,
                          gboolean hidden)
{
  g_autofree char *unit = dup_unit (name);
  HvMetric metric = {
      .name = *name != '\0' ? name : "unnamed",
      .unit = unit,
      .description = description,
      .formula = formula,
      .parent = HV_NONE,
      .hidden = hidden || strstr (name, "_ACUMU") != NULL,
  };

  return hv_writer_add_metric (writer, &metric);
}

gboolean
hv_hpctoolkit_formula_is_valid (const char *formula)
{
  g_autoptr (HvFormula) parsed = hv_formula_parse (formula, NULL);

  return parsed != NULL;
}

void
hv_hpctoolkit_note_lost_formula (HvWriter *writer, const char *name)
{
  hv_writer_note (writer, HV_SEVERITY_INFO, "unsupported_formula", 1,
                  "derived metrics whose formula has no equivalent here were left out, such as %s", name);
}
