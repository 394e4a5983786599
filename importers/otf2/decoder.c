/* An event is: a timestamp, unless the time is that of the event before; its attributes, if it has any; and
 * its record. */
#include "importers/otf2/decoder.h"

#define ATTRIBUTE_LIST 6

G_STATIC_ASSERT ((HV_OTF2_TYPE_Enter | 1) == HV_OTF2_TYPE_Leave);

#define MAX_FIELDS 6

gboolean
hv_otf2_decoder_open (HvOtf2Decoder *self, const char *path, guint64 chunk_size, gboolean spares_cache,
                      GError **error)
{
  self->time = hv_otf2_local_correct (&self->local, 0);
  self->attributes = OTF2_AttributeList_New ();
  return hv_otf2_chunks_open (&self->chunks, path, chunk_size, spares_cache, error) &&
         hv_otf2_chunks_read (&self->chunks, &self->bytes, error);
}

void
hv_otf2_decoder_clear (HvOtf2Decoder *self)
{
  g_clear_pointer (&self->attributes, OTF2_AttributeList_Delete);
  hv_otf2_chunks_clear (&self->chunks);
  hv_otf2_local_clear (&self->local);
}

static inline guint32
read_id (const HvOtf2Decoder *self, HvOtf2Bytes *bytes, OTF2_MappingType type)
{
  return (guint32) hv_otf2_local_map (&self->local, type, hv_otf2_read_packed (bytes, 4));
}

G_ALWAYS_INLINE static inline guint64
read_field (HvOtf2Decoder *self, HvOtf2Bytes *bytes, char letter)
{
  static const OTF2_MappingType mappings['Z'] = {
      ['C'] = OTF2_MAPPING_COMM,
      ['F'] = OTF2_MAPPING_IO_FILE,
      ['G'] = OTF2_MAPPING_GROUP,
      ['H'] = OTF2_MAPPING_IO_HANDLE,
      ['I'] = OTF2_MAPPING_INTERRUPT_GENERATOR,
      ['P'] = OTF2_MAPPING_PARAMETER,
      ['R'] = OTF2_MAPPING_REGION,
      ['S'] = OTF2_MAPPING_STRING,
      ['W'] = OTF2_MAPPING_RMA_WIN,
      ['X'] = OTF2_MAPPING_CALLING_CONTEXT,
  };

  switch (letter) {
  case 'b':
    return hv_otf2_read_fixed (bytes, 1);
  case 'u':
    return hv_otf2_read_packed (bytes, 4);
  case 'U':
    return hv_otf2_read_packed (bytes, 8);
  case 't':
    return hv_otf2_local_correct (&self->local, hv_otf2_read_fixed (bytes, 8));
  default:
    return read_id (self, bytes, mappings[(guchar) letter]);
  }
}

/* The record's ends come in registers: as a struct they would wait for their own stores. */
G_GNUC_NO_INLINE static gboolean
read_fields (HvOtf2Decoder *self, const guint8 *start, const guint8 *end, const char *letters,
             guint64 *fields)
{
  HvOtf2Bytes record = {start, end};

  for (; *letters != '\0'; letters++)
    *fields++ = read_field (self, &record, *letters);
  return hv_otf2_bytes_are_sound (&record);
}

G_ALWAYS_INLINE static inline gboolean
read_plain (HvOtf2Decoder *self, HvOtf2Bytes *bytes, const char *letters, guint64 *fields)
{
  if (letters[0] == '=') {
    fields[0] = read_field (self, bytes, letters[1]);
    return hv_otf2_bytes_are_sound (bytes);
  }

  HvOtf2Bytes record = hv_otf2_read_record (bytes);
  if (record.is_wrong || letters[0] == '\0')
    return !record.is_wrong;
  return read_fields (self, record.at, record.end, letters, fields);
}

