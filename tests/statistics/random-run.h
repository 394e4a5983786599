/* A random trace, long enough for three levels of summaries, and a plain list of what is in it. */
#pragma once

#include "db/statistics/messages.h"
#include "tests/trace/fixture.h"

#define N_RANKS 4
#define N_THREADS 2
#define N_LOCATIONS (N_RANKS * N_THREADS)
#define N_FUNCTIONS 5

enum {
  TIME,
  VISITS,
  CYCLES,
  TIME_IN_F1,
  UNTIMED,
  N_METRICS
};

typedef struct {
  gint64 time;
  HvContextId now;
  gboolean enters;
  double cycles; /* booked to `now` at `time` */
} Change;

typedef struct {
  Fixture *fixture;
  HvDb *db;
  gint64 end;
  GArray *changes[N_LOCATIONS];
  GArray *messages; /* HvMessageEntry, by sender and then by time; receives with no send come last */
} Run;

Run *run_new_with_calls (void);
Run *run_new_with_messages (void);
void run_free (Run *self);

/* Of any length from a nanosecond up; now and then the whole run. */
HvTimeRange random_range (const Run *self);
/* Now and then NULL. */
HvLocationSet *random_locations (void);
gboolean is_within (HvTimeRange range, gint64 time);
gboolean is_among (const HvLocationSet *locations, HvLocationId id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Run, run_free)
