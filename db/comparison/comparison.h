/* A comparison of runs is an ordinary database. The runs are called A, B, C..., and each metric M that they
 * share is there as "M A", "M B", "M B-A" and "M B/A", and likewise for C. Properties describe the runs. This
 * is the one place that knows those names. */
#pragma once

#include "base/units.h"
#include "db/writer.h"

#define HV_MAX_COMPARED_RUNS 26

static inline char
hv_run_letter (guint run)
{
  return (char) ('A' + run);
}

typedef struct {
  const char *path;  /* as the user gave it */
  const char *input; /* its main file */
  const char *format;
  guint32 size; /* its CPU threads; 0 when it has only sums over them */
} HvComparedRun;

void hv_writer_describe_compared_runs (HvWriter *writer, const HvComparedRun *runs, guint n);
/* 0 for a database that is no comparison. */
guint hv_db_count_compared_runs (HvDb *db);
HvComparedRun hv_db_get_compared_run (HvDb *db, guint run);
/* Its `input` as bytes, by which the file can be opened; NULL when it has none. */
char *hv_db_dup_compared_input (HvDb *db, guint run);

typedef enum {
  HV_ROLE_NONE,
  HV_ROLE_COST,       /* in one run */
  HV_ROLE_DIFFERENCE, /* a later run less A */
  HV_ROLE_RATIO,      /* a later run over A */
} HvRole;

static inline gboolean
hv_role_is_change (HvRole role)
{
  return role == HV_ROLE_DIFFERENCE || role == HV_ROLE_RATIO;
}

char *hv_compared_metric_dup_name (const char *base, HvRole role, guint run);
char *hv_compared_metric_dup_title (const char *base, HvRole role, guint run);

/* A metric's place among those that compare one later run with A. */
typedef struct {
  HvRole role; /* with HV_ROLE_NONE, the ids are HV_NONE */
  guint run;   /* the later one; for A's own cost, the last */
  HvMetricId before, after, difference, ratio;
} HvChange;

/* For any database and metric, HV_NONE too. */
HvChange hv_db_get_change (HvDb *db, HvMetricId metric);
/* The same for another of the later runs. */
HvChange hv_db_get_change_in_run (HvDb *db, HvMetricId metric, guint run);
/* The name of those metrics without its runs, such as "time". */
char *hv_change_dup_subject (const HvChange *self, HvDb *db);

/* "+1.20 s", "-300 ms". */
HvNumberText hv_format_difference (double value, const char *unit);
/* "+12.3%", "-250%". */
HvNumberText hv_format_signed_percent (double fraction);
/* "1.25×". */
HvNumberText hv_format_ratio (double ratio);
/* "only in B". */
HvNumberText hv_format_only_in (guint run);
