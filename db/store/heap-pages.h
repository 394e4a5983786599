/* Reads the heap's rows straight from the file. Through SQLite, a read takes the connection's lock and longer
 * than most chunks take to decode. This follows the table's b-tree itself, as SQLite's file format describes
 * it, and any number of threads may do so at once.
 *
 * It is only a shortcut: whatever is not a full row alone on its page is left to SQLite. */
#pragma once

#include <glib.h>

/* The longest BLOB that fits one page without an overflow page. */
#define HV_HEAP_ROW 8150

typedef struct _HvHeapPages HvHeapPages;

/* Takes `fd`. NULL when the file's pages are not as hpcview writes them, or the heap has only one. */
HvHeapPages *hv_heap_pages_new (int fd, guint32 root_page);
void hv_heap_pages_free (HvHeapPages *self);

/* Copies `size` bytes of the heap. FALSE when it cannot. */
gboolean hv_heap_pages_read (HvHeapPages *self, guint64 offset, gsize size, guint8 *out);
/* Sets the flags of the pages that hold the rows. `is_leaf` has one for each page of the file, from the
 * first. */
void hv_heap_pages_mark_leaves (const HvHeapPages *self, guint8 *is_leaf, guint64 n_pages);
