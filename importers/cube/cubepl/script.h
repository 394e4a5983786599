/* All the CubePL of a report: parsed, its init blocks run, and each derived metric known to be either usable
 * or not. Once made it does not change, so threads share it. */
#pragma once

#include "importers/cube/cubepl/syntax.h"
#include "importers/cube/import-private.h"

/* Every variable is an array, whose unset elements are 0. */
typedef struct {
  GArray *numbers;  /* NULL while it is unset */
  GPtrArray *texts; /* NULL until it holds one */
} HvCubeVariable;

typedef struct {
  HvCubeProgram *program;
  char *formula; /* of a POSTDERIVED metric: as db/formula.h writes it */
  char *problem; /* why the metric, stored or derived, cannot be imported; NULL when it can */
} HvCubeDerivation;

struct _HvCubeScript {
  const HvCubeImport *import;
  HvCubeDerivation *metrics; /* one for each of the report's */
  guint32 n_variables;
  HvCubeVariable *variables; /* as the init blocks left them */
};

/* Sets `import->script`. It fails only on damaged data or when cancelled, not on bad formulas. */
gboolean hv_cube_script_prepare (HvCubeImport *import, GError **error);
void hv_cube_script_free (HvCubeScript *self);

/* translate.c: the formula for a POSTDERIVED metric. The error is HV_ERROR_INVALID. */
char *hv_cube_script_translate (HvCubeScript *self, guint32 metric, GError **error);
