/* The formulas of derived metrics.
 *
 *   time / visits        "CPUTIME (sec)" * 1e3        100 * excl(time) / total(time)
 *
 * A metric is a name of letters, digits, `_`, `.` and `:`, or any name in double quotes (`""` is one quote).
 * Operators are + - * / ^, and < <= > >= == != which give 1 or 0. Functions: min and max of two or more, abs,
 * sqrt, exp, log, log10, log2, floor, ceil, sgn, and if(condition, then, else). A metric takes the flavour of
 * the column that shows the formula; incl(M) and excl(M) fix it, and total(M) is M over the whole run. */
#pragma once

#include "db/model.h"

typedef struct _HvFormula HvFormula;

typedef enum {
  HV_OPERAND_FOLLOWS,
  HV_OPERAND_INCLUSIVE,
  HV_OPERAND_EXCLUSIVE,
  HV_OPERAND_TOTAL,
} HvOperandUse;

typedef struct {
  char *name;
  HvOperandUse use;
} HvOperand;

/* Checks the syntax only; the error names the column where it fails. */
HvFormula *hv_formula_parse (const char *text, GError **error);
void hv_formula_free (HvFormula *self);

/* Each distinct use of a metric, once. */
const HvOperand *hv_formula_get_operands (const HvFormula *self, guint *n);
/* Whether it is a sum of multiples of its operands, so that its results add up when theirs do. */
gboolean hv_formula_is_linear (const HvFormula *self);
/* out[i] = the formula on operands[0][i], operands[1][i]... */
void hv_formula_apply (const HvFormula *self, gsize n, const double *const *operands, double *out);

/* `name` as it is written in a formula. */
char *hv_formula_quote (const char *name);
/* A sound formula's text, with what `func` returns in place of each metric. */
char *hv_formula_rename (const char *text, char *(*func) (const char *name, gpointer data), gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvFormula, hv_formula_free)