/* Types that refer to definitions are numbered as the mappings are. Those to come will be 64-bit numbers. */
static OTF2_AttributeValue
read_value (const HvOtf2Decoder *self, HvOtf2Bytes *record, OTF2_Type type)
{
  switch (type) {
  case OTF2_TYPE_UINT8:
  case OTF2_TYPE_INT8:
    return (OTF2_AttributeValue){.uint8 = (guint8) hv_otf2_read_fixed (record, 1)};
  case OTF2_TYPE_UINT16:
  case OTF2_TYPE_INT16:
    return (OTF2_AttributeValue){.uint16 = (guint16) hv_otf2_read_fixed (record, 2)};
  case OTF2_TYPE_UINT32:
  case OTF2_TYPE_INT32:
    return (OTF2_AttributeValue){.uint32 = (guint32) hv_otf2_read_packed (record, 4)};
  case OTF2_TYPE_FLOAT:
    return (OTF2_AttributeValue){.uint32 = (guint32) hv_otf2_read_fixed (record, 4)};
  case OTF2_TYPE_DOUBLE:
    return (OTF2_AttributeValue){.uint64 = hv_otf2_read_fixed (record, 8)};
  case OTF2_TYPE_LOCATION:
    return (OTF2_AttributeValue){
        .uint64 = hv_otf2_local_map (&self->local, OTF2_MAPPING_LOCATION, hv_otf2_read_packed (record, 8))};
  default:
    if (type >= OTF2_TYPE_STRING && type <= OTF2_TYPE_LOCATION_GROUP)
      return (OTF2_AttributeValue){.uint32 = read_id (self, record, type - OTF2_TYPE_STRING)};
    return (OTF2_AttributeValue){.uint64 = hv_otf2_read_packed (record, 8)};
  }
}

static gboolean
read_attributes (HvOtf2Decoder *self, HvOtf2Bytes record)
{
  for (guint64 n = hv_otf2_read_packed (&record, 4); n > 0 && hv_otf2_bytes_are_sound (&record); n--) {
    OTF2_AttributeRef id = read_id (self, &record, OTF2_MAPPING_ATTRIBUTE);
    OTF2_Type type = (OTF2_Type) hv_otf2_read_fixed (&record, 1);
    OTF2_AttributeValue value = read_value (self, &record, type);

    record.is_wrong |= OTF2_AttributeList_AddAttribute (self->attributes, id, type, value) != OTF2_SUCCESS;
  }
  return hv_otf2_bytes_are_sound (&record);
}

/* The arguments that every callback starts with. */
#define EVENT self->location, self->time, 0, self->listener->data, attributes

G_GNUC_NO_INLINE static gboolean
deliver_metric (HvOtf2Decoder *self, HvOtf2Bytes record, OTF2_AttributeList *attributes)
{
  OTF2_MetricRef id = read_id (self, &record, OTF2_MAPPING_METRIC);
  guint8 n = (guint8) hv_otf2_read_fixed (&record, 1);
  OTF2_Type types[G_MAXUINT8];
  OTF2_MetricValue values[G_MAXUINT8];

  for (guint i = 0; i < n && hv_otf2_bytes_are_sound (&record); i++) {
    types[i] = (OTF2_Type) hv_otf2_read_fixed (&record, 1);
    values[i].unsigned_int = hv_otf2_read_packed (&record, 8);
  }
  if (!hv_otf2_bytes_are_sound (&record))
    return FALSE;
  if (self->listener->callbacks->Metric != NULL)
    self->listener->callbacks->Metric (EVENT, id, n, types, values);
  return TRUE;
}

/* Without the program's arguments. */
static gboolean
deliver_program (HvOtf2Decoder *self, HvOtf2Bytes record, OTF2_AttributeList *attributes)
{
  guint64 fields[MAX_FIELDS];

  if (record.is_wrong || !read_fields (self, record.at, record.end, "S", fields))
    return FALSE;
  if (self->listener->callbacks->ProgramBegin != NULL)
    self->listener->callbacks->ProgramBegin (EVENT, fields[0], 0, NULL);
  return TRUE;
}

