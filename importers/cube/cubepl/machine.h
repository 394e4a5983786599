/* Runs one metric's CubePL. One thread's. A program that fails or runs too long gives HV_ERROR_INVALID. */
#pragma once

#include "importers/cube/cubepl/script.h"

typedef struct _HvCubeMachine HvCubeMachine;

/* As hv_cube_rows_read(). */
typedef gboolean (*HvCubeRowFunc) (gpointer data, guint32 metric, guint32 call, HvFlavour flavour,
                                   const double **row, GError **error);

/* `read_row` may be NULL where no row is run. `steps_left` is a budget that machines may share. */
HvCubeMachine *hv_cube_machine_new (HvCubeScript *script, guint32 metric, HvCubeRowFunc read_row,
                                    gpointer data, gint64 *steps_left);
void hv_cube_machine_free (HvCubeMachine *self);

/* Runs an init block, which may change the script's variables and make metrics VOID. */
gboolean hv_cube_machine_run_init (HvCubeMachine *self, const HvCubeProgram *init, GError **error);
/* The metric's formula on each location of a call path. `values` is undefined when all are zero. What the
 * formula assigns lasts for one cell only, so the order of cells does not matter. */
gboolean hv_cube_machine_run_row (HvCubeMachine *self, guint32 call, HvFlavour flavour, double *values,
                                  gboolean *zero, GError **error);
/* An expression that depends on no cell. */
gboolean hv_cube_machine_run_constant (HvCubeMachine *self, const HvCubeNode *node, double *value,
                                       GError **error);

/* Takes from a budget, and looks now and then whether the job is cancelled. */
gboolean hv_cube_spend_steps (HvJob *job, gint64 *steps_left, gint64 steps, GError **error);
void hv_cube_variable_clear (HvCubeVariable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeMachine, hv_cube_machine_free)
