/* Attributes of events, and parameters. Both are stored with the innermost open call, if there is one. */
#include "importers/otf2/reader.h"

#include <string.h>

typedef struct {
  HvAttributeType type;
  guint64 bits;
} Value;

static Value
from_signed (gint64 number)
{
  return (Value){HV_ATTRIBUTE_SIGNED, (guint64) number};
}

static Value
from_real (double number)
{
  Value value = {HV_ATTRIBUTE_REAL};

  memcpy (&value.bits, &number, sizeof number);
  return value;
}

/* A reference shows as the name of what it refers to, or else as its number. */
static Value
from_reference (const HvOtf2Definitions *definitions, const HvOtf2Table *table, gsize name_offset, guint64 id)
{
  const void *item = hv_otf2_table_find (table, id);
  HvStringId name =
      item != NULL ? hv_otf2_find_string (definitions, G_STRUCT_MEMBER (OTF2_StringRef, item, name_offset))
                   : 0;

  return name != 0 ? (Value){HV_ATTRIBUTE_STRING, name} : (Value){HV_ATTRIBUTE_UNSIGNED, id};
}

static Value
from_source_location (const HvOtf2Definitions *definitions, OTF2_SourceCodeLocationRef id)
{
  const HvOtf2SourceLocation *source = hv_otf2_table_find (&definitions->source_locations, id);

  return (Value){HV_ATTRIBUTE_STRING, source != NULL ? source->text : 0};
}

static Value
convert (const HvOtf2Definitions *definitions, OTF2_Type type, OTF2_AttributeValue value)
{
  switch (type) {
  case OTF2_TYPE_UINT8:
    return (Value){HV_ATTRIBUTE_UNSIGNED, value.uint8};
  case OTF2_TYPE_UINT16:
    return (Value){HV_ATTRIBUTE_UNSIGNED, value.uint16};
  case OTF2_TYPE_UINT64:
  case OTF2_TYPE_LOCATION:
    return (Value){HV_ATTRIBUTE_UNSIGNED, value.uint64};
  case OTF2_TYPE_INT8:
    return from_signed (value.int8);
  case OTF2_TYPE_INT16:
    return from_signed (value.int16);
  case OTF2_TYPE_INT32:
    return from_signed (value.int32);
  case OTF2_TYPE_INT64:
    return from_signed (value.int64);
  case OTF2_TYPE_FLOAT:
    return from_real (value.float32);
  case OTF2_TYPE_DOUBLE:
    return from_real (value.float64);
  case OTF2_TYPE_STRING:
    return (Value){HV_ATTRIBUTE_STRING, hv_otf2_find_string (definitions, value.stringRef)};
  case OTF2_TYPE_SOURCE_CODE_LOCATION:
    return from_source_location (definitions, value.sourceCodeLocationRef);
  case OTF2_TYPE_REGION:
    return from_reference (definitions, &definitions->regions, offsetof (HvOtf2Region, name),
                           value.regionRef);
  case OTF2_TYPE_COMM:
    return from_reference (definitions, &definitions->comms, offsetof (HvOtf2Comm, name), value.commRef);
  case OTF2_TYPE_IO_FILE:
    return from_reference (definitions, &definitions->io_files, offsetof (HvOtf2Name, name), value.ioFileRef);
  default:
    return (Value){HV_ATTRIBUTE_UNSIGNED, value.uint32};
  }
}

static OTF2_CallbackCode
store (HvOtf2Reader *self, const HvOtf2Table *names, guint32 id, Value value)
{
  const HvOtf2Name *name = hv_otf2_table_find (names, id);

  if (name == NULL)
    self->oddities[HV_OTF2_UNDEFINED]++;
  else
    hv_stream_attribute (self->stream, self->now, name->text, value.type, value.bits);
  return OTF2_CALLBACK_SUCCESS;
}

void
hv_otf2_store_attributes (HvOtf2Reader *self, const OTF2_AttributeList *attributes)
{
  guint32 n = OTF2_AttributeList_GetNumberOfElements (attributes);

  for (guint32 i = 0; i < n; i++) {
    OTF2_AttributeRef id = 0;
    OTF2_Type type = OTF2_TYPE_NONE;
    OTF2_AttributeValue value;

    if (OTF2_AttributeList_GetAttributeByIndex (attributes, i, &id, &type, &value) == OTF2_SUCCESS &&
        type != OTF2_TYPE_NONE && type <= OTF2_TYPE_LOCATION_GROUP)
      store (self, &self->definitions->attributes, id, convert (self->definitions, type, value));
  }
}

static OTF2_CallbackCode
on_string (HV_OTF2_EVENT, OTF2_ParameterRef id, OTF2_StringRef text)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  return store (self, &self->definitions->parameters, id,
                (Value){HV_ATTRIBUTE_STRING, hv_otf2_find_string (self->definitions, text)});
}

static OTF2_CallbackCode
on_signed (HV_OTF2_EVENT, OTF2_ParameterRef id, int64_t number)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  return store (self, &self->definitions->parameters, id, from_signed (number));
}

static OTF2_CallbackCode
on_unsigned (HV_OTF2_EVENT, OTF2_ParameterRef id, uint64_t number)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  return store (self, &self->definitions->parameters, id, (Value){HV_ATTRIBUTE_UNSIGNED, number});
}

void
hv_otf2_listen_to_parameters (HvOtf2Callbacks *callbacks)
{
  callbacks->ParameterString = on_string;
  callbacks->ParameterInt = on_signed;
  callbacks->ParameterUnsignedInt = on_unsigned;
}
