/* The names of experiment.xml's columns: "CPUTIME (sec):Mean:num-src (I)", "PAPI_TOT_INS.[3,0].1". */
#pragma once

#include <glib.h>

/* From least to most fit to give a metric's values. */
typedef enum {
  HV_XML_STATISTIC_OTHER,    /* a minimum, a maximum, a count of threads, a sum of squares */
  HV_XML_STATISTIC_FROM_SUM, /* a mean or a deviation, whose column holds the sum until it is shown */
  HV_XML_STATISTIC_SUM,
} HvXmlStatistic;

typedef struct {
  char *metric; /* the name without any of the below */
  char flavour; /* 'I', 'E' or 0 */
  HvXmlStatistic statistic;
  gint32 rank, thread; /* -1 when it is not one thread's */
} HvColumnName;

/* The caller frees `metric`. Event names hold colons too, so a statistic is looked for only in a `summary`.
 */
HvColumnName hv_column_name_parse (const char *name, gboolean summary);
