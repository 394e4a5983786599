/* Decodes a little-endian file of events. It does what libotf2's reader does, several times as fast, and
 * costs next to nothing to set up for a location. */
#pragma once

#include "importers/otf2/chunks.h"
#include "importers/otf2/events.h"
#include "importers/otf2/local.h"

/* Major * 256 + minor. Later versions are left to the library, which may know more of them. */
#define HV_OTF2_NEWEST_DECODED (3 * 256 + 1)

typedef struct {
  guint64 location;
  const HvOtf2Listener *listener;
  HvOtf2Local local;
  HvOtf2Chunks chunks;
  HvOtf2Bytes bytes; /* the rest of the chunk */
  guint64 time;      /* of the last event, corrected */
  OTF2_AttributeList *attributes;
} HvOtf2Decoder;

/* `local` is filled beforehand, and the rest is zeros. Clear it also when this fails. */
gboolean hv_otf2_decoder_open (HvOtf2Decoder *self, const char *path, guint64 chunk_size,
                               gboolean spares_cache, GError **error);
void hv_otf2_decoder_clear (HvOtf2Decoder *self);
/* Delivers `n` events, or fewer at the file's end. */
gboolean hv_otf2_decoder_read (HvOtf2Decoder *self, guint64 n, guint64 *n_read, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvOtf2Decoder, hv_otf2_decoder_clear)
