/* Carries plain values between the window and a remote engine. One function describes a struct for both
 * directions: on the sending side each call writes its field, and on the other it reads and checks it.
 *
 *   static void
 *   wire_box (HvWire *wire, gpointer data)
 *   {
 *     Box *box = data;
 *
 *     hv_wire_id (wire, &box->function, HV_ID_FUNCTION | HV_ID_OR_NONE);
 *     hv_wire_double (wire, &box->value);
 *   }
 *
 * Writing changes nothing, so the values may be shared with other threads. The first fault in reading sticks:
 * all that follows is zeros and empty, and the message is refused as a whole.
 *
 * What is read from a question belongs to the wire, until the answer is sent. What is read from an answer
 * belongs to the caller. */
#pragma once

#include <gio/gio.h>

typedef struct _HvWire HvWire;
typedef void (*HvWireFunc) (HvWire *wire, gpointer data);

gboolean hv_wire_is_reading (const HvWire *self);
/* Whether it is reading, and all that was read so far has passed its checks and may be used. */
gboolean hv_wire_has_read (const HvWire *self);
/* A check of what was read, beyond those of the single fields. Returns whether all is well so far. */
gboolean hv_wire_require (HvWire *self, gboolean condition);

/* --- Numbers. Small ones take one byte. --- */

void hv_wire_boolean (HvWire *self, gboolean *value);
void hv_wire_uint (HvWire *self, guint32 *value);
void hv_wire_below (HvWire *self, guint32 *value, guint64 limit);
void hv_wire_int (HvWire *self, gint32 *value);
void hv_wire_int64 (HvWire *self, gint64 *value);
/* Any, with NaN and the infinities. */
void hv_wire_double (HvWire *self, double *value);
void hv_wire_between (HvWire *self, double *value, double min, double max);
/* As its difference from `base`, which makes a short message of values that are close to each other. */
void hv_wire_offset (HvWire *self, gint64 *value, gint64 base);
/* Into an array that exists: numbers below `limit`, each as its difference from the one before. */
void hv_wire_steps (HvWire *self, guint32 *values, gsize n, guint32 limit);

/* `value` points to an enum whose members count from 0 to `last`. */
#define HV_WIRE_ENUM(wire, value, last) hv_wire_below ((wire), (value), (guint64) (last) + 1)

/* --- Text. It arrives as valid UTF-8. --- */

/* NULL arrives as "". */
void hv_wire_text (HvWire *self, char **text);
void hv_wire_text_or_null (HvWire *self, char **text);
/* For a question's text, which the wire owns. It may be NULL. */
void hv_wire_const_text (HvWire *self, const char **text);
/* Into a string that exists. */
void hv_wire_string (HvWire *self, GString *string);
/* Never NULL once read. */
void hv_wire_strv (HvWire *self, GStrv *strings);
void hv_wire_bytes (HvWire *self, GBytes **bytes);

/* --- Arrays and structs. Reading makes them, zeroed. --- */

/* Never NULL once read; NULL is written as empty. An array that exists is added to, and keeps its clear
 * function. */
void hv_wire_array (HvWire *self, GArray **array, gsize item_size, HvWireFunc wire_item);
/* `items` points to the pointer to a C array, and `n` travels with it. */
void hv_wire_items (HvWire *self, gpointer items, guint32 *n, gsize item_size, HvWireFunc wire_item);
#define HV_WIRE_ITEMS(wire, items, n, wire_item)                                                             \
  hv_wire_items ((wire), (items), (n), sizeof **(items), (wire_item))
/* `n` is known to both sides. After a fault the array may be NULL. */
void hv_wire_doubles (HvWire *self, double **values, gsize n);
/* Carries nothing. In reading, it points `*pointer` at a new struct. Returns `*pointer`. */
gpointer hv_wire_struct (HvWire *self, gpointer pointer, gsize size);
#define HV_WIRE_STRUCT(wire, pointer) hv_wire_struct ((wire), (pointer), sizeof **(pointer))

/* A count that sizes an array of the reader's own, each item of which takes a byte at least. */
void hv_wire_count (HvWire *self, guint32 *n, gsize item_size);
/* Returns `data`. When it was made from a question, the wire frees it in the end. */
gpointer hv_wire_keep (HvWire *self, gpointer data, GDestroyNotify free_data);
/* For a part that was carried only to build something else: frees it if it was read from an answer. */
void hv_wire_drop (HvWire *self, gpointer data, GDestroyNotify free_data);

/* For an answer that should keep within `budget` bytes. Returns 1, 2, 4 and so on: each time that it comes
 * out too large it is written again with a higher one, and should then leave out as much detail. */
guint hv_wire_thinning (HvWire *self, gsize budget);
