/* What the writer and the reader of rows agree on. */
#pragma once

#include <glib.h>

#define HV_CLASS_BITS 6

/* These columns are stored first, since the others' classes come from them. */
static inline gboolean
hv_column_is_plain (char letter)
{
  return letter == 'p' || letter == 'k';
}

/* Rows that agree in the columns given so far get one class. A collision only costs a few bits. Returns the
 * number of classes. */
static inline guint
hv_column_refine_classes (const gint64 *column, gsize n, guint16 *classes)
{
  for (gsize i = 0; i < n; i++)
    classes[i] = ((guint32) column[i] + classes[i] * 7919U) * 0x9e3779b1U >> (32 - HV_CLASS_BITS);
  return 1 << HV_CLASS_BITS;
}
