/* What is read from the files of callgrind runs, before it goes to the writer. */
#pragma once

#include "base/numbering.h"
#include "db/writer.h"

typedef struct {
  char *name;
  char *title;      /* or NULL */
  char *definition; /* NULL, or the sum of other events that it is */
  gboolean counted; /* some file has a column for it */
} HvCallgrindEvent;

/* A function as the file names it. One function may have several, such as "f" and its recursive calls "f'2".
 */
typedef struct {
  HvStringId name;
  HvStringId file;
  HvStringId object;
  HvStringId suffix;
  gboolean nested;
  gboolean settled; /* it has had costs; until then, its file and object may be those of a mere mention */
} HvCallgrindName;

/* The own costs of a line, or those of its calls of one function. */
typedef struct {
  guint32 function; /* an index of `names` */
  guint32 callee;   /* the same, or HV_NONE */
  HvStringId file;
  guint32 line;
  guint32 callee_line;
  double n_calls;
} HvCallgrindRow;

/* What one thread did under one header. */
typedef struct {
  guint32 run;
  guint32 thread;
  GArray *events; /* guint32: for each column, an index of the profile's */
  GArray *rows;
  GArray *costs; /* double: row after row */
} HvCallgrindPart;

typedef struct {
  HvWriter *writer;
  GPtrArray *events;
  GArray *counted; /* guint32: those events, in the order of their columns */
  GArray *names;
  GPtrArray *parts;
  gboolean from_hpcview;
  gboolean calls_uncounted;
} HvCallgrindProfile;

/* reader.c: adds a file's parts. */
gboolean hv_callgrind_read (HvCallgrindProfile *profile, const char *path, guint32 run, GError **error);
void hv_callgrind_part_free (HvCallgrindPart *self);

/* events.c */

/* The index of an event that has a column. */
guint32 hv_callgrind_count_event (HvCallgrindProfile *self, const char *name);
/* What follows "event:". */
void hv_callgrind_describe_event (HvCallgrindProfile *self, const char *text);
void hv_callgrind_event_free (HvCallgrindEvent *self);
/* The metric of each of `counted`; g_free() it. */
HvMetricId *hv_callgrind_add_metrics (HvCallgrindProfile *self, gboolean with_given);

/* graph.c: gives it all to the writer. */
gboolean hv_callgrind_write (HvCallgrindProfile *profile, GError **error);
