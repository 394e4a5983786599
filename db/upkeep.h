/* For those who keep databases that can be made again, as the cache does. */
#pragma once

#include "db/db.h"

/* `func` is told the database's path, on whichever thread finds it damaged. It returns static advice, with
 * which the error then ends. Call this before other threads see the database. */
void hv_db_set_damage_func (HvDb *self, const char *(*func) (const char *path));

/* One property, without the cost of opening the database. NULL when it is not set or cannot be read. */
char *hv_db_peek_property (const char *path, const char *key);
