/* The lines of `perf script`. Which fields they have depends on the recording, on -F and on perf's version,
 * so fields are known by their shape, and where that does not tell, by the width that perf pads them to. */
#pragma once

#include <glib.h>

/* A piece of a line. */
typedef struct {
  const char *start;
  gsize length;
} HvLinePiece;

/* "[COMMAND] [PID/][TID] [[CPU]] [SECONDS:] [PERIOD] [EVENT:] [...] [FRAME]" */
typedef struct {
  HvLinePiece command;
  HvLinePiece event; /* also the "PERF_RECORD_..." of a line that is no sample */
  gboolean has_pid, has_tid, has_time, has_period;
  gint64 pid, tid;
  gint64 time; /* in nanoseconds */
  guint64 period;
  const char *rest;  /* after the event */
  const char *frame; /* or NULL */
} HvPerfHeading;

HvPerfHeading hv_perf_heading_parse (const char *line);
gboolean hv_perf_heading_is_record (const HvPerfHeading *self);

/* "ADDRESS [SYMBOL[+0xOFFSET]] [(MODULE)]" */
typedef struct {
  guint64 address;
  HvLinePiece symbol; /* both are empty when unknown */
  HvLinePiece module;
  gboolean has_offset;
  guint64 offset;
  gboolean is_inlined;
} HvPerfFrameLine;

gboolean hv_perf_frame_line_parse (const char *line, HvPerfFrameLine *frame);
/* Whether a line that does not start with a tab is a frame all the same, as after copying and pasting. */
gboolean hv_perf_line_is_loose_frame (const char *line);

/* "FILE:LINE [(inlined)]", below its frame. */
typedef struct {
  HvLinePiece file; /* empty when unknown */
  guint32 line;
  gboolean is_inlined;
} HvPerfPlaceLine;

HvPerfPlaceLine hv_perf_place_line_parse (const char *line);
