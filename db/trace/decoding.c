#include "db/trace/decoding-private.h"

#include <stdatomic.h>

static void
free_decoder (HvDecoder *self)
{
  hv_unpacker_free (self->unpacker);
  hv_noise_free (self->noise);
  g_free (self);
}

/* The slot that this thread used last, so that it mostly gets the decoder that is in its processor's cache.
 */
static _Thread_local guint favourite;

HvDecoder *
hv_trace_take_decoder (HvTrace *self)
{
  HvDecoder *decoder = NULL;

  for (guint i = 0; i < HV_IDLE_DECODERS; i++, favourite = (favourite + 1) % HV_IDLE_DECODERS)
    if (self->decoders[favourite] != NULL &&
        (decoder = atomic_exchange (&self->decoders[favourite], NULL)) != NULL)
      return decoder;
  decoder = g_new (HvDecoder, 1);
  *decoder = (HvDecoder){hv_unpacker_new (), hv_noise_new ()};
  return decoder;
}

void
hv_trace_return_decoder (HvTrace *self, HvDecoder *decoder)
{
  for (guint i = 0; i < HV_IDLE_DECODERS; i++, favourite = (favourite + 1) % HV_IDLE_DECODERS) {
    HvDecoder *none = NULL;

    if (atomic_compare_exchange_strong (&self->decoders[favourite], &none, decoder))
      return;
  }
  free_decoder (decoder);
}

void
hv_trace_free_decoders (HvTrace *self)
{
  for (guint i = 0; i < HV_IDLE_DECODERS; i++)
    if (self->decoders[i] != NULL)
      free_decoder (atomic_exchange (&self->decoders[i], NULL));
}

gboolean
hv_trace_read_rows (HvTrace *self, HvBlob blob, const char *layout, gsize n, gint64 first, gint64 last,
                    HvRows *rows, GError **error)
{
  HvDecoder *decoder = hv_trace_take_decoder (self);
  gboolean ok = hv_unpacker_load (decoder->unpacker, self->store, blob, error);

  *rows = hv_rows_for_layout (layout);
  if (ok)
    hv_rows_unpack_part (rows, layout, n, first, last, decoder);
  ok = ok && hv_unpacker_check (decoder->unpacker, error);
  hv_trace_return_decoder (self, decoder);
  return ok;
}
