/* What `info` says of a run as a whole: where it is from and how large it is. */
#pragma once

#include "exporters/records.h"

typedef struct {
  const char *key;   /* in JSON */
  const char *title; /* for people */
  HvValue value;     /* a real is a time in seconds */
} HvRunFact;

/* An array of HvRunFact with distinct keys, which borrows from the database. */
GArray *hv_collect_run_facts (HvDb *db, GError **error);
