/* A chunk of a timeline, and its coding.
 *
 * Each distinct change of the chunk is a symbol, numbered as it first occurs. A symbol is expected to be
 * followed by what followed it last time, and only the surprises are stored. The time before each change is
 * noise, whose class is the change's symbol. */
#pragma once

#include "db/trace/layout-private.h"
#include "db/trace/noise-private.h"
#include "db/trace/stream.h"

typedef enum {
  HV_CHANGE_ENTER,
  HV_CHANGE_LEAVE,
  HV_CHANGE_MOVE,
  HV_CHANGE_SAMPLE,
  HV_N_CHANGE_KINDS,
} HvChangeKind;

static inline gint8
hv_change_get_depth_step (guint8 kind)
{
  return (gint8) ((kind == HV_CHANGE_ENTER) - (kind == HV_CHANGE_LEAVE));
}

/* The changes are 1 to n. Entry 0 is the state before them: the last change of the chunk before. So the
 * location is in path[i] from time[i] to time[i + 1], and chunks meet without gaps. */
typedef struct {
  guint n;
  gint64 *time;
  HvPath *path;
  guint8 *kind;
} HvChanges;

/* Scratch memory for one thread's packing. */
typedef struct _HvSymbols HvSymbols;

HvSymbols *hv_symbols_new (void);
void hv_symbols_free (HvSymbols *self);

/* `subject` is each change's path, or for a leave that of the call that ends. All are below `n_paths`. */
HvBlob hv_changes_store (const HvChanges *self, const HvPath *subject, guint32 n_paths, HvSymbols *symbols,
                         HvEncoder *encoder);
/* Fills the arrays, which have room for `info`'s count and one more, from the loaded chunk, up to the first
 * change at or after `until`. The caller checks the unpacker. */
void hv_changes_unpack (HvChanges *self, const HvChunkInfo *info, guint32 n_paths, gint64 until,
                        HvDecoder *decoder);
/* Whether a whole chunk that starts at `depth` has the depths that `info` gives. */
gboolean hv_changes_have_depths (const HvChanges *self, gint64 depth, const HvChunkInfo *info);
