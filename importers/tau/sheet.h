/* What all layouts of TAU's profiles are read into: a sheet for each thread and metric. */
#pragma once

#include "base/job.h"

/* The names of timers or of user events, numbered as they come. */
typedef struct {
  GPtrArray *names;
  GPtrArray *groups;
  GHashTable *numbers;
} HvTauCatalogue;

void hv_tau_catalogue_init (HvTauCatalogue *self);
void hv_tau_catalogue_clear (HvTauCatalogue *self);
guint32 hv_tau_catalogue_add (HvTauCatalogue *self, const char *name, const char *group);

typedef struct {
  guint32 timer;
  double calls;
  double exclusive;
  double inclusive;
} HvTauRow;

typedef struct {
  guint32 event;
  double count;
  double max;
  double min;
  double mean;
  double squares;
} HvTauEventRow;

typedef struct {
  gint32 node;
  gint32 context;
  gint32 thread;
} HvTauThreadId;

typedef struct {
  HvTauThreadId thread;
  const char *metric;
  GHashTable *metadata; /* of its thread */
  const GArray *rows;
  const GArray *event_rows;
  GHashTable *run_metadata; /* what all threads share; may be NULL */
} HvTauSheet;

/* Where a reader delivers. */
typedef struct {
  HvTauCatalogue *timers;
  HvTauCatalogue *events;
  HvJob *job;
  gboolean wants_metadata;
  void (*take) (const HvTauSheet *sheet, gpointer data);
  gpointer data;
} HvTauReceiver;

/* A file profile.NODE.CONTEXT.THREAD. `place` stands in for the node when its name has no such numbers. */
gboolean hv_tau_read_plain (const char *path, guint place, const HvTauReceiver *receiver, GError **error);
/* A tauprofile.xml. */
gboolean hv_tau_read_merged (const char *path, guint place, const HvTauReceiver *receiver, GError **error);
/* A .ppk file. */
gboolean hv_tau_read_packed (const char *path, guint place, const HvTauReceiver *receiver, GError **error);

/* Whether it starts as a .ppk file does, in gzip or not. */
gboolean hv_tau_is_packed (const char *path);
/* FALSE when the name does not end in three numbers. */
gboolean hv_tau_parse_file_name (const char *path, HvTauThreadId *thread);
/* The five numbers after an event's name. */
gboolean hv_tau_scan_event_row (const char *at, HvTauEventRow *row);