static gboolean
skip_event (HvOtf2Decoder *self, guint type, HvOtf2Bytes record, OTF2_AttributeList *attributes)
{
  if ((type < HV_OTF2_TYPE_BufferFlush || type >= HV_OTF2_TYPE_Unknown) &&
      self->listener->callbacks->Unknown != NULL)
    self->listener->callbacks->Unknown (EVENT);
  return !record.is_wrong;
}

#define ARGUMENTS_0 EVENT
#define ARGUMENTS_1 ARGUMENTS_0, fields[0]
#define ARGUMENTS_2 ARGUMENTS_1, fields[1]
#define ARGUMENTS_3 ARGUMENTS_2, fields[2]
#define ARGUMENTS_4 ARGUMENTS_3, fields[3]
#define ARGUMENTS_5 ARGUMENTS_4, fields[4]
#define ARGUMENTS_6 ARGUMENTS_5, fields[5]

#define DELIVER(name, number, letters, n_fields)                                                             \
  case number:                                                                                               \
    if (G_UNLIKELY (!read_plain (self, bytes, letters, fields)))                                             \
      return FALSE;                                                                                          \
    if (callbacks->name != NULL)                                                                             \
      callbacks->name (ARGUMENTS_##n_fields);                                                                \
    return TRUE;

/* FALSE when the record is damaged. */
G_ALWAYS_INLINE static inline gboolean
deliver (HvOtf2Decoder *self, HvOtf2Bytes *bytes, guint type, OTF2_AttributeList *attributes)
{
  const HvOtf2Callbacks *callbacks = self->listener->callbacks;
  guint64 fields[MAX_FIELDS];

  switch (type) {
    HV_OTF2_PLAIN_EVENTS (DELIVER)
  case HV_OTF2_TYPE_Metric:
    return deliver_metric (self, hv_otf2_read_record (bytes), attributes);
  case HV_OTF2_TYPE_ProgramBegin:
    return deliver_program (self, hv_otf2_read_record (bytes), attributes);
  default:
    return skip_event (self, type, hv_otf2_read_record (bytes), attributes);
  }
}

static inline void
read_time (HvOtf2Decoder *self, HvOtf2Bytes *bytes)
{
  if (*bytes->at == HV_OTF2_TIMESTAMP) {
    bytes->at++;
    self->time = hv_otf2_local_correct (&self->local, hv_otf2_read_fixed (bytes, 8));
  }
}

/* FALSE when it is damaged. */
static inline gboolean
read_message (HvOtf2Decoder *self, HvOtf2Bytes *bytes, HvOtf2Message *out)
{
  HvOtf2EventType type = out->type = *bytes->at++;
  gboolean is_blocking = type == HV_OTF2_TYPE_MpiSend || type == HV_OTF2_TYPE_MpiRecv;

  if (!is_blocking && type != HV_OTF2_TYPE_MpiIsend && type != HV_OTF2_TYPE_MpiIrecv) {
    out->request = read_field (self, bytes, 'U');
    return hv_otf2_bytes_are_sound (bytes);
  }

  HvOtf2Bytes record = hv_otf2_read_record (bytes);
  out->peer = (guint32) read_field (self, &record, 'u');
  out->comm = (guint32) read_field (self, &record, 'C');
  out->tag = (guint32) read_field (self, &record, 'u');
  out->bytes = read_field (self, &record, 'U');
  out->request = is_blocking ? 0 : read_field (self, &record, 'U');
  return hv_otf2_bytes_are_sound (&record);
}

/* Takes up to `n` sound calls and messages that follow each other, and reads the time of the event after
 * them. No branch depends on whether a call begins or ends. */
G_GNUC_NO_INLINE static const guint8 *
read_run (HvOtf2Decoder *self, const guint8 *at, const guint8 *end, gsize n, HvOtf2Run *run)
{
  const HvOtf2Mapping regions = self->local.mappings[OTF2_MAPPING_REGION];
  const gboolean needs_correction = self->local.offsets != NULL;
  HvOtf2Message *message = run->messages;
  guint64 time = run->first = self->time, last = time;
  gsize n_calls = 0;

  for (; n > 0 && time >= last && end - at > 6; n--) {
    HvOtf2Bytes bytes = {at, end};

    if ((at[0] | 1) == HV_OTF2_TYPE_Leave && at[1] <= 4) {
      bytes.at++;
      run->calls[n_calls++] = (HvOtf2Call){
          time, (guint32) hv_otf2_mapping_apply (&regions, hv_otf2_read_packed (&bytes, 4)), at[0] & 1};
    } else if (at[0] >= HV_OTF2_TYPE_MpiSend && at[0] <= HV_OTF2_TYPE_MpiRequestCancelled &&
               read_message (self, &bytes, message)) {
      message->stamp = time;
      message++->n_calls_before = n_calls;
    } else {
      break;
    }
    last = time;
    if (*bytes.at == HV_OTF2_TIMESTAMP) {
      bytes.at++;
      time = hv_otf2_read_fixed (&bytes, 8);
      time = needs_correction ? hv_otf2_local_correct (&self->local, time) : time;
    }
    at = bytes.at;
  }
  self->time = time;
  run->last = last;
  run->n_calls = n_calls;
  run->n_messages = (gsize) (message - run->messages);
  return at;
}

/* Returns how many events it had. */
static inline gsize
deliver_run (HvOtf2Decoder *self, HvOtf2Bytes *bytes, gsize n)
{
  HvOtf2Run run;

  if (*bytes->at < HV_OTF2_TYPE_Enter || *bytes->at > HV_OTF2_TYPE_MpiRequestCancelled)
    return 0;
  bytes->at = read_run (self, bytes->at, bytes->end, n, &run);
  if (run.n_calls + run.n_messages > 0)
    self->listener->callbacks->run (self->listener->data, &run);
  return run.n_calls + run.n_messages;
}

/* Delivers up to `*n` events and takes their number off. Stops before the mark that ends the chunk or the
 * file. Returns NULL, or the start of a damaged record. */
static const guint8 *
read_chunk (HvOtf2Decoder *self, guint64 *n)
{
  HvOtf2Bytes bytes = {self->bytes.at, self->bytes.end};
  OTF2_AttributeList *attributes = NULL;
  guint64 n_left = *n;

  while (n_left > 0) {
    read_time (self, &bytes);
    /* It leaves the last event to the code below, so that no time is read ahead of it. */
    if (attributes == NULL && self->listener->callbacks->run != NULL)
      n_left -= deliver_run (self, &bytes, MIN (n_left - 1, HV_OTF2_MAX_RUN));

    const guint8 *start = bytes.at;
    guint type = *start;

    if (G_UNLIKELY (type == HV_OTF2_END_OF_CHUNK || type == HV_OTF2_END_OF_FILE))
      break;
    bytes.at++;
    if (G_UNLIKELY (type == ATTRIBUTE_LIST)) {
      attributes = self->attributes;
      if (!read_attributes (self, hv_otf2_read_record (&bytes)))
        return start;
      continue;
    }
    if (G_UNLIKELY (!deliver (self, &bytes, type, attributes)))
      return start;
    if (G_UNLIKELY (attributes != NULL))
      OTF2_AttributeList_RemoveAllAttributes (g_steal_pointer (&attributes));
    n_left--;
  }
  self->bytes.at = bytes.at;
  *n = n_left;
  /* Attributes lie in the chunk of their event. */
  return attributes != NULL ? bytes.at : NULL;
}

gboolean
hv_otf2_decoder_read (HvOtf2Decoder *self, guint64 n, guint64 *n_read, GError **error)
{
  for (guint64 n_left = n;;) {
    const guint8 *damaged = read_chunk (self, &n_left);

    if (damaged != NULL)
      return hv_otf2_chunks_fail (&self->chunks, damaged, error);
    *n_read = n - n_left;
    if (n_left == 0 || *self->bytes.at == HV_OTF2_END_OF_FILE)
      return TRUE;
    if (!hv_otf2_chunks_read (&self->chunks, &self->bytes, error))
      return FALSE;
  }
}
