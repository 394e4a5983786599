/* One .hpcrun file of any version, checked and brought into one form. Reading the next file into the same
 * object uses its memory again. */
#pragma once

#include "importers/binary/step-set.h"
#include "importers/hpctoolkit/threads.h"

#define HV_PROFILE_MAGIC "HPCRUN-profile____"

/* The first modules of every list of modules. */
enum {
  HV_MODULE_PLACEHOLDER, /* its addresses are those of placeholders.h */
  HV_MODULE_UNKNOWN,
  HV_MODULE_FIRST_FILE,
};

typedef struct {
  const char *name;
  const char *description;
  const char *formula; /* "" for a stored metric */
  guint32 first;       /* of the table that it is in, which its formula counts from */
  double period;
  gboolean real;     /* its values are doubles */
  gboolean of_frame; /* its cost belongs to the function, not to a line */
  gboolean hidden;
} HvProfileMetric;

typedef struct {
  guint32 step;
  guint32 metric;
  double value; /* times the period */
} HvProfileValue;

typedef struct _HvProfileFile {
  guint version; /* 2, 3 or 4 */
  const char *program;
  HvThread thread;
  guint64 end_time; /* of its trace, in the trace's unit; 0 without one */

  GPtrArray *modules; /* paths */
  GArray *metrics;    /* HvProfileMetric; the tables of all epochs, one after the other */
  HvStep *steps;      /* a caller's address lies inside its call */
  guint32 n_steps;
  HvProfileValue *values;
  gsize n_values;
} HvProfileFile;

HvProfileFile *hv_profile_file_new (void);
void hv_profile_file_free (HvProfileFile *profile);

gboolean hv_profile_file_read (HvProfileFile *profile, const char *path, GError **error);
/* The step of one of the file's own node ids, or HV_NONE. */
guint32 hv_profile_file_find_step (const HvProfileFile *profile, guint32 id);
