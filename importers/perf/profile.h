/* The samples of one or more perf recordings on their way in. Stacks are gathered as perf names them; then
 * the binaries add what they know, stacks become contexts, and samples become values and timelines. */
#pragma once

#include "importers/binary/attribution.h"
#include "importers/binary/step-set.h"
#include "importers/common/sorter.h"
#include "importers/common/text.h"
#include "importers/importer.h"
#include "importers/perf/line.h"

/* One file. */
typedef struct {
  const char *host; /* or NULL */
  gint32 rank;      /* -1 unless `hpcview record` wrote it */
  gint32 n_ranks;
  gint64 clock_offset; /* to add to its times */
  gint64 first_time;
} HvPerfInput;

typedef struct {
  guint input;
  gint64 pid, tid;
  gboolean has_pid;
  const char *command;
  guint32 number;
  GArray *last_times; /* by event; 0 when there is none */
  HvLocationId location;
} HvPerfThread;

typedef struct {
  const char *name;
  guint64 n_samples;
  gboolean has_periods;
  GArray *gaps; /* some of the times between a thread's samples */
  HvMetricId metric;
} HvPerfEvent;

typedef struct {
  const char *path;
  const char *build_id; /* in hex, or NULL */
  GArray *frames;       /* their numbers */
  HvAttribution sites;  /* keeps what the binary gave */
} HvPerfModule;

/* A frame's address is that of the instruction that ran, or one to return to. */
typedef enum {
  HV_FRAME_RUNS,
  HV_FRAME_CALLS,
  HV_N_FRAME_ROLES,
} HvFrameRole;

typedef struct {
  guint64 address; /* in the process or in the file, by perf's version */
  guint64 offset;  /* in the symbol */
  gboolean has_offset;
  gboolean is_inlined;
  const char *symbol;   /* or NULL */
  HvPerfModule *module; /* or NULL */
  const char *file;     /* or NULL */
  guint32 line;
  gboolean has_role[HV_N_FRAME_ROLES];
  HvSiteRange sites[HV_N_FRAME_ROLES];
} HvPerfFrame;

typedef struct {
  guint32 thread;
  guint32 event;
  guint32 step;
  gint64 time;
  guint64 period;
} HvPerfSample;

typedef struct {
  HvWriter *writer;
  GStringChunk *strings;
  GString *key;
  GArray *inputs;
  GPtrArray *threads;
  GHashTable *threads_by_key;
  GArray *events;
  GHashTable *event_numbers;
  GPtrArray *modules;
  GHashTable *modules_by_path;
  GArray *frames;
  GHashTable *frame_numbers;
  HvStepSet steps; /* each with a frame's number for its address, and an HvFrameRole for its module */
  HvSorter *samples;

  gboolean has_link_names; /* perf was told not to demangle, nor to look for inlined calls */
  gboolean has_inlined_frames;
  gboolean lacks_times;
} HvPerfProfile;

void hv_perf_profile_init (HvPerfProfile *self, HvWriter *writer);
void hv_perf_profile_clear (HvPerfProfile *self);

/* What is added from here on belongs to the new one. */
void hv_perf_profile_begin_input (HvPerfProfile *self);
HvPerfInput *hv_perf_profile_get_input (HvPerfProfile *self);

/* `text` is a frame's line, perhaps with a line break and its place after it. HV_NONE when it is no frame. */
guint32 hv_perf_profile_add_frame (HvPerfProfile *self, const char *text);
/* The sample of a heading, without its stack. */
HvPerfSample hv_perf_profile_make_sample (HvPerfProfile *self, const HvPerfHeading *heading);
/* `frames` go from the innermost outwards. */
void hv_perf_profile_add_sample (HvPerfProfile *self, HvPerfSample sample, const guint32 *frames, guint n);
/* Takes "ID PATH". */
void hv_perf_profile_add_build_id (HvPerfProfile *self, const char *line);

/* Reads `perf script` text into the current input. */
gboolean hv_perf_profile_read_script (HvPerfProfile *self, HvText *text, GError **error);
/* Has perf make that of a perf.data file, as a new input. */
gboolean hv_perf_profile_read_data (HvPerfProfile *self, const char *path, GError **error);
/* Adds the files beside `path` that hold its samples, if there are such. */
void hv_perf_list_sample_files (const char *path, GPtrArray *paths);
/* Fills in the frames' sites. */
gboolean hv_perf_profile_resolve (HvPerfProfile *self, const HvImportRequest *request, GError **error);
/* Gives the writer locations, metrics, contexts and samples. */
gboolean hv_perf_profile_write (HvPerfProfile *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvPerfProfile, hv_perf_profile_clear)
