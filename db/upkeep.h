/* For those who keep databases that can be made again, as the cache does. */
#pragma once

#include "db/db.h"

/* `func` is told the database's path, on whichever thread finds it damaged. It returns static advice, with
 * which the error then ends. Call this before other threads see the database. */
void hv_db_set_damage_func (HvDb *self, const char *(*func) (const char *path));

/* The CRC-32 of the file's pages. Without the chunks, which have checksums of their own and are nearly all of
 * a large file, it takes a time in proportion to the names and contexts. */
guint32 hv_db_checksum (const char *path, gboolean with_chunks);

/* One property, without the cost of opening the database. NULL when it is not set or cannot be read. */
char *hv_db_peek_property (const char *path, const char *key);
