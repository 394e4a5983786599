/* Runs a DWARF line program. libdw does that too, but sorts the rows of all sequences together, so that those
 * of a function which the linker discarded (and left at address 0) end up among those of real code. */
#pragma once

#include "base/cursor.h"
#include "importers/binary/range-map.h"

typedef struct {
  guint64 low;
  guint64 high;
  guint32 file; /* an index into the unit's files */
  guint32 line;
} HvLineRow;

/* Appends to `rows` the sequences that begin in `code`, of the program at `offset`. FALSE if it is damaged.
 */
gboolean hv_line_table_read (HvCursor section, guint64 offset, HvRangeMap *code, GArray *rows);
