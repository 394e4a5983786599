/* What the loading of directories and of chunks share. */
#pragma once

#include "db/trace/hooks-private.h"
#include "db/trace/reader-private.h"

/* Item 0 is the directory. The track is also stirred into the lower half, which is all that g_int64_hash()
 * looks at before GLib 2.76. */
static inline guint64
hv_trace_get_cache_key (const HvTrace *self, const HvTrack *track, guint32 item)
{
  guint32 index = (guint32) (track - &g_array_index (self->tracks, HvTrack, 0));

  return hv_chunk_cache_key (HV_CACHED_TRACK, (guint64) index << 32 | (item ^ index * 0x9e3779b1U));
}

/* Decoders are large, so idle ones are kept. */
HvDecoder *hv_trace_take_decoder (HvTrace *self);
void hv_trace_return_decoder (HvTrace *self, HvDecoder *decoder);
void hv_trace_free_decoders (HvTrace *self);

/* The rows whose first column is not from `first` to `last` may be left out. */
gboolean hv_trace_read_rows (HvTrace *self, HvBlob blob, const char *layout, gsize n, gint64 first,
                             gint64 last, HvRows *rows, GError **error);
