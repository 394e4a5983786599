/* Queries to start from. */
#pragma once

#include <glib.h>

typedef struct {
  const char *title;
  const char *sql; /* METRIC stands for a metric's name */
} HvSqlExample;

/* Ends with one that has no title. */
extern const HvSqlExample hv_sql_examples[];

/* `metric` may be NULL. */
char *hv_sql_example_dup_text (const HvSqlExample *example, const char *metric);
