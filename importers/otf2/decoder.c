/* An event is: a timestamp, unless the time is that of the event before; its attributes, if it has any; and
 * its record. */
#include "importers/otf2/decoder.h"

#define NUMBER(name, number, ...) EVENT_##name = (number),

enum {
  ATTRIBUTE_LIST = 6,
  HV_OTF2_EVENTS (NUMBER)
};

G_STATIC_ASSERT ((EVENT_Enter | 1) == EVENT_Leave);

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

/* The same for the four records of messages, which are too many to go by the letters. */
static gboolean
read_message (HvOtf2Decoder *self, const guint8 *start, const guint8 *end, gboolean has_request,
              guint64 *fields)
{
  HvOtf2Bytes record = {start, end};

  fields[0] = read_field (self, &record, 'u');
  fields[1] = read_field (self, &record, 'C');
  fields[2] = read_field (self, &record, 'u');
  fields[3] = read_field (self, &record, 'U');
  fields[4] = has_request ? read_field (self, &record, 'U') : 0;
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
  if (strcmp (letters, "uCuU") == 0 || strcmp (letters, "uCuUU") == 0)
    return read_message (self, record.at, record.end, strlen (letters) > 4, fields);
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
  if ((type < EVENT_BufferFlush || type >= EVENT_Unknown) && self->listener->callbacks->Unknown != NULL)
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
  case EVENT_Metric:
    return deliver_metric (self, hv_otf2_read_record (bytes), attributes);
  case EVENT_ProgramBegin:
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

/* Delivers up to `n` sound calls that follow each other, and reads the time of the event after them. One loop
 * for both kinds has no branch that depends on the program's control flow. Returns how many they were. */
static inline gsize
deliver_calls (HvOtf2Decoder *self, HvOtf2Bytes *bytes, gsize n)
{
  HvOtf2Call calls[HV_OTF2_MAX_CALLS];
  gsize i = 0;

  for (; i < n && (bytes->at[0] | 1) == EVENT_Leave && bytes->at[1] <= 4 && bytes->end - bytes->at > 6; i++) {
    calls[i].stamp = self->time;
    calls[i].is_leave = *bytes->at++ == EVENT_Leave;
    calls[i].region = read_id (self, bytes, OTF2_MAPPING_REGION);
    read_time (self, bytes);
  }
  if (i > 0)
    self->listener->callbacks->calls (self->listener->data, calls, i);
  return i;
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
    if (attributes == NULL && self->listener->callbacks->calls != NULL)
      n_left -= deliver_calls (self, &bytes, MIN (n_left - 1, HV_OTF2_MAX_CALLS));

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
