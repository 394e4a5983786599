/* Small databases for the tests of outlines, and outlines as text. */
#pragma once

#include "db/outline/outline.h"
#include "db/writer.h"

/* A database being written, with `n_locations` ranks and the metric "time" (0). */
HvWriter *sample_begin (guint n_locations);
/* Commits, frees the writer and opens the database. Its folder goes when the test ends. */
HvDb *sample_end (HvWriter *writer);

HvFunctionId sample_add_function (HvWriter *writer, const char *name, const char *file, const char *module);

/* From one context a line, indented by two spaces a level, with its own cost on each of three ranks:
 *
 *   call NAME FILE MODULE LINE = 1 2 0    also "inline" and "other"; LINE is the call site, "-" is unknown
 *   loop LINE
 *   line LINE = 4
 *
 * Beside "time" (0) it has "visits" (1), which is 1 for each frame, and "time / visits" (2). */
HvProfile *sample_parse (const char *text);

#define INCLUSIVE(metric) ((HvColumn){{(metric), HV_INCLUSIVE, FALSE}, HV_STATISTIC_TOTAL})
#define EXCLUSIVE(metric) ((HvColumn){{(metric), HV_EXCLUSIVE, FALSE}, HV_STATISTIC_TOTAL})

/* The rows in sight, indented, with their call lines and values; a row on the hot path ends with "*". */
char *sample_print (HvOutline *outline, const HvColumn *columns, guint n_columns);
/* The first row in sight of this name. */
HvRowId sample_get_row (HvOutline *outline, const char *name);
