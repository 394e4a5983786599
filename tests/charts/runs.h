/* Runs for the tests of charts, and the checks that hold for any chart. */
#pragma once

#include "db/profile/profile.h"
#include "tests/db/scratch.h"
#include "views/chart/chart.h"

#define TIME ((HvMeasure){0})

/* Commits and frees the scratch database; the profile keeps it open. */
HvProfile *finish_run (Scratch *scratch);
/* From stacks with their own time, like "main;solve 3". There is one location. */
HvProfile *make_run (const char *const *stacks);
/* Calls of the functions "f0" to "f5", with loops, lines and much recursion. Times are whole numbers, so
 * their sums are exact. */
HvProfile *make_random_run (GRand *random, guint n_contexts, gboolean with_negatives);

/* The functions of the frames from the outermost down to `context`. */
GArray *dup_stack (const HvTree *tree, HvContextId context);
const char *get_function_name (HvProfile *profile, HvFunctionId function);
HvFunctionId find_function (HvProfile *profile, const char *name);

/* Items lie apart, are found where they are and by their keys, are described, and can all be drawn. */
void check_chart (const HvChart *chart);
