/* Plain values on their way to another process of the same program on the same kind of machine. They are put
 * into a GByteArray, and taken from an HvCursor in the same order. */
#pragma once

#include "base/cursor.h"

/* Of a variable, a field or a struct without pointers. */
#define HV_PUT(parcel, value) hv_parcel_put (parcel, &(value), sizeof (value))
#define HV_TAKE(cursor, value) hv_cursor_copy (cursor, &(value), sizeof (value))

static inline void
hv_parcel_put (GByteArray *self, const void *data, gsize size)
{
  g_byte_array_append (self, data, (guint) size);
}

/* Any bytes, or NULL. */
static inline void
hv_parcel_put_string (GByteArray *self, const char *text)
{
  guint8 is_there = text != NULL;

  HV_PUT (self, is_there);
  if (is_there)
    hv_parcel_put (self, text, strlen (text) + 1);
}

/* Borrowed from the parcel. */
static inline const char *
hv_parcel_take_string (HvCursor *self)
{
  return hv_cursor_read_u8 (self) ? hv_cursor_read_string (self) : NULL;
}

/* `error` may be NULL. */
static inline void
hv_parcel_put_error (GByteArray *self, const GError *error)
{
  hv_parcel_put_string (self, error != NULL ? error->message : NULL);
  if (error != NULL) {
    hv_parcel_put_string (self, g_quark_to_string (error->domain));
    HV_PUT (self, error->code);
  }
}

static inline GError *
hv_parcel_take_error (HvCursor *self)
{
  const char *message = hv_parcel_take_string (self);
  gint code;

  if (message == NULL)
    return NULL;

  GQuark domain = g_quark_from_string (hv_parcel_take_string (self));
  HV_TAKE (self, code);
  return g_error_new_literal (domain, code, message);
}
